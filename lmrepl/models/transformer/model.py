"""A transformer as a model: states to step through, and sentences to score in bulk."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import TypeAlias

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import START, Array, Sentences
from lmrepl.models.base import Account, Model, Spec
from lmrepl.models.transformer.architecture import Architecture, Weights
from lmrepl.models.transformer.attention import softmax
from lmrepl.models.transformer.blocks import project, transformer
from lmrepl.models.transformer.cache import Cache, cached_tokens, extend, truncated
from lmrepl.models.transformer.output import chosen_logits, log_sums
from lmrepl.models.transformer.packing import attend_to_ancestors, prefix_trees, shared_length
from lmrepl.models.transformer.sliding import window_start
from lmrepl.results.training import Description, Epoch, Stage

_TOKENS_READ_AT_ONCE = 256
_DISTRIBUTIONS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Row:
    """One sequence of a state. Nothing in it is ever changed."""

    ids: Array  # (tokens,) those still in the window
    cache: Cache  # their keys and values
    h: Array  # (width,) the last one's output


State: TypeAlias = tuple[Row, ...]


class Transformer(Model):
    kind = "transformer"
    reads_fragments = False
    reach: int

    def __init__(
        self,
        architecture: Architecture,
        weights: Weights,
        start_id: int,
        name: str = "transformer",
        settings: Mapping[str, object] | None = None,
        history: tuple[Epoch, ...] = (),
    ) -> None:
        """`settings` and `history` are those of its fine-tuning."""
        self.settings, self.history = dict(settings or {}), history
        self.architecture, self.weights, self.start_id, self.name = architecture, weights, start_id, name
        self.size, self.reach = architecture.size, architecture.reach
        self.output_matrix = weights["E" if architecture.tied else "U"]
        self._last_read: Row | None = None

    @property
    def embeddings(self) -> Array:
        return self.weights["E"]

    def first_seen(self, length: int) -> int:
        return window_start(length, self.reach)

    def start(self, n: int, start_id: int = START) -> State:
        """`n` rows that have read only the model's own start token."""
        return (self._start_row,) * n

    @cached_property
    def _start_row(self) -> Row:
        return self.row(np.array([self.start_id]))

    def select(self, state: State, rows: Array) -> State:
        """The chosen rows, by index or by mask; a row may be chosen more than once."""
        return tuple(state[row] for row in np.arange(len(state))[rows])

    def joined(self, states: Sequence[State]) -> State:
        return tuple(row for state in states for row in state)

    def read(self, state: State, ids: Array) -> State:
        """A one-row state after a run of ids. What the last call read of the same text is not read again."""
        (row,) = state
        if not len(ids):
            return state
        row = self.row(np.concatenate([row.ids, ids]), (row, self._last_read))
        self._last_read = row  # one assignment, as two threads may read
        return (row,)

    def advance(self, state: State, ids: Array) -> State:
        """The state after each row has read one more id. ids: (n,)"""
        ids = np.asarray(ids)
        longer = [np.append(row.ids, token) for row, token in zip(state, ids, strict=True)]
        rows = {i: self.row(own) for i, own in enumerate(longer) if len(own) > self.reach}
        if in_reach := [i for i in range(len(state)) if i not in rows]:
            caches = [state[i].cache for i in in_reach]
            caches, h = extend(self.architecture, self.weights, caches, ids[in_reach, None])
            rows |= {i: Row(longer[i], cache, own) for i, cache, own in zip(in_reach, caches, h, strict=True)}
        return tuple(rows[i] for i in range(len(state)))

    def row(self, ids: Array, known: tuple[Row | None, ...] = ()) -> Row:
        """The row that has read `ids`, starting from the known row that shares the most with their window."""
        ids = ids[self.first_seen(len(ids)) :].copy()
        cache: Cache = ()
        for row in filter(None, known):
            shared = shared_length(row.ids, ids)
            if shared == len(ids) == len(row.ids):
                return row
            shared = min(shared, len(ids) - 1)  # a cache holds no h, so the last token is always read
            if shared > cached_tokens(cache):
                cache = truncated(row.cache, shared)
        for first in range(cached_tokens(cache), len(ids), _TOKENS_READ_AT_ONCE):
            run = ids[None, first : first + _TOKENS_READ_AT_ONCE]
            (cache,), h = extend(self.architecture, self.weights, [cache], run)
        return Row(ids, cache, h[0])

    def predict(self, state: State) -> Array:
        """(n, V) float32, a new array."""
        return self._probabilities(self.hidden(state))

    def logits_of(self, state: State, rows: Array, words: Array) -> Array:
        return chosen_logits(self.hidden(state), self.output_matrix, rows, words)

    def hidden(self, state: State) -> Array:
        """(n, width)"""
        return np.array([row.h for row in state], self.output_matrix.dtype).reshape(
            len(state), self.architecture.width
        )

    def _probabilities(self, h: Array) -> Array:
        return softmax(project(self.output_matrix, h))

    def log_probs(self, sentences: Sentences) -> Array:
        """(positions,) float32: log10 P of each id given those before it, and 0 at a sentence's first."""
        return self._score(sentences, None)[0]

    def log_probs_and_next_in(self, sentences: Sentences, members: Array) -> tuple[Array, Array]:
        return self._score(sentences, members)

    def _score(self, sentences: Sentences, members: Array | None) -> tuple[Array, Array]:
        everything = np.ones(self.size, np.float32)
        sets = np.column_stack([everything] if members is None else [everything, members])
        log_probs, next_in = np.zeros((2, len(sentences.ids)), np.float32)
        for positions, rows, h in self.outputs(sentences, with_last=members is not None):
            sums = log_sums(h, self.output_matrix, sets)[rows]  # (positions, sets)
            next_in[positions] = (sums[:, -1] - sums[:, 0]) / log(10)
            followed = sentences.bounds[np.searchsorted(sentences.bounds, positions + 1)] != positions + 1
            predicted = positions[followed] + 1
            logits = chosen_logits(h, self.output_matrix, rows[followed], sentences.ids[predicted])
            log_probs[predicted] = (logits - sums[followed, 0]) / log(10)
        # Rounding can put a near certainty just above 1.
        return np.minimum(log_probs, 0, out=log_probs), np.minimum(next_in, 0, out=next_in)

    def distributions(self, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
        """Every predicted position once, in no set order: (n,) positions and their (n, V) probabilities."""
        for positions, rows, h in self.outputs(sentences, with_last=False):
            by_row = np.argsort(rows, kind="stable")
            for first in range(0, len(by_row), _DISTRIBUTIONS_AT_ONCE):
                tile = by_row[first : first + _DISTRIBUTIONS_AT_ONCE]
                distinct, repeats = np.unique(rows[tile], return_inverse=True)
                yield positions[tile] + 1, self._probabilities(h[distinct])[repeats]

    def outputs(self, sentences: Sentences, *, with_last: bool) -> Iterator[tuple[Array, Array, Array]]:
        """Positions, each one's row of h, and h: (rows, width). Those with one context share a row."""
        for tree in prefix_trees(sentences, self.reach, with_last=with_last):
            h = transformer(self.architecture, self.weights, tree.ids, tree.depths, attend_to_ancestors(tree))
            wanted, rows = np.unique(tree.nodes, return_inverse=True)
            yield tree.positions, rows, h[wanted]

    def attention(self, context: Array) -> Array:
        """The last token's attention to each token. context: (T,), start token first -> (layers, heads, T)"""
        row = self.row(np.asarray(context), (self._last_read,))
        by_layer: list[Array] = []
        before = truncated(row.cache, len(row.ids) - 1)
        extend(self.architecture, self.weights, [before], row.ids[None, -1:], by_layer)
        return np.pad(by_layer, ((0, 0), (0, 0), (len(context) - len(row.ids), 0)))

    def explain(
        self, context: Array, word: int, layer: int | None = None, head: int | None = None
    ) -> Account:
        """`layer` and `head` count from 1; attention is averaged over whichever is not given."""
        layers = _chosen("layer", layer, self.architecture.layers)
        heads = _chosen("head", head, self.architecture.heads)
        attention = self.attention(context)[layers, heads].mean(axis=(0, 1))
        stages = self.stages(len(context) - self.first_seen(len(context)))
        return Account(stages=stages, notes=self._notes(), attention=tuple(attention.tolist()))

    def stages(self, tokens: int) -> tuple[Stage, ...]:
        sizes = self.architecture
        stream = (tokens, sizes.width)
        embedded = "their rows of E" if sizes.rotary else "their rows of E, plus their positions' rows of P"
        rotated = ", q and k rotated by position" if sizes.rotary else ""
        return (
            Stage("x", f"the tokens: {embedded}", stream),
            Stage("a", f"softmax(q k / sqrt(d)) in each head{rotated}", (sizes.heads, tokens, tokens)),
            Stage("x", f"x + attention + feed-forward, in each of {sizes.layers} layers", stream),
            Stage("h", f"{sizes.norm} norm of the last token's x", (sizes.width,)),
            Stage("y", "softmax(U h)", (sizes.size,)),
        )

    def describe(self) -> Description:
        sizes = self.architecture
        return Description(
            title=f"{sizes.layers}-layer transformer",
            name=self.name,
            settings=sizes.settings() | self.settings,
            history=self.history,
            blocks=sizes.blocks(),
            notes=self._notes(),
        )

    def pack(self) -> tuple[Spec, dict[str, Array]]:
        raise OptionError(
            "A pretrained model stays in its own files, and cannot be saved in lmrepl's format."
        )

    def _notes(self) -> tuple[str, ...]:
        return ("U is tied to the embeddings (U = E).",) if self.architecture.tied else ()


def _chosen(option: str, number: int | None, count: int) -> slice:
    if number is None:
        return slice(None)
    if not 1 <= number <= count:
        raise OptionError(f"--{option} must be from 1 to {count} for this model.")
    return slice(number - 1, number)
