"""Adding words to a codec."""

from collections.abc import Sequence

import numpy as np

from lmrepl.tokens.document_codec import DocumentCodec, document_codec
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary, WordList


def with_new_words(codec: TextCodec, spellings: Sequence[str]) -> TextCodec:
    """The tokens of `spellings` that it lacks get ids after its own, and are written as they are given."""
    new: dict[str, str] = {}
    for text in spellings:
        for sentence in codec.align(text):
            for token in sentence:
                if not token.is_listed:
                    new.setdefault(token.text, text[token.start : token.end])
    if not new:
        return codec
    known = codec.spellings
    if known.variants is not None and known.flips is not None:
        variants = WordList([*known.variants.words, *new.values()])
        known = known._replace(variants=variants, flips=np.pad(known.flips, (0, len(new))))
    words = TextCodec(codec.options, Vocabulary([*codec.vocabulary.words, *new]), known, codec.genre)
    return (
        document_codec(words, cuts_at_stops=codec.cuts_at_stops)
        if isinstance(codec, DocumentCodec)
        else words
    )
