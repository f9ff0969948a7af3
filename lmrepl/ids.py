"""Sentences as token ids: what the text layer makes and the models consume."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# Every vocabulary begins with these three.
UNKNOWN, START, END = 0, 1, 2
MARKERS = ("<unk>", "<s>", "</s>")

# Stands in place of START before a fragment, whose beginning is not known. It is in no vocabulary, so
# test for it before indexing by ids: NumPy would take it for the last word.
NO_START = -1

# Stands for a word that the vocabulary lacks, only while a text is being encoded; see `Sentences.unlisted`.
UNLISTED = 1 << 30


@dataclass(frozen=True)
class Sentences:
    """Sentences laid end to end.

    The first id of each (START or NO_START) is given, and the rest are predicted. A whole
    sentence ends with END; a prefix does not.
    """

    ids: Array  # (positions,) int32
    bounds: Array  # (sentences + 1,) int64; sentence i is ids[bounds[i]:bounds[i + 1]]
    # (positions,) bool: where UNKNOWN is a word that the vocabulary lacks, and not <unk> as written.
    unlisted: Array | None = None

    @classmethod
    def from_lengths(cls, ids: Array, lengths: Array, unlisted: Array | None = None) -> Sentences:
        bounds = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=bounds[1:])
        return cls(ids, bounds, unlisted)

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int]]) -> Sentences:
        """From sentences that already hold their markers."""
        rows = list(rows)
        ids = np.array([token for row in rows for token in row], np.int32)
        return cls.from_lengths(ids, np.array([len(row) for row in rows], np.int64))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def starts(self) -> Array:
        return self.bounds[:-1]

    @property
    def is_start(self) -> Array:
        """(positions,) true at each sentence's first id."""
        is_start = np.zeros(len(self.ids), bool)
        is_start[self.starts] = True
        return is_start

    @property
    def is_listed(self) -> Array:
        """(positions,) bool"""
        return np.ones(len(self.ids), bool) if self.unlisted is None else ~self.unlisted

    @property
    def lengths(self) -> Array:
        """Positions in each sentence, markers included."""
        return np.diff(self.bounds)

    @property
    def predictions(self) -> int:
        return len(self.ids) - len(self)

    def row(self, index: int) -> Array:
        return self.ids[self.bounds[index] : self.bounds[index + 1]]

    def take(self, indices: Array) -> Sentences:
        """The chosen sentences, in the order given."""
        lengths = self.lengths[indices]
        return self.at(ranges(self.starts[indices], lengths), lengths)

    def at(self, positions: Array, lengths: Array) -> Sentences:
        """The ids at these positions, in rows of these lengths."""
        unlisted = None if self.unlisted is None else self.unlisted[positions]
        return Sentences.from_lengths(self.ids[positions], lengths, unlisted)

    def finish_encoding(self) -> Sentences:
        """Turns each UNLISTED into UNKNOWN, in place, and notes where they were."""
        if not (unlisted := self.ids == UNLISTED).any():
            return self
        self.ids[unlisted] = UNKNOWN
        return Sentences(self.ids, self.bounds, unlisted)


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for every pair, joined."""
    ends = np.cumsum(lengths)
    joined: Array = np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())
    return joined
