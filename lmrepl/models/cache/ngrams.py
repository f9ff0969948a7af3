"""Caches keyed by the last few tokens (Kuhn and De Mori 1990), which fade (Clarkson and Robinson 1997)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array

_NAMES = {1: "unigram", 2: "bigram", 3: "trigram"}
_TOKENS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class NgramCaches:
    """In the cache of order k, an earlier token votes if it followed the same k - 1 tokens as the next will.

    Its vote is e^(-distance / decay), out to a distance of `window`.
    """

    orders: tuple[int, ...]  # rising
    window: int
    decay: float

    @property
    def names(self) -> list[str]:
        return [f"{_NAMES.get(order, f'{order}-gram')} cache" for order in self.orders]

    @property
    def reach(self) -> int:
        """The window, and the context of its oldest token."""
        return self.window + self.orders[-1] - 1

    def strengths(self, ids: Array) -> Iterator[Array]:
        """ids: (n, steps) what each row has read -> for each order, (n, voters) its last tokens' votes."""
        steps = ids.shape[1]
        voters = min(steps, self.window)
        faded = np.exp(np.arange(-voters, 0, dtype=np.float32) / np.float32(self.decay))
        matches = np.ones(ids.shape, bool)
        for context in range(self.orders[-1]):
            if 0 < context <= steps:
                matches[:, context - 1] = False  # too little came before it
                matches[:, context:] &= ids[:, :-context] == ids[:, -context, None]
            if context + 1 in self.orders:
                yield matches[:, -voters:] * faded

    def votes(self, words: Array, documents: Array) -> Array:
        """(2, orders, tokens): at each token of a text, the votes for it, and all the votes cast.

        words, documents: (tokens,) each token's id, and the number of its document.
        """
        votes = np.zeros((2, len(self.orders), len(words)), np.float32)
        for first in range(0, len(words), _TOKENS_AT_ONCE):
            earliest, stop = max(first - self.reach, 0), first + _TOKENS_AT_ONCE
            found = self._votes_at_once(words[earliest:stop], documents[earliest:stop] - documents[earliest])
            votes[:, :, first:stop] = found[:, :, first - earliest :]
        return votes

    def _votes_at_once(self, words: Array, documents: Array) -> Array:
        """The votes for a token come from the earlier occurrences of the n-gram that it ends.

        That n-gram is the next token's context one order up, so they are also all the votes cast there.
        """
        openings = np.flatnonzero(np.diff(documents, prepend=-1))
        contexts, cast = self._occurrences(documents)
        found = []
        for order in range(1, self.orders[-1] + 1):
            ngrams, votes = self._occurrences(contexts * (int(words.max()) + 1) + words)
            if order in self.orders:
                found.append((votes, cast))
            contexts, cast = np.roll(ngrams, 1), np.roll(votes, 1)
            contexts[openings], cast[openings] = len(words) + openings, 0  # contexts that match no other
        return np.array(found).swapaxes(0, 1)

    def _occurrences(self, keys: Array) -> tuple[Array, Array]:
        """(tokens,) -> a small number for each key, and the faded count of its occurrences in the window."""
        count = len(keys)
        # Sorting keys with their positions as the last digit is several times as fast as a stable argsort.
        keys, positions = np.divmod(np.sort(keys.astype(np.int64) * count + np.arange(count)), count)
        is_new = np.diff(keys, prepend=-1) != 0
        # A clock that shows the distance between one key's occurrences, and jumps a window between keys.
        beyond = self.window + 1
        clock = np.where(is_new, beyond, np.minimum(np.diff(positions, prepend=0), beyond)).cumsum()
        repeats = np.flatnonzero(np.diff(clock, prepend=-beyond) < beyond)
        # The log of a running sum of e^(clock / decay), which itself would overflow.
        time = clock / self.decay
        sums = np.append(-np.inf, np.logaddexp.accumulate(time))
        oldest, now = clock.searchsorted(clock[repeats] - self.window), time[repeats]
        numbers, faded = np.empty(count, np.int64), np.zeros(count, np.float32)
        numbers[positions] = is_new.cumsum() - 1
        faded[positions[repeats]] = np.exp(sums[repeats] - now) - np.exp(sums[oldest] - now)
        return numbers, faded
