"""From token ids to probabilities. Nothing here knows of strings or files."""
