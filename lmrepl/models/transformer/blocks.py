"""The decoder-only transformer (Vaswani et al. 2017; Radford et al. 2019), smallest term first.

    x = E[id] + P[position]
    x = x + self_attention(norm(x))      in each layer
    x = x + feed_forward(norm(x))        in each layer
    h = norm(x)

Tokens are the n rows of one matrix, whichever sequences they come from. Only attention looks across rows,
so the caller says which tokens see which, with an `Attend`. Each block gives its result and its backward,
and no function changes its arguments. Some switches have no gradient: those that only
pretrained models use (gates, parallel sublayers, shared key heads, and activations outside SLOPES).
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.gradients import Backward, product
from lmrepl.models.transformer.activations import ACTIVATIONS, SLOPES
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.attention import Attend, Rotation, rotate, rotate_back, rotation_at

# values -> the thinned values, and the function that thins their gradient in place
Thin: TypeAlias = Callable[[Array], tuple[Array, Callable[[Array], Array]]]

_FEW_ROWS = 64


def project(W: Array, x: Array) -> Array:
    """W x for each row. W: (outputs, inputs); x: (n, inputs) -> (n, outputs)"""
    if len(x) <= _FEW_ROWS:  # OpenBLAS is then up to twice as fast with the large matrix on the left
        return np.ascontiguousarray((W @ x.T).T)
    y: Array = x @ W.T
    return y


def linear(weights: Weights, name: str, x: Array) -> tuple[Array, Backward]:
    """W x + b. (n, inputs) -> (n, outputs)"""
    W, b = weights[name], weights.get(f"{name}.bias")
    y = project(W, x)
    if b is not None:
        y += b

    def backward(dy: Array, gradients: Weights) -> Array:
        gradients[name] = product(dy.T, x)
        if b is not None:
            gradients[f"{name}.bias"] = dy.sum(axis=0)
        dx: Array = dy @ W
        return dx

    return y, backward


def norm(architecture: Architecture, weights: Weights, name: str, x: Array) -> tuple[Array, Backward]:
    """Each row over its root mean square (Zhang and Sennrich 2019), times a gain. (n, width) -> (n, width)

    Layer norm (Ba et al. 2016) also takes away the row's mean first, and adds a bias last.
    """
    gain, width, centred = weights[name], architecture.width, architecture.norm == "layer"
    if centred:
        x = x - x.sum(axis=1, keepdims=True) / width
    rms = np.sqrt(np.vecdot(x, x)[:, None] / width + architecture.epsilon)  # (n, 1)
    y: Array = x / rms
    y *= gain
    if centred:
        y += weights[f"{name}.bias"]

    def backward(dy: Array, gradients: Weights) -> Array:
        dx: Array = dy / rms
        gradients[name] = np.einsum("nd,nd->d", dx, x)
        dx *= gain
        dx -= x * (np.vecdot(dx, x)[:, None] / (width * rms * rms))  # a longer x gives the same y
        if centred:
            gradients[f"{name}.bias"] = dy.sum(axis=0)
            dx -= dx.mean(axis=1, keepdims=True)
        return dx

    return y, backward


def self_attention(
    architecture: Architecture,
    weights: Weights,
    layer: int,
    rotation: Rotation | None,
    attend: Attend,
    x: Array,
) -> tuple[Array, Backward]:
    """(n, width) -> (n, width)"""
    n, heads, key_heads = len(x), architecture.heads, architecture.key_heads
    qkv, qkv_backward = linear(weights, f"{layer}.qkv", x)
    qkv = _split_heads(qkv, architecture.head_size)
    q, k, v = qkv[:heads], qkv[heads:-key_heads], qkv[-key_heads:]  # (heads or key_heads, n, head_size)
    if rotation:
        q, k = rotate(q, rotation), rotate(k, rotation)
    outputs, attend_backward = attend(layer, q, k, v)
    y, out_backward = linear(weights, f"{layer}.attention_out", outputs.swapaxes(0, 1).reshape(n, -1))

    def backward(dy: Array, gradients: Weights) -> Array:
        assert attend_backward
        dq, dk, dv = attend_backward(_split_heads(out_backward(dy, gradients), architecture.head_size))
        if rotation:
            dq, dk = rotate_back(dq, rotation), rotate_back(dk, rotation)
        return qkv_backward(np.concatenate([dq, dk, dv]).swapaxes(0, 1).reshape(n, -1), gradients)

    return y, backward


def _split_heads(x: Array, head_size: int) -> Array:
    """(n, heads * head_size) -> (heads, n, head_size)"""
    return x.reshape(len(x), -1, head_size).swapaxes(0, 1)


def feed_forward(
    architecture: Architecture, weights: Weights, layer: int, x: Array
) -> tuple[Array, Backward]:
    """(n, width) -> (n, width)"""
    z, up_backward = linear(weights, f"{layer}.up", x)
    h = ACTIVATIONS[architecture.activation](z[:, : architecture.hidden])  # (n, hidden)
    if architecture.gated:  # Shazeer 2020
        h *= z[:, architecture.hidden :]
    y, down_backward = linear(weights, f"{layer}.down", h)

    def backward(dy: Array, gradients: Weights) -> Array:
        dz = down_backward(dy, gradients)
        dz *= SLOPES[architecture.activation](z)
        return up_backward(dz, gradients)

    return y, backward


def _keep_all(values: Array) -> tuple[Array, Callable[[Array], Array]]:
    return values, lambda gradient: gradient


def transformer(
    architecture: Architecture, weights: Weights, ids: Array, positions: Array, attend: Attend
) -> Array:
    """ids, positions: (n,) -> h: (n, width)"""
    x = weights["E"][ids]
    if not architecture.rotary_size:
        x += weights["P"][positions]
    return layers(architecture, weights, x, positions, attend)


def layers(
    architecture: Architecture,
    weights: Weights,
    x: Array,
    positions: Array,
    attend: Attend,
    dropout: Thin = _keep_all,
    tape: list[Backward] | None = None,
) -> Array:
    """x: (n, width); positions: (n,) -> h: (n, width)

    `tape` gains the backward of each step from x to h. Without one, a step's arrays are freed at once.
    """

    def residual(
        x: Array, read: Array, norm_name: str, sublayer: Callable[[Array], tuple[Array, Backward]]
    ) -> Array:
        normed, norm_backward = norm(architecture, weights, norm_name, read)
        update, sublayer_backward = sublayer(normed)
        update, dropout_backward = dropout(update)

        def backward(dy: Array, gradients: Weights) -> Array:
            dx = norm_backward(sublayer_backward(dropout_backward(dy.copy()), gradients), gradients)
            dx += dy
            return dx

        record(backward)
        update += x
        return update

    def record(backward: Backward) -> None:
        if tape is not None:
            tape.append(backward)

    rotation = None
    if architecture.rotary_size:
        rotation = rotation_at(positions, architecture.rotary_size, architecture.rotary_base)
    for layer in range(architecture.layers):
        attention = partial(self_attention, architecture, weights, layer, rotation, attend)
        attended = residual(x, x, f"{layer}.attention_norm", attention)
        read = x if architecture.parallel else attended
        x = residual(
            attended, read, f"{layer}.feed_forward_norm", partial(feed_forward, architecture, weights, layer)
        )
    h, final_backward = norm(architecture, weights, "final_norm", x)
    record(final_backward)
    return h
