from lmrepl.tokens.subword_codec import _sentence_ends_between as sentence_ends_between  # noqa: F401
