"""The part of a story that the model reads: its opening, and its latest turns."""

import re

from lmrepl.tokens.marks import CLOSERS, STOPS, STRAIGHT_QUOTES, WIDE_STOPS, any_of

_OPENING_CHARACTERS = 300
# The model reads between half of this and all of it. Forgetting in large steps lets it keep its state.
_LATEST_CHARACTERS = 1000
_CLOSERS = any_of([*CLOSERS, *STRAIGHT_QUOTES]) + "*"
# Where a text may be cut, the best first.
_BREAKS = (r"\n\n", r"\n", f"{any_of(STOPS)}{_CLOSERS} |{any_of(WIDE_STOPS)}{_CLOSERS}", " ", "")


def opening_of(story: str) -> str:
    """Its first paragraphs or sentences."""
    if len(story) <= _OPENING_CHARACTERS:
        return story
    head = story[:_OPENING_CHARACTERS]
    cuts = (each.end() for mark in _BREAKS for each in reversed([*re.finditer(mark, head)]))
    return story[: next(cut for cut in cuts if cut > _OPENING_CHARACTERS // 4)]


def context_of(story: str) -> str:
    step = _LATEST_CHARACTERS // 2
    forgotten = ((len(story) - _OPENING_CHARACTERS) // step - 1) * step
    if forgotten <= 0:
        return story
    start = _OPENING_CHARACTERS + forgotten
    found = (re.search(mark, story[start - step // 2 : start]) for mark in _BREAKS)
    cut = start - step // 2 + next(filter(None, found)).end()
    opening = opening_of(story)
    return (opening if opening.endswith("\n") else opening.rstrip() + "\n\n") + story[cut:].lstrip()
