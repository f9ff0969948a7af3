"""Text for reading. `writer` plans a text, and `search` or `fluent` drafts each of its sentences."""
