"""Draws one word from each row of a table of probabilities."""

import math
import random
from dataclasses import dataclass

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.tasks.predictor import likeliest

_BLOCK = 128


@dataclass(frozen=True)
class DrawOptions:
    """They apply in this order, as in transformers."""

    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    min_p: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise OptionError("--temperature must be a number from 0 (always the likeliest word) up.")
        if self.top_k is not None and self.top_k < 0:
            raise OptionError("--top-k must be 0 (for all words) or more.")
        if self.top_p is not None and not 0 < self.top_p <= 1:
            raise OptionError("--top-p must be above 0 and at most 1.")
        if self.min_p is not None and not 0 <= self.min_p <= 1:
            raise OptionError("--min-p is a share of the likeliest word's probability, from 0 to 1.")

    @property
    def greedy(self) -> bool:
        return self.temperature < 1e-4 or self.top_k == 1


def seeds_for(n: int, seed: int | None) -> range:
    """Text i has the seed `seed + i`."""
    if n < 1 or (seed is not None and seed < 0):
        raise OptionError("-n must be at least 1, and --seed at least 0.")
    first = random.SystemRandom().randrange(1_000_000) if seed is None else seed
    return range(first, first + n)


def draw(probs: Array, uniforms: Array, options: DrawOptions) -> Array:
    """probs: (n, V), no row all zero; uniforms: (n,) in [0, 1) -> (n,) ids"""
    if options.greedy:
        words: Array = probs.argmax(axis=1)
        return words
    weights = probs
    if options.temperature != 1:
        weights = (probs / probs.max(axis=1, keepdims=True)) ** np.float32(1 / options.temperature)
        weights[probs == 0] = 0
    if options.top_k or options.top_p:
        return np.array([_draw_from_head(*row, options) for row in zip(weights, uniforms, strict=True)])
    if options.min_p:
        weights = weights * (weights >= options.min_p * weights.max(axis=1, keepdims=True))

    # A running total over all V words is slow, so choose a block of words first, then a word in it.
    size = weights.shape[1]
    blocks, uniforms = _choose(_block_sums(weights), uniforms)
    columns = blocks[:, None] * _BLOCK + np.arange(_BLOCK)  # (n, _BLOCK)
    within = np.take_along_axis(weights, np.minimum(columns, size - 1), axis=1) * (columns < size)
    drawn: Array = blocks * _BLOCK + _choose(within, uniforms)[0]
    return drawn


def draw_among(rows: Array, probs: Array, uniforms: Array, options: DrawOptions) -> Array:
    """As `draw`, from a few candidates for each row. Gives (n,) indices into the candidates.

    rows: (m,) sorted, with each of 0 to n - 1 at least once; probs: (m,) above zero; uniforms: (n,)
    """
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))  # (n,)
    weights = probs / np.maximum.reduceat(probs, firsts)[rows]
    if options.temperature != 1 and not options.greedy:
        weights **= 1 / options.temperature
    if options.greedy or options.top_k or options.top_p:
        by_weight = np.lexsort((-weights, rows))
        if options.greedy:
            return by_weight[firsts]
        weights[by_weight] = _head_of_each_row(rows, firsts, weights[by_weight], options)
    if options.min_p:
        weights[weights < options.min_p] = 0
    totals = np.append(0, np.cumsum(weights))
    before, after = totals[firsts], totals[np.append(firsts[1:], len(rows))]
    targets = np.minimum(before + uniforms * (after - before), np.nextafter(after, 0))
    chosen: Array = totals.searchsorted(targets, "right") - 1
    return chosen


def _head_of_each_row(rows: Array, firsts: Array, weights: Array, options: DrawOptions) -> Array:
    """Weights that fall within each row, with zeros past --top-k and then past --top-p."""
    if options.top_k:
        weights[np.arange(len(rows)) - firsts[rows] >= options.top_k] = 0
    if options.top_p:
        before = np.cumsum(weights) - weights
        enough = options.top_p * (1 - 1e-6) * np.add.reduceat(weights, firsts)
        weights[before - before[firsts][rows] >= enough[rows]] = 0
    return weights


def _block_sums(weights: Array) -> Array:
    """(n, V) -> (n, blocks); the last block is what is left over, and may be empty."""
    whole = weights.shape[1] // _BLOCK * _BLOCK
    sums = np.einsum("nbw->nb", weights[:, :whole].reshape(len(weights), -1, _BLOCK))
    return np.column_stack([sums, weights[:, whole:].sum(axis=1)])


def _draw_from_head(weights: Array, uniform: float, options: DrawOptions) -> int:
    head = likeliest(weights, options.top_k or 0)
    if options.top_p:
        totals = np.cumsum(weights[head], dtype=np.float64)
        head = head[: totals.searchsorted(options.top_p * totals[-1] * (1 - 1e-6)) + 1]
    if options.min_p:
        head = head[weights[head] >= options.min_p * weights[head[0]]]
    return int(head[_choose(weights[head][None], np.array([uniform]))[0][0]])


def _choose(weights: Array, uniforms: Array) -> tuple[Array, Array]:
    """The column where each row's uniform falls, and how far into that column, as a new uniform."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    targets = np.clip(uniforms, 0, 1 - 1e-12) * totals[:, -1]
    columns = (totals <= targets[:, None]).sum(axis=1)
    rows = np.arange(len(weights))
    return columns, 1 - (totals[rows, columns] - targets) / weights[rows, columns]
