"""Training a network. Read `train` first, and then `loop`; they call the rest by name."""
