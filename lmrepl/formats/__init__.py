"""A codec and a model, to and from files."""
