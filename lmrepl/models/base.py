"""The one interface that every kind of model has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from lmrepl.errors import ModelFileError, OptionError
from lmrepl.ids import NO_START, START, Array, Sentences
from lmrepl.results.training import Description, Progress, Stage

# What a batch of sequences has read, a row for each. It never changes, and only its model looks inside.
State: TypeAlias = Any
Spec: TypeAlias = dict[str, Any]  # plain JSON

PROBABILITIES_AT_ONCE = 2_097_152  # rows × vocabulary, in `distributions`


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
    # The last token's attention to each token of the context; 0 for those that are out of reach.
    attention: tuple[float, ...] = ()


class Model(ABC):
    """A kind writes the abstract methods, and overrides another where it knows more or is faster."""

    kind: ClassVar[str]
    size: int  # V, the number of ids, markers included
    reach: int | None  # how many earlier tokens a prediction sees; None for all of them
    has_end = True  # whether it predicts the end of a sentence
    reads_fragments = True  # whether a sentence may begin with NO_START
    unknown_is_a_class = True  # whether P(<unk>) is that of many words together

    @abstractmethod
    def start(self, n: int, start_id: int = START) -> State:
        """`n` rows that have read only `start_id`, which is START or NO_START."""

    @abstractmethod
    def advance(self, state: State, ids: Array) -> State:
        """The state after each row has read one more id. ids: (n,)"""

    @abstractmethod
    def predict(self, state: State) -> Array:
        """(n, V) float32, a new array. A row sums to 1, or is all zero where there is no answer."""

    @abstractmethod
    def log_probs(self, sentences: Sentences) -> Array:
        """(positions,) float32: log10 P of each id given those before it.

        It is 0 at a sentence's first id, and NaN where there is no answer.
        """

    @abstractmethod
    def describe(self) -> Description: ...

    @abstractmethod
    def explain(self, context: Array, word: int) -> Account:
        """context: (T,) the sentence so far, its start token first."""

    @abstractmethod
    def pack(self) -> tuple[Spec, dict[str, Array]]:
        """Settings and arrays from which the class's `unpack(spec, arrays, size)` rebuilds the model."""

    def select(self, state: State, rows: Array) -> State:
        """The rows chosen by indices, which may repeat, or by a mask. By default a state is one array."""
        return state[rows]

    def joined(self, states: Sequence[State]) -> State:
        """The rows of several states as one. Only a model that gains by it takes more than one."""
        (state,) = states
        return state

    def read(self, state: State, ids: Array) -> State:
        """A one-row state after it has read a whole run of ids. ids: (T,)"""
        if self.reach is not None:
            ids = ids[max(len(ids) - self.reach, 0) :]
        for token in ids.reshape(-1, 1):
            state = self.advance(state, token)
        return state

    def probs_of(self, state: State, rows: Array, words: Array) -> Array:
        """(m,) the probability of each word in its row."""
        return self.predict(state)[rows, words]

    def logits_of(self, state: State, rows: Array, words: Array) -> Array:
        """(m,) their scores before the softmax. By default, their natural log probabilities."""
        return np.log(self.probs_of(state, rows, words))

    def distributions(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        """Each predicted position once, in any order: positions (n,) and the probabilities there (n, V)."""
        rows = max(PROBABILITIES_AT_ONCE // self.size, 1)
        by_length = np.argsort(-sentences.lengths, kind="stable")
        for start_id in (START, NO_START):
            chosen = by_length[sentences.ids[sentences.starts[by_length]] == start_id]
            for first in range(0, len(chosen), rows):
                batch = chosen[first : first + rows]
                positions, ends = sentences.starts[batch] + 1, sentences.bounds[batch + 1]
                state = self.start(len(batch), start_id)
                while len(going := np.flatnonzero(positions < ends)):
                    state, positions, ends = self.select(state, going), positions[going], ends[going]
                    yield positions, self.predict(state)
                    state, positions = self.advance(state, sentences.ids[positions]), positions + 1

    def log_probs_and_next_in(self, sentences: Sentences, members: Array) -> tuple[Array, Array]:
        """`log_probs`, and log10 P(the token after each position is a member), a sentence's last included.

        members: (V,) bool. Both results are (positions,).
        """
        # One id more in each sentence, whichever it is, has the distribution after its last one worked out.
        longer = Sentences.from_lengths(
            np.insert(sentences.ids, sentences.bounds[1:], 0), sentences.lengths + 1
        )
        inside = np.ones(len(longer.ids))
        for positions, probs in self.distributions(longer):
            inside[positions] = probs @ members
        return self.log_probs(sentences), np.log10(np.clip(inside[~longer.is_start], 1e-45, 1))

    def first_seen(self, length: int) -> int:
        """The index of the first id that a prediction sees, after `length` ids with the start token."""
        return 0 if self.reach is None else max(length - self.reach, 0)

    def shorten(self, state: State) -> State:
        """The state with each row's oldest token forgotten, if the model can forget."""
        return state

    def ngrams(self, order: int) -> Array:
        """(n, order) the ids of the n-grams that it holds, if it holds any. Some may come twice."""
        return np.zeros((0, order), np.int32)

    def ngram_counts(self, order: int) -> Array | None:
        """(n,) how often each of `ngrams` occurred in training; None if the model does not know."""
        return None

    def count(self, ids: Array) -> int | None:
        """How often this n-gram occurred in training; None if the model does not know."""
        return None

    def follower_counts(self, state: State, words: Array) -> tuple[int, int, Array] | None:
        """For a one-row state's longest context seen in training: its length, its count, and how
        often each of `words` followed it. None if the model has no counts."""
        return None

    def as_read(self, ids: Array) -> Iterator[Array]:
        """A text's ids as the model has them, and as each part with a vocabulary of its own does."""
        yield ids


class Trainable(Model):
    """A kind that `train` offers."""

    OPTIONS: ClassVar[type[Any]]  # a dataclass that checks its fields
    FLAGS: ClassVar[tuple[str, ...]]  # the options of `train` that apply, as keywords

    @classmethod
    @abstractmethod
    def train(cls, text: Sentences, size: int, options: Any, extras: Extras) -> Model:
        """A model over `size` ids. `options` is an instance of OPTIONS."""


class Extras(NamedTuple):
    """What a trainer may be given besides its text and options."""

    valid: Sentences | None = None
    resume: Model | None = None
    on_progress: Callable[[Progress], None] | None = None
    ends: tuple[int, ...] = ()  # where a row is a document: the ids that end a sentence and a paragraph


@runtime_checkable
class HasAttention(Protocol):
    def attention(self, context: Array) -> Array:
        """(layers, heads, T) the last token's attention to each token. context: (T,)"""

    def explain(
        self, context: Array, word: int, layer: int | None = None, head: int | None = None
    ) -> Account:
        """`layer` and `head` count from 1; attention is averaged over whichever is not given."""


@runtime_checkable
class HasEmbeddings(Protocol):
    @property
    def embeddings(self) -> Array:
        """(V, width)"""


def embeddings_of(model: Model) -> Array:
    if not isinstance(model, HasEmbeddings):
        raise OptionError("Only a network has embeddings; train or name one, such as an lstm.")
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


def checked(arrays: Mapping[str, Array], name: str, kinds: str, shape: tuple[int | None, ...]) -> Array:
    """A stored array, if its dtype is one of NumPy's `kinds` and its shape matches (None is any)."""
    array = arrays.get(name)
    if array is None:
        raise ModelFileError(f"the array {name} is missing")
    sizes = zip(shape, array.shape, strict=True)
    fits = array.ndim == len(shape) and all(want in (None, got) for want, got in sizes)
    if not fits or array.dtype.kind not in kinds:
        raise ModelFileError(f"the array {name} has the wrong shape or type")
    return array
