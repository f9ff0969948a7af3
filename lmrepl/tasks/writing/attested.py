"""The n-grams that really occurred, which are all that readable text is made of."""

from __future__ import annotations

import numpy as np

from lmrepl.ids import END, START, Array, Sentences, ranges
from lmrepl.models.base import Model, ngrams_of
from lmrepl.models.ngram.counts import count_ngrams
from lmrepl.models.ngram.search import UNSEEN
from lmrepl.models.ngram.trie import Trie


class Attested:
    """A row's *matches* are (order,) nodes: column k is that of its last k + 1 tokens, or UNSEEN."""

    def __init__(self, trie: Trie, counts: list[Array] | None = None) -> None:
        self.trie = trie
        # Where only the n-grams are known, each counts once.
        self.counts = counts or [np.ones(len(keys), np.uint8) for keys in trie.keys]
        # The followers of context c, of k + 1 tokens, are the nodes edges[k][c] to edges[k][c + 1].
        self._edges = [
            np.append(0, np.cumsum(np.bincount(trie.parents(order + 1), minlength=len(contexts))))
            for order, contexts in enumerate(trie.keys[:-1], 1)
        ]

    @classmethod
    def in_corpus(cls, corpus: Sentences, size: int, order: int) -> Attested:
        counted = count_ngrams(corpus, size, order)
        return cls(counted.trie, counted.counts)

    @classmethod
    def in_model(cls, model: Model, order: int) -> Attested | None:
        """The n-grams that a model or its parts hold, up to `order`; None if there are only unigrams."""
        trie = Trie(model.size, [np.arange(model.size, dtype=np.int64)])
        while trie.order < order and len(ngrams := ngrams_of(model, trie.order + 1)):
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
        sizes = np.zeros((len(matches), self.trie.order - 1), np.int64)
        for column, edges in enumerate(self._edges):
            rows = np.flatnonzero(matches[:, column] >= 0)
            sizes[rows, column] = edges[matches[rows, column] + 1] - edges[matches[rows, column]]
        return sizes

    def followers(self, matches: Array, length: int) -> tuple[Array, Array]:
        """Every token that follows each row's last `length` tokens: (m,) rows and (m,) tokens."""
        if not length:
            tokens = np.delete(np.arange(self.trie.size), [START, END])
            return np.repeat(np.arange(len(matches)), len(tokens)), np.tile(tokens, len(matches))
        contexts, edges = matches[:, length - 1], self._edges[length - 1]
        sizes = edges[contexts + 1] - edges[contexts]
        nodes = ranges(edges[contexts], sizes)
        return np.repeat(np.arange(len(matches)), sizes), self.trie.words(length + 1, nodes)
