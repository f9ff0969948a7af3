"""From counts to a model's tables: smooths each order, lowest first, and joins it to the one below."""

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.documents import openings
from lmrepl.models.ngram.counts import Counts, count_ngrams
from lmrepl.models.ngram.options import NgramOptions
from lmrepl.models.ngram.smoothing import Order
from lmrepl.models.ngram.tables import Tables
from lmrepl.models.ngram.trie import Trie


def estimate(sentences: Sentences, size: int, options: NgramOptions, ends: tuple[int, ...] = ()) -> Tables:
    """Where a row is a document, `ends` has the ids that end a sentence and a paragraph."""
    method = options.method
    counted = count_ngrams(sentences, size, options.order, openings(sentences, ends) if ends else None)
    tables = Tables(counted.trie, [], [], [_narrow(counts) for counts in counted.counts], [], [])
    if method.adjusts_counts:
        tables.adjusted.extend(_narrow(counts) for counts in _adjusted_counts(counted))
    counted.counts.clear()  # the narrow copies serve from here on

    uniform = 1 / (size - 1)  # over everything but <s>
    below = np.array([uniform])  # the probabilities of the order below
    for k in range(1, options.order + 1):
        counts = tables.smoothed_counts(k)
        if k == 1:
            counts = np.where(np.arange(size) == START, 0, counts)
        order = Order(counts, counted.trie.parents(k), len(below), size - 1)
        discounts = method.estimate_discounts(order)
        if discounts is None:
            discounts = method.fixed_discounts
        freed = method.free(order, discounts, options.own)
        if options.threshold(k) and freed.taken is not None:  # a pruned n-gram gives up its whole count
            np.copyto(freed.taken, counts, where=tables.counts[k - 1] <= options.threshold(k))
        suffixes = counted.suffixes.pop(0)
        below, backoffs = method.probabilities(
            order, freed, uniform if method.leftover == "uniform" else below[suffixes]
        )
        tables.log_probs.append(_log10(below))
        if k > 1:
            tables.backoffs.append(_log10(backoffs))
        tables.discounts.append(discounts)
        del order, freed, backoffs  # each is as large as the model
    tables.log_probs[0][START] = -np.inf

    return _prune(tables, options) if any(options.prune) else tables


def _adjusted_counts(counted: Counts) -> list[Array]:
    """Below the top order, how many different words precede each n-gram.

    Nothing precedes <s>, so n-grams that begin with it keep their counts.
    """
    adjusted = []
    for counts, suffixes, at_start in zip(
        counted.counts, counted.suffixes[1:], counted.starts_sentence(), strict=False
    ):
        preceded = np.bincount(suffixes, minlength=len(counts)).astype(np.int32)
        preceded[at_start] = counts[at_start]
        adjusted.append(preceded)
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


def _narrow(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def _log10(probs: Array) -> Array:
    logs: Array = probs.astype(np.float32)
    tiny = np.flatnonzero(logs < 1e-30)  # float32 would lose these, though not their logarithms
    with np.errstate(divide="ignore"):
        np.log10(logs, out=logs)
        logs[tiny] = np.log10(probs[tiny])
    return logs
