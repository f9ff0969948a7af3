"""Many sentences in one pass, with no padding, and with each shared prefix computed once.

Sorted sentences form a prefix tree. Its nodes, in depth-first order, are the rows of the batch, and each
attends to its ancestors and itself.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.transformer.attention import Attend, attention_weights, weighted_values
from lmrepl.models.transformer.sliding import windows

_WINDOWS_SORTED_AT_ONCE = 8192
_SORTED_BY_IDS = 64  # the first ids of a window, which bounds the memory that sorting takes
_NODES_AT_ONCE = 1024
_QUERIES_AT_ONCE = 64


class Window(NamedTuple):
    """Positions in `Sentences.ids`. Those from `start` to `new` are read only as context."""

    start: int
    new: int
    stop: int


@dataclass(frozen=True)
class PrefixTree:
    ids: Array  # (nodes,)
    depths: Array  # (nodes,) each node's position in its window
    subtree_ends: Array  # (nodes,) node i is seen by the nodes i to subtree_ends[i] - 1
    positions: Array  # (wanted,) the positions in `Sentences.ids` that this tree answers for
    nodes: Array  # (wanted,) the node of each

    @property
    def is_full(self) -> bool:
        """Whether it has about the usual size. The last one is smaller, and one long window is larger."""
        return _NODES_AT_ONCE // 2 < len(self.ids) <= _NODES_AT_ONCE


def shared_length(a: Array, b: Array) -> int:
    """How many ids two sequences share at their start."""
    shortest = min(len(a), len(b))
    differences = np.flatnonzero(a[:shortest] != b[:shortest])
    return int(differences[0]) if len(differences) else shortest


def prefix_trees(sentences: Sentences, reach: int, *, with_last: bool) -> Iterator[PrefixTree]:
    """Trees of bounded size that cover each position once; a sentence's last only if `with_last`."""
    ids = sentences.ids
    remaining = _windows(sentences, reach, with_last)
    while group := list(islice(remaining, _WINDOWS_SORTED_AT_ONCE)):
        group.sort(key=lambda window: ids[window.start : window.stop][:_SORTED_BY_IDS].tobytes())
        for batch in _batches(ids, group):
            yield _tree(ids, batch)


def _windows(sentences: Sentences, reach: int, with_last: bool) -> Iterator[Window]:
    for first, end in zip(map(int, sentences.starts), map(int, sentences.bounds[1:]), strict=True):
        for start, new, stop in windows(end - first if with_last else end - first - 1, reach):
            yield Window(first + start, first + new, first + stop)


def _batches(ids: Array, in_order: Iterable[Window]) -> Iterator[list[tuple[Window, int]]]:
    """Each window comes with the number of ids that it shares with the one before it in its batch."""
    batch: list[tuple[Window, int]] = []
    nodes, previous = 0, ids[:0]
    for window in in_order:
        own = ids[window.start : window.stop]
        shared = shared_length(previous, own)
        if batch and shared < len(own) and nodes + len(own) - shared > _NODES_AT_ONCE:
            yield batch
            batch, nodes, shared = [], 0, 0
        batch.append((window, shared))
        nodes, previous = nodes + len(own) - shared, own
    yield batch


def _tree(ids: Array, batch: list[tuple[Window, int]]) -> PrefixTree:
    total = sum(window.stop - window.start - shared for window, shared in batch)
    node_ids, depths, subtree_ends = np.empty((3, total), np.int64)
    positions, nodes = [], []
    count, path = 0, np.arange(0)  # path: the node of each token of the window
    for (start, new, stop), shared in batch:
        added = np.arange(count, count + stop - start - shared)
        count += len(added)
        node_ids[added], depths[added] = ids[start + shared : stop], np.arange(shared, stop - start)
        path = np.concatenate([path[:shared], added])
        if len(added):
            subtree_ends[path] = count
        positions.append(np.arange(new, stop))
        nodes.append(path[new - start :])
    return PrefixTree(node_ids, depths, subtree_ends, np.concatenate(positions), np.concatenate(nodes))


def attend_to_ancestors(tree: PrefixTree) -> Attend:
    """Attention a few queries at a time, each time over only the keys that one of them sees."""

    @cache
    def tiles(window: int | None) -> list[tuple[slice, slice | Array, Array]]:
        return [_tile(tree, first, window) for first in range(0, len(tree.ids), _QUERIES_AT_ONCE)]

    def attend(layer: int, q: Array, k: Array, v: Array, window: int | None) -> tuple[Array, None]:
        outputs = np.empty_like(q)
        for own, keys, visible in tiles(window):
            outputs[:, own] = weighted_values(
                attention_weights(q[:, own], [k[:, keys]], visible), [v[:, keys]]
            )
        return outputs, None

    return attend


def _tile(tree: PrefixTree, first: int, window: int | None) -> tuple[slice, slice | Array, Array]:
    """The queries from `first` on, the keys that any of them sees, and a mask for `attention_weights`."""
    stop = min(first + _QUERIES_AT_ONCE, len(tree.ids))
    queries = np.arange(first, stop)[:, None]
    seen = np.flatnonzero(tree.subtree_ends[:stop] > first)
    visible = (seen <= queries) & (queries < tree.subtree_ends[seen])  # (queries, seen)
    if window:
        visible &= tree.depths[queries] - tree.depths[seen] < window
        seen, visible = seen[visible.any(axis=0)], visible[:, visible.any(axis=0)]
    # A slice spares a long text the copying of its keys.
    keys = slice(seen[0], stop) if len(seen) == stop - seen[0] else seen
    first_masked = np.argmin(visible.all(axis=0))
    return slice(first, stop), keys, visible[:, first_masked:].copy()
