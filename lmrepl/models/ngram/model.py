"""Looks up probabilities in an n-gram model's tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from lmrepl.errors import NewerModelError, OptionError
from lmrepl.ids import END, NO_START, START, UNKNOWN, Array, Sentences
from lmrepl.models.base import Account, Entries, Extras, Spec, Trainable
from lmrepl.models.ngram import account
from lmrepl.models.ngram.options import SMOOTHINGS, NgramOptions
from lmrepl.models.ngram.tables import Tables
from lmrepl.models.ngram.trie import TOO_LONG
from lmrepl.parallel import side_by_side, threads
from lmrepl.results.training import Description

_LN_10 = np.float32(np.log(10))
_PART_POSITIONS = 80_000  # scored at a time by one thread
_SUM_TOLERANCE = 0.01  # toolkits round their logarithms to as few as four places
_PROBABILITIES_SUMMED = 500_000  # at each order: every context of a small model, a spread of a large one's


class NgramModel(Trainable):
    """P(w | h) is the table's entry for `h w` if there is one, else backoff(h) P(w | h').

    h' is h without its first word. A state is the trie's: (n, order - 1) nodes.
    """

    kind = "ngram"
    OPTIONS = NgramOptions
    FLAGS = ("order", "smoothing", "k", "prune", "seed")  # counting has no use for the seed, but allows it
    reach: int

    def __init__(self, tables: Tables, options: NgramOptions | None) -> None:
        self.tables = tables
        self.options = options  # None for an imported model
        self.trie = tables.trie
        self.size = self.trie.size
        self.reach = self.trie.order - 1

    @cached_property
    def unknown_is_a_class(self) -> bool:  # type: ignore[override]
        """Smoothing alone gives <unk> no more than one word's even share, and no n-gram that ends in it."""
        if self.tables.log_probs[0][UNKNOWN] > 1e-4 - np.log10(self.size - 1):  # the margin is for rounding
            return True
        words = np.arange(self.size)
        return self.reach > 0 and bool((self.trie.find(2, words, np.full_like(words, UNKNOWN)) >= 0).any())

    @classmethod
    def train(cls, text: Sentences, size: int, options: NgramOptions, extras: Extras) -> NgramModel:
        from lmrepl.models.ngram.estimate import estimate

        return _model_class(options)(estimate(text, size, options, extras.ends), options)

    def start(self, n: int, start_id: int = START) -> Array:
        return self.trie.start(n, start_id)

    def advance(self, state: Array, ids: Array) -> Array:
        return self.trie.advance(state, ids)

    @cached_property
    def _unigram(self) -> Array:
        return _exp10(self.tables.log_probs[0])

    def predict(self, state: Array) -> Array:
        # weights[:, k] is the log10 weight of order k + 1: all the longer contexts' back-offs together.
        weights = np.zeros((len(state), self.reach + 1), np.float32)
        for k in range(self.reach - 1, -1, -1):
            weights[:, k] = weights[:, k + 1] + _lookup(self.tables.backoffs[k], state[:, k], 0)
        probs: Array = _exp10(weights[:, :1]) * self._unigram  # (n, V)
        for k in range(1, self.reach + 1):
            rows, nodes = self.trie.followers(k + 1, state[:, k - 1])
            followers = self.trie.words(k + 1, nodes)
            probs[rows, followers] = _exp10(self.tables.log_probs[k][nodes] + weights[rows, k])
        probs[:, START] = 0
        return probs

    def probs_of(self, state: Array, rows: Array, words: Array) -> Array:
        scores = self.tables.log_probs[0].take(words)
        for k in range(1, self.reach + 1):
            contexts = state[:, k - 1]
            scores += _lookup(self.tables.backoffs[k - 1], contexts, 0)[rows]
            scores = _lookup(self.tables.log_probs[k], self.trie.find(k + 1, contexts[rows], words), scores)
        return _exp10(scores)

    def log_probs(self, sentences: Sentences) -> Array:
        return np.concatenate(side_by_side(self._log_probs, _parts(sentences)))

    def _log_probs(self, sentences: Sentences) -> Array:
        scores: Array = self.tables.log_probs[0].take(sentences.ids)
        for match in self.trie.matches(sentences):
            k = match.context_length
            longer = _values_at(self.tables.log_probs[k], match.nodes)
            unseen = np.flatnonzero(match.nodes < 0)
            backoffs = self.tables.backoffs[k - 1].take(match.contexts.take(unseen))
            longer[unseen] = scores.take(match.positions.take(unseen)) + backoffs
            scores[match.positions] = longer
        scores[sentences.starts] = 0
        return scores

    def shorten(self, state: Array) -> Array:
        lengths = (state != TOO_LONG).sum(axis=1, keepdims=True)
        return np.where(np.arange(self.reach) < lengths - 1, state, TOO_LONG)

    def follower_counts(self, state: Array, words: Array) -> tuple[int, int, Array] | None:
        counts = self.tables.counts
        if not counts:
            return None
        for length in range(self.reach, 0, -1):
            context = int(state[0, length - 1])
            if context >= 0 and (total := int(counts[length - 1][context])):
                nodes = self.trie.find(length + 1, np.full(len(words), context), words)
                return length, total, _lookup(counts[length], nodes, 0)
        return 0, self.training_predictions, counts[0][words]

    @cached_property
    def training_predictions(self) -> int:
        return int(self.tables.counts[0].sum()) - int(self.tables.counts[0][START])

    def count(self, ids: Array) -> int | None:
        if self.options is None or len(ids) > self.trie.order:
            return None
        node = self.trie.find_rows(ids[None])[0]
        if node >= 0:
            return int(self.tables.counts[len(ids) - 1][node])
        return None if self.options.threshold(len(ids)) else 0

    def ngram_counts(self, order: int) -> Array | None:
        return None if self.options is None or order > self.trie.order else self.tables.counts[order - 1]

    def ngrams(self, order: int) -> Array:
        if order > self.trie.order:
            return super().ngrams(order)
        return self.trie.spell_out(order, np.arange(len(self.trie.keys[order - 1])))

    def table_sizes(self) -> list[int]:
        return [len(keys) for keys in self.trie.keys]

    def entries(self, order: int, first: int, stop: int) -> Entries:
        nodes = np.arange(first, stop)
        backoffs = self.tables.backoffs[order - 1][nodes] if order <= self.reach else np.zeros(len(nodes))
        return Entries(self.trie.spell_out(order, nodes), self.tables.log_probs[order - 1][nodes], backoffs)

    def describe(self) -> Description:
        return account.describe(self.tables, self.options)

    def explain(self, context: Array, word: int) -> Account:
        return account.explain(self.tables, self.options, context, word)

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        spec = {
            "order": self.trie.order,
            "options": asdict(self.options) if self.options else None,
            "discounts": self.tables.discounts,
        }
        return spec, self.tables.arrays()

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> NgramModel:
        order = NgramOptions(spec["order"]).order
        discounts = [tuple(map(float, row)) for row in spec["discounts"]]
        if not (stored := spec["options"]):
            tables = Tables.from_arrays(arrays, size, order, None, discounts)
            return ImportedModel(tables, bool(spec.get("has_end", True)))
        if stored["smoothing"] not in SMOOTHINGS:
            raise NewerModelError(f"it has the smoothing {stored['smoothing']!r}")
        options = NgramOptions(order, stored["smoothing"], stored["k"], tuple(map(int, stored["prune"])))
        if list(map(len, discounts)) != [len(options.method.fixed_discounts)] * order:
            raise ValueError("the discounts do not match the order")
        tables = Tables.from_arrays(arrays, size, order, options.method, discounts)
        return _model_class(options)(tables, options)


