"""Which quotes and brackets a text has left open."""

from lmrepl.tokens.languages import ENGLISH
from lmrepl.tokens.marks import CLOSERS, PAIRS, STRAIGHT_QUOTES
from lmrepl.tokens.rules import Rules
from lmrepl.tokens.tokeniser import read_words

_GERMAN_CLOSERS = {"„": "“", "‚": "‘", "»": "«", "›": "‹"}  # by how the opening quote is written


def closer_of(opener: str, spelling: str, rules: Rules) -> str:
    """How to write the mark that closes the token `opener`, which was written as `spelling`."""
    if rules.keeps_typography and spelling in _GERMAN_CLOSERS:
        return _GERMAN_CLOSERS[spelling]
    return spelling if spelling in STRAIGHT_QUOTES else PAIRS[opener]


def open_marks(text: str, rules: Rules = ENGLISH) -> str:
    """The marks that would close them, innermost first."""
    awaited: list[tuple[str, str]] = []  # each closer's token, and how to write it
    for chunk in text.split():
        if chunk.isalnum():
            continue
        read = read_words(rules, False, chunk)
        for token, spelling in zip(read.tokens, read.surfaces, strict=True):
            if token in PAIRS:
                awaited.append((PAIRS[token], closer_of(token, spelling, rules)))
            elif token in CLOSERS and any(token == closer for closer, _ in awaited):
                while awaited.pop()[0] != token:
                    pass
    return "".join(spelling for _, spelling in reversed(awaited))
