"""Steps through sentences, for the figures that need the whole distribution before each word."""

from collections.abc import Iterator

import numpy as np

from lmrepl.ids import NO_START, START, Array, Sentences
from lmrepl.models.base import Model, select

_BATCH_CELLS = 1 << 21  # rows × vocabulary


def distributions(model: Model, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
    """Every predicted position, in batches: positions (n,) and the probabilities there (n, V)."""
    rows = max(_BATCH_CELLS // model.size, 1)
    by_length = np.argsort(-sentences.lengths, kind="stable")
    for opener in (START, NO_START):
        chosen = by_length[sentences.ids[sentences.starts[by_length]] == opener]
        for first in range(0, len(chosen), rows):
            batch = chosen[first : first + rows]
            positions, ends = sentences.starts[batch] + 1, sentences.bounds[batch + 1]
            state = model.start(len(batch), opener)
            while len(going := np.flatnonzero(positions < ends)):
                state, positions, ends = select(state, going), positions[going], ends[going]
                yield positions, model.predict(state)
                state, positions = model.advance(state, sentences.ids[positions]), positions + 1


def ranks(probs: Array, words: Array) -> Array:
    """Each word's place in its row's table, from 1. probs: (n, V); words: (n,)"""
    own = probs[np.arange(len(words)), words]
    return np.array(
        [
            1 + np.count_nonzero(row[:word] >= prob) + np.count_nonzero(row[word:] > prob)
            for row, word, prob in zip(probs, words.tolist(), own, strict=True)
        ]
    )