class OneOrderModel(NgramModel):
    """Only the longest context counts, and its leftover is spread over all words, as in mle and add-k."""

    options: NgramOptions

    @property
    def _unseen_context(self) -> float:
        """log10 P of any word in a context that never occurred; mle has no answer."""
        return np.nan if self.options.method.gives_zeros else -np.log10(self.size - 1)

    def _unseen_word(self, length: int, contexts: Array) -> Array:
        """log10 P of a word that never followed each context."""
        occurred = _lookup(self.tables.counts[length - 1], contexts, 0) > 0
        leftover = _lookup(self.tables.backoffs[length - 1], contexts, 0)
        if self.options.method.gives_zeros:
            occurred &= leftover < 0  # nothing follows a context that only ends a document
        return np.where(occurred, leftover - np.log10(self.size - 1), self._unseen_context)

    def predict(self, state: Array) -> Array:
        probs = np.empty((len(state), self.size), np.float32)
        lengths = (state != TOO_LONG).sum(axis=1)
        probs[lengths == 0] = self._unigram
        for length in set(lengths.tolist()) - {0}:
            chosen = np.flatnonzero(lengths == length)
            contexts = state[chosen, length - 1]
            probs[chosen] = np.nan_to_num(_exp10(self._unseen_word(length, contexts)))[:, None]
            rows, nodes = self.trie.followers(length + 1, contexts)
            words = self.trie.words(length + 1, nodes)
            probs[chosen[rows], words] = _exp10(self.tables.log_probs[length][nodes])
        probs[:, START] = 0
        return probs

    def probs_of(self, state: Array, rows: Array, words: Array) -> Array:
        return self.predict(state)[rows, words]  # NgramModel's shortcut would back off

    def _log_probs(self, sentences: Sentences) -> Array:
        ids, starts = sentences.ids, sentences.starts
        first_context = np.repeat(starts + (ids[starts] == NO_START), sentences.lengths)
        lengths = np.minimum(np.arange(len(ids)) - first_context, self.reach)
        scores = np.where(lengths == 0, self.tables.log_probs[0][ids], np.float32(self._unseen_context))
        for match in self.trie.matches(sentences):
            k = match.context_length
            longest = lengths[match.positions] == k
            unseen = self._unseen_word(k, match.contexts[longest])
            scores[match.positions[longest]] = _lookup(self.tables.log_probs[k], match.nodes[longest], unseen)
        scores[starts] = 0
        return scores

    def table_sizes(self) -> list[int]:
        if self.options.method.gives_zeros:
            reason = f"{self.options.smoothing} gives some words zero probability, which ARPA cannot hold"
        elif self.reach:
            reason = f"ARPA backs off to shorter contexts, and {self.options.smoothing} never does"
        else:
            return super().table_sizes()
        *others, last = (name for name, method in SMOOTHINGS.items() if method.leftover != "uniform")
        raise OptionError(f"{reason}; train with --smoothing {', '.join(others)} or {last}.")


