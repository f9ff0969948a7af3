"""What a story adds to the writer: the part that the model reads, and the shape of a turn."""
