"""Ways to go on with a half-typed line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Completion:
    text: str  # the whole line
    log10: float  # of the words added, the half-typed one included


@dataclass(frozen=True)
class Candidate:
    word: str
    prob: float
    text: str  # the whole line, once this word is taken


@dataclass(frozen=True)
class Suggestions:
    """What an input method shows for the line so far."""

    candidates: tuple[Candidate, ...]
    half_typed: str
    unknown: tuple[tuple[int, int], ...]  # spans of the line
