"""Each command parses its arguments, calls the library, and hands the result to a view."""
