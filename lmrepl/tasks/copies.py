"""Finds runs of tokens in a corpus, and what a text has copied from it: long runs, and whole sentences."""

from collections.abc import Iterable, Sequence

import numpy as np

from lmrepl.ids import Array, Sentences, ranges
from lmrepl.tasks.lexicon import HASH_BASE, WORD, Lexicon, hash_rows, words_in

COPY_LENGTH = 8  # a run of this many words counts as copied
_POWERS = HASH_BASE ** np.arange(COPY_LENGTH, dtype=np.uint64)

Span = tuple[int, int]


class CopyFinder:
    """It compares the words of written text, so case, punctuation and the cut into tokens hide no copy."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._numbers: dict[str, int] = {}  # from 1, so that 0 is any word that the corpus lacks
        parts = Sentences.from_rows(
            [self._numbers.setdefault(word, len(self._numbers) + 1) for word in words_in(spelling)]
            for spelling in lexicon.spellings
        )
        lengths = parts.lengths[lexicon.words.ids]
        words = parts.ids[ranges(parts.starts[lexicon.words.ids], lengths)]
        bounds = np.append(0, np.cumsum(lengths))[lexicon.words.bounds]
        self._runs = np.sort(_run_hashes(words))
        self._sentences = np.sort(hash_rows(Sentences(words, bounds)))

    def find(self, text: str, sentences: Iterable[Span], typed: int = 0) -> tuple[Span, ...]:
        """The spans that are copied, past the first `typed` characters. `sentences` are where those stand."""
        whole = [(start, end) for start, end in sentences if self.is_sentence(text[start:end])]
        merged: list[Span] = []
        for start, end in sorted(whole + self.runs(text, typed)):
            start = len(text) - len(text[max(start, typed) :].lstrip())
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            if start < end:
                merged.append((start, end))
        return tuple(merged)

    def runs(self, text: str, typed: int = 0) -> list[Span]:
        """The copied runs that end after the first `typed` characters."""
        words = list(WORD.finditer(text))
        hashes = _run_hashes(np.array(self._numbered(word[0].casefold() for word in words)))
        firsts = np.flatnonzero(_among(self._runs, hashes)).tolist()
        spans = ((words[first].start(), words[first + COPY_LENGTH - 1].end()) for first in firsts)
        return [span for span in spans if span[1] > typed]

    def is_sentence(self, text: str) -> bool:
        words = self._numbered(words_in(text))
        return bool(words and _among(self._sentences, hash_rows(Sentences.from_rows([words])))[0])

    def _numbered(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, 0) for word in words]


def _run_hashes(words: Array) -> Array:
    if len(words) < COPY_LENGTH:
        return np.zeros(0, np.uint64)
    hashes: Array = np.correlate(words.astype(np.uint64), _POWERS)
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
