"""Finds runs of tokens in a corpus, and what a text has copied from it: long runs, and whole sentences."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmrepl.ids import Array, Sentences
from lmrepl.tokens.traits import Traits

COPY_LENGTH = 8  # a run of this many tokens counts as copied
_BASE = np.uint64(0x9E3779B97F4A7C15)  # a hash is ids as digits in this odd base, modulo 2^64


class CopyFinder:
    """Holds a hash of every run of `length` tokens or words, and of each sentence's words alone."""

    def __init__(self, corpus: Sentences, traits: Traits, length: int = COPY_LENGTH) -> None:
        self.length, self._lexical, self._compound = length, traits.lexical, traits.compound
        self._powers = _BASE ** np.arange(length - 1, -1, -1, dtype=np.uint64)
        self._runs = np.sort(self._run_hashes(corpus.ids[~traits.special[corpus.ids]]))
        self._word_runs = np.sort(self._run_hashes(corpus.ids[traits.lexical[corpus.ids]]))
        self._sentences = np.sort(self._sentence_hashes(corpus))

    def find(self, sentences: Sequence[Sequence[int]], prefix: Sequence[int] = ()) -> list[tuple[int, int]]:
        """The first and last token of each copy, counting through all the sentences.

        The first sentence goes on from `prefix`. None of them has markers.
        """
        hashes = self._run_hashes(np.array([*chain(*sentences)], np.int32))
        starts = np.flatnonzero(_among(self._runs, hashes))
        found = [(start, start + self.length - 1) for start in starts.tolist()]
        first = 0
        for sentence in sentences:
            if sentence and self.is_sentence([*prefix, *sentence]):
                found.append((first, first + len(sentence) - 1))
            first, prefix = first + len(sentence), ()
        merged: list[tuple[int, int]] = []
        for first, last in sorted(found):
            if merged and first <= merged[-1][1]:
                first, earlier_last = merged.pop()
                last = max(last, earlier_last)
            merged.append((first, last))
        return merged

    def has_run(self, ids: Sequence[int]) -> bool:
        """Whether a reader would find a copied run: of tokens, or of words whatever their punctuation.

        A compound word may be read as two, so a run that has one counts a word sooner.
        """
        tokens = np.array(ids, np.int32)
        if _among(self._runs, self._run_hashes(tokens)).any():
            return True
        words = tokens[self._lexical[tokens]]
        if len(words) < self.length - 1:
            return False
        if self._compound[words].any():
            shorter = sliding_window_view(words, self.length - 1)
            if self._begin_runs(self._word_runs, shorter[self._compound[shorter].any(axis=1)])[1].any():
                return True
        return bool(_among(self._word_runs, self._run_hashes(words)).any())

    def is_sentence(self, ids: Sequence[int]) -> bool:
        return bool(_among(self._sentences, self._sentence_hashes(Sentences.from_rows([ids])))[0])

    def completes(self, before: Array, rows: Array, tokens: Array) -> Array:
        """(m,) whether each token makes a copied run after its row of `before`: (n, length - 1)."""
        stems, begin_runs = self._begin_runs(self._runs, before)
        suspects = np.flatnonzero(begin_runs[rows])
        copied = np.zeros(len(rows), bool)
        copied[suspects] = _among(self._runs, stems[rows[suspects]] + tokens[suspects].astype(np.uint64))
        return copied

    def _begin_runs(self, runs: Array, tokens: Array) -> tuple[Array, Array]:
        """For (n, length - 1) tokens: their hash with a last id of 0, and whether any run begins so."""
        stems = tokens.astype(np.uint64) @ self._powers[:-1]
        past_last_id = stems + np.uint64(len(self._lexical))
        return stems, runs.searchsorted(past_last_id) > runs.searchsorted(stems)

    def _run_hashes(self, ids: Array) -> Array:
        if len(ids) < self.length:
            return np.zeros(0, np.uint64)
        hashes: Array = np.correlate(ids.astype(np.uint64), self._powers)
        return hashes

    def _sentence_hashes(self, sentences: Sentences) -> Array:
        is_word = self._lexical[sentences.ids]
        words_before = np.append(0, np.cumsum(is_word))[sentences.bounds]  # (sentences + 1,)
        places = np.arange(words_before[-1]) - np.repeat(words_before[:-1], np.diff(words_before))
        terms = sentences.ids[is_word].astype(np.uint64) * _BASE ** places.astype(np.uint64)
        hashes: Array = np.diff(np.append(np.uint64(0), np.cumsum(terms))[words_before])
        return hashes


def _among(known: Array, hashes: Array) -> Array:
    """`known` is sorted."""
    found: Array = known.searchsorted(hashes, "right") > known.searchsorted(hashes)
    return found


def occurrences(corpus: Sentences, ids: Sequence[int]) -> Array:
    """The positions at which the run `ids` begins."""
    starts = np.flatnonzero(corpus.ids[: max(len(corpus.ids) - len(ids) + 1, 0)] == ids[0])
    for offset in range(1, len(ids)):
        starts = starts[corpus.ids[starts + offset] == ids[offset]]
    return starts
