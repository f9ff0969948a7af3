"""The sorted keys that hold a model's n-grams, and searches in them.

A *node* is an n-gram's index within its order. A unigram's node is its id. From order 2 up, an
n-gram's key packs two numbers into one: `parent << shift | word` is parent × 2^shift + word, where the
parent is the node of all its words but the last, and every id is below 2^shift. So `key >> shift` is
the parent, and the key's lowest `shift` bits are the word. Keys are sorted, so the followers of a
context are one slice, from the key of (context, word 0) to that of (context + 1, word 0).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import NO_START, START, Array, Sentences, ranges
from lmrepl.models.ngram.search import UNSEEN, KeySearch

TOO_LONG = -2  # in place of a node: the sentence does not reach back this far


@dataclass(frozen=True)
class Matches:
    """Every position of a batch whose context of one length is in the trie."""

    context_length: int
    positions: Array  # (m,)
    contexts: Array  # (m,) nodes of order context_length
    nodes: Array  # (m,) nodes of order context_length + 1, or UNSEEN


class Trie:
    def __init__(self, size: int, keys: list[Array]) -> None:
        self.size = size
        self.keys = keys  # keys[k] is order k + 1, int64; the unigrams' are 0 to size - 1
        self.shift = word_bits(size)
        self._searches = [KeySearch(each) for each in keys]

    @property
    def order(self) -> int:
        return len(self.keys)

    def push(self, keys: Array) -> None:
        self.keys.append(keys)
        self._searches.append(KeySearch(keys))

    def pop(self) -> None:
        del self.keys[-1], self._searches[-1]

    def parents(self, order: int, nodes: Array | slice = slice(None)) -> Array:
        parents: Array = self.keys[order - 1][nodes] >> self.shift
        return parents

    def words(self, order: int, nodes: Array | slice) -> Array:
        words: Array = self.keys[order - 1][nodes] & (2**self.shift - 1)  # the lowest bits
        return words

    def spell_out(self, order: int, nodes: Array) -> Array:
        """(n, order) the ids of each node's n-gram."""
        ids = np.empty((len(nodes), order), np.int32)
        for length in range(order, 0, -1):
            ids[:, length - 1] = self.words(length, nodes)
            nodes = self.parents(length, nodes)
        return ids

    def find(self, order: int, parents: Array, words: Array) -> Array:
        """The node of each parent followed by its word, or UNSEEN. A negative parent finds nothing."""
        return self._searches[order - 1].find(parents.astype(np.int64, copy=False) << self.shift | words)

    def find_rows(self, ids: Array) -> Array:
        """The node of each n-gram in ids: (n, order), or UNSEEN."""
        nodes = ids[:, 0].astype(np.int64)
        for column in range(1, ids.shape[1]):
            nodes = self.find(column + 1, nodes, ids[:, column])
        return nodes

    def followers(self, order: int, contexts: Array) -> tuple[Array | int, Array | slice]:
        """The nodes of `order` that extend each context, and the row of `contexts` that each extends."""
        keys = self.keys[order - 1]
        if len(contexts) == 1:  # typing: one slice, and no index arrays
            key = int(contexts[0]) << self.shift
            return 0, slice(keys.searchsorted(key), keys.searchsorted(key + 2**self.shift))
        first = keys.searchsorted(contexts << self.shift)
        lengths = keys.searchsorted((contexts + 1) << self.shift) - first
        return np.repeat(np.arange(len(contexts)), lengths), ranges(first, lengths)

    def start(self, n: int, start_id: int) -> Array:
        """(n, order - 1): column k is the node of the last k + 1 tokens."""
        state = np.full((n, self.order - 1), TOO_LONG, np.int64)
        if start_id == START:
            state[:, :1] = START
        return state

    def advance(self, state: Array, ids: Array) -> Array:
        if len(state) == 1:
            return np.array([self._advance_row(state[0].tolist(), int(ids[0]))], np.int64)
        after = np.empty_like(state)
        after[:, :1] = ids[:, None]
        for column in range(1, self.order - 1):
            before = state[:, column - 1]
            after[:, column] = np.where(before < 0, before, self.find(column + 1, before, ids))
        return after

    def _advance_row(self, nodes: list[int], word: int) -> list[int]:
        """`advance` in plain integers, which for one row is several times as fast."""
        after = [word]
        for keys, node in zip(self.keys[1:-1], nodes, strict=False):
            if node >= 0:
                key = node << self.shift | word
                node = int(keys.searchsorted(key))
                if node == len(keys) or keys[node] != key:
                    node = UNSEEN
            after.append(node)
        return after[: len(nodes)]

    def matches(self, sentences: Sentences) -> Iterator[Matches]:
        """Walks a batch up through the orders, shortest context first."""
        ids = sentences.ids
        predicted = np.ones(len(ids) + 1, bool)
        predicted[sentences.bounds] = False
        positions = np.flatnonzero(predicted[1:-1] & (ids[:-1] != NO_START)) + 1
        contexts = ids[positions - 1].astype(np.int64)
        for length in range(1, self.order):
            nodes = self.find(length + 1, contexts, ids.take(positions))
            yield Matches(length, positions, contexts, nodes)
            longer = np.flatnonzero((nodes >= 0) & predicted[1:].take(positions))
            positions, contexts = positions.take(longer) + 1, nodes.take(longer)


def word_bits(size: int) -> int:
    return (size - 1).bit_length()


def sort_together(keys: Array, payload: Array, payload_limit: int) -> tuple[Array, Array]:
    """Sorts non-negative int64 `keys`, which it overwrites, and carries `payload` along.

    Where the payload fits in the keys' low bits, a plain sort does the work of a much slower argsort.
    """
    bits = payload_limit.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        by_key = np.argsort(keys, kind="stable")
        return keys[by_key], payload[by_key]
    keys <<= bits  # make room below each key, and put its payload there
    keys |= payload
    keys.sort()
    payload = keys & (2**bits - 1)  # and take the two apart again
    keys >>= bits
    return keys, payload
