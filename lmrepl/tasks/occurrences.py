"""Finds runs of tokens in a corpus."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import Array, Sentences

COPY_LENGTH = 8  # a run this long counts as copied
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def occurrences(corpus: Sentences, ids: Sequence[int]) -> Array:
    """The positions at which the run `ids` begins."""
    starts = np.flatnonzero(corpus.ids[: max(len(corpus.ids) - len(ids) + 1, 0)] == ids[0])
    for offset in range(1, len(ids)):
        starts = starts[corpus.ids[starts + offset] == ids[offset]]
    return starts


class CopyFinder:
    """Holds a 64-bit hash of every run of COPY_LENGTH tokens."""

    def __init__(self, corpus: Sentences) -> None:
        self._hashes = np.sort(_run_hashes(corpus.ids))

    def find(self, sentences: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
        """The first and last token of each copied stretch, counting through all the sentences."""
        stretches: list[tuple[int, int]] = []
        offset = 0
        for sentence in sentences if len(self._hashes) else ():
            hashes = _run_hashes(np.array(sentence, np.int32))
            found = self._hashes.take(self._hashes.searchsorted(hashes), mode="clip") == hashes
            for start in (np.flatnonzero(found) + offset).tolist():
                first = stretches.pop()[0] if stretches and start <= stretches[-1][1] else start
                stretches.append((first, start + COPY_LENGTH - 1))
            offset += len(sentence)
        return stretches


def _run_hashes(ids: Array) -> Array:
    runs = max(len(ids) - COPY_LENGTH + 1, 0)
    hashes = np.zeros(runs, np.uint64)
    for offset in range(COPY_LENGTH):
        hashes *= _MULTIPLIER
        hashes += ids[offset : offset + runs].view(np.uint32)
    return hashes
