"""The one interface that every kind of model has."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeGuard, runtime_checkable

import numpy as np

from lmrepl.errors import ModelFileError, OptionError
from lmrepl.ids import START, Array, Sentences
from lmrepl.results.training import Description, Stage

# An immutable batch: an array with a row for each sequence, or a tuple of states.
State: TypeAlias = Any
Spec: TypeAlias = dict[str, Any]  # plain JSON


def select(state: State, rows: Array) -> State:
    """The chosen rows of a state; a row may be chosen more than once."""
    return tuple(select(part, rows) for part in state) if isinstance(state, tuple) else state[rows]


@dataclass(frozen=True)
class OrderAccount:
    """An n-gram's arithmetic at one order. What a model does not know is None."""

    context_length: int
    prob: float  # of the word, given this much context
    count: int | None = None
    context_count: int | None = None
    adjusted: int | None = None
    discount: float | None = None
    backoff: float | None = None
    formula: str = ""  # the arithmetic that gives `prob`, with its numbers


@dataclass(frozen=True)
class Account:
    """Why a word got its probability. A kind fills in what applies to it."""

    orders: tuple[OrderAccount, ...] = ()  # longest context first
    stages: tuple[Stage, ...] = ()
    parts: tuple[tuple[str, float, float], ...] = ()  # name, weight, the part's probability
    notes: tuple[str, ...] = ()


class Model(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def size(self) -> int:
        """V, the number of ids, markers included."""

    @property
    def reach(self) -> int | None:
        """How many earlier tokens a prediction sees; None for all of them."""

    def start(self, n: int, opener: int = START) -> State:
        """`n` rows that have read only `opener`, which is START or NO_START."""

    def advance(self, state: State, ids: Array) -> State:
        """The state after each row has read one more id. ids: (n,)"""

    def predict(self, state: State) -> Array:
        """(n, V) float32, a new array. A row sums to 1, or is all zero where there is no answer."""

    def log_probs(self, sentences: Sentences) -> Array:
        """(positions,) float32: log10 P of each id given those before it.

        It is 0 at a sentence's first id, and NaN where there is no answer.
        """

    def describe(self) -> Description: ...

    def explain(self, context: Array, word: int) -> Account:
        """context: (T,) the sentence so far, its opener first."""

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        """Settings and arrays from which the kind's `unpack` rebuilds the model."""


def probs_of(model: Model, state: State, rows: Array, words: Array) -> Array:
    """(m,) `predict(state)[rows, words]`. A model may have its own way, which spares the whole table."""
    own_way = getattr(model, "probs_of", None)
    probs: Array = own_way(state, rows, words) if own_way else model.predict(state)[rows, words]
    return probs


def shortened(model: Model, state: State) -> State:
    """The state with each row's oldest token forgotten, if the model can forget."""
    shorten = getattr(model, "shorten", None)
    return shorten(state) if shorten else state


def ngrams_of(model: Model, order: int) -> Array:
    """(n, order) the ids of the n-grams that a model holds, if it holds any. Some may come twice."""
    ngrams = getattr(model, "ngrams", None)
    return ngrams(order) if ngrams else np.zeros((0, order), np.int32)


@runtime_checkable
class HasEmbeddings(Protocol):
    @property
    def embeddings(self) -> Array:
        """(V, width)"""


def embeddings_of(model: Model) -> Array:
    if not isinstance(model, HasEmbeddings):
        raise OptionError("Only window, rnn and lstm models have embeddings; train or name one of those.")
    return model.embeddings


@dataclass(frozen=True)
class Entries:
    """N-grams of one order as a back-off table lists them."""

    ids: Array  # (n, order) int32
    log_probs: Array  # (n,) float32, log10
    backoffs: Array  # (n,) float32, log10


@runtime_checkable
class HasBackoffTables(Protocol):
    def table_sizes(self) -> list[int]:
        """N-grams at each order. Raises OptionError if back-off tables cannot express the model."""

    def entries(self, order: int, first: int, stop: int) -> Entries: ...


class HasCounts(Protocol):
    def follower_counts(self, state: State, words: Array) -> tuple[int, int, Array] | None:
        """For a one-row state's longest context seen in training: its length, its count, and how
        often each of `words` followed it. None if the counts were not kept."""

    def count(self, ids: Array) -> int | None:
        """How often this n-gram occurred in training; None if the model does not know."""

    def shorten(self, state: State) -> State:
        """The state with each row's oldest token forgotten."""


def has_counts(model: object) -> TypeGuard[HasCounts]:
    # `isinstance` on a protocol costs as much as a whole prediction.
    return hasattr(model, "follower_counts")


def checked(arrays: Mapping[str, Array], name: str, kinds: str, shape: tuple[int | None, ...]) -> Array:
    """A stored array, if its dtype is one of NumPy's `kinds` and its shape matches (None is any)."""
    array = arrays.get(name)
    if array is None:
        raise ModelFileError(f"the array {name} is missing")
    fits = array.ndim == len(shape) and all(
        want in (None, got) for want, got in zip(shape, array.shape, strict=True)
    )
    if not fits or array.dtype.kind not in kinds:
        raise ModelFileError(f"the array {name} has the wrong shape or type")
    return array
