"""The fixed-window network (Bengio et al. 2003).

    e = the embeddings of the last few words, joined
    h = tanh(W e + b1)
    y = softmax(U h + b2)

Vectors are the rows of a batch, so the textbook's W e is written `e @ W.T`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import START, Array, Sentences
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.base import State
from lmrepl.models.neural.gradients import Backward, Weights, product
from lmrepl.models.neural.layout import Layout, block
from lmrepl.models.neural.network import Batch
from lmrepl.models.neural.options import StandardPreset
from lmrepl.models.neural.trainable import TrainableNetwork
from lmrepl.results.training import Block, Stage

if TYPE_CHECKING:
    from lmrepl.models.neural.dropout import Dropouts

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


@dataclass(frozen=True)
class WindowLayout(Layout):
    window: int = 4


class WindowModel(TrainableNetwork):
    """Its state is the last few ids: (n, window)."""

    kind = "window"
    TITLE = "network with a window of {window}"
    LAYOUT = WindowLayout
    FLAGS = (*TrainableNetwork.FLAGS, "window")
    STANDARD = StandardPreset((32, 96, 96, 128, 128, 192), epochs=(20, 8, 6, 4, 3, 1), learning_rate=0.002)
    layout: WindowLayout

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reach = self.window = self.layout.window
        if self.window > MAX_CONTEXT:
            raise ModelFileError("the network's 'window' is not valid")

    @staticmethod
    def hidden_blocks(layout: WindowLayout) -> list[Block]:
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

    def batches(self, text: Sentences, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        starts = np.repeat(text.starts, text.lengths)
        order = rng.permutation(np.flatnonzero(~text.is_start))
        for positions in np.array_split(order, math.ceil(len(order) / size)):
            yield Batch(windows(text.ids, positions, starts[positions], self.window), text.ids[positions])

    def hidden_layer(
        self, e: Array, batch: Batch, memory: None, dropouts: Dropouts
    ) -> tuple[Array, None, Backward]:
        h, backward = window_layer(self.weights, e)
        return h, None, backward

    @staticmethod
    def floats_per_token(layout: WindowLayout) -> int:
        return 6 * layout.window * layout.embedding + 8 * layout.hidden
