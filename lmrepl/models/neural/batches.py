"""An epoch's text, shuffled and cut into batches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.neural.window import windows


@dataclass(frozen=True)
class Batch:
    inputs: Array  # (n, window), or (steps, lanes) for a recurrent network
    targets: Array  # (n,), or (steps * lanes,)
    fresh: Array | None = None  # (steps, lanes): true where a sentence begins


def window_batches(text: Sentences, window: int, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Every prediction once, in any order."""
    starts = np.repeat(text.starts, text.lengths)
    order = rng.permutation(np.flatnonzero(~_openers(text)))
    for positions in np.array_split(order, -(-len(order) // size)):
        yield Batch(windows(text.ids, positions, starts[positions], window), text.ids[positions])


def lane_batches(text: Sentences, size: int, rng: np.random.Generator, steps: int = 32) -> Iterator[Batch]:
    """Shuffled sentences, end to end in equal lanes. Each batch goes on where the last one stopped."""
    lanes = max(size // steps, 1)
    text = text.take(rng.permutation(len(text)))
    openers = _openers(text)
    order = np.flatnonzero(~openers)
    length = -(-len(order) // lanes)
    grid = np.resize(order, (lanes, length)).T  # the last lane is filled up from the first
    for piece, positions in enumerate(np.array_split(grid, -(-length // steps))):
        positions = np.ascontiguousarray(positions)
        fresh = openers[positions - 1]
        fresh[0] |= piece == 0
        yield Batch(text.ids[positions - 1], text.ids[positions].ravel(), fresh)


def _openers(text: Sentences) -> Array:
    openers = np.zeros(len(text.ids), bool)
    openers[text.starts] = True
    return openers
