"""Sizes and training settings, chosen from the kind and the counts of tokens and types alone."""

import math
from dataclasses import dataclass

import numpy as np

# Up to this many types, which covers character models, training uses the exact softmax.
MOST_EXACT_TYPES = 5000

# The standard preset at a few sizes of corpus. Between them it is interpolated in log(tokens).
# fmt: off
_TOKENS =           (200,  20_000, 130_000, 900_000, 2_000_000, 20_000_000)
_BATCH =            (32,   256,    512,     1024,    1024,      2048)
_DROPOUT =          (0.3,  0.3,    0.25,    0.1,     0.1,       0.0)
# Each update moves a word's vector by about _TABLE_RATE, and shrinks every one by _TABLE_SHRINK.
_TABLE_RATE =       (0.01, 0.03,   0.04,    0.06,    0.06,      0.04)
_TABLE_SHRINK =     (4e-3, 4e-3,   2.5e-3,  1.3e-3,  7e-4,      2e-4)
_WIDTH = {
    "window":       (32,   96,     96,      128,     128,       192),
    "rnn":          (32,   128,    128,     192,     192,       256),
    "lstm":         (32,   96,     128,     192,     192,       256),
}
_EPOCHS = {
    "window":       (20,   8,      6,       4,       3,         1),
    "rnn":          (20,   16,     8,       4,       3,         1),
    "lstm":         (30,   16,     8,       3,       3,         1),
}
# fmt: on
_LEARNING_RATE = {"window": 0.002, "rnn": 0.002, "lstm": 0.004}
_FEWEST_UPDATES = 100  # or a text of a few sentences would not be learnt at all
# In an epoch. A lane begins with no memory, so many short lanes would teach words out of their context.
_FEWEST_BATCHES = 8


@dataclass(frozen=True)
class Recipe:
    embedding: int
    hidden: int
    epochs: int
    batch: int  # predictions for each update
    rivals: int  # words that the sampled softmax draws for a batch; 0 is the exact softmax
    learning_rate: float  # at its peak
    table_rate: float  # how many times faster than that E and U learn
    table_decay: float  # the weight decay of E and U
    dropout: float  # of the embeddings read, and of h
    recurrent_dropout: float = 0.0  # of the entries of W_h


def preset_recipe(kind: str, preset: str, tokens: int, types: int) -> Recipe:
    def at_this_size(values: tuple[float, ...]) -> float:
        return float(np.interp(np.log(tokens), np.log(_TOKENS), values))

    width, epochs = at_this_size(_WIDTH[kind]), at_this_size(_EPOCHS[kind])
    batch, dropout, rivals = at_this_size(_BATCH), at_this_size(_DROPOUT), 512
    shrink = at_this_size(_TABLE_SHRINK)
    if tokens > 120 * types:  # characters, or a toy grammar: there are no rare words to overfit
        dropout, shrink = min(dropout, 0.05), min(shrink, 5e-4)
    if preset == "quick":
        width, epochs, dropout = width * 2 / 3, epochs / 3, max(dropout - 0.1, 0)
    elif preset == "best":
        width, epochs, dropout = width * 5 / 3, epochs * 8 / 3, dropout + 0.15
        batch, rivals, shrink = batch * 2, rivals * 2, shrink * 1.5
    batch = min(batch, tokens / _FEWEST_BATCHES)
    epochs = max(epochs, _FEWEST_UPDATES / math.ceil(tokens / _rounded(batch)))
    rate = _LEARNING_RATE[kind]
    return Recipe(
        embedding=_rounded(min(width, types)),  # a few dozen characters need no wide embeddings
        hidden=_rounded(width),
        epochs=max(round(epochs), 1),
        batch=_rounded(batch),
        rivals=rivals if types > MOST_EXACT_TYPES else 0,
        learning_rate=rate,
        table_rate=at_this_size(_TABLE_RATE) / rate,
        table_decay=shrink / rate,
        dropout=round(dropout, 2),
        recurrent_dropout=0.1 if preset == "best" else 0.0,
    )


def _rounded(count: float) -> int:
    """To a multiple of 32, which matrix products are fastest at."""
    return 32 * max(round(count / 32), 1)
