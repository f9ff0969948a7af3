"""The fixed-window network (Bengio et al. 2003).

    e = the embeddings of the last few words, joined
    h = tanh(W e + b1)
    y = softmax(U h + b2)

Vectors are the rows of a batch, so the textbook's W e is written `e @ W.T`.
"""

from collections.abc import Iterator

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.base import State
from lmrepl.models.neural.layout import Backward, Layout, Weights, block
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.products import product
from lmrepl.results.training import Block, Stage

_POSITIONS_AT_ONCE = 2048


def window_layer(weights: Weights, embeddings: Array) -> tuple[Array, Backward]:
    """embeddings: (n, window, embedding) -> h: (n, hidden)"""
    W, b1 = weights["W"], weights["b1"]
    e = embeddings.reshape(len(embeddings), W.shape[1])  # (n, window * embedding)
    h = np.tanh(e @ W.T + b1)

    def backward(dh: Array, gradients: Weights) -> Array:
        dz = dh * (1 - h * h)  # z is what went into tanh
        gradients["W"] = product(dz.T, e)
        gradients["b1"] = dz.sum(axis=0)
        de: Array = dz @ W
        return de.reshape(embeddings.shape)

    return h, backward


def windows(ids: Array, positions: Array, starts: Array, window: int) -> Array:
    """The ids before each position; its sentence's first id, at `starts`, fills any gap. (n, window)"""
    return ids[np.maximum(positions[:, None] + np.arange(-window, 0), starts[:, None])]


class WindowModel(Network):
    """Its state is the last few ids: (n, window)."""

    kind = "window"
    TITLE = "network with a window of {window}"

    @property
    def window(self) -> int:
        assert self.layout.window is not None
        return self.layout.window

    @staticmethod
    def hidden_blocks(layout: Layout) -> list[Block]:
        assert layout.window is not None
        return [
            block(
                "W", (layout.hidden, layout.window * layout.embedding), "joined embeddings to hidden layer"
            ),
            block("b1", (layout.hidden,), "hidden bias"),
        ]

    def stages(self) -> list[Stage]:
        return [
            Stage("x", "a one-hot vector for each word in the window", (self.window, self.size)),
            Stage("e", "their rows of E, joined", (self.window * self.layout.embedding,)),
            Stage("h", "tanh(W e + b1)", (self.layout.hidden,)),
        ]

    def start(self, n: int, start_id: int = START) -> State:
        return np.full((n, self.window), start_id, np.int32)

    def advance(self, state: State, ids: Array) -> State:
        return np.column_stack([state[:, 1:], ids])

    def hidden(self, state: State) -> Array:
        return window_layer(self.weights, self.embed(state))[0]

    def hidden_states(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        for first in range(0, len(sentences.ids), _POSITIONS_AT_ONCE):
            positions = np.arange(first, min(first + _POSITIONS_AT_ONCE, len(sentences.ids)))
            starts = sentences.bounds[np.searchsorted(sentences.bounds, positions, side="right") - 1]
            predicted = positions > starts
            positions, starts = positions[predicted], starts[predicted]
            yield positions, self.hidden(windows(sentences.ids, positions, starts, self.window))
