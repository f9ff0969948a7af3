"""Where sentences end, judged from the two chunks on either side of a space."""

from collections.abc import Sequence

from lmrepl.tokens.marks import CLOSERS, DASH, ELLIPSIS, FULL_STOPS, PAIRS, WIDE_STOPS
from lmrepl.tokens.rules import Rules

# A chunk's tail: nothing; `etc.`, `…` or `?”`; a bare `?` or `!`; a full stop; an ordinal or short form.
OPEN, WEAK, EXCLAIMED, STOPPED, SHORTENED = _TAILS = range(5)
# A chunk's head: punctuation that belongs to what came before; a small letter; a capital or the like;
# one of the language's common first words, with a capital.
TRAILING, SMALL, CAPITAL, OPENER = _HEADS = range(4)

_DASHES = (DASH, "-", "–")
_LEADING = frozenset((*PAIRS, *_DASHES, "¿", "¡", "$", "£", "€", "•"))


def _ends_sentence(lower_line: bool, tail: int, head: int) -> bool:
    if head == OPENER:
        return tail != OPEN
    if head == CAPITAL:
        return tail not in (OPEN, SHORTENED)
    # "Alas! said he" runs on, but where nothing has a capital a small letter is no evidence.
    return head == SMALL and (tail == STOPPED or (tail == EXCLAIMED and lower_line))


# ENDS_SENTENCE[the line is all lower case][tail before the space][head after it]
ENDS_SENTENCE = [
    [[_ends_sentence(lower_line, tail, head) for head in _HEADS] for tail in _TAILS]
    for lower_line in (False, True)
]


def head_of(tokens: Sequence[str], rules: Rules) -> int:
    """How a chunk begins, from its tokens with their case; an empty token is a dropped one."""
    head = TRAILING
    for token in tokens:
        if "a" <= token[:1] <= "z":  # by far the commonest, so asked first
            return SMALL
        if token in _LEADING:
            head = SMALL if rules.dash_runs_on and token in _DASHES else CAPITAL
        elif len(token) > 1 or token.isalnum():
            first = token.lstrip("'")[:1]
            if first.islower() or not first.isalpha():
                return SMALL
            return OPENER if rules.openers and rules.lower(token) in rules.openers else CAPITAL
        elif token:
            break
    return head


def tail_of(tokens: Sequence[str], rules: Rules) -> int:
    """How a chunk ends."""
    closed = False
    for token in reversed(tokens):
        if token in CLOSERS:
            closed = True
        elif token in FULL_STOPS:
            return STOPPED
        elif token in ("?", "!"):
            return WEAK if closed else EXCLAIMED
        elif token:
            if token[-1] == ".":
                return _tail_of_abbreviation(token, rules)
            return WEAK if token == ELLIPSIS else OPEN
    return WEAK if tokens[-1] in ("»", "”") else OPEN  # French sets its closing quote off with a space


def _tail_of_abbreviation(token: str, rules: Rules) -> int:
    if rules.lower(token) in rules.final_abbreviations:
        return WEAK
    is_ordinal = rules.ordinal is not None and rules.ordinal.fullmatch(token[:-1])
    return SHORTENED if is_ordinal or rules.lower(token) in rules.short_forms else OPEN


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
