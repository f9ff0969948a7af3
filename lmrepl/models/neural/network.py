"""What all networks share: embeddings in, a hidden layer that each kind defines, a softmax out."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import NO_START, UNKNOWN, Array, Sentences
from lmrepl.models.base import PROBABILITIES_AT_ONCE, Account, Spec, State, Trainable, checked
from lmrepl.models.neural import softmax
from lmrepl.models.neural.dropout import Dropouts
from lmrepl.models.neural.gradients import Backward, Gradients, Loss, Weights, flat, product, summed
from lmrepl.models.neural.layout import TABLES, Layout
from lmrepl.models.neural.options import NetworkOptions, StandardPreset
from lmrepl.models.neural.recipe import Recipe, preset_recipe
from lmrepl.models.progress import report_scored
from lmrepl.results.training import Block, Description, Epoch, Stage


class Batch(NamedTuple):
    inputs: Array  # ids, in whatever shape the kind reads them
    targets: Array  # (n,)
    fresh: Array | None = None  # shaped as `inputs`: true where the network must forget what came before


@dataclass(eq=False, repr=False)
class Network(Trainable):
    layout: Layout
    weights: Weights
    settings: dict[str, object] = field(default_factory=dict)  # how it was trained
    history: tuple[Epoch, ...] = ()

    LAYOUT: ClassVar[type[Layout]] = Layout
    TITLE: ClassVar[str]  # it may name the layout's fields, as in {hidden}
    STANDARD: ClassVar[StandardPreset]
    CARRIES_MEMORY: ClassVar[bool] = False  # from batch to batch, so that documents have presets of their own
    LOCKED_DROPOUT: ClassVar[bool] = False  # one mask serves every step of a batch

    def __post_init__(self) -> None:
        self.size = self.layout.size

    @staticmethod
    @abstractmethod
    def hidden_blocks(layout: Any) -> list[Block]:
        """The weights of the hidden layer."""

    @abstractmethod
    def stages(self) -> list[Stage]:
        """The forward pass from the one-hot input to h."""

    @abstractmethod
    def hidden(self, state: State) -> Array:
        """h for each row of a state. (n, hidden)"""

    @abstractmethod
    def hidden_states(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        """Every predicted position, a bounded number at a time: (n,) positions and the h before each."""

    @abstractmethod
    def batches(self, text: Sentences, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """One epoch, shuffled, in batches of about `size` predictions."""

    @abstractmethod
    def hidden_layer(
        self, e: Array, batch: Batch, memory: State, dropouts: Dropouts
    ) -> tuple[Array, State, Backward]:
        """h for each target, and the memory to carry to the next batch; the first batch gets None."""

    @staticmethod
    @abstractmethod
    def floats_per_token(layout: Any) -> int:
        """About how many numbers the forward and backward passes hold for each prediction of a batch."""

    @classmethod
    def recipe(cls, options: NetworkOptions, tokens: int, types: int) -> Recipe:
        """The preset's choices for a text of this size. By default they are scaled from STANDARD."""
        return preset_recipe(cls.STANDARD, options.preset, tokens, types)

    @classmethod
    def initial_weights(cls, layout: Layout, counts: Array, rng: np.random.Generator) -> Weights:
        """Small random matrices, and an output bias that makes the network begin as the unigram model."""
        weights = {block.name: np.zeros(block.shape, np.float32) for block in cls.blocks(layout)}
        for name, array in weights.items():
            if array.ndim == 2:
                rng.standard_normal(dtype=np.float32, out=array)
                array *= 0.1 if name in TABLES else 0.6 / math.sqrt(array.shape[1])
        weights["b2"][:] = np.log((counts + 0.5) / (counts + 0.5).sum())
        return weights

    def forward(
        self, batch: Batch, memory: State, dropouts: Dropouts
    ) -> tuple[Array, State, Callable[[Loss], Gradients]]:
        """A training batch up to the softmax: (n, width) outputs, the memory, and the backward pass."""
        layout, weights, inputs = self.layout, self.weights, as_input(batch.inputs)
        e, input_backward = dropouts.values(weights["E"][inputs], locked=self.LOCKED_DROPOUT)
        h, memory, layer_backward = self.hidden_layer(e, batch, memory, dropouts)
        dropped, hidden_backward = dropouts.values(h, locked=self.LOCKED_DROPOUT)

        def backward(loss: Loss) -> Gradients:
            dense: Weights = {}
            dh = loss.dh
            if layout.projected:
                dense["P"] = product(dh.T, flat(dropped))
                dh = dh @ weights["P"]
            de = layer_backward(hidden_backward(dh.reshape(h.shape)), dense)
            de = flat(input_backward(de))

            tables = {"b2": summed(loss.words, loss.db2[:, None])}
            if layout.tied:  # E was used twice, so it gets both gradients
                tables["E"] = summed(
                    np.concatenate([inputs.ravel(), loss.words]), np.concatenate([de, loss.dU])
                )
            else:
                tables |= {"E": summed(inputs.ravel(), de), "U": summed(loss.words, loss.dU)}
            return Gradients(dense, tables)

        return self._project(flat(dropped)), memory, backward

    @classmethod
    def blocks(cls, layout: Layout) -> tuple[Block, ...]:
        return layout.blocks(cls.hidden_blocks(layout))

    @property
    def embeddings(self) -> Array:
        return self.weights["E"]

    def embed(self, ids: Array) -> Array:
        """(...) -> (..., embedding). A row of E is E times a one-hot vector."""
        return self.embeddings[as_input(ids)]

    def predict(self, state: State) -> Array:
        return softmax.probabilities(self._project(self.hidden(state)), *self.output_weights)

    def log_probs(self, sentences: Sentences) -> Array:
        log_probs = np.zeros(len(sentences.ids), np.float32)
        for positions, h in self.hidden_states(sentences):
            log_probs[positions] = self.log_probs_from(h, sentences.ids[positions])
        return log_probs

    def log_probs_from(self, h: Array, words: Array) -> Array:
        """log10 P of each word, given its row of h. h: (n, hidden); words: (n,) -> (n,)"""
        log_probs = softmax.log10_probabilities(self._project(h), *self.output_weights, words)
        report_scored(len(words))
        return log_probs

    def distributions(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        rows = max(PROBABILITIES_AT_ONCE // self.size, 1)
        for positions, h in self.hidden_states(sentences):
            for first in range(0, len(positions), rows):
                outputs = self._project(h[first : first + rows])
                yield positions[first : first + rows], softmax.probabilities(outputs, *self.output_weights)

    def _project(self, h: Array) -> Array:
        return h @ self.weights["P"].T if self.layout.projected else h

    @property
    def output_weights(self) -> tuple[Array, Array]:
        """U and b2."""
        return self.weights[self.layout.output_table], self.weights["b2"]

    def describe(self) -> Description:
        return Description(
            title=self.TITLE.format(**self._sizes()),
            name=f"{self.kind}{self.reach or ''}",
            settings=self._sizes() | self.settings,
            blocks=self.blocks(self.layout),
            history=self.history,
            notes=self._notes(),
        )

    def explain(self, context: Array, word: int) -> Account:
        output = Stage("y", "softmax(U h + b2)", (self.size,))
        return Account(stages=(*self.stages(), output), notes=self._notes())

    def _sizes(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self.layout).items() if key != "size"}

    def _notes(self) -> tuple[str, ...]:
        if not self.layout.tied:
            return ()
        tie = "U = E P, where P is a learnt projection" if self.layout.projected else "U = E"
        return (f"U is tied to the embeddings ({tie}); --untied gives the textbook's separate U.",)

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        history = [asdict(epoch) for epoch in self.history]
        return self._sizes() | {"settings": dict(self.settings), "history": history}, dict(self.weights)

    @classmethod
    def unpack(cls, spec: Spec, arrays: Mapping[str, Array], size: int) -> Self:
        sizes = {name: _field(spec, name, int, low=1) for name in cls.LAYOUT.option_names()}
        layout = cls.LAYOUT(size, tied=_field(spec, "tied", bool), **sizes)
        weights = {block.name: checked(arrays, block.name, "f", block.shape) for block in cls.blocks(layout)}
        if any(array.dtype != np.float32 for array in weights.values()):
            raise ModelFileError("a network's weights must be 32-bit floats")
        stored = _field(spec, "settings", dict)
        settings = {name: _field(stored, name, str, bool, int, float) for name in stored}
        return cls(layout, weights, settings, tuple(map(read_epoch, _field(spec, "history", list))))


def as_input(ids: Array) -> Array:
    """Whatever came before a fragment is read as an unknown word."""
    return np.where(ids == NO_START, UNKNOWN, ids)


def read_epoch(stored: Spec) -> Epoch:
    return Epoch(
        epoch=_field(stored, "epoch", int, low=1),
        loss=_field(stored, "loss", int, float),
        valid_perplexity=_field(stored, "valid_perplexity", int, float, type(None)),
        kept=_field(stored, "kept", bool),
    )


def _field(spec: Spec, name: str, *types: type, low: float = 0) -> Any:
    """A stored value, if it has one of the types and, where it is a number, is in range."""
    value = spec[name]
    if type(value) not in types or (type(value) in (int, float) and not low <= value <= 1e300):
        raise ModelFileError(f"the network's {name!r} is not valid")
    return value
