"""A language-model workbench for the terminal."""
