"""Where sentences end, judged from the two chunks on either side of a space."""

from collections.abc import Sequence

from lmrepl.tokens.characters import CLOSERS, DASH, ELLIPSIS, PAIRS, WIDE_STOPS
from lmrepl.tokens.rules import Rules

# A chunk's tail: nothing; `etc.`, `…` or `?”`; a bare `?` or `!`; a full stop.
OPEN, WEAK, EXCLAIMED, STOPPED = range(4)
# A chunk's head: punctuation that belongs to what came before; a small letter; a capital or the like.
TRAILING, SMALL, CAPITAL = range(3)

STOPS = WIDE_STOPS | set(".।॥۔؟։።")
_LEADING = frozenset((*PAIRS, DASH, "-", "–", "¿", "¡", "$", "£", "€", "•"))


def _ends_sentence(lower_line: bool, tail: int, head: int) -> bool:
    if head == CAPITAL:
        return tail != OPEN
    # "Alas! said he" runs on, but where nothing has a capital a small letter is no evidence.
    return head == SMALL and (tail == STOPPED or (tail == EXCLAIMED and lower_line))


# ENDS_SENTENCE[the line is all lower case][tail before the space][head after it]
ENDS_SENTENCE = [
    [[_ends_sentence(lower_line, tail, head) for head in range(3)] for tail in range(4)]
    for lower_line in (False, True)
]


def head_of(tokens: Sequence[str]) -> int:
    """How a chunk begins, from its tokens with their case; an empty token is a dropped one."""
    head = TRAILING
    for token in tokens:
        if token in _LEADING:
            head = CAPITAL
        elif len(token) > 1 or token.isalnum():
            first = token.lstrip("'")[:1]
            return CAPITAL if first.isalpha() and not first.islower() else SMALL
        elif token:
            break
    return head


def tail_of(tokens: Sequence[str], rules: Rules) -> int:
    """How a chunk ends."""
    closed = False
    for token in reversed(tokens):
        if token in CLOSERS:
            closed = True
        elif token in STOPS:
            return STOPPED
        elif token in ("?", "!"):
            return WEAK if closed else EXCLAIMED
        elif token:
            return WEAK if token == ELLIPSIS or rules.lower(token) in rules.final_abbreviations else OPEN
    return WEAK if tokens[-1] in ("»", "”") else OPEN  # French sets its closing quote off with a space


def inner_starts(tokens: Sequence[str]) -> list[int]:
    """The tokens inside a chunk that begin a sentence: Chinese puts no space after a stop."""
    if WIDE_STOPS.isdisjoint(tokens):
        return []
    starts = []
    stopped = False
    for place, token in enumerate(tokens):
        if token in WIDE_STOPS:
            stopped = True
        elif stopped and token and token not in CLOSERS:
            stopped = False
            if token not in ("，", "、", "；", "：", ELLIPSIS):
                starts.append(place)
    return starts
