"""A memory of the document so far, for any model."""
