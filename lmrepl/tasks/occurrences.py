"""Finds runs of tokens in a corpus."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import Array, Sentences


def occurrences(corpus: Sentences, ids: Sequence[int]) -> Array:
    """The positions at which the run `ids` begins."""
    starts = np.flatnonzero(corpus.ids[: max(len(corpus.ids) - len(ids) + 1, 0)] == ids[0])
    for offset in range(1, len(ids)):
        starts = starts[corpus.ids[starts + offset] == ids[offset]]
    return starts
