"""A linear mixture: P(w | h) = the sum of weight(i) P_i(w | h)."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import END, START, Array, Sentences
from lmrepl.models import kinds
from lmrepl.models.base import Account, Model, Spec, State
from lmrepl.results.training import Block, Description

_MOST_ITERATIONS = 500  # of expectation-maximisation


class Mixture(Model):
    """Where a part has no answer (mle in a new context), the others share its weight.

    A state is a tuple of the parts' states. `distributions` goes through `predict`, because only a
    part's whole table shows that it has no answer.
    """

    kind = "mixture"

    def __init__(self, parts: Sequence[Model], weights: Sequence[float], names: Sequence[str]) -> None:
        if not len(parts) == len(weights) == len(names):
            raise OptionError(f"--weights needs one number for each of the {len(parts)} models.")
        if not all(weight >= 0 for weight in weights) or not math.isclose(sum(weights), 1, abs_tol=0.011):
            raise OptionError("--weights must be 0 or more and add up to 1, as in 0.3,0.7.")
        self.parts, self.names = tuple(parts), tuple(names)
        self.weights = tuple(float(weight) for weight in weights)
        self._weights = np.array(weights)[:, None] / sum(weights)  # (parts, 1)
        self.size = parts[0].size
        reaches = [part.reach for part in parts if part.reach is not None]
        self.reach = max(reaches) if len(reaches) == len(parts) else None
        self.has_end = any(part.has_end for part in parts)

    def first_seen(self, length: int) -> int:
        return min(part.first_seen(length) for part in self.parts)

    def start(self, n: int, start_id: int = START) -> State:
        return tuple(part.start(n, start_id) for part in self.parts)

    def advance(self, state: State, ids: Array) -> State:
        return tuple(part.advance(own, ids) for part, own in zip(self.parts, state, strict=True))

    def select(self, state: State, rows: Array) -> State:
        return tuple(part.select(own, rows) for part, own in zip(self.parts, state, strict=True))

    def read(self, state: State, ids: Array) -> State:
        return tuple(part.read(own, ids) for part, own in zip(self.parts, state, strict=True))

    def predict(self, state: State) -> Array:
        tables = [part.predict(own) for part, own in zip(self.parts, state, strict=True)]
        weights = self._weights_among(np.array([table.any(axis=1) for table in tables]))  # (parts, n)
        for table, weight in zip(tables, weights.astype(np.float32), strict=True):
            table *= weight[:, None]
        return sum(tables[1:], tables[0])

    def probs_of(self, state: State, rows: Array, words: Array) -> Array:
        probs = np.array(
            [part.probs_of(own, rows, words) for part, own in zip(self.parts, state, strict=True)]
        )
        if not probs.all():  # a part may have no answer
            return super().probs_of(state, rows, words)
        return self.mixed(probs).astype(np.float32)

    def log_probs(self, sentences: Sentences) -> Array:
        with np.errstate(divide="ignore"):
            scores: Array = np.log10(self.mixed(part_probs(self.parts, sentences))).astype(np.float32)
        scores[sentences.starts] = 0
        return scores

    def mixed(self, probs: Array) -> Array:
        """(parts, n) -> (n,). In both, NaN is no answer."""
        weights = self._weights_among(~np.isnan(probs))
        return np.where(weights.any(axis=0), (weights * np.nan_to_num(probs)).sum(axis=0), np.nan)

    def _weights_among(self, answers: Array) -> Array:
        """answers: (parts, n) bool -> (parts, n) weights, each column summing to 1 or 0."""
        weights = self._weights * answers
        scaled: Array = weights / np.maximum(weights.sum(axis=0), 1e-300)
        return scaled

    def shorten(self, state: State) -> State:
        return tuple(part.shorten(own) for part, own in zip(self.parts, state, strict=True))

    def ngrams(self, order: int) -> Array:
        return np.concatenate([part.ngrams(order) for part in self.parts])

    def as_read(self, ids: Array) -> Iterator[Array]:
        yield ids
        for part in self.parts:
            yield from part.as_read(ids)

    def describe(self) -> Description:
        weights = self._weights[:, 0].tolist()
        blocks = tuple(
            Block(f"{name}: {block.name}", block.shape, block.parameters, block.role)
            for name, part in zip(self.names, self.parts, strict=True)
            for block in part.describe().blocks
        )
        title = " + ".join(f"{weight:.2f} {name}" for name, weight in zip(self.names, weights, strict=True))
        return Description(title, "mix", {"parts": list(self.names), "weights": weights}, blocks)

    def explain(self, context: Array, word: int) -> Account:
        probs = part_probs(self.parts, Sentences.from_rows([[*context, word]]))[:, -1:]
        weights = self._weights_among(~np.isnan(probs))[:, 0].tolist()
        own = np.nan_to_num(probs[:, 0]).tolist()
        return Account(parts=tuple(zip(self.names, weights, own, strict=True)))

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        packed = [kinds.pack(part, f"{index}.") for index, part in enumerate(self.parts)]
        spec = {"names": self.names, "weights": self.weights, "parts": [spec for spec, _ in packed]}
        return spec, {name: array for _, arrays in packed for name, array in arrays.items()}

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> Mixture:
        parts = [kinds.unpack(part, arrays, f"{index}.", size) for index, part in enumerate(spec["parts"])]
        return cls(parts, spec["weights"], [str(name) for name in spec["names"]])


def part_probs(parts: Sequence[Model], sentences: Sentences) -> Array:
    """(parts, positions) float64; NaN where a part has no answer."""
    probs: Array = 10 ** np.array([part.log_probs(sentences) for part in parts], np.float64)
    # A part with no </s> charges nothing for an end. Beside one that predicts ends, that would read as
    # certainty, where its table has 0.
    has_end = np.array([part.has_end for part in parts])
    if has_end.any() and not has_end.all():
        probs[np.ix_(~has_end, sentences.ids == END)] = 0
    return probs


def fit_weights(parts: Sequence[Model], sentences: Sentences) -> list[float]:
    """The weights that make the listed words of `sentences` likeliest, by expectation-maximisation."""
    probs = np.nan_to_num(part_probs(parts, sentences)[:, sentences.is_listed & ~sentences.is_start])
    probs = probs[:, probs.any(axis=0)]
    if not probs.size:
        return [1 / len(parts)] * len(parts)
    weights = np.full(len(parts), 1 / len(parts))
    for _ in range(_MOST_ITERATIONS):
        # A part's new weight is its mean share of the mixture's probability.
        updated = weights * (probs @ (1 / (weights @ probs))) / probs.shape[1]
        weights, change = updated, np.abs(updated - weights).max()
        if change < 1e-7:
            break
    return [float(weight) for weight in weights]
