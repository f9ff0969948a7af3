"""Leads a sentence to a word that it must contain, however rare that is.

Each choice is weighted by the chance that a random walk from there reaches the word before the
sentence ends (Doob's h-transform), so the sentence gets there as the corpus would.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.writing.attested import Attested

if TYPE_CHECKING:
    from lmrepl.tasks.writing.drafts import Drafts

_LONGEST_WALK = 16


class Target:
    """A word or phrase. Steering leads to its first few tokens, its `head`; the rest is then forced."""

    def __init__(self, text: str, ids: list[int], attested: Attested | None) -> None:
        self.text, self.ids = text, ids
        self.head = ids[:1]
        self.is_attested = False
        if attested is None:
            return
        self._trie = trie = attested.trie
        # The walk goes from one context to the next, by the n-grams that are one token longer.
        self._order = min(trie.order - 1, 2)
        steps = trie.spell_out(self._order + 1, np.arange(len(trie.keys[self._order])))  # (steps, order + 1)
        for length in range(min(len(ids), self._order + 1), 0, -1):
            arrives = (steps[:, -length:] == ids[:length]).all(axis=1)
            if arrives.any():
                self.head, self.is_attested = ids[:length], True
                self._chances = self._chances_of_arriving(steps, arrives, attested.counts[self._order])
                break

    def _chances_of_arriving(self, steps: Array, arrives: Array, counts: Array) -> Array:
        """(contexts + 1,) by node. The last is 0, for a context that never occurred."""
        contexts = len(self._trie.keys[self._order - 1]) + 1
        origins, ends = self._trie.parents(self._order + 1), self._trie.find_rows(steps[:, 1:])
        shares = counts / np.bincount(origins, counts)[origins]
        chances: Array = np.zeros(contexts)
        for _ in range(_LONGEST_WALK):
            chances = np.bincount(origins, shares * np.where(arrives, 1, chances[ends]), contexts)
        return chances

    def reached(self, history: Array, rows: Array, tokens: Array) -> Array:
        """(m,) whether each token finishes the head, after its row of `history`: (n, tokens)."""
        before = (history[:, history.shape[1] - len(self.head) + 1 :] == self.head[:-1]).all(axis=1)
        reached: Array = before[rows] & (tokens == self.head[-1])
        return reached

    def chances(self, drafts: Drafts, rows: Array, tokens: Array) -> Array:
        """(m,) the chance of reaching the head by way of each token."""
        contexts = tokens if self._order == 1 else self._trie.find(2, drafts.last[rows], tokens)
        return np.where(self.reached(drafts.history, rows, tokens), 1, self._chances[contexts])
