"""The public library. Nothing here prints: notices go to the "lmrepl" logger."""
