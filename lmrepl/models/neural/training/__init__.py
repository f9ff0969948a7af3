"""Training a network. Read `train` first; it calls the rest by name."""
