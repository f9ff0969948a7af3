"""Attention's arithmetic: positions as rotations, the softmax over keys, and the sum of values."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array

# The gradient at the heads' outputs -> the gradients at q, k and v.
AttendBackward: TypeAlias = Callable[[Array], tuple[Array, Array, Array]]
# (layer, q, k, v) -> each head's output, shaped like q, and in training its backward.
# q: (heads, n, head_size); k, v: (key_heads, n, head_size)
Attend: TypeAlias = Callable[[int, Array, Array, Array], tuple[Array, AttendBackward | None]]
# The cosines and sines of each token's angles, both (n, rotary_size / 2).
Rotation: TypeAlias = tuple[Array, Array]


def softmax(x: Array, axis: int = -1) -> Array:
    y: Array = x - x.max(axis=axis, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(axis=axis, keepdims=True)
    return y


def rotation_at(positions: Array, size: int, base: float) -> Rotation:
    """Rotary positions (Su et al. 2021): pair i of a head turns by position / base^(2i / size)."""
    angles = positions[:, None] * base ** (-np.arange(0, size, 2) / size)  # (n, size / 2)
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def rotate(x: Array, rotation: Rotation) -> Array:
    """Turns the pairs (x[i], x[i + half]), and leaves what follows them. x: (heads, n, head_size)"""
    cos, sin = rotation
    half = cos.shape[1]
    first, second, rest = x[..., :half], x[..., half : 2 * half], x[..., 2 * half :]
    return np.concatenate([first * cos - second * sin, second * cos + first * sin, rest], axis=-1)


def rotate_back(x: Array, rotation: Rotation) -> Array:
    """The opposite turn, which is also `rotate`'s backward."""
    cos, sin = rotation
    return rotate(x, (cos, -sin))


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

    def attend(layer: int, q: Array, k: Array, v: Array) -> tuple[Array, AttendBackward]:
        heads, _, d = shape = q.shape
        q, k, v = (x.reshape(heads, rows, length, d) for x in (q / sqrt(d), k, v))
        scores = k @ np.ascontiguousarray(q.mT)  # (heads, rows, keys, queries)
        scores += penalty
        a = softmax(scores, axis=-2)

        def backward(dy: Array) -> tuple[Array, Array, Array]:
            dy = dy.reshape(v.shape)
            dscores = v @ np.ascontiguousarray(dy.mT)  # the gradient at a, then through the softmax
            dscores -= np.einsum("hrkq,hrkq->hrq", dscores, a)[:, :, None]
            dscores *= a
            dq, dk, dv = dscores.mT @ k / sqrt(d), dscores @ q, a @ dy
            return dq.reshape(shape), dk.reshape(shape), dv.reshape(shape)

        return (a.mT @ v).reshape(shape), backward

    return attend
