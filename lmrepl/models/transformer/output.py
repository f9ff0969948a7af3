"""The softmax over the vocabulary, for many positions, without ever holding all of their logits."""

import numpy as np

from lmrepl.ids import Array

_IDS_AT_ONCE = 1024
_POSITIONS_AT_ONCE = 1024


def log_sums(h: Array, U: Array, sets: Array) -> Array:
    """ln Σ exp(logit) over each set of ids.

    h: (n, width); U: (V, width); sets: (V, sets), 1 for a member and 0 otherwise -> (n, sets) float64
    """
    return np.concatenate(
        [
            _log_sums(h[first : first + _POSITIONS_AT_ONCE], U, sets)
            for first in range(0, len(h), _POSITIONS_AT_ONCE)
        ]
    )


def _log_sums(h: Array, U: Array, sets: Array) -> Array:
    totals = np.full((len(h), sets.shape[1]), -np.inf)
    for first in range(0, len(U), _IDS_AT_ONCE):
        tile = slice(first, first + _IDS_AT_ONCE)
        logits = h @ U[tile].T  # (n, tile)
        peak = logits.max(axis=1, keepdims=True)
        logits -= peak
        sums = np.exp(logits, out=logits) @ sets[tile]  # (n, sets)
        with np.errstate(divide="ignore"):  # a set may have no member in this tile
            totals = np.logaddexp(totals, peak + np.log(sums, dtype=np.float64))
    return totals


def chosen_logits(h: Array, U: Array, rows: Array, ids: Array) -> Array:
    """The logit of ids[i] at h[rows[i]]. (len(ids),)"""
    logits = np.empty(len(ids))
    for first in range(0, len(ids), _POSITIONS_AT_ONCE):
        tile = slice(first, first + _POSITIONS_AT_ONCE)
        logits[tile] = np.vecdot(h[rows[tile]], U[ids[tile]])
    return logits


def loss_and_gradient(h: Array, U: Array, targets: Array, counted: Array) -> tuple[float, Array]:
    """The mean of -ln softmax(U h)[target] over the counted rows, and its gradient at h. U learns nothing.

    h: (n, width); targets: (n,); counted: (n,) bool
    """
    shares = (counted / max(np.count_nonzero(counted), 1)).astype(h.dtype)[:, None]  # (n, 1)
    logits = h @ U.T  # (n, V)
    logits -= logits.max(axis=1, keepdims=True)
    target_logits = logits[np.arange(len(h)), targets]
    y = np.exp(logits, out=logits)
    totals = y @ np.ones(len(U), y.dtype)  # a product is faster than `sum`
    dh = y @ U / totals[:, None] - U[targets]  # the expected row of U, less the target's
    return float((np.log(totals) - target_logits) @ shares[:, 0]), dh * shares
