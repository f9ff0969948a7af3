"""The decoder-only transformer (Vaswani et al. 2017; Radford et al. 2019), smallest term first.

    x = E[id] + P[position]
    x = x + self_attention(norm(x))      in each layer
    x = x + feed_forward(norm(x))        in each layer
    h = norm(x)

Tokens are the n rows of one matrix, whichever sequences they come from. Only attention looks across rows,
so the caller says which tokens see which, with an `Attend`. No function changes its arguments.
"""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.transformer.activations import ACTIVATIONS
from lmrepl.models.transformer.architecture import Architecture, Weights

# (layer, q, k, v) -> each head's output, shaped like q.
# q: (heads, n, head_size); k, v: (key_heads, n, head_size)
Attend: TypeAlias = Callable[[int, Array, Array, Array], Array]
# The cosines and sines of each token's angles, both (n, rotary_size / 2).
Rotation: TypeAlias = tuple[Array, Array]

_FEW_ROWS = 64


def project(W: Array, x: Array) -> Array:
    """W x for each row. W: (outputs, inputs); x: (n, inputs) -> (n, outputs)"""
    if len(x) <= _FEW_ROWS:  # OpenBLAS is then up to twice as fast with the large matrix on the left
        return np.ascontiguousarray((W @ x.T).T)
    y: Array = x @ W.T
    return y


def linear(weights: Weights, name: str, x: Array) -> Array:
    """W x + b. (n, inputs) -> (n, outputs)"""
    y = project(weights[name], x)
    if (b := weights.get(f"{name}.bias")) is not None:
        y += b
    return y


def softmax(x: Array) -> Array:
    y: Array = x - x.max(axis=-1, keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(axis=-1, keepdims=True)
    return y


def rms_norm(x: Array, gain: Array, epsilon: float) -> Array:
    """Each row over its root mean square (Zhang and Sennrich 2019)."""
    mean_square = np.vecdot(x, x)[:, None] / x.shape[1]  # (n, 1)
    y: Array = x / np.sqrt(mean_square + epsilon)
    y *= gain
    return y


def layer_norm(x: Array, gain: Array, bias: Array, epsilon: float) -> Array:
    """Each row to mean 0 and variance 1 (Ba et al. 2016)."""
    mean = x.sum(axis=1, keepdims=True) / x.shape[1]  # (n, 1)
    y = rms_norm(x - mean, gain, epsilon)
    y += bias
    return y


def norm(architecture: Architecture, weights: Weights, name: str, x: Array) -> Array:
    if architecture.norm == "rms":
        return rms_norm(x, weights[name], architecture.epsilon)
    return layer_norm(x, weights[name], weights[f"{name}.bias"], architecture.epsilon)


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


def self_attention(
    architecture: Architecture,
    weights: Weights,
    layer: int,
    x: Array,
    rotation: Rotation | None,
    attend: Attend,
) -> Array:
    """(n, width) -> (n, width)"""
    n, heads, key_heads = len(x), architecture.heads, architecture.key_heads
    qkv = linear(weights, f"{layer}.qkv", x).reshape(n, heads + 2 * key_heads, -1).swapaxes(0, 1)
    q, k, v = qkv[:heads], qkv[heads:-key_heads], qkv[-key_heads:]  # (heads or key_heads, n, head_size)
    if rotation:
        q, k = rotate(q, rotation), rotate(k, rotation)
    joined = attend(layer, q, k, v).swapaxes(0, 1).reshape(n, -1)  # (n, heads * head_size)
    return linear(weights, f"{layer}.attention_out", joined)


def feed_forward(architecture: Architecture, weights: Weights, layer: int, x: Array) -> Array:
    """(n, width) -> (n, width)"""
    z = linear(weights, f"{layer}.up", x)
    h = ACTIVATIONS[architecture.activation](z[:, : architecture.hidden])  # (n, hidden)
    if architecture.gated:  # Shazeer 2020
        h *= z[:, architecture.hidden :]
    return linear(weights, f"{layer}.down", h)


def block(
    architecture: Architecture,
    weights: Weights,
    layer: int,
    x: Array,
    rotation: Rotation | None,
    attend: Attend,
) -> Array:
    """One layer's two additions to the residual stream. (n, width) -> (n, width)"""
    normed = norm(architecture, weights, f"{layer}.attention_norm", x)
    attended = x + self_attention(architecture, weights, layer, normed, rotation, attend)
    normed = norm(
        architecture, weights, f"{layer}.feed_forward_norm", x if architecture.parallel else attended
    )
    y: Array = attended + feed_forward(architecture, weights, layer, normed)
    return y


def transformer(
    architecture: Architecture, weights: Weights, ids: Array, positions: Array, attend: Attend
) -> Array:
    """ids, positions: (n,) -> h: (n, width)"""
    x, rotation = weights["E"][ids], None
    if architecture.rotary_size:
        rotation = rotation_at(positions, architecture.rotary_size, architecture.rotary_base)
    else:
        x += weights["P"][positions]
    for layer in range(architecture.layers):
        x = block(architecture, weights, layer, x, rotation, attend)
    return norm(architecture, weights, "final_norm", x)
