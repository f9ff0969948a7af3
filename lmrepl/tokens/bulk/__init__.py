"""The speed tricks that turn many lines into ids at once."""
