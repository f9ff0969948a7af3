"""Joining the parts of a text, such as the words or regions that a table keeps in separate cells."""

import re
from collections.abc import Sequence

from lmrepl.tokens.marks import CLOSERS, ELLIPSIS, PAIRS, STOPS, STRAIGHT_QUOTES

_CLOSING = {*CLOSERS, *STOPS, *",;:%،؛"}
_OPENING = {*PAIRS, *"¿¡"}
# Chinese and Japanese, with their wide marks.
_UNSPACED = re.compile("[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]")
# The endings that treebanks part from their words: do n't, it 's.
_CLITIC = re.compile(r"(?:n['’]t|['’](?:s|d|m|re|ve|ll))\b", re.IGNORECASE)
# A mark that begins a word closes nothing: .5, ’tis.
_MARK_AND_WORD = re.compile(r"[.’]\w")


def gaps_between(parts: Sequence[str]) -> list[str]:
    """What goes before each part: a space, or nothing beside a mark and between Chinese or Japanese words."""
    gaps, last, has_opened = [], "", False
    open_quotes: set[str] = set()
    for part in parts:
        closes = part[:1] in open_quotes and not part[1:2].isalnum()
        gaps.append(" " if last and part and not (has_opened or closes or _joins(last, part)) else "")
        if part:
            open_quotes ^= {quote for quote in STRAIGHT_QUOTES if _turns(part, quote, quote in open_quotes)}
            last, has_opened = part[-1], part[-1] in _OPENING or part[-1] in open_quotes
    return gaps


def _turns(part: str, quote: str, is_open: bool) -> bool:
    """Whether the part opens or closes a straight quote. The mark in "the girls' room" opens none."""
    if _CLITIC.match(part) or not len(re.findall(rf"(?<!\w){quote}|{quote}(?!\w)", part)) % 2:
        return False
    return is_open or not re.search(rf"\w{quote}", part)


def _joins(last: str, part: str) -> bool:
    """Whether a part follows the character `last` with no space."""
    first = part[0]
    if last.isspace() or _CLITIC.match(part) or (first in _CLOSING and not _MARK_AND_WORD.match(part)):
        return True
    wide = [each for each in (last, first) if _UNSPACED.match(each)]
    if len(wide) == 1:  # beside a mark, such as a quote that is shared with other scripts
        return not wide[0].isalnum() or bool({last, first} & {*PAIRS, *CLOSERS, ELLIPSIS})
    return bool(wide)
