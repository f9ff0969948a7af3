"""A model made of back-off tables that another toolkit estimated."""

import logging

import numpy as np

from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.models.base import Entries
from lmrepl.models.ngram.model import ImportedModel, NgramModel
from lmrepl.models.ngram.tables import Tables
from lmrepl.models.ngram.trie import Trie, sort_together

log = logging.getLogger("lmrepl")


def assemble(listed: list[Entries], has_end: bool = True) -> NgramModel:
    """`listed[k]` is order k + 1, in any order, except that the unigrams are ids 0 to V - 1.

    A context that is not itself listed is filled in with its backed-off probability.
    """
    listed = list(listed)
    unigrams = listed[0]
    size = len(unigrams.ids)
    trie = Trie(size, [np.arange(size, dtype=np.int64)])
    tables = Tables(trie, [unigrams.log_probs], [unigrams.backoffs], [], [], [])
    repeats = {}
    while (order := trie.order + 1) <= len(listed):
        entries = listed[order - 1]
        parents = trie.find_rows(entries.ids[:, :-1])
        if (parents < 0).any():
            # Step down and build the order below again, with the missing contexts.
            listed[order - 2] = _with_blanks(listed[order - 2], entries.ids[parents < 0, :-1])
            trie.pop()
            del tables.log_probs[-1], tables.backoffs[-1]
            continue
        unsorted = parents << trie.shift | entries.ids[:, -1]
        keys, rows = sort_together(unsorted, np.arange(len(parents)), len(parents))
        is_first = np.diff(keys, prepend=-1) != 0
        repeats[order] = len(rows) - int(is_first.sum())
        keys, rows = keys[is_first], rows[is_first]
        log_probs = entries.log_probs[rows]
        if (blank := np.isnan(log_probs)).any():
            log_probs[blank] = _backed_off(tables, entries.ids[rows[blank]])
        trie.push(keys)
        tables.log_probs.append(log_probs)
        tables.backoffs.append(entries.backoffs[rows])
    tables.backoffs.pop()  # the top order is never a context
    if repeated := sum(repeats.values()):
        log.warning("%s n-grams are listed more than once; the first entry of each is used.", f"{repeated:,}")
    return ImportedModel(tables, has_end)


def _with_blanks(entries: Entries, ids: Array) -> Entries:
    ids = np.unique(ids, axis=0)
    return Entries(
        np.concatenate([entries.ids, ids]),
        np.concatenate([entries.log_probs, np.full(len(ids), np.nan, np.float32)]),
        np.concatenate([entries.backoffs, np.zeros(len(ids), np.float32)]),
    )


def _backed_off(tables: Tables, ids: Array) -> Array:
    """log10 P of each n-gram in ids: (n, order), by tables that stop one order short."""
    n, order = ids.shape
    rows = np.column_stack([np.full(n, NO_START, np.int32), ids])
    lower = NgramModel(tables, None).log_probs(Sentences.from_lengths(rows.ravel(), np.full(n, order + 1)))
    scores: Array = lower[order :: order + 1] + tables.backoffs[-1][tables.trie.find_rows(ids[:, :-1])]
    return scores
