"""A model over a larger vocabulary than its own, so that it can be mixed with others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np

from lmrepl.ids import MARKERS, NO_START, START, Array, Sentences
from lmrepl.models import kinds
from lmrepl.models.base import Account, Model, Spec, State, checked
from lmrepl.models.wrapper import Wrapper


class Widened(Wrapper):
    """It reads a word that the inner model lacks as <unk>.

    P(<unk>) is shared equally between those words and <unk> itself, so the table still sums to 1. In the
    same way a paragraph's end, if the inner model lacks it, is read as </s> and has half of P(</s>).
    """

    kind = "widened"

    def __init__(self, inner: Model, inner_ids: Array) -> None:
        self.inner = inner
        self.inner_ids = inner_ids  # (V,) each word's id in the inner model; UNKNOWN if it has none
        self.size, self.reach, self.has_end = len(inner_ids), inner.reach, inner.has_end
        self._shares = (1 / np.bincount(inner_ids)[inner_ids]).astype(np.float32)  # (V,)

    def around(self, inner: Model) -> Widened:
        return Widened(inner, self.inner_ids)

    def by_row(self, ask: Callable[[State], Array], state: State) -> Array:
        return ask(state)

    def start(self, n: int, start_id: int = START) -> State:
        return self.inner.start(n, start_id)

    def advance(self, state: State, ids: Array) -> State:
        return self.inner.advance(state, self.inner_ids[ids])

    def select(self, state: State, rows: Array) -> State:
        return self.inner.select(state, rows)

    def read(self, state: State, ids: Array) -> State:
        return self.inner.read(state, self.inner_ids[ids])

    def first_seen(self, length: int) -> int:
        return self.inner.first_seen(length)

    def shorten(self, state: State) -> State:
        return self.inner.shorten(state)

    def predict(self, state: State) -> Array:
        probs: Array = self.inner.predict(state).take(self.inner_ids, axis=1) * self._shares
        return probs

    def probs_of(self, state: State, rows: Array, words: Array) -> Array:
        probs: Array = self.inner.probs_of(state, rows, self.inner_ids[words]) * self._shares[words]
        return probs

    def scores_by(self, score: Callable[[Sentences], Array], sentences: Sentences) -> Array:
        scores = score(Sentences(self._narrow(sentences.ids), sentences.bounds))
        scores += np.log10(self._shares)[sentences.ids]
        scores[sentences.starts] = 0
        return scores

    def as_read(self, ids: Array) -> Iterator[Array]:
        return self.inner.as_read(self._narrow(ids))

    def _narrow(self, ids: Array) -> Array:
        return np.where(ids == NO_START, NO_START, self.inner_ids[ids])

    @cached_property
    def outer_ids(self) -> Array:
        """The inverse of `inner_ids`."""
        outer = np.zeros(self.inner.size, np.int32)
        outer[self.inner_ids] = np.arange(self.size)
        outer[: len(MARKERS)] = np.arange(len(MARKERS))
        return outer

    def ngrams(self, order: int) -> Array:
        return self.outer_ids[self.inner.ngrams(order)]

    def explain(self, context: Array, word: int) -> Account:
        return self.inner.explain(self._narrow(context), int(self.inner_ids[word]))

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        spec, arrays = kinds.pack(self.inner, "inner.")
        return {"inner": spec, "size": self.inner.size}, arrays | {"ids": self.inner_ids.astype(np.uint32)}

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> Widened:
        inner_ids = checked(arrays, "ids", "u", (size,))
        if inner_ids.max() >= spec["size"] or inner_ids[: len(MARKERS)].tolist() != [*range(len(MARKERS))]:
            raise ValueError("a part's words do not match the vocabulary")
        inner = kinds.unpack(spec["inner"], arrays, "inner.", spec["size"])
        return cls(inner, inner_ids.astype(np.int32))
