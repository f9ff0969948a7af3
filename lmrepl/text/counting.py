"""Counting ids, and ordering a vocabulary by the counts."""

import numpy as np

from lmrepl.ids import MARKERS, UNKNOWN, Array


def count_ids(ids: Array, size: int) -> Array:
    """(size,) counts, taken in blocks because `bincount` copies its input to 64 bits."""
    counts, block = np.zeros(size, np.int64), 1 << 20
    for start in range(0, len(ids), block):
        counts += np.bincount(ids[start : start + block], minlength=size)
    return counts


def commonest_first(counts: Array) -> tuple[Array, Array]:
    """The markers and then the ids that occur, by falling count; and each old id's place among them."""
    words = np.argsort(-counts[len(MARKERS) :], kind="stable") + len(MARKERS)
    order = np.concatenate((np.arange(len(MARKERS)), words[counts[words] > 0]))
    places = np.full(len(counts), UNKNOWN, np.int32)
    places[order] = np.arange(len(order))
    return order, places
