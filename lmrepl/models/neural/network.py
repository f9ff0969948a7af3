"""What all networks share: embeddings in, a hidden layer that each kind defines, a softmax out."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import NO_START, UNKNOWN, Array, Sentences
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.base import Account, Model, Spec, State, checked
from lmrepl.models.neural import softmax
from lmrepl.models.neural.layout import Layout, Weights
from lmrepl.results.training import Block, Description, Epoch, Stage


@dataclass(eq=False, repr=False)
class Network(Model):
    layout: Layout
    weights: Weights
    settings: dict[str, object] = field(default_factory=dict)  # how it was trained
    history: tuple[Epoch, ...] = ()

    TITLE: ClassVar[str]

    def __post_init__(self) -> None:
        self.size, self.reach = self.layout.size, self.layout.window

    @staticmethod
    @abstractmethod
    def hidden_blocks(layout: Layout) -> list[Block]:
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
        return softmax.probabilities(*self._output_layer(self.hidden(state)))

    def log_probs(self, sentences: Sentences) -> Array:
        log_probs = np.zeros(len(sentences.ids), np.float32)
        for positions, h in self.hidden_states(sentences):
            words = sentences.ids[positions]
            log_probs[positions] = softmax.log10_probabilities(*self._output_layer(h), words)
        return log_probs

    def _output_layer(self, h: Array) -> tuple[Array, Array, Array]:
        """h, U and b2, ready for the softmax."""
        if self.layout.projected:
            h = h @ self.weights["P"].T
        return h, self.weights[self.layout.output_table], self.weights["b2"]

    def describe(self) -> Description:
        window = self.layout.window
        return Description(
            title=self.TITLE.format(window=window),
            name=f"{self.kind}{window or ''}",
            settings=self._sizes() | self.settings,
            blocks=self.blocks(self.layout),
            history=self.history,
            notes=self._notes(),
        )

    def explain(self, context: Array, word: int) -> Account:
        output = Stage("y", "softmax(U h + b2)", (self.size,))
        return Account(stages=(*self.stages(), output), notes=self._notes())

    def _sizes(self) -> dict[str, object]:
        return {
            key: value for key, value in asdict(self.layout).items() if key != "size" and value is not None
        }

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
        layout = Layout(
            size,
            embedding=_field(spec, "embedding", int, low=1),
            hidden=_field(spec, "hidden", int, low=1),
            tied=_field(spec, "tied", bool),
            window=_field(spec, "window", int, low=1, high=MAX_CONTEXT) if cls.kind == "window" else None,
        )
        weights = {block.name: checked(arrays, block.name, "f", block.shape) for block in cls.blocks(layout)}
        if any(array.dtype != np.float32 for array in weights.values()):
            raise ModelFileError("a network's weights must be 32-bit floats")
        stored = _field(spec, "settings", dict)
        settings = {name: _field(stored, name, str, bool, int, float) for name in stored}
        return cls(layout, weights, settings, tuple(map(_epoch, _field(spec, "history", list))))


def as_input(ids: Array) -> Array:
    """Whatever came before a fragment is read as an unknown word."""
    return np.where(ids == NO_START, UNKNOWN, ids)


def _epoch(stored: Spec) -> Epoch:
    return Epoch(
        epoch=_field(stored, "epoch", int, low=1),
        loss=_field(stored, "loss", int, float),
        valid_perplexity=_field(stored, "valid_perplexity", int, float, type(None)),
        kept=_field(stored, "kept", bool),
    )


def _field(spec: Spec, name: str, *types: type, low: float = 0, high: float = 1e300) -> Any:
    """A stored value, if it has one of the types and, where it is a number, is in range."""
    value = spec[name]
    if type(value) not in types or (type(value) in (int, float) and not low <= value <= high):
        raise ModelFileError(f"the network's {name!r} is not valid")
    return value
