"""Counting ids, and ordering a vocabulary by the counts."""

import numpy as np

from lmrepl.ids import MARKERS, UNKNOWN, Array

_BLOCK = 1 << 20


def count_ids(ids: Array, size: int) -> Array:
    """(size,) counts, taken in blocks because `bincount` copies its input to 64 bits."""
    counts = np.zeros(size, np.int64)
    for start in range(0, len(ids), _BLOCK):
        counts += np.bincount(ids[start : start + _BLOCK], minlength=size)
    return counts


def commonest_first(counts: Array) -> tuple[Array, Array]:
    """The markers and then the ids that occur, by falling count; and each old id's place among them."""
    words = np.argsort(-counts[len(MARKERS) :], kind="stable") + len(MARKERS)
    return _after_markers(words[counts[words] > 0], len(counts))


def earliest_first(ids: Array, size: int) -> tuple[Array, Array]:
    """As `commonest_first`, by where each id first occurs."""
    firsts = np.full(size, len(ids))
    for start in range(0, len(ids), _BLOCK):
        block = ids[start : start + _BLOCK]
        np.minimum.at(firsts, block, np.arange(start, start + len(block)))
    words = np.argsort(firsts[len(MARKERS) :]) + len(MARKERS)
    return _after_markers(words[firsts[words] < len(ids)], size)


def _after_markers(words: Array, size: int) -> tuple[Array, Array]:
    order = np.concatenate((np.arange(len(MARKERS)), words))
    places = np.full(size, UNKNOWN, np.int32)
    places[order] = np.arange(len(order))
    return order, places
