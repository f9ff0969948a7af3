"""A model of sentences inside a document, so that it can be mixed with models of documents."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lmrepl.ids import END, START, Array, Sentences
from lmrepl.models import kinds
from lmrepl.models.base import Account, Model, Spec, State
from lmrepl.models.documents import cut_after
from lmrepl.models.wrapper import Wrapper


class Groups(NamedTuple):
    """A state. Only the inner model could join its states, so rows that restarted together share one."""

    states: tuple[State, ...]
    group: Array  # (n,) which of the states has each row
    place: Array  # (n,) and as which of its rows


class Restarting(Wrapper):
    """It starts the inner model afresh after each </s>."""

    kind = "restarting"

    def __init__(self, inner: Model) -> None:
        self.inner = inner
        self.size, self.reach = inner.size, inner.reach

    def around(self, inner: Model) -> Restarting:
        return Restarting(inner)

    def start(self, n: int, start_id: int = START) -> Groups:
        return _one_group(self.inner.start(n, start_id), n)

    def select(self, state: Groups, rows: Array) -> Groups:
        return Groups(state.states, state.group[rows], state.place[rows])

    def advance(self, state: Groups, ids: Array) -> Groups:
        ended = ids == END
        parts = [(rows, self.inner.advance(own, ids[rows])) for rows, own in self._by_group(state, ~ended)]
        if count := int(np.count_nonzero(ended)):
            parts.append((np.flatnonzero(ended), self.inner.start(count)))
        group, place = np.zeros((2, len(ids)), np.intp)
        for number, (rows, _) in enumerate(parts):
            group[rows], place[rows] = number, np.arange(len(rows))
        return Groups(tuple(own for _, own in parts), group, place)

    def read(self, state: Groups, ids: Array) -> Groups:
        if len(ends := np.flatnonzero(ids == END)):
            own, ids = self.inner.start(1), ids[ends[-1] + 1 :]
        else:
            [(_, own)] = self._by_group(state)
        return _one_group(self.inner.read(own, ids) if len(ids) else own, 1)

    def shorten(self, state: Groups) -> Groups:
        return state._replace(states=tuple(map(self.inner.shorten, state.states)))

    def _by_group(self, state: Groups, chosen: Array | bool = True) -> Iterator[tuple[Array, State]]:
        """The chosen rows of each group, and the inner model's state for just those."""
        for number, own in enumerate(state.states):
            if len(rows := np.flatnonzero((state.group == number) & chosen)):
                yield rows, self.inner.select(own, state.place[rows])

    def by_row(self, ask: Callable[[State], Array], state: Groups) -> Array:
        groups = list(self._by_group(state))
        if len(groups) < 2:
            return ask(groups[0][1] if groups else self.inner.start(0))
        answers = np.concatenate([ask(own) for _, own in groups])
        return answers[np.concatenate([rows for rows, _ in groups]).argsort()]

    def predict(self, state: Groups) -> Array:
        return self.by_row(self.inner.predict, state)

    def probs_of(self, state: Groups, rows: Array, words: Array) -> Array:
        probs = np.zeros(len(words), np.float32)
        for number, own in enumerate(state.states):
            if (asked := state.group[rows] == number).any():
                probs[asked] = self.inner.probs_of(own, state.place[rows[asked]], words[asked])
        return probs

    def scores_by(self, score: Callable[[Sentences], Array], sentences: Sentences) -> Array:
        parted = _parted(sentences)
        scores = np.zeros(len(sentences.ids), np.float32)
        scores[~sentences.is_start] = score(parted)[~parted.is_start]
        return scores

    def distributions(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        parted = _parted(sentences)
        in_document = np.zeros(len(parted.ids), np.intp)
        in_document[~parted.is_start] = np.flatnonzero(~sentences.is_start)
        for positions, probs in self.inner.distributions(parted):
            yield in_document[positions], probs

    def as_read(self, ids: Array) -> Iterator[Array]:
        return self.inner.as_read(ids)

    def ngrams(self, order: int) -> Array:
        return self.inner.ngrams(order)

    def explain(self, context: Array, word: int) -> Account:
        sentences = _parted(Sentences.from_rows([[*context, word]]))
        return self.inner.explain(sentences.row(len(sentences) - 1)[:-1], word)

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        spec, arrays = kinds.pack(self.inner, "inner.")
        return {"inner": spec}, arrays

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> Restarting:
        return cls(kinds.unpack(spec["inner"], arrays, "inner.", size))


def _one_group(state: State, n: int) -> Groups:
    return Groups((state,), np.zeros(n, np.intp), np.arange(n))


def _parted(documents: Sentences) -> Sentences:
    """A row for each sentence."""
    is_end = documents.ids == END
    is_end[documents.bounds[1:] - 1] = False
    return cut_after(documents, np.flatnonzero(is_end), START)
