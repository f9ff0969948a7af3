"""Finds keys in one order's sorted array: by bisection at first, and by hashing once that repays itself."""

from __future__ import annotations

from threading import Lock

import numpy as np

from lmrepl.ids import Array

UNSEEN = -1  # in place of a node: these words never occurred together

_MULTIPLIER = 0x9E3779B97F4A7C15  # 2⁶⁴ over the golden ratio, as in Knuth's multiplicative hashing
_FEW_QUERIES = 512
_KEYS_HASHED_PER_QUERY = 16  # the hash tables are built after one query for every so many keys
_MOST_TABLES = 32


class KeySearch:
    def __init__(self, keys: Array) -> None:
        self._keys = keys
        self._queries = 0
        self._tables: list[Array] = []
        self._building = Lock()

    def __reduce__(self) -> tuple[type[KeySearch], tuple[Array]]:
        return KeySearch, (self._keys,)

    def find(self, queries: Array) -> Array:
        """(n,) int64 -> (n,) int64 the index of each, or UNSEEN."""
        if not len(self._keys):
            return np.full(len(queries), UNSEEN, np.int64)
        if len(queries) > _FEW_QUERIES:
            self._queries += len(queries)
            if self._queries * _KEYS_HASHED_PER_QUERY > len(self._keys):
                with self._building:
                    self._tables = self._tables or self._hash_tables()
                return self._probe(queries, 0)
        nodes: Array = self._keys.searchsorted(queries)
        nodes[self._keys.take(nodes, mode="clip") != queries] = UNSEEN
        return nodes

    def _hash_tables(self) -> list[Array]:
        """A slot holds one key's index. Keys that lose their slot go into the next, smaller table,
        and the slot then holds ~index, which is -index - 1, so that its sign says so."""
        tables: list[Array] = []
        nodes = np.arange(len(self._keys), dtype=np.int32)
        while len(nodes) and len(tables) < _MOST_TABLES:  # only a damaged file's equal keys go on for ever
            table = np.zeros(2 ** (len(nodes).bit_length() + 1), np.int32)  # under half full
            slots = _slots(self._keys[nodes], len(tables), len(table))
            table[slots] = nodes
            lost = np.flatnonzero(table[slots] != nodes)
            table[slots[lost]] = ~table[slots[lost]]
            tables.append(table)
            nodes = nodes[lost]
        return tables

    def _probe(self, queries: Array, depth: int) -> Array:
        table = self._tables[depth]
        stored = table.take(_slots(queries, depth, len(table))).astype(np.int64)
        # Both tricks spare a branch that the processor would often guess wrongly. -1 has every bit set.
        nodes: Array = stored ^ (stored >> 63)  # ~stored where it is negative, as the shift then gives -1
        missed = self._keys.take(nodes) != queries
        nodes |= -missed.view(np.int8)  # UNSEEN, which is -1, where it missed
        further = np.flatnonzero(missed & (stored < 0))
        if len(further) and depth + 1 < len(self._tables):
            nodes[further] = self._probe(queries[further], depth + 1)
        return nodes


def _slots(keys: Array, depth: int, size: int) -> Array:
    """The top log2(size) bits of key × multiplier, modulo 2⁶⁴. Each table has its own multiplier."""
    hashes = keys.view(np.uint64) * np.uint64(pow(_MULTIPLIER, depth + 1, 2**64))
    hashes >>= np.uint64(64 - (size - 1).bit_length())
    return hashes.view(np.int64)
