"""The one list of punctuation marks, and what they show of a text as it is written."""

import re
from collections.abc import Iterable

DASH, ELLIPSIS = "—", "…"
WIDE_STOPS = frozenset("。！？")  # these end a sentence with no space after them
FULL_STOPS = WIDE_STOPS | set(".।॥۔؟։።")  # no sentence goes on after one
STOPS = FULL_STOPS | set("?!．｡") | {ELLIPSIS}  # all that can end a sentence
SEMICOLONS = frozenset(";；")

# Each opening mark and its closer. Quotes are tokens by direction, however they were typed.
PAIRS = dict(zip("“‘«‹([{（【《〈「『〔", "”’»›)]}）】》〉」』〕", strict=True))
CLOSERS = frozenset(PAIRS.values())
SPEECH = frozenset("“‘«「")  # the quotes that may run on into the next sentence
STRAIGHT_QUOTES = ('"', "'")

# German closes with the quotes that open elsewhere, and Markdown closes emphasis.
_AFTER_A_STOP = "".join((*CLOSERS, *STRAIGHT_QUOTES, "“‘«_* \t\n\r\u00a0"))
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese
_WORD = rf"[{UNSPACED}]|[^\W_{UNSPACED}]+(?:'[^\W_{UNSPACED}]+)*"  # compiled on first use, as that is slow


def any_of(marks: Iterable[str]) -> str:
    """A pattern that matches one of them."""
    return f"[{re.escape(''.join(sorted(marks)))}]"


def is_finished(text: str) -> bool:
    """Whether it ends with a stop, and perhaps closing quotes or brackets after that."""
    return text.rstrip(_AFTER_A_STOP)[-1:] in STOPS


def words_of(text: str) -> list[str]:
    """In small letters and without punctuation. A Chinese or Japanese character is a word."""
    return re.findall(_WORD, text.lower().replace("’", "'"))
