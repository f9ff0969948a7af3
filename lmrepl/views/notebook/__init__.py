"""Results as HTML, for Jupyter."""
