"""Which stop ends a sentence, given how it began: "Why" calls for a question mark many words later."""

from __future__ import annotations

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.tokens.traits import Traits


class Moods:
    def __init__(self, text: Sentences | None, traits: Traits) -> None:
        self._is_stop = traits.stops
        self._columns = np.cumsum(traits.stops) - 1  # (V,) a stop's number among the stops
        counts = np.zeros((len(traits.stops), int(traits.stops.sum())))  # (V, stops)
        if text is not None:
            first_words, stops = _first(traits.lexical, text), _first(traits.stops, text)
            both = (first_words >= 0) & (stops >= 0)
            np.add.at(counts, (first_words[both], self._columns[stops[both]]), 1)
        # One more sentence for each word, shared out as all sentences are.
        counts += (counts.sum(axis=0) + 1) / (counts.sum() + counts.shape[1])
        self._bits = np.log2(counts / counts.max(axis=1, keepdims=True, initial=0))

    def bits(self, first_words: Array, tokens: Array) -> Array:
        """(n,) log2 of how likely each stop is, against the likeliest one; 0 for any other token."""
        bits = np.zeros(len(tokens))
        rows = np.flatnonzero(self._is_stop[tokens])
        bits[rows] = self._bits[first_words[rows], self._columns[tokens[rows]]]
        return bits


def _first(wanted: Array, text: Sentences) -> Array:
    """(sentences,) the first id of each for which `wanted`: (V,) is true, or -1."""
    positions = np.append(np.flatnonzero(wanted[text.ids]), len(text.ids))
    firsts = positions[positions.searchsorted(text.starts)]
    return np.where(firsts < text.bounds[1:], text.ids.take(firsts, mode="clip"), -1)
