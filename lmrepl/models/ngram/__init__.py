"""N-gram models on sorted arrays."""
