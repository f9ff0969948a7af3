"""What every backward pass is made of."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from lmrepl.ids import Array

# Arrays by their textbook names: a network's weights, or the gradients of those.
Weights: TypeAlias = dict[str, Array]

# The second half of a layer. It takes the loss's gradient at the layer's output, stores the
# gradients of the layer's weights, and returns the gradient at the layer's input.
Backward: TypeAlias = Callable[[Array, Weights], Array]

_WHOLE = 256  # OpenBLAS adds up this many terms in one run
_MULTIPLE = 64


class Loss(NamedTuple):
    objective: float  # what the gradients are of: a mean over the batch
    nats: float  # the mean of -log y[target], or an estimate of it
    dh: Array  # (n, width)
    words: Array  # (k,) the rows of U and b2 that took part; a word may come more than once
    dU: Array  # (k, width)
    db2: Array  # (k,)


class Rows(NamedTuple):
    """The gradient of a table with a row for each word, of which a batch touches only a few."""

    words: Array  # (k,) distinct
    values: Array  # (k, width)


class Gradients(NamedTuple):
    dense: Weights
    tables: dict[str, Rows]  # E, U and b2


def summed(words: Array, values: Array) -> Rows:
    """Add up the rows of `values` that belong to one word. It overwrites `values`.

    Rows are added in pairs, then pairs of pairs, which is several times faster than `np.add.at`.
    """
    order = np.argsort(words, kind="stable")
    distinct, firsts, counts = np.unique(words[order], return_index=True, return_counts=True)
    rank = np.arange(len(words)) - np.repeat(firsts, counts)  # among the rows of the same word
    gap = 1
    while gap < counts.max():
        # Rows at odd multiples of `gap` join the row `gap` before. As `gap` is a power of two, the mask
        # is a quick `rank % (2 * gap)`.
        later = np.flatnonzero(rank & (2 * gap - 1) == gap)
        values[order[later - gap]] += values[order[later]]
        gap *= 2
    return Rows(distinct, values[order[firsts]])


def flat(array: Array) -> Array:
    """(steps, rows, width) -> (steps * rows, width), so that one product serves every step."""
    return array.reshape(-1, array.shape[-1])


def product(a: Array, b: Array) -> Array:
    """a @ b, rounded alike on any number of threads, for long sums. (m, k), (k, n) -> (m, n)

    OpenBLAS halves a long sum. It rounds the half to its kernel's width on one thread but not on
    several, so the two agree only where k is a round number. The odd terms are added apart.
    """
    cut = len(b) - len(b) % _MULTIPLE
    if len(b) <= _WHOLE or cut == len(b):
        whole: Array = a @ b
        return whole
    result: Array = a[:, :cut] @ b[:cut]
    result += a[:, cut:] @ b[cut:]
    return result
