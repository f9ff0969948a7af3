"""Counts every n-gram of a corpus by sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.limits import require_memory
from lmrepl.models.ngram.trie import Trie, sort_together, word_bits

# Occurrences sorted at a time: few enough to stay in cache, and to leave bits free for positions.
_BLOCK = 2**16

# Peak bytes while counting and smoothing, for each token and for each n-gram that might be distinct.
_BYTES_PER_TOKEN, _BYTES_PER_NGRAM = 30, 18


@dataclass(frozen=True)
class Counts:
    """In each list, item k is order k + 1, and is in the order of the trie's keys."""

    trie: Trie
    counts: list[Array]  # occurrences, in the narrowest unsigned type that holds them
    suffixes: list[Array]  # int32 node, one order down, of the n-gram without its first word

    def starts_sentence(self) -> list[slice]:
        """The nodes that begin with <s>, which are adjacent at every order."""
        found = [slice(START, START + 1)]
        for keys in self.trie.keys[1:]:
            edges = np.array([found[-1].start, found[-1].stop]) << self.trie.shift
            found.append(slice(*keys.searchsorted(edges).tolist()))
        return found


def count_ngrams(sentences: Sentences, size: int, order: int, openings: Array | None = None) -> Counts:
    """`openings` are positions that count as <s> too, beside what they hold."""
    _require_memory(sentences, size, order)
    ids, shift = sentences.ids, word_bits(size)
    keys: list[Array] = [np.arange(size, dtype=np.int64)]
    counts: list[Array] = [count_nodes(ids, size)]
    suffixes: list[Array] = [np.zeros(size, np.int32)]
    if order == 1:
        return Counts(Trie(size, keys), [narrow(counts[0])], suffixes)

    # `ends` is where each occurrence ends, grouped by n-gram; `node_at` is the n-gram ending at a position.
    ends = _positions_by_word(ids, size)
    if openings is not None:
        ends = np.insert(ends, np.full(len(openings), counts[0][:START].sum()), openings)
        counts[0][START] += len(openings)
    counts[0] = narrow(counts[0])
    goes_on = ~np.roll(sentences.is_start, -1)  # (positions,) false at the end of a row
    node_at = ids
    for _ in range(1, order):
        longer_at = np.empty(len(ids), np.int32)
        # Room for every occurrence to be distinct. The pages that stay unwritten take no memory.
        columns = [np.empty(len(ends), dtype) for dtype in (np.int64, counts[-1].dtype, np.int32)]
        found = kept = 0
        for first, block_counts, span in _blocks(counts[-1]):
            followed = goes_on.take(ends[span])
            parents = np.repeat(np.arange(len(block_counts)), block_counts)[followed]
            at = ends[span][followed] + 1
            sorted_keys, at = sort_together(parents << shift | ids[at], at, len(ids))
            is_new = np.ones(len(at), bool)
            np.not_equal(sorted_keys[1:], sorted_keys[:-1], out=is_new[1:])
            firsts = np.flatnonzero(is_new)
            occurrences = np.diff(firsts, append=len(at))
            block = sorted_keys[firsts] + (first << shift), occurrences, node_at[at[firsts]]
            for column, values in zip(columns, block, strict=True):
                column[found : found + len(firsts)] = values
            # An n-gram from an opening sorts before the real one that ends with it, which overwrites it here.
            longer_at[at] = np.cumsum(is_new, dtype=np.int32) + (found - 1)
            ends[kept : kept + len(at)] = at  # never past what has been read
            found, kept = found + len(firsts), kept + len(at)
        for column in columns:
            column.resize(found, refcheck=False)
        keys.append(columns[0])
        counts.append(narrow(columns[1]))
        suffixes.append(columns[2])
        node_at = longer_at
    return Counts(Trie(size, keys), counts, suffixes)


def count_nodes(nodes: Array, total: int) -> Array:
    """(total,) int32, as from `bincount`, which would copy its input and give its result in 64 bits."""
    counts = np.zeros(total, np.int32)
    np.add.at(counts, nodes, np.int32(1))
    return counts


def narrow(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))), copy=False)


def _positions_by_word(ids: Array, size: int) -> Array:
    if size <= 2**16:  # NumPy sorts 16-bit keys by radix, in linear time
        return np.argsort(ids.astype(np.uint16), kind="stable").astype(np.int32)
    return sort_together(ids.astype(np.int64), np.arange(len(ids)), len(ids))[1].astype(np.int32)


def _blocks(counts: Array) -> Iterator[tuple[int, Array, slice]]:
    """Runs of whole n-grams: the first one's node, their counts, and the slice of their occurrences."""
    edges = np.zeros(len(counts) + 1, np.int32)
    edges[1:] = counts
    np.cumsum(edges, out=edges)
    firsts = edges.searchsorted(np.arange(0, edges[-1], _BLOCK, dtype=np.int32))
    cuts = sorted({*firsts.tolist(), len(counts)})
    for first, stop in pairwise(cuts):
        yield first, counts[first:stop], slice(edges[first], edges[stop])


def _require_memory(sentences: Sentences, size: int, order: int) -> None:
    lengths = sentences.lengths
    # Real text repeats its short n-grams; long ones are nearly all distinct.
    distinct_share = {2: 0.35, 3: 0.7}
    ngrams = sum(
        min(size**k, int(np.maximum(lengths - k + 1, 0).sum() * distinct_share.get(k, 1)))
        for k in range(2, order + 1)
    )
    require_memory(
        len(sentences.ids) * _BYTES_PER_TOKEN + ngrams * _BYTES_PER_NGRAM,
        f"Counting {order}-grams in {len(sentences.ids):,} tokens",
        "use a lower --order, a higher --min-count or less text",
    )
