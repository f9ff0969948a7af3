"""The exact output layer, y = softmax(U h + b2), over every id but START."""

import math

import numpy as np

from lmrepl.ids import START, Array

# Bulk scoring works on tiles of this many rows and words, which stay in the processor's cache.
_TILE_ROWS, _TILE_WORDS = 1024, 512


def probabilities(h: Array, U: Array, b2: Array) -> Array:
    """h: (n, width) -> (n, V)"""
    y = shifted_scores(h, U, b2)
    np.exp(y, out=y)
    y /= y.sum(axis=1, keepdims=True)
    return y


def shifted_scores(h: Array, U: Array, b2: Array) -> Array:
    """U h + b2, less each row's maximum so that exp cannot overflow. (n, V)"""
    scores: Array = h @ U.T
    scores += b2
    scores[:, START] = -np.inf
    scores -= scores.max(axis=1, keepdims=True)
    return scores


def log10_probabilities(h: Array, U: Array, b2: Array, words: Array) -> Array:
    """log10 y[word] for each row of h, without ever holding a whole (n, V) matrix. (n,)"""
    with np.errstate(all="ignore"):
        totals = _sums_of_exp(h, U, b2)
        log_probs: Array = np.einsum("nd,nd->n", h, U[words]) + b2[words] - np.log(totals)
        # Trained networks stay far inside float32's range. A row that does not is done the slow way.
        for row in np.flatnonzero(~((totals > 1e-15) & (totals < 1e30))):
            scores = shifted_scores(h[row : row + 1], U, b2)[0]
            log_probs[row] = scores[words[row]] - np.log(np.exp(scores).sum())
    log_probs[words == START] = -np.inf
    return np.minimum(log_probs, 0) / math.log(10)


def _sums_of_exp(h: Array, U: Array, b2: Array) -> Array:
    """The softmax's denominators, as exp(U h) · exp(b2): one pass over a tile instead of four."""
    exp_b2 = np.exp(b2)
    exp_b2[START] = 0
    h = h * math.log2(math.e)  # exp2 is faster than exp
    totals = np.zeros(len(h))
    width = _TILE_WORDS * max(_TILE_ROWS // max(len(h), 1), 1)
    for top in range(0, len(h), _TILE_ROWS):
        rows = slice(top, top + _TILE_ROWS)
        for left in range(0, len(U), width):
            tile = h[rows] @ U[left : left + width].T
            totals[rows] += np.exp2(tile, out=tile) @ exp_b2[left : left + width]
    return totals
