"""A cache keyed by a network's hidden states (Grave, Joulin and Usunier 2017)."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model, State
from lmrepl.models.cache.history import History
from lmrepl.models.neural.network import Network
from lmrepl.models.wrapper import Wrapper

_POSITIONS_AT_ONCE = 1 << 15  # a network gives its states in any order, so this many may be held
_QUERIES_AT_ONCE = 192


@dataclass(frozen=True)
class HiddenCache:
    """An earlier token's key is the h from which the network predicted it, and the query is h now.

    Its vote is e^(sharpness × (cosine(key, query) - 1) - distance / decay), out to a distance of `window`.
    """

    part: int  # the network's place in the mixture
    window: int
    decay: float
    sharpness: float

    def strengths(self, keys: History, queries: Array) -> Array:
        """queries: (n, hidden) -> (n, voters) the votes of each row's last tokens."""
        cosines = keys.products(queries)
        fading = np.arange(cosines.shape[1], 0, -1, dtype=np.float32) / np.float32(self.decay)
        strengths: Array = np.exp(np.float32(self.sharpness) * (cosines - 1) - fading)
        return strengths


class VoteCounter:
    """Takes the keys of a text's tokens in order, and keeps only a window of them."""

    def __init__(self, cache: HiddenCache, sharpnesses: Sequence[float], words: Array, documents: Array):
        """words, documents: (tokens,) each token's id, and the number of its document."""
        self._cache, self._sharpnesses = cache, sharpnesses
        self._words, self._documents = words, documents
        self._keys: Array | None = None
        self._done = 0
        # At each token, the votes for it and all the votes cast.
        self.votes = np.zeros((2, len(sharpnesses), len(words)), np.float32)
        # The fading of each key for each query, where the keys begin a window before the queries.
        distances = np.arange(_QUERIES_AT_ONCE)[:, None] - np.arange(-cache.window, _QUERIES_AT_ONCE)
        in_window = (distances > 0) & (distances <= cache.window)
        self._fading = np.where(in_window, distances / cache.decay, np.inf).astype(np.float32)

    def add(self, new_keys: Array) -> None:
        """new_keys: (n, hidden)"""
        window, end = self._cache.window, self._done + len(new_keys)
        keys = new_keys if self._keys is None else np.concatenate([self._keys, new_keys])
        offset = end - len(keys)  # the token that has keys[0]
        for first in range(self._done, end, _QUERIES_AT_ONCE):
            stop = min(first + _QUERIES_AT_ONCE, end)
            opening = int(self._documents.searchsorted(self._documents[first]))
            earliest = max(first - window, opening)
            cosines = keys[first - offset : stop - offset] @ keys[earliest - offset : stop - offset].T
            self._count(cosines, slice(first, stop), slice(earliest, stop))
        self._keys, self._done = keys[-window:], end

    def _count(self, cosines: Array, queries: slice, voters: slice) -> None:
        """cosines: (queries, voters)"""
        first = self._cache.window - (queries.start - voters.start)
        fading = self._fading[: len(cosines), first : first + cosines.shape[1]]
        documents = self._documents
        if documents[voters.start] != documents[voters.stop - 1]:
            fading = np.where(documents[queries, None] == documents[voters], fading, np.inf)
        is_same_word = self._words[queries, None] == self._words[voters]
        cosines -= 1
        for row, sharpness in enumerate(self._sharpnesses):
            strengths = np.exp(np.float32(sharpness) * cosines - fading)
            self.votes[0, row, queries] = np.vecdot(strengths, is_same_word)
            self.votes[1, row, queries] = strengths.sum(axis=1)


def is_network(model: Model) -> bool:
    return is_network(model.inner) if isinstance(model, Wrapper) else isinstance(model, Network)


def keys_of(model: Model, state: State) -> Array:
    """(n, hidden) each row's h, at length 1."""
    if isinstance(model, Wrapper):
        return model.by_row(lambda own: keys_of(model.inner, own), state)
    assert isinstance(model, Network)
    return _unit(model.hidden(state))


def read_with_keys(model: Model, state: State, ids: Array, window: int) -> tuple[State, Array]:
    """`model.read`, and (1, steps, hidden) the keys of the last `window` ids."""
    if len(ids) > window:
        state = model.read(state, ids[:-window])
    keys = []
    for token in ids[-window:, None]:
        keys.append(keys_of(model, state))
        state = model.advance(state, token)
    return state, np.stack(keys, axis=1)


def score_with_keys(model: Model, sentences: Sentences, take_keys: Callable[[Array], None]) -> Array:
    """`model.log_probs`, handing on the keys in the text's order, so that the network runs only once."""
    if isinstance(model, Wrapper):
        return model.scores_by(lambda text: score_with_keys(model.inner, text, take_keys), sentences)
    assert isinstance(model, Network)
    scores = np.zeros(len(sentences.ids), np.float32)
    for first, batch in row_batches(sentences):
        for positions, h in _in_order(model, batch):
            scores[first + positions] = model.log_probs_from(h, batch.ids[positions])
            take_keys(_unit(h))
    return scores


def row_batches(sentences: Sentences) -> Iterator[tuple[int, Sentences]]:
    """Runs of rows, each with its first position. A long row stands alone."""
    is_long = sentences.lengths > _POSITIONS_AT_ONCE
    is_first = is_long | (np.diff(sentences.starts // _POSITIONS_AT_ONCE, prepend=-1) != 0)
    for rows in np.split(np.arange(len(sentences)), np.flatnonzero(is_first))[1:]:
        yield int(sentences.starts[rows[0]]), sentences.take(rows)


def _in_order(network: Network, sentences: Sentences) -> Iterator[tuple[Array, Array]]:
    """`hidden_states`, held back until none is missing before them."""
    predicted = np.flatnonzero(~sentences.is_start)
    held: list[tuple[Array, Array]] = []
    seen = furthest = 0
    for positions, h in network.hidden_states(sentences):
        held.append((positions, h))
        seen, furthest = seen + len(positions), positions.max(initial=furthest)
        if len(positions) and furthest == predicted[seen - 1]:
            positions, h = map(np.concatenate, zip(*held, strict=True))
            order, held = positions.argsort(), []
            yield positions[order], h[order]


def _unit(h: Array) -> Array:
    unit: Array = h / np.maximum(np.linalg.norm(h, axis=1, keepdims=True), np.float32(1e-12))
    return unit
