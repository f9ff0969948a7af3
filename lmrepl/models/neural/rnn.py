"""The simple recurrent network (Elman 1990).

    h[t] = tanh(W_h h[t-1] + W_e e[t] + b1)
    y[t] = softmax(U h[t] + b2)

Vectors are the rows of a batch, so the textbook's W h is written `h @ W.T`.
"""

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.gradients import Backward, Weights, flat, product
from lmrepl.models.neural.layout import Layout, block
from lmrepl.models.neural.options import StandardPreset
from lmrepl.models.neural.recurrent import Memory, RecurrentNetwork, input_layer, transposed
from lmrepl.results.training import Block, Stage


class RnnModel(RecurrentNetwork):
    kind = "rnn"
    TITLE = "recurrent network"
    STANDARD = StandardPreset((32, 128, 128, 192, 192, 256), epochs=(20, 16, 8, 4, 3, 1), learning_rate=0.002)
    MEMORY_PARTS = 1

    @staticmethod
    def layer(weights: Weights, e: Array, fresh: Array, memory: Memory) -> tuple[Array, Memory, Backward]:
        steps, rows = fresh.shape
        W_h = weights["W_h"]
        W_h_T = transposed(W_h, steps, rows)
        keep = (~fresh[:, :, None]).astype(e.dtype)  # 0 wipes the memory where a sentence begins
        z, input_backward = input_layer(weights, e)  # (steps, rows, hidden)
        h, h_before = np.empty_like(z), np.empty_like(z)

        for t in range(steps):
            h_before[t] = keep[t] * (h[t - 1] if t else memory[0])
            z[t] += h_before[t] @ W_h_T
            h[t] = np.tanh(z[t])

        def backward(dh: Array, gradients: Weights) -> Array:
            dz = 1 - h * h
            dh_later = 0  # what h[t] owes to the steps after it
            for t in reversed(range(steps)):
                dz[t] *= dh[t] + dh_later
                dh_later = keep[t] * (dz[t] @ W_h)
            gradients["W_h"] = product(flat(dz).T, flat(h_before))
            return input_backward(dz, gradients)

        return h, (h[-1],), backward

    @staticmethod
    def hidden_blocks(layout: Layout) -> list[Block]:
        return [
            block("W_e", (layout.hidden, layout.embedding), "embedding to hidden state"),
            block("W_h", (layout.hidden, layout.hidden), "previous hidden state to hidden state"),
            block("b1", (layout.hidden,), "hidden bias"),
        ]

    @classmethod
    def initial_weights(cls, layout: Layout, counts: Array, rng: np.random.Generator) -> Weights:
        """A network learns to use a distant word only if some trace of it survives from the outset."""
        weights = super().initial_weights(layout, counts, rng)
        weights["W_h"] *= 2  # a step then enlarges h a little, which offsets tanh's squeeze
        return weights

    @staticmethod
    def floats_per_token(layout: Layout) -> int:
        return 12 * layout.embedding + 8 * layout.hidden

    def stages(self) -> list[Stage]:
        return [
            Stage("x", "a one-hot vector for the latest word", (self.size,)),
            Stage("e", "its row of E", (self.layout.embedding,)),
            Stage("h", "tanh(W_h h_prev + W_e e + b1)", (self.layout.hidden,)),
        ]
