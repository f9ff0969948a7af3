"""Text for reading. `writer` plans a text, and `search` drafts each of its sentences."""
