"""The long short-term memory network (Hochreiter and Schmidhuber 1997, with a forget gate).

    z = W_h h[t-1] + W_e e[t] + b1, cut in four
    i, f, o, g = sigmoid(z1), sigmoid(z2), sigmoid(z3), tanh(z4)    input, forget, output; new content
    c[t] = f * c[t-1] + i * g
    h[t] = o * tanh(c[t])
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


class LstmModel(RecurrentNetwork):
    kind = "lstm"
    TITLE = "LSTM"
    STANDARD = StandardPreset((32, 96, 128, 192, 192, 256), epochs=(30, 16, 8, 3, 3, 1), learning_rate=0.004)
    MEMORY_PARTS = 2

    @staticmethod
    def layer(weights: Weights, e: Array, fresh: Array, memory: Memory) -> tuple[Array, Memory, Backward]:
        steps, rows = fresh.shape
        W_h = weights["W_h"]
        W_h_T = transposed(W_h, steps, rows)
        keep = (~fresh[:, :, None]).astype(e.dtype)  # 0 wipes the memory where a sentence begins
        z, input_backward = input_layer(weights, e)  # (steps, rows, 4 * hidden)
        h, h_before = np.empty((2, steps, rows, W_h.shape[1]), e.dtype)
        c = memory[1]
        remembered = []

        for t in range(steps):
            h_before[t] = keep[t] * (h[t - 1] if t else memory[0])
            c_before = keep[t] * c
            z[t] += h_before[t] @ W_h_T
            i, f, o, g = _gates(z[t])
            c = f * c_before + i * g
            tanh_c = np.tanh(c)
            h[t] = o * tanh_c
            remembered.append((i, f, o, g, c_before, tanh_c))

        def backward(dh: Array, gradients: Weights) -> Array:
            dz = z  # z is no longer needed, so its memory is used again
            dh_later = dc_later = 0  # what h[t] and c[t] owe to the steps after them
            for t in reversed(range(steps)):
                i, f, o, g, c_before, tanh_c = remembered[t]
                dh_now = dh[t] + dh_later
                dc = dh_now * o * (1 - tanh_c * tanh_c) + dc_later
                dz_i = dc * g * i * (1 - i)
                dz_f = dc * c_before * f * (1 - f)
                dz_o = dh_now * h[t] * (1 - o)
                dz_g = dc * i * (1 - g * g)
                np.concatenate([dz_i, dz_f, dz_o, dz_g], axis=1, out=dz[t])
                dh_later = keep[t] * (dz[t] @ W_h)
                dc_later = keep[t] * dc * f
            gradients["W_h"] = product(flat(dz).T, flat(h_before))
            return input_backward(dz, gradients)

        return h, (h[-1], c), backward

    @staticmethod
    def hidden_blocks(layout: Layout) -> list[Block]:
        return [
            block("W_e", (4 * layout.hidden, layout.embedding), "embedding to i, f, o and g"),
            block("W_h", (4 * layout.hidden, layout.hidden), "previous hidden state to i, f, o and g"),
            block("b1", (4 * layout.hidden,), "bias of i, f, o and g"),
        ]

    @classmethod
    def initial_weights(cls, layout: Layout, counts: Array, rng: np.random.Generator) -> Weights:
        """A network learns to use a distant word only if some trace of it survives from the outset."""
        weights = super().initial_weights(layout, counts, rng)
        forget_bias = np.split(weights["b1"], 4)[1]
        forget_bias[:] = np.linspace(0, 3, len(forget_bias))  # memories of 2 to 20 words
        return weights

    @staticmethod
    def floats_per_token(layout: Layout) -> int:
        return 12 * layout.embedding + 16 * layout.hidden

    def stages(self) -> list[Stage]:
        hidden = self.layout.hidden
        return [
            Stage("x", "a one-hot vector for the latest word", (self.size,)),
            Stage("e", "its row of E", (self.layout.embedding,)),
            Stage("z", "W_h h_prev + W_e e + b1", (4, hidden)),
            Stage("i, f, o", "sigmoid(z1), sigmoid(z2), sigmoid(z3)", (3, hidden)),
            Stage("c", "f * c_prev + i * tanh(z4)", (hidden,)),
            Stage("h", "o * tanh(c)", (hidden,)),
        ]


def _gates(z: Array) -> Array:
    """(rows, 4 * hidden) -> i, f, o, g: (4, rows, hidden)"""
    gates = z.reshape(len(z), 4, z.shape[1] // 4).transpose(1, 0, 2).copy()
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, which cannot overflow and lets one tanh serve all four.
    sigmoids = gates[:3]
    sigmoids *= 0.5
    np.tanh(gates, out=gates)
    sigmoids += 1
    sigmoids *= 0.5
    return gates
