"""What a token is: a word, a character or a subword."""
