"""From counts to a model's tables: smooths each order, lowest first, and joins it to the one below."""

from itertools import pairwise

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.documents import openings
from lmrepl.models.ngram.counts import Counts, count_ngrams, count_nodes, narrow
from lmrepl.models.ngram.options import NgramOptions
from lmrepl.models.ngram.smoothing import Order
from lmrepl.models.ngram.tables import Tables
from lmrepl.models.ngram.trie import Trie
from lmrepl.parallel import side_by_side

_RUN_NGRAMS = 2**16


def estimate(sentences: Sentences, size: int, options: NgramOptions, ends: tuple[int, ...] = ()) -> Tables:
    """Where a row is a document, `ends` has the ids that end a sentence and a paragraph."""
    method = options.method
    counted = count_ngrams(sentences, size, options.order, openings(sentences, ends) if ends else None)
    adjusted = _adjusted_counts(counted) if method.adjusts_counts else []
    tables = Tables(counted.trie, [], [], counted.counts, adjusted, [])
    below = np.array([1 / (size - 1)])  # below the unigrams, all words but <s> are alike
    for k in range(1, options.order + 1):
        below = _smooth_order(tables, options, k, below, counted.suffixes.pop(0))
    tables.log_probs[0][START] = -np.inf
    return _prune(tables, options) if any(options.prune) else tables


def _smooth_order(tables: Tables, options: NgramOptions, k: int, below: Array, suffixes: Array) -> Array:
    """Adds order k to the tables. `below` is the probabilities of the order below; it returns its own."""
    method, trie, words = options.method, tables.trie, tables.trie.size - 1
    counts = tables.smoothed_counts(k)
    if k == 1:
        counts = np.where(np.arange(trie.size) == START, 0, counts)
    discounts = method.estimate_discounts(counts) or method.fixed_discounts
    probs = np.empty(len(counts) if k < trie.order else 0)  # no order is built on the top one's
    log_probs, log_backoffs = np.empty(len(counts), np.float32), np.empty(len(below), np.float32)

    def smooth(run: tuple[slice, slice]) -> None:
        contexts, nodes = run
        parents = trie.parents(k, nodes) - contexts.start
        order = Order(counts[nodes], parents, contexts.stop - contexts.start, words)
        freed = method.free(order, discounts, options.own)
        if options.threshold(k) and freed.taken is not None:  # a pruned n-gram gives up its whole count
            np.copyto(freed.taken, order.counts, where=tables.counts[k - 1][nodes] <= options.threshold(k))
        lower = 1 / words if method.leftover == "uniform" else below.take(suffixes[nodes])
        own, backoffs = method.probabilities(order, freed, lower)
        log_probs[nodes], log_backoffs[contexts] = _log10(own), _log10(backoffs)
        if len(probs):
            probs[nodes] = own

    side_by_side(smooth, _runs(trie, k, len(below)))
    tables.log_probs.append(log_probs)
    if k > 1:
        tables.backoffs.append(log_backoffs)
    tables.discounts.append(discounts)
    return probs


def _runs(trie: Trie, order: int, contexts: int) -> list[tuple[slice, slice]]:
    """Runs of contexts, with their followers' nodes. Each is smoothed apart, so that its arrays are small."""
    edges = sorted({0, *trie.parents(order, slice(None, None, _RUN_NGRAMS)).tolist(), contexts})
    nodes = trie.keys[order - 1].searchsorted(np.array(edges) << trie.shift).tolist()
    return [
        (slice(*own), slice(*followers))
        for own, followers in zip(pairwise(edges), pairwise(nodes), strict=True)
    ]


def _adjusted_counts(counted: Counts) -> list[Array]:
    """Below the top order, how many different words precede each n-gram.

    Nothing precedes <s>, so n-grams that begin with it keep their counts.
    """
    adjusted = []
    for counts, suffixes, at_start in zip(
        counted.counts, counted.suffixes[1:], counted.starts_sentence(), strict=False
    ):
        preceded = count_nodes(suffixes, len(counts))
        preceded[at_start] = counts[at_start]
        adjusted.append(narrow(preceded))
    return adjusted


def _prune(tables: Tables, options: NgramOptions) -> Tables:
    """Thresholds never decrease, so the parent of a kept n-gram is always kept."""
    trie = tables.trie
    kept = [np.ones(trie.size, bool)]
    keys = trie.keys[:1]
    for k in range(2, trie.order + 1):
        renumbered = np.cumsum(kept[-1]) - 1
        kept.append(tables.counts[k - 1] > options.threshold(k))
        keys.append(renumbered[trie.parents(k, kept[-1])] << trie.shift | trie.words(k, kept[-1]))

    def select(arrays: list[Array]) -> list[Array]:
        return [array[keep] for array, keep in zip(arrays, kept, strict=False)]

    columns = map(select, (tables.log_probs, tables.backoffs, tables.counts, tables.adjusted))
    log_probs, backoffs, counts, adjusted = columns
    return Tables(Trie(trie.size, keys), log_probs, backoffs, counts, adjusted, tables.discounts)


def _log10(probs: Array) -> Array:
    logs: Array = probs.astype(np.float32)
    tiny = np.flatnonzero(logs < 1e-30)  # float32 would lose these, though not their logarithms
    with np.errstate(divide="ignore"):
        np.log10(logs, out=logs)
        logs[tiny] = np.log10(probs[tiny])
    return logs
