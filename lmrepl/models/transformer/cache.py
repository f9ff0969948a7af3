"""The key-value cache: what attention needs of the tokens already read.

A cache is a tuple of segments that never change once made. So any number of states and threads can share
a prefix, with no lock and no copy.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.threads import on_free_cores
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.attention import attention_weights, weighted_values
from lmrepl.models.transformer.blocks import transformer

# Each segment is (layers, 2, key_heads, tokens, head_size): the keys, then the values.
Cache: TypeAlias = tuple[Array, ...]

_TOKEN_AXIS = 3
# Longer segments are never joined, so that rows which branch from a long prompt go on sharing it.
_LONGEST_JOIN = 128
_JOIN_RATIO = 4  # a segment this many times as long as those after it is left alone


def cached_tokens(cache: Cache) -> int:
    return sum(segment.shape[_TOKEN_AXIS] for segment in cache)


def truncated(cache: Cache, tokens: int) -> Cache:
    """The cache of the first `tokens` tokens."""
    kept = []
    for segment in cache:
        if tokens > 0:
            kept.append(segment[..., :tokens, :])
        tokens -= segment.shape[_TOKEN_AXIS]
    return tuple(kept)


def appended(cache: Cache, segment: Array) -> Cache:
    """Segments of like length are joined, as digits carry in a counter.

    That leaves attention few segments to visit, and copies a token only a few times in its life.
    """
    kept, joined = len(cache), segment.shape[_TOKEN_AXIS]
    for earlier in reversed(cache):
        length = earlier.shape[_TOKEN_AXIS]
        if length >= _JOIN_RATIO * joined or length + joined > _LONGEST_JOIN:
            break
        kept, joined = kept - 1, joined + length
    if kept < len(cache):
        segment = np.concatenate([*cache[kept:], segment], axis=_TOKEN_AXIS)
    return (*cache[:kept], segment)


@on_free_cores()
def extend(
    architecture: Architecture,
    weights: Weights,
    caches: Sequence[Cache],
    ids: Array,
    attention_log: list[Array] | None = None,
) -> tuple[list[Cache], Array]:
    """Each row reads its ids, all in one pass. ids: (rows, run) -> the longer caches, and h: (rows, width)

    `attention_log` gains the last token's weights, (heads, tokens), for each layer and row.
    """
    run = ids.shape[1]
    shape = (architecture.layers, 2, architecture.key_heads, run, architecture.head_size)
    segments = [np.empty(shape, weights["E"].dtype) for _ in caches]
    causal = np.tri(run, dtype=bool)

    def attend(layer: int, q: Array, k: Array, v: Array, window: int | None) -> tuple[Array, None]:
        outputs = np.empty_like(q)
        for row, (cache, new) in enumerate(zip(caches, segments, strict=True)):
            own = slice(row * run, (row + 1) * run)
            new[layer, 0], new[layer, 1] = k[:, own], v[:, own]
            seen = (*cache, new)
            visible = _within(window, cached_tokens(cache), run) if window else causal
            attention = attention_weights(q[:, own], [segment[layer, 0] for segment in seen], visible)
            outputs[:, own] = weighted_values(attention, [segment[layer, 1] for segment in seen])
            if attention_log is not None:
                attention_log.append(attention[:, -1])
        return outputs, None

    positions = np.add.outer([cached_tokens(cache) for cache in caches], np.arange(run))  # (rows, run)
    h = transformer(architecture, weights, ids.ravel(), positions.ravel(), attend)
    return list(map(appended, caches, segments)), h[run - 1 :: run].copy()


def _within(window: int, cached: int, run: int) -> Array:
    """(run, cached + run) which keys each new token sees."""
    distances = np.arange(cached, cached + run)[:, None] - np.arange(cached + run)
    return (distances >= 0) & (distances < window)
