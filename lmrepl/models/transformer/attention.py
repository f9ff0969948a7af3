"""Attention's arithmetic: the softmax over keys, and the sum of values."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array

# The gradient at the heads' outputs -> the gradients at q, k and v.
AttendBackward: TypeAlias = Callable[[Array], tuple[Array, Array, Array]]
# (layer, q, k, v, window) -> each head's output, shaped like q, and in training its backward.
# q: (heads, n, head_size); k, v: (key_heads, n, head_size); window: as `Architecture.window_of` gives it
Attend: TypeAlias = Callable[[int, Array, Array, Array, int | None], tuple[Array, AttendBackward | None]]


def softmax(x: Array, axis: int = -1) -> Array:
    y: Array = x - x.max(axis=axis, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(axis=axis, keepdims=True)
    return y


def attention_weights(q: Array, keys: Sequence[Array], visible: Array) -> Array:
    """softmax(q kᵀ / √d). The keys may come in segments, so that a cache need not be joined.

    q: (heads, n, d); each of keys: (key_heads, some of T, d) -> (heads, n, T)
    visible: (n, m), which of the last m keys each query sees; all see those before.
    """
    heads, n, d = q.shape
    grouped = (q / sqrt(d)).reshape(len(keys[0]), -1, d)  # (key_heads, n * heads to a group, d)
    scores = np.concatenate([grouped @ k.mT for k in keys], axis=-1).reshape(heads, n, -1)
    np.copyto(scores[..., -visible.shape[1] :], -np.inf, where=~visible)
    return softmax(scores)


def weighted_values(weights: Array, values: Sequence[Array]) -> Array:
    """weights: (heads, n, T); each of values: (key_heads, some of T, d) -> (heads, n, d)"""
    heads, n, T = weights.shape
    grouped = weights.reshape(len(values[0]), -1, T)  # (key_heads, n * heads to a group, T)
    first = values[0].shape[1]
    total: Array = grouped[..., :first] @ values[0]
    for v in values[1:]:
        total += grouped[..., first : first + v.shape[1]] @ v
        first += v.shape[1]
    return total.reshape(heads, n, -1)


def attend_within_rows(visible: Array) -> Attend:
    """Training's attention, over rows of one length. visible: (rows, length, length), as [row, query, key]"""
    rows, length, _ = visible.shape
    # Scores are laid out as [key, query], since NumPy reduces over a last axis this short slowly.
    penalty = np.where(visible.mT, np.float32(0), np.float32(-np.inf))

    def attend(layer: int, q: Array, k: Array, v: Array, window: int | None) -> tuple[Array, AttendBackward]:
        key_heads, _, d = k.shape
        # (key_heads, the heads that share one, rows, length, d)
        q, k, v = (x.reshape(key_heads, -1, rows, length, d) for x in (q / sqrt(d), k, v))
        scores = k @ np.ascontiguousarray(q.mT)  # (..., keys, queries)
        scores += penalty
        if window:
            scores[..., np.tri(length, k=-window, dtype=bool).T] = -np.inf
        a = softmax(scores, axis=-2)

        def backward(dy: Array) -> tuple[Array, Array, Array]:
            dy = dy.reshape(q.shape)
            dscores = v @ np.ascontiguousarray(dy.mT)  # the gradient at a, then through the softmax
            dscores -= np.einsum("...kq,...kq->...q", dscores, a)[..., None, :]
            dscores *= a
            dq, dk, dv = dscores.mT @ k / sqrt(d), (dscores @ q).sum(axis=1), (a @ dy).sum(axis=1)
            return by_head(dq), by_head(dk), by_head(dv)

        return by_head(a.mT @ v), backward

    def by_head(x: Array) -> Array:
        return x.reshape(-1, rows * length, x.shape[-1])

    return attend


def attend_within_pieces(lengths: Sequence[int]) -> Attend:
    """Training's attention, over pieces of text of any lengths, laid end to end."""
    pieces = [attend_within_rows(np.tri(length, dtype=bool)[None]) for length in lengths]
    cuts = np.cumsum(lengths)[:-1]

    def attend(layer: int, q: Array, k: Array, v: Array, window: int | None) -> tuple[Array, AttendBackward]:
        parts = zip(pieces, *(np.split(x, cuts, axis=1) for x in (q, k, v)), strict=True)
        outputs, backwards = zip(*(piece(layer, q, k, v, window) for piece, q, k, v in parts), strict=True)

        def backward(dy: Array) -> tuple[Array, Array, Array]:
            each = [step(part) for step, part in zip(backwards, np.split(dy, cuts, axis=1), strict=True)]
            dq, dk, dv = (np.concatenate(gradients, axis=1) for gradients in zip(*each, strict=True))
            return dq, dk, dv

        return np.concatenate(outputs, axis=1), backward

    return attend
