"""What the RNN and the LSTM share: a memory that is carried from word to word.

Each row of a batch holds sequences (sentences, or whole documents) end to end, and its memory is wiped
where a new one begins. So a batch needs no padding, and a sequence of any length can be read a few steps
at a time. The memory passes from one batch to the next, but gradients do not: truncated back-propagation.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, TypeAlias

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.base import State
from lmrepl.models.neural.gradients import Backward, Weights, flat, product
from lmrepl.models.neural.network import Batch
from lmrepl.models.neural.trainable import TrainableNetwork

if TYPE_CHECKING:
    from lmrepl.models.neural.dropout import Dropouts

# (h,) or (h, c), each (rows, hidden).
Memory: TypeAlias = tuple[Array, ...]

_ROWS = 128
_POSITIONS_AT_ONCE = 2048


class RecurrentNetwork(TrainableNetwork):
    """Its state is its memory."""

    MEMORY_PARTS: ClassVar[int]
    STEPS: ClassVar[int] = 32  # in a training batch; gradients stop at its edge
    CARRIES_MEMORY = LOCKED_DROPOUT = True
    reach = None

    @staticmethod
    @abstractmethod
    def layer(weights: Weights, e: Array, fresh: Array, memory: Memory) -> tuple[Array, Memory, Backward]:
        """Read some steps of every row, and give h at each step and the memory after the last.

        e: (steps, rows, embedding). fresh: (steps, rows), true where a sentence begins.
        """

    def blank_memory(self, rows: int) -> Memory:
        return (np.zeros((rows, self.layout.hidden), self.embeddings.dtype),) * self.MEMORY_PARTS

    def start(self, n: int, start_id: int = START) -> State:
        return self.advance(self.blank_memory(n), np.full(n, start_id))

    def advance(self, state: State, ids: Array) -> State:
        return self.layer(self.weights, self.embed(ids)[None], np.zeros((1, len(ids)), bool), state)[1]

    def select(self, state: State, rows: Array) -> State:
        return tuple(part[rows] for part in state)

    def read(self, state: State, ids: Array) -> State:
        for first in range(0, len(ids), _POSITIONS_AT_ONCE):
            column = ids[first : first + _POSITIONS_AT_ONCE, None]  # (steps, 1)
            state = self.layer(self.weights, self.embed(column), np.zeros(column.shape, bool), state)[1]
        return tuple(part.copy() for part in state)  # a view would keep every step's h alive

    def hidden(self, state: State) -> Array:
        h: Array = state[0]
        return h

    def hidden_states(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        ids = sentences.ids
        opens = np.zeros(len(ids) + 1, bool)
        opens[sentences.bounds] = True
        firsts, lengths = _rows(sentences)
        memory = self.blank_memory(len(firsts))
        done = 0
        while rows := int(np.count_nonzero(lengths > done)):
            steps = np.arange(done, min(done + _POSITIONS_AT_ONCE // rows, lengths[0]))[:, None]
            positions = np.minimum(firsts[:rows] + steps, len(ids) - 1)  # (steps, rows)
            memory = tuple(part[:rows] for part in memory)
            h, memory, _ = self.layer(self.weights, self.embed(ids[positions]), opens[positions], memory)
            predicts = (steps < lengths[:rows]) & ~opens[positions + 1]
            yield positions[predicts] + 1, h[predicts]
            done += len(steps)

    def batches(self, text: Sentences, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Shuffled sentences, end to end in equal rows. Each batch goes on where the last one stopped."""
        rows = max(size // self.STEPS, 1)
        text = text.take(rng.permutation(len(text)))
        is_start = text.is_start
        order = np.flatnonzero(~is_start)
        length = math.ceil(len(order) / rows)
        grid = np.resize(order, (rows, length)).T  # the last row is filled up from the first
        for index, positions in enumerate(np.array_split(grid, math.ceil(length / self.STEPS))):
            positions = np.ascontiguousarray(positions)  # (steps, rows)
            fresh = is_start[positions - 1]
            if index == 0:
                fresh[0] = True
            yield Batch(text.ids[positions - 1], text.ids[positions].ravel(), fresh)

    def hidden_layer(
        self, e: Array, batch: Batch, memory: Memory | None, dropouts: Dropouts
    ) -> tuple[Array, Memory, Backward]:
        assert batch.fresh is not None
        W_h, dropout_backward = dropouts.weights(self.weights["W_h"])
        memory = memory or self.blank_memory(e.shape[1])
        h, memory, layer_backward = self.layer(self.weights | {"W_h": W_h}, e, batch.fresh, memory)

        def backward(dh: Array, gradients: Weights) -> Array:
            de = layer_backward(dh, gradients)
            gradients["W_h"] = dropout_backward(gradients["W_h"])
            return de

        return h, memory, backward


def _rows(sentences: Sentences) -> tuple[Array, Array]:
    """Runs of whole sentences, about equally long: each one's first position and length, longest first."""
    even = np.linspace(0, len(sentences.ids), _ROWS + 1)
    edges = sentences.bounds[np.searchsorted(sentences.bounds, even)]
    lengths = np.diff(edges) - 1  # nothing is predicted from a row's last id
    order = np.argsort(-lengths)
    return edges[order], lengths[order]


def input_layer(weights: Weights, e: Array) -> tuple[Array, Backward]:
    """W_e e + b1 for all steps at once: this part of a step does not wait for the step before."""
    W_e = weights["W_e"]
    z = (flat(e) @ W_e.T).reshape(*e.shape[:2], len(W_e))
    z += weights["b1"]

    def backward(dz: Array, gradients: Weights) -> Array:
        gradients["W_e"] = product(flat(dz).T, flat(e))
        gradients["b1"] = flat(dz).sum(axis=0)
        de: Array = flat(dz) @ W_e
        return de.reshape(e.shape)

    return z, backward


def transposed(W_h: Array, steps: int, rows: int) -> Array:
    """W_h.T. Small products run far faster on a copy in that order, if there are enough to repay it."""
    return np.ascontiguousarray(W_h.T) if steps >= 8 and rows > 1 else W_h.T
