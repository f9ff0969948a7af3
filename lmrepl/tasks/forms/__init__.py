"""What the writer needs for a chat, for verse and for new names: constraints, and a few edits to its text."""
