"""A mixture of models and caches.

In a cache, the earlier tokens of the document each vote for their own word, and P_i(w) is w's share of the
votes. Few votes are little evidence, so a cache's confidence is votes / (votes + prior), and a model's is 1:

    P(w) = the sum of weight(i) confidence(i) P_i(w), over the sum of weight(i) confidence(i)
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from lmrepl.ids import START, Array, Sentences
from lmrepl.models.base import Account, Model, Spec, State
from lmrepl.models.cache import hidden
from lmrepl.models.cache.hidden import HiddenCache, VoteCounter
from lmrepl.models.cache.history import History
from lmrepl.models.cache.ngrams import NgramCaches
from lmrepl.models.mixture import Mixture
from lmrepl.results.training import Description

_LONGEST_WINDOW, _HIGHEST_ORDER, _SHARPEST = 20_000, 20, 100  # a file that exceeds these is damaged


class Memory(NamedTuple):
    """The state of a `Cached` model."""

    parts: tuple[State, ...]  # the mixture's state
    ids: History  # the tokens that vote
    keys: tuple[History, ...]  # for each hidden-state cache


@dataclass(eq=False, repr=False)
class Cached(Model):
    kind = "cached"

    mixture: Mixture  # of one model or more
    ngram_caches: NgramCaches
    hidden_caches: tuple[HiddenCache, ...]
    # For each cache, the n-gram ones first. The models share what the weights leave of 1.
    weights: tuple[float, ...]
    priors: tuple[float, ...]

    def __post_init__(self) -> None:
        self.size, self.reach = self.mixture.size, None
        self._models_weight = 1 - sum(self.weights)

    def start(self, n: int, start_id: int = START) -> Memory:
        windows = [cache.window for cache in self.hidden_caches]
        ids = History(max([self.ngram_caches.reach, *windows]))
        return Memory(self.mixture.start(n, start_id), ids, tuple(map(History, windows)))

    def advance(self, state: Memory, ids: Array) -> Memory:
        keys = (own.extended(new[:, None]) for own, new in zip(state.keys, self._queries(state), strict=True))
        return Memory(self.mixture.advance(state.parts, ids), state.ids.extended(ids[:, None]), tuple(keys))

    def read(self, state: Memory, ids: Array) -> Memory:
        if not len(ids):
            return state
        after, keys = {}, []  # the states of the parts, by place
        for cache, own in zip(self.hidden_caches, state.keys, strict=True):
            network, before = self.mixture.parts[cache.part], state.parts[cache.part]
            after[cache.part], new = hidden.read_with_keys(network, before, ids, cache.window)
            keys.append(own.extended(new))
        parts = (
            after[place] if place in after else part.read(state.parts[place], ids)
            for place, part in enumerate(self.mixture.parts)
        )
        return Memory(tuple(parts), state.ids.extended(ids[None]), tuple(keys))

    def select(self, state: Memory, rows: Array) -> Memory:
        keys = tuple(own.select(rows) for own in state.keys)
        return Memory(self.mixture.select(state.parts, rows), state.ids.select(rows), keys)

    def shorten(self, state: Memory) -> Memory:
        return state._replace(parts=self.mixture.shorten(state.parts))

    def _queries(self, state: Memory) -> list[Array]:
        places = (cache.part for cache in self.hidden_caches)
        return [hidden.keys_of(self.mixture.parts[place], state.parts[place]) for place in places]

    def _strengths(self, state: Memory, ids: Array) -> Iterator[Array]:
        """For each cache, (n, voters) the votes of the last of `ids`."""
        yield from self.ngram_caches.strengths(ids[:, -self.ngram_caches.reach :])
        for cache, keys, queries in zip(self.hidden_caches, state.keys, self._queries(state), strict=True):
            yield cache.strengths(keys, queries)

    def _shares(self, state: Memory) -> tuple[Array, Array]:
        """Both (n, steps): the earlier tokens, and what all the caches add to P for each, before dividing."""
        ids = state.ids.values()
        shares = np.zeros(ids.shape, np.float32)
        for votes, weight, prior in zip(self._strengths(state, ids), self.weights, self.priors, strict=True):
            shares[:, -votes.shape[1] :] += votes * (weight / (votes.sum(axis=1, keepdims=True) + prior))
        return ids, shares

    def predict(self, state: Memory) -> Array:
        probs = self.mixture.predict(state.parts)
        if not state.ids.steps:
            return probs
        ids, shares = self._shares(state)
        total = self._models_weight * probs.any(axis=1) + shares.sum(axis=1)  # (n,)
        scale = (1 / np.where(total > 0, total, 1)).astype(np.float32)[:, None]
        probs *= self._models_weight * scale
        cells = ids + self.size * np.arange(len(ids))[:, None]
        table = probs.ravel()
        np.add.at(table, cells.ravel(), (shares * scale).ravel())
        return table.reshape(probs.shape)

    def probs_of(self, state: Memory, rows: Array, words: Array) -> Array:
        probs = self.mixture.probs_of(state.parts, rows, words)
        if not state.ids.steps:
            return probs
        if not probs.all():  # the models may have no answer
            return super().probs_of(state, rows, words)
        ids, shares = self._shares(state)
        # A table with a column for each word asked about, and column 0 for all others.
        asked = np.unique(words)
        columns, width = np.zeros(self.size, np.intp), len(asked) + 1
        columns[asked] = np.arange(1, width)
        cells = columns[ids] + width * np.arange(len(ids))[:, None]
        table = np.bincount(cells.ravel(), shares.ravel(), len(ids) * width).reshape(-1, width)
        total = self._models_weight + shares.sum(axis=1)
        mixed: Array = (self._models_weight * probs + table[rows, columns[words]]) / total[rows]
        return mixed.astype(np.float32)

    def log_probs(self, sentences: Sentences) -> Array:
        words, documents = predicted_tokens(sentences)
        counters = {
            cache.part: VoteCounter(cache, [cache.sharpness], words, documents)
            for cache in self.hidden_caches
        }
        probs = self.mixture.mixed(part_probs(self.mixture, sentences, counters))
        counted = [self.ngram_caches.votes(words, documents), *(each.votes for each in counters.values())]
        mixed, total = self._models_weight * np.nan_to_num(probs), self._models_weight * ~np.isnan(probs)
        by_cache = (each for votes in counted for each in zip(*votes, strict=True))
        for (votes, cast), weight, prior in zip(by_cache, self.weights, self.priors, strict=True):
            scale = weight / (cast + prior)
            mixed += votes * scale
            total += cast * scale
        scores = np.zeros(len(sentences.ids), np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores[~sentences.is_start] = np.log10(mixed / total)
        return scores

    def distributions(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        for first, batch in hidden.row_batches(sentences):  # each row holds its keys
            for positions, probs in super().distributions(batch):
                yield first + positions, probs

    def ngrams(self, order: int) -> Array:
        return self.mixture.ngrams(order)

    def as_read(self, ids: Array) -> Iterator[Array]:
        return self.mixture.as_read(ids)

    @property
    def cache_names(self) -> list[str]:
        names = self.mixture.names
        return [*self.ngram_caches.names, *(f"{names[each.part]} cache" for each in self.hidden_caches)]

    @property
    def all_weights(self) -> list[float]:
        """The models', then the caches'."""
        return [*(self._models_weight * weight for weight in self.mixture.weights), *self.weights]

    def describe(self) -> Description:
        about, ngrams = self.mixture.describe(), self.ngram_caches
        names = [*self.mixture.names, *self.cache_names]
        models = zip(self.all_weights, self.mixture.names, strict=False)
        title = " + ".join(f"{weight:.2f} {name}" for weight, name in models)
        settings: dict[str, object] = {
            "parts": names,
            "weights": self.all_weights,
            "cache_priors": list(self.priors),
            "cache_window": ngrams.window,
            "cache_decay": ngrams.decay,
        }
        if self.hidden_caches:
            settings["cache_sharpness"] = [cache.sharpness for cache in self.hidden_caches]
        title += f" + {sum(self.weights):.2f} caches"
        return replace(about, title=title, name="cached", settings=settings)

    def explain(self, context: Array, word: int) -> Account:
        state = self.read(self.start(1, int(context[0])), context[1:])
        parts = []
        mixture = self.mixture
        for name, weight, part, own in zip(
            mixture.names, mixture.weights, mixture.parts, state.parts, strict=True
        ):
            table = part.predict(own)[0]
            parts.append((name, weight if table.any() else 0.0, float(table[word])))
        answering = sum(weight for _, weight, _ in parts) or 1.0
        parts = [(name, self._models_weight * weight / answering, prob) for name, weight, prob in parts]
        parts += self._cache_parts(state, word)
        total = sum(weight for _, weight, _ in parts) or 1.0
        note = "A cache's weight grows with the evidence that it has found in the text so far."
        return Account(parts=tuple((name, weight / total, p) for name, weight, p in parts), notes=(note,))

    def _cache_parts(self, state: Memory, word: int) -> list[tuple[str, float, float]]:
        """For a one-row state: each cache's name, its weight times its confidence, and its P(word)."""
        if not state.ids.steps:
            return [(name, 0.0, 0.0) for name in self.cache_names]
        ids, parts = state.ids.values(), []
        for name, weight, prior, [votes] in zip(
            self.cache_names, self.weights, self.priors, self._strengths(state, ids), strict=True
        ):
            cast, own = float(votes.sum()), float(votes[ids[0, -len(votes) :] == word].sum())
            parts.append((name, weight * cast / (cast + prior), own / cast if cast else 0.0))
        return parts

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        mixture, arrays = self.mixture.pack()
        caches = {"ngrams": asdict(self.ngram_caches), "hidden": list(map(asdict, self.hidden_caches))}
        return {"mixture": mixture, **caches, "weights": self.weights, "priors": self.priors}, arrays

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> Cached:
        stored = spec["ngrams"]
        model = cls(
            Mixture.unpack(spec["mixture"], arrays, size),
            NgramCaches(tuple(map(int, stored["orders"])), int(stored["window"]), float(stored["decay"])),
            tuple(
                HiddenCache(
                    int(each["part"]), int(each["window"]), float(each["decay"]), float(each["sharpness"])
                )
                for each in spec["hidden"]
            ),
            tuple(map(float, spec["weights"])),
            tuple(map(float, spec["priors"])),
        )
        if not model._is_valid():
            raise ValueError("the caches' settings are not valid")
        return model

    def _is_valid(self) -> bool:
        orders, places = list(self.ngram_caches.orders), [cache.part for cache in self.hidden_caches]
        networks = {place for place, part in enumerate(self.mixture.parts) if hidden.is_network(part)}
        caches: Sequence[NgramCaches | HiddenCache] = [self.ngram_caches, *self.hidden_caches]
        return (
            len(orders) > 0
            and orders == sorted(set(orders) & set(range(1, _HIGHEST_ORDER + 1)))
            and places == sorted(set(places) & networks)
            and all(0 < cache.window <= _LONGEST_WINDOW and 1 <= cache.decay < 1e9 for cache in caches)
            and all(0 <= cache.sharpness <= _SHARPEST for cache in self.hidden_caches)
            and len(self.weights) == len(self.priors) == len(orders) + len(places)
            and all(weight >= 0 for weight in self.weights)
            and self._models_weight > 0
            and all(1e-9 < prior < 1e9 for prior in self.priors)
        )


def predicted_tokens(sentences: Sentences) -> tuple[Array, Array]:
    """Both (tokens,): each id but the start tokens, and the number of its row among those that have any."""
    lengths = sentences.lengths[sentences.lengths > 1] - 1
    return sentences.ids[~sentences.is_start], np.repeat(np.arange(len(lengths)), lengths)


def part_probs(mixture: Mixture, sentences: Sentences, counters: Mapping[int, VoteCounter]) -> Array:
    """(parts, tokens); NaN where a part has no answer. The counters get the keys of the parts they name."""
    predicted = ~sentences.is_start
    scores = [
        hidden.score_with_keys(part, sentences, counters[place].add)[predicted]
        if place in counters
        else part.log_probs(sentences)[predicted]
        for place, part in enumerate(mixture.parts)
    ]
    probs: Array = np.exp(np.array(scores, np.float64) * np.log(10))
    return probs
