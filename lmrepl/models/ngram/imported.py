"""A model made of back-off tables that another toolkit estimated."""

import logging
from dataclasses import replace
from functools import cached_property

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import END, NO_START, Array, Sentences
from lmrepl.models.base import Entries, Spec
from lmrepl.models.ngram.model import NgramModel
from lmrepl.models.ngram.tables import Tables
from lmrepl.models.ngram.trie import Trie, sort_together
from lmrepl.results.training import Description

log = logging.getLogger("lmrepl")

_SUM_TOLERANCE = 0.01  # toolkits round their logarithms to as few as four places
_PROBABILITIES_SUMMED = 500_000  # at each order: every context of a small model, a spread of a large one's


class ImportedModel(NgramModel):
    def __init__(self, tables: Tables, has_end: bool = True) -> None:
        super().__init__(tables, None)
        self.has_end = has_end  # without </s>, the end of a sentence is never predicted and costs nothing

    def log_probs(self, sentences: Sentences) -> Array:
        scores = super().log_probs(sentences)
        if not self.has_end:
            scores[sentences.ids == END] = 0
        return scores

    def table_sizes(self) -> list[int]:
        if not self.has_end:
            raise OptionError("This model has no </s>, which KenLM needs in an ARPA file; use .safetensors.")
        return super().table_sizes()

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        spec, arrays = super().pack()
        return spec if self.has_end else spec | {"has_end": False}, arrays

    def describe(self) -> Description:
        notes = [] if self.has_end else ["It has no </s>, so a sentence is scored without its end."]
        if abs(self._worst_sum - 1) > _SUM_TOLERANCE:
            notes.append(
                f"It does not sum to 1: in one context its probabilities add up to {self._worst_sum:.3g}. "
                "Its perplexities cannot be compared with another model's."
            )
        return replace(super().describe(), notes=tuple(notes))

    @cached_property
    def _worst_sum(self) -> float:
        """Of the next-word tables that are checked, the sum that is furthest from 1."""
        sums = [self.predict(self.start(1, NO_START)).sum(axis=1)]
        for length, keys in enumerate(self.trie.keys[:-1], 1):
            checked = min(len(keys), 1 + _PROBABILITIES_SUMMED // self.size)
            contexts = self.trie.spell_out(length, np.linspace(0, len(keys) - 1, checked, dtype=np.int64))
            contexts = contexts[(contexts != END).all(axis=1)]  # (n, length); nothing follows </s>
            state = self.start(len(contexts), NO_START)
            for ids in contexts.T:
                state = self.advance(state, ids)
            with np.errstate(over="ignore", invalid="ignore"):  # back-off weights may be absurd
                sums.append(self.predict(state).sum(axis=1))
        found = np.nan_to_num(np.concatenate(sums), nan=np.inf, posinf=np.inf)
        return float(found[np.abs(found - 1).argmax()])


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
