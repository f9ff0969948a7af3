"""One small reader for each format. `registry` lists them."""
