"""Text to ids and back."""

from typing import NamedTuple


class Token(NamedTuple):
    id: int
    text: str  # normalised, also when the word is unknown
    start: int  # the span in the line as typed
    end: int
