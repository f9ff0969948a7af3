"""Each result as a program reads it: JSON Lines, TSV or CSV."""
