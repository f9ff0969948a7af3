"""What subwords do in running text: their `Traits`, and where their sentences end."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from lmrepl.ids import MARKERS, Array
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.subwords import Subwords
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.traits import NO_PAIR, Traits
from lmrepl.tokens.vocabulary import Vocabulary

_STOPS, _CLOSERS = tuple(".?!…。？！"), "\"'”’)]"


def traits_of_subwords(subwords: Subwords, special_ids: Sequence[int]) -> Traits:
    """No quotes are paired, and no stop is sure: one token may hold several marks, or the stop of "Mr."."""
    special = ~subwords.is_token
    special[list(special_ids)] = True
    texts = [content.decode(errors="ignore") for content in subwords.token_bytes]
    lexical = np.array([any(map(str.isalnum, text)) for text in texts]) & ~special
    none: Array = np.zeros(subwords.size, bool)
    return Traits(
        special=special,
        lexical=lexical,
        compound=none,
        stops=np.array([text.rstrip().rstrip(_CLOSERS).endswith(_STOPS) for text in texts]),
        full_stops=none,
        words=(lexical & subwords.begins_word).astype(int),
        characters=np.where(special, 0, [len(text) for text in texts]),
        pair=np.full(subwords.size, NO_PAIR),
        opens=none,
        closes=none,
        must_close=np.zeros(NO_PAIR + 1, bool),
    )


def sentence_ends_between(text: str, piece: str) -> bool:
    """Whether `piece` comes after a sentence's end: it breaks the line, or begins a new sentence of prose."""
    if piece.lstrip(" \r").startswith("\n") or text.endswith("\n"):
        return True
    last_word = text[len(text.rstrip().rpartition(" ")[0]) :]
    # A space that is a token of its own tells nothing of what follows, so take that to be a capital.
    sentences = _prose().align(last_word + (f"{piece}A" if piece.isspace() else piece))
    return len(sentences) > 1 and sentences[-1][0].start >= len(last_word)


@cache
def _prose() -> TextCodec:
    return TextCodec(TextOptions(split="prose"), Vocabulary(list(MARKERS)))
