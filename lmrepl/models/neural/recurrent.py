"""What the RNN and the LSTM share: a memory that is carried from word to word.

Text goes through them in lanes. A lane holds sentences end to end, and its memory is wiped where
a new one begins, so a batch needs no padding and a sentence of any length can be read in pieces.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar, TypeAlias

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.base import State
from lmrepl.models.neural.layout import Backward, Weights
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.products import product

# (h,) or (h, c), each (lanes, hidden).
Memory: TypeAlias = tuple[Array, ...]

_LANES = 128
_POSITIONS_AT_ONCE = 2048


class RecurrentNetwork(Network):
    """Its state is its memory."""

    MEMORY_PARTS: ClassVar[int]

    @staticmethod
    @abstractmethod
    def layer(weights: Weights, e: Array, fresh: Array, memory: Memory) -> tuple[Array, Memory, Backward]:
        """Read a piece of every lane, and give h at each step and the memory after the last.

        e: (steps, lanes, embedding). fresh: (steps, lanes), true where a sentence begins.
        """

    def blank_memory(self, lanes: int) -> Memory:
        return (np.zeros((lanes, self.layout.hidden), self.embeddings.dtype),) * self.MEMORY_PARTS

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
        firsts, lengths = _lanes(sentences)
        memory = self.blank_memory(len(firsts))
        done = 0
        while lanes := int(np.count_nonzero(lengths > done)):
            steps = np.arange(done, min(done + _POSITIONS_AT_ONCE // lanes, lengths[0]))[:, None]
            positions = np.minimum(firsts[:lanes] + steps, len(ids) - 1)  # (steps, lanes)
            memory = tuple(part[:lanes] for part in memory)
            h, memory, _ = self.layer(self.weights, self.embed(ids[positions]), opens[positions], memory)
            predicts = (steps < lengths[:lanes]) & ~opens[positions + 1]
            yield positions[predicts] + 1, h[predicts]
            done += len(steps)


def _lanes(sentences: Sentences) -> tuple[Array, Array]:
    """Runs of whole sentences, about equally long: each one's first position and length, longest first."""
    even = np.linspace(0, len(sentences.ids), _LANES + 1)
    edges = sentences.bounds[np.searchsorted(sentences.bounds, even)]
    lengths = np.diff(edges) - 1  # nothing is predicted from a lane's last id
    order = np.argsort(-lengths)
    return edges[order], lengths[order]


def flat(array: Array) -> Array:
    """(steps, lanes, width) -> (steps * lanes, width), so that one product serves every step."""
    return array.reshape(-1, array.shape[-1])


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


def transposed(W_h: Array, steps: int, lanes: int) -> Array:
    """W_h.T. Small products run far faster on a copy in that order, if there are enough to repay it."""
    return np.ascontiguousarray(W_h.T) if steps >= 8 and lanes > 1 else W_h.T
