"""What each row of a state has read lately."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array

_BLOCK_STEPS = 64


class Block(NamedTuple):
    values: Array  # (stored rows, steps, ...)
    rows: Array  # (n,) the stored row that is each row's past


@dataclass(frozen=True)
class History:
    """A value for each row and step: an id, or a key.

    It is kept in blocks that states share. So a step copies only the last block, and choosing rows none.
    """

    window: int  # a block goes once the later ones hold this many steps
    blocks: tuple[Block, ...] = ()
    steps: int = 0  # in all the blocks

    def select(self, rows: Array) -> History:
        blocks = tuple(Block(values, stored[rows]) for values, stored in self.blocks)
        return History(self.window, blocks, self.steps)

    def extended(self, values: Array) -> History:
        """values: (n, steps, ...)"""
        values = values[:, -self.window :].copy()  # a view would keep all of a long text alive
        blocks, steps = list(self.blocks), self.steps + values.shape[1]
        if blocks and blocks[-1].values.shape[1] + values.shape[1] <= _BLOCK_STEPS:
            last = blocks.pop()
            values = np.concatenate([last.values[last.rows], values], axis=1)
        blocks.append(Block(values, np.arange(len(values))))
        while steps - blocks[0].values.shape[1] >= self.window:
            steps -= blocks.pop(0).values.shape[1]
        return History(self.window, tuple(blocks), steps)

    def values(self) -> Array:
        """(n, steps, ...) at most a window of them, oldest first."""
        return np.concatenate([values[rows] for values, rows in self.blocks], axis=1)[:, -self.window :]

    def products(self, queries: Array) -> Array:
        """(n, width) -> (n, steps): each row's query times each of the keys in its window."""
        products = [
            queries @ keys[0].T if len(keys) == 1 else np.vecdot(keys[rows], queries[:, None])
            for keys, rows in self.blocks
        ]
        return np.concatenate(products, axis=1)[:, -self.window :]
