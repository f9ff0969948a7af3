"""Tokens, with their places in a text."""

from typing import NamedTuple

from lmrepl.ids import Array


class Token(NamedTuple):
    id: int
    text: str  # normalised, also when the word is unknown
    start: int  # the span in the line as typed
    end: int
    is_listed: bool = True  # false if the vocabulary lacks it; a typed <unk> is listed


class Written(NamedTuple):
    text: str
    spans: list[tuple[int, int]]  # where each token is in the text; empty if it was dropped


class HalfTyped(NamedTuple):
    """A word that is still being typed."""

    context: list[Token]  # what comes before it
    start: int  # where it begins in the text
    ids: Array  # the tokens that could finish it
