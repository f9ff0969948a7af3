"""From bytes to documents: files, streams and records."""
