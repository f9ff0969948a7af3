"""What can be done with a codec and a model, each written once for every kind."""
