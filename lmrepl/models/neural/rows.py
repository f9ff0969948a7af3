"""Gradients of the tables with a row for each word, of which a batch touches only a few."""

from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array


class Rows(NamedTuple):
    words: Array  # (k,) distinct
    values: Array  # (k, width)


def summed(words: Array, values: Array) -> Rows:
    """Add up the rows of `values` that belong to one word. It overwrites `values`.

    Rows are added in pairs, then pairs of pairs, which is several times faster than `np.add.at`.
    """
    order = np.argsort(words, kind="stable")
    distinct, firsts, counts = np.unique(words[order], return_index=True, return_counts=True)
    rank = np.arange(len(words)) - np.repeat(firsts, counts)  # among the rows of the same word
    gap = 1
    while gap < counts.max():
        later = np.flatnonzero(rank & (2 * gap - 1) == gap)
        values[order[later - gap]] += values[order[later]]
        gap *= 2
    return Rows(distinct, values[order[firsts]])
