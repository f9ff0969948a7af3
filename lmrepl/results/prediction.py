"""Next words, completions and generated text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from lmrepl.results.display import Displayed, Record, record_of


@dataclass(frozen=True)
class PrefixWord:
    """A token of the prefix's last sentence, and where it was typed."""

    start: int
    end: int
    unknown: bool
    seen: bool  # within the model's reach


@dataclass(frozen=True)
class NextWord:
    word: str
    prob: float
    spelling: str  # as the corpus usually writes it
    count: int | None = None  # after `Prediction.counted_context`
    ending: str = ""  # the likeliest rest of the word, for a piece of one, if it was asked for


@dataclass(frozen=True)
class Prediction(Sequence[NextWord], Displayed):
    """The likeliest next words, as a sequence. It is empty where the model has no answer."""

    prefix: str
    words: tuple[PrefixWord, ...]
    context: tuple[str, ...]  # the tokens that the model sees
    next: tuple[NextWord, ...]
    others: int  # possible words that are not listed
    others_prob: float
    entropy: float  # bits
    counted_context: tuple[str, ...] | None = None  # an n-gram's longest context seen in training
    context_count: int | None = None
    temperature: float | None = None  # if this is the table as sampling sees it

    def records(self) -> list[Record]:
        return [{"prefix": self.prefix} | record_of(word) for word in self.next]

    def __len__(self) -> int:
        return len(self.next)

    def __iter__(self) -> Iterator[NextWord]:
        return iter(self.next)

    @overload
    def __getitem__(self, index: int) -> NextWord: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[NextWord, ...]: ...
    def __getitem__(self, index: int | slice) -> NextWord | tuple[NextWord, ...]:
        return self.next[index]


@dataclass(frozen=True)
class Completion:
    text: str  # the whole line
    log10: float  # of the words added, the half-typed one included


@dataclass(frozen=True)
class Candidate:
    word: str
    prob: float
    text: str  # the whole line, once this word is taken
    ending: str = ""  # the likeliest rest of the word, for a piece of one


@dataclass(frozen=True)
class Suggestions:
    """What an input method shows for the line so far."""

    candidates: tuple[Candidate, ...]
    half_typed: str
    unknown: tuple[tuple[int, int], ...]  # spans of the line


@dataclass(frozen=True)
class SampleWord:
    start: int
    end: int
    log10: float


@dataclass(frozen=True)
class Sample(Displayed):
    text: str  # the prefix included
    new_tokens: tuple[str, ...]  # with a </s> for each sentence that ended
    log10: float  # of the new tokens, at temperature 1
    seed: int  # gives this sample again
    words: tuple[SampleWord, ...]  # where the new words are in `text`
    copied: tuple[tuple[int, int], ...] | None  # spans copied from the corpus; None if it is not at hand

    def records(self) -> list[Record]:
        return [{"text": self.text, "log10": self.log10, "seed": self.seed}]

    @property
    def lines(self) -> list[str]:
        """The text, cut where a line end was written. One in the prefix is only white space."""
        start = self.words[0].start if self.words else len(self.text)
        typed = len(self.text[:start].rstrip())
        first, *rest = self.text[typed:].split("\n")
        return [self.text[:typed] + first, *rest]
