"""The decoder-only transformer: its formulas, its published families, and the model that runs them."""
