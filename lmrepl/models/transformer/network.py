"""The transformer that is trained here: GPT-2's blocks between a network's embeddings and its softmax.

It has RMS norms, rotary positions, a squared ReLU, and no bias but b2. The formulas are in `blocks`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lmrepl.errors import ModelFileError
from lmrepl.ids import START, Array, Sentences
from lmrepl.limits import MAX_ATTENTION, MAX_LAYERS
from lmrepl.models.base import Account, State
from lmrepl.models.neural.gradients import Backward, Weights, flat
from lmrepl.models.neural.layout import TABLES, Layout, block
from lmrepl.models.neural.network import Batch, as_input
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.trainable import TrainableNetwork
from lmrepl.models.transformer.architecture import Architecture
from lmrepl.models.transformer.attention import attend_within_rows
from lmrepl.models.transformer.blocks import Tape, layers
from lmrepl.models.transformer.model import Transformer
from lmrepl.models.transformer.options import TransformerOptions, can_share
from lmrepl.models.transformer.rotary import Rotary
from lmrepl.results.training import Block, Description, Stage

if TYPE_CHECKING:
    from lmrepl.models.neural.dropout import Dropouts
    from lmrepl.models.neural.recipe import Recipe


@dataclass(frozen=True)
class TransformerLayout(Layout):
    """`embedding` is the width of x and of h, and `hidden` that of the feed-forward layers."""

    layers: int = 2
    heads: int = 2
    window: int = 64

    def __post_init__(self) -> None:
        # Options have been checked already, so only a file can get here.
        shared = can_share(self.embedding, self.heads)
        if self.layers > MAX_LAYERS or self.window > MAX_ATTENTION or not shared:
            raise ModelFileError("the transformer's sizes are not valid")

    @property
    def output_width(self) -> int:
        return self.embedding

    @property
    def architecture(self) -> Architecture:
        head_size = self.embedding // self.heads
        return Architecture(
            size=self.size,
            reach=self.window,
            layers=self.layers,
            width=self.embedding,
            heads=self.heads,
            key_heads=self.heads,
            head_size=head_size,
            hidden=self.hidden,
            activation="relu_squared",
            norm="rms",
            rotary=Rotary(head_size - head_size % 2),  # values turn in pairs
            attention_bias=False,
            attention_out_bias=False,
            feed_forward_bias=False,
            tied=self.tied,
        )


class TransformerNetwork(TrainableNetwork):
    """Its states, and its reading of them, are those of a pretrained transformer."""

    kind = "transformer"
    TITLE = "{layers}-layer transformer"
    LAYOUT = TransformerLayout
    OPTIONS = TransformerOptions
    FLAGS = (*TrainableNetwork.FLAGS, "layers", "heads", "window")
    layout: TransformerLayout

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reach = self.layout.window
        self._reader = Transformer(self.layout.architecture, self.weights, START)

    @staticmethod
    def hidden_blocks(layout: TransformerLayout) -> list[Block]:
        shapes = layout.architecture.shapes()
        return [block(name, shape, "") for name, shape in shapes.items() if name not in TABLES]

    def describe(self) -> Description:
        """Weights of one role are listed together, or every layer would take six lines."""
        stacked = [each for each in self.layout.architecture.blocks() if each.name not in TABLES]
        return replace(super().describe(), name=self.kind, blocks=self.layout.blocks(stacked))

    def stages(self) -> list[Stage]:
        return list(self._reader.stages(self.layout.window)[:-1])

    def explain(
        self, context: Array, word: int, layer: int | None = None, head: int | None = None
    ) -> Account:
        own, read = super().explain(context, word), self._reader.explain(as_input(context), word, layer, head)
        return replace(read, stages=(*read.stages[:-1], own.stages[-1]), notes=own.notes)

    def attention(self, context: Array) -> Array:
        return self._reader.attention(as_input(context))

    def first_seen(self, length: int) -> int:
        return self._reader.first_seen(length)

    def start(self, n: int, start_id: int = START) -> State:
        return (self._reader.row(as_input(np.array([start_id]))),) * n

    def advance(self, state: State, ids: Array) -> State:
        return self._reader.advance(state, as_input(ids))

    def select(self, state: State, rows: Array) -> State:
        return self._reader.select(state, rows)

    def read(self, state: State, ids: Array) -> State:
        return self._reader.read(state, as_input(ids))

    def hidden(self, state: State) -> Array:
        return self._reader.hidden(state)

    def hidden_states(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        inputs = Sentences(as_input(sentences.ids), sentences.bounds)
        for positions, rows, h in self._reader.outputs(inputs, with_last=False):
            yield positions + 1, h[rows]

    @classmethod
    def recipe(cls, options: NetworkOptions, tokens: int, types: int) -> Recipe:
        from lmrepl.models.transformer.recipe import transformer_recipe

        return transformer_recipe(options, tokens, types)

    @classmethod
    def initial_weights(cls, layout: Layout, counts: Array, rng: np.random.Generator) -> Weights:
        """Every layer begins by adding nothing to x."""
        weights = super().initial_weights(layout, counts, rng)
        for name, array in weights.items():
            if name.endswith("norm"):
                array[:] = 1
            elif name.endswith(("attention_out", "down")):
                array[:] = 0
            elif array.ndim == 2:
                array /= array.std() * math.sqrt(layout.embedding)
        # With tied embeddings, a gain of 1 would begin by predicting that each token repeats.
        weights["final_norm"] *= 0.3
        return weights

    def batches(self, text: Sentences, size: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Shuffled sentences, end to end, cut into rows of a window each, at new places in every epoch.

        So a row may begin inside a sentence, as a window does once it has slid.
        """
        text = text.take(rng.permutation(len(text)))
        is_start = text.is_start
        order = np.flatnonzero(~is_start)
        length = min(self.layout.window, len(order))
        rows = math.ceil(len(order) / length)
        if rows > 1:
            order = np.roll(order, rng.integers(length))
        grid = rng.permutation(np.resize(order, (rows, length)))  # the last row is filled up from the first
        for positions in np.array_split(grid, math.ceil(rows / max(size // length, 1))):
            yield Batch(text.ids[positions - 1], text.ids[positions].ravel(), is_start[positions - 1])

    def hidden_layer(
        self, e: Array, batch: Batch, memory: None, dropouts: Dropouts
    ) -> tuple[Array, None, Backward]:
        """e: (rows, length, embedding). A token sees those before it in its own sentence."""
        assert batch.fresh is not None
        rows, length, _ = e.shape
        sentence = np.cumsum(batch.fresh, axis=1)
        visible = (sentence[:, :, None] == sentence[:, None, :]) & np.tri(length, dtype=bool)
        positions = np.tile(np.arange(length), rows)  # they need not restart, as only their differences count
        architecture, attend = self.layout.architecture, attend_within_rows(visible)
        tape = Tape()
        h = layers(architecture, self.weights, flat(e), positions, attend, dropouts.values, tape)
        return h, None, lambda dh, gradients: tape.backward(dh, gradients).reshape(e.shape)

    @staticmethod
    def floats_per_token(layout: TransformerLayout) -> int:
        each_layer = 12 * layout.embedding + 2 * layout.hidden + layout.heads * layout.window
        return (layout.layers + 2) * each_layer  # the backward pass works in about two layers' room
