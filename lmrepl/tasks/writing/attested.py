"""The n-grams that really occurred, which are all that readable text is made of."""

from __future__ import annotations

import numpy as np

from lmrepl.ids import Array, Sentences, ranges
from lmrepl.models.base import Model
from lmrepl.models.ngram.counts import count_ngrams
from lmrepl.models.ngram.search import UNSEEN
from lmrepl.models.ngram.trie import Trie


class Attested:
    """A row's *matches* are (order,) nodes: column k is that of its last k + 1 tokens, or UNSEEN."""

    def __init__(self, trie: Trie, counts: list[Array] | None = None) -> None:
        self.trie = trie
        # Where only the n-grams are known, each counts once.
        self.counts = counts or [np.ones(len(keys), np.uint8) for keys in trie.keys]
        # One table of followers for all contexts: the empty one, then each order's nodes. Those of
        # context c are `_followers[_edges[c] : _edges[c + 1]]`, and `_firsts[k]` is the first of k tokens.
        any_token = np.arange(trie.size)
        longer = range(2, trie.order + 1)
        last_tokens = [trie.words(k, slice(None)) for k in longer]
        self._followers = np.concatenate([any_token, *last_tokens], dtype=np.int32)
        sizes = [np.bincount(trie.parents(k), minlength=len(trie.keys[k - 2])) for k in longer]
        self._edges = np.cumsum(np.concatenate([[0, len(any_token)], *sizes]))
        self._firsts = np.cumsum([0, 1, *map(len, sizes[:-1])])

    @classmethod
    def in_corpus(cls, corpus: Sentences, size: int, order: int) -> Attested:
        counted = count_ngrams(corpus, size, order)
        return cls(counted.trie, counted.counts)

    @classmethod
    def in_model(cls, model: Model, order: int) -> Attested | None:
        """The n-grams that a model or its parts hold, up to `order`; None if there are only unigrams."""
        trie = Trie(model.size, [np.arange(model.size, dtype=np.int64)])
        while trie.order < order and len(ngrams := model.ngrams(trie.order + 1)):
            trie.push(np.unique(trie.find_rows(ngrams[:, :-1]) << trie.shift | ngrams[:, -1]))
        return cls(trie) if trie.order > 1 else None

    def read(self, ids: list[int]) -> Array:
        """The one row of matches after a sentence's ids."""
        matches = np.full((1, self.trie.order), UNSEEN, np.int64)
        for token in ids[-self.trie.order :]:
            matches = self.advance(matches, np.array([token]))
        return matches

    def advance(self, matches: Array, words: Array) -> Array:
        after = np.empty_like(matches)
        after[:, 0] = words
        for column in range(1, self.trie.order):
            after[:, column] = self.trie.find(column + 1, matches[:, column - 1], words)
        return after

    def choices(self, matches: Array) -> Array:
        """(n, order - 1): how many different tokens follow each row's contexts, shortest first."""
        contexts = matches[:, :-1] + self._firsts[1:]
        return np.where(matches[:, :-1] >= 0, self._edges[contexts + 1] - self._edges[contexts], 0)

    def followers(self, matches: Array, lengths: Array) -> tuple[Array, Array]:
        """Every token that follows each row's last `lengths`: (n,) tokens. (m,) rows and (m,) tokens."""
        rows = np.arange(len(matches))
        contexts = np.where(lengths > 0, matches[rows, lengths - 1] + self._firsts[lengths], 0)
        sizes = self._edges[contexts + 1] - self._edges[contexts]
        return np.repeat(rows, sizes), self._followers[ranges(self._edges[contexts], sizes)]
