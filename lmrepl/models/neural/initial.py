"""The weights that training starts from."""

import math

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.neural.layout import TABLES, Weights
from lmrepl.results.training import Block


def initial_weights(kind: str, blocks: tuple[Block, ...], counts: Array, rng: np.random.Generator) -> Weights:
    """Small random matrices, and an output bias that makes the network begin as the unigram model."""
    weights = {block.name: np.zeros(block.shape, np.float32) for block in blocks}
    for name, array in weights.items():
        if array.ndim == 2:
            rng.standard_normal(dtype=np.float32, out=array)
            array *= 0.1 if name in TABLES else 0.6 / math.sqrt(array.shape[1])
    weights["b2"][:] = np.log((counts + 0.5) / (counts + 0.5).sum())

    # A network learns to use a distant word only if some trace of it survives from the outset.
    if kind == "rnn":
        weights["W_h"] *= 2  # a step then stretches h a little, which offsets tanh's squeeze
    elif kind == "lstm":
        forget_bias = np.split(weights["b1"], 4)[1]
        forget_bias[:] = np.linspace(0, 3, len(forget_bias))  # memories of 2 to 20 words
    return weights
