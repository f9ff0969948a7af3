"""The decoder-only transformer (Vaswani et al. 2017; Radford et al. 2019), smallest term first.

    x = E[id] + P[position]
    x = x + self_attention(norm(x))      in each layer
    x = x + feed_forward(norm(x))        in each layer
    h = norm(x)

Tokens are the n rows of one matrix, whichever sequences they come from. Only attention looks across rows,
so the caller says which tokens see which, with an `Attend`. Each block gives its result and its backward,
and no function changes its arguments.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.gradients import Backward, flat, product
from lmrepl.models.transformer.activations import ACTIVATIONS
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.attention import Attend
from lmrepl.models.transformer.rotary import Rotation, rotate, rotate_back

# values -> the thinned values, and the function that thins their gradient in place
Thin: TypeAlias = Callable[[Array], tuple[Array, Callable[[Array], Array]]]
Block: TypeAlias = Callable[[Array], tuple[Array, Backward]]

_FEW_ROWS = 64


def project(W: Array, x: Array) -> Array:
    """W x for each row. W: (outputs, inputs); x: (n, inputs) -> (n, outputs)"""
    if len(x) <= _FEW_ROWS:  # OpenBLAS is then up to twice as fast with the large matrix on the left
        return np.ascontiguousarray((W @ x.T).T)
    y: Array = x @ W.T
    return y


def linear(weights: Weights, name: str, x: Array) -> tuple[Array, Backward]:
    """W x + b. (n, inputs) -> (n, outputs)

    With a low-rank adapter (Hu et al. 2021) it is W x + B A x + b, and only A and B learn.
    """
    W, b, is_adapted = weights[name], weights.get(f"{name}.bias"), f"{name}.A" in weights
    y = project(W, x)
    if b is not None:
        y += b
    if is_adapted:
        narrow, A_backward = linear(weights, f"{name}.A", x)  # (n, rank)
        change, B_backward = linear(weights, f"{name}.B", narrow)
        y += change

    def backward(dy: Array, gradients: Weights) -> Array:
        dx: Array = dy @ W
        if is_adapted:
            dx += A_backward(B_backward(dy, gradients), gradients)
            return dx
        gradients[name] = product(dy.T, x)
        if b is not None:
            gradients[f"{name}.bias"] = dy.sum(axis=0)
        return dx

    return y, backward


def norm(architecture: Architecture, weights: Weights, name: str, x: Array) -> tuple[Array, Backward]:
    """Each row over its root mean square (Zhang and Sennrich 2019), times a gain. (n, width) -> (n, width)

    Layer norm (Ba et al. 2016) also takes away the row's mean first, and adds a bias last.
    """
    gain, width, centred = weights[name], x.shape[1], architecture.norm == "layer"
    if architecture.gain_offset:
        gain = gain + architecture.gain_offset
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
    if architecture.head_norms:
        q, q_backward = _head_norm(architecture, weights, f"{layer}.query_norm", q)
        k, k_backward = _head_norm(architecture, weights, f"{layer}.key_norm", k)
    if architecture.query_scale != 1:
        q = q * architecture.query_scale
    if rotation:
        q, k = rotate(q, rotation), rotate(k, rotation)
    outputs, attend_backward = attend(layer, q, k, v, architecture.window_of(layer))
    y, out_backward = linear(weights, f"{layer}.attention_out", outputs.swapaxes(0, 1).reshape(n, -1))

    def backward(dy: Array, gradients: Weights) -> Array:
        assert attend_backward
        dq, dk, dv = attend_backward(_split_heads(out_backward(dy, gradients), architecture.head_size))
        if rotation:
            dq, dk = rotate_back(dq, rotation), rotate_back(dk, rotation)
        if architecture.query_scale != 1:
            dq *= architecture.query_scale
        if architecture.head_norms:
            dq, dk = q_backward(dq, gradients), k_backward(dk, gradients)
        return qkv_backward(np.concatenate([dq, dk, dv]).swapaxes(0, 1).reshape(n, -1), gradients)

    return y, backward


def _head_norm(architecture: Architecture, weights: Weights, name: str, x: Array) -> tuple[Array, Backward]:
    """`norm` of each head's vector. x: (heads, n, head_size)"""
    y, backward = norm(architecture, weights, name, flat(x))
    return y.reshape(x.shape), lambda dy, gradients: backward(flat(dy), gradients).reshape(x.shape)


