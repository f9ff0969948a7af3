"""Bytes to token ids and back: reading, sentences, tokens, vocabulary, corpus and catalogue."""
