"""The frozen records that the library returns."""