def _split_heads(x: Array, head_size: int) -> Array:
    """(n, heads * head_size) -> (heads, n, head_size)"""
    return x.reshape(len(x), -1, head_size).swapaxes(0, 1)


def feed_forward(
    architecture: Architecture, weights: Weights, layer: int, x: Array
) -> tuple[Array, Backward]:
    """(n, width) -> (n, width). In a gated layer (Shazeer 2020), the activation multiplies a second half."""
    activation = ACTIVATIONS[architecture.activation]
    z, up_backward = linear(weights, f"{layer}.up", x)
    z, gated = z[:, : architecture.hidden], z[:, architecture.hidden :]
    a = activation.value(z)  # (n, hidden)
    y, down_backward = linear(weights, f"{layer}.down", a * gated if architecture.gated else a)

    def backward(dy: Array, gradients: Weights) -> Array:
        dh = down_backward(dy, gradients)
        if not architecture.gated:
            dh *= activation.slope(z)
            return up_backward(dh, gradients)
        dz = activation.slope(z) * gated
        dz *= dh
        dh *= a
        return up_backward(np.hstack([dz, dh]), gradients)

    return y, backward


def embed(architecture: Architecture, weights: Weights, ids: Array, positions: Array) -> Array:
    """ids, positions: (n,) -> x: (n, width)"""
    x: Array = weights["E"][ids] * architecture.embedding_scale
    if not architecture.rotary:
        x += weights["P"][positions]
    return x


def transformer(
    architecture: Architecture, weights: Weights, ids: Array, positions: Array, attend: Attend
) -> Array:
    """ids, positions: (n,) -> h: (n, width)"""
    return layers(architecture, weights, embed(architecture, weights, ids, positions), positions, attend)


class Tape:
    """The backward of each step of a forward pass."""

    def __init__(self) -> None:
        self.steps: list[Backward] = []

    def backward(self, dy: Array, gradients: Weights) -> Array:
        for step in reversed(self.steps):
            dy = step(dy, gradients)
        return dy


def _keep_all(values: Array) -> tuple[Array, Callable[[Array], Array]]:
    return values, lambda gradient: gradient


def layers(
    architecture: Architecture,
    weights: Weights,
    x: Array,
    positions: Array,
    attend: Attend,
    dropout: Thin = _keep_all,
    tape: Tape | None = None,
) -> Array:
    """x: (n, width); positions: (n,) -> h: (n, width). Without a tape, a step's arrays are freed at once."""

    def branch(name: str, sublayer: Block, x: Array) -> tuple[Array, Backward]:
        """What a sublayer adds to the residual stream."""
        normed, norm_backward = norm(architecture, weights, f"{name}_norm", x)
        update, sublayer_backward = sublayer(normed)
        if architecture.post_norms:
            update, post_backward = norm(architecture, weights, f"{name}_post_norm", update)
        update, dropout_backward = dropout(update)

        def backward(dy: Array, gradients: Weights) -> Array:
            dy = dropout_backward(dy.copy())
            if architecture.post_norms:
                dy = post_backward(dy, gradients)
            return norm_backward(sublayer_backward(dy, gradients), gradients)

        return update, backward

    def residual(layer: int, branches: list[Block], x: Array) -> Array:
        updates, backwards = zip(*(each(x) for each in branches), strict=True)
        if tape:
            tape.steps.append(lambda dy, gradients: sum((each(dy, gradients) for each in backwards), dy))
        return sum(updates, x)

    rotation_of = cache(lambda rotary: rotary and rotary.at(positions))
    for layer in range(architecture.layers):
        rotation = rotation_of(architecture.rotary_of(layer))
        attention = partial(self_attention, architecture, weights, layer, rotation, attend)
        branches: list[Block] = [
            partial(branch, f"{layer}.attention", attention),
            partial(branch, f"{layer}.feed_forward", partial(feed_forward, architecture, weights, layer)),
        ]
        if architecture.parallel:
            x = residual(layer, branches, x)
        else:
            x = residual(layer, branches[1:], residual(layer, branches[:1], x))
    h, final_backward = norm(architecture, weights, "final_norm", x)
    if tape:
        tape.steps.append(final_backward)
    return h
