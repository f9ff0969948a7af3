"""The prompt, its live table, and the tour."""
