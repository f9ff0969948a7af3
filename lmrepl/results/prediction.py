"""Next words and completions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload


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


@dataclass(frozen=True)
class Prediction(Sequence[NextWord]):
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