class ImportedModel(NgramModel):
    """Back-off tables that another toolkit estimated, so it has no counts."""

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


def _model_class(options: NgramOptions) -> type[NgramModel]:
    return OneOrderModel if options.method.leftover == "uniform" else NgramModel


def _lookup(values: Array, nodes: Array, missing: Array | float) -> Array:
    """values[nodes], and `missing` where there is no node."""
    return np.where(nodes >= 0, _values_at(values, nodes), missing)


def _values_at(values: Array, nodes: Array) -> Array:
    """values[nodes], and any value where there is no node."""
    return values.take(nodes, mode="clip") if len(values) else np.zeros(len(nodes), values.dtype)


def _parts(sentences: Sentences) -> list[Sentences]:
    """Runs of whole sentences, about equal in length."""
    count = len(sentences.ids) // _PART_POSITIONS
    if count < 2:
        return [sentences]
    count += -count % threads()
    bounds = sentences.bounds
    cuts = sorted(set(bounds.searchsorted(np.linspace(0, bounds[-1], count + 1)).tolist()))
    return [
        Sentences(sentences.ids[bounds[first] : bounds[stop]], bounds[first : stop + 1] - bounds[first])
        for first, stop in pairwise(cuts)
    ]


def _exp10(logs: Array) -> Array:
    probs: Array = np.exp(logs * _LN_10)
    return probs
