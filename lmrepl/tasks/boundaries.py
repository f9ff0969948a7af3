"""From the probability of a word's subwords to that of the word.

Subwords carry their space in front, so " mat" does not say that the word is over: it may grow into " matron".
A word's probability therefore includes that of a boundary after it, and leaves out that of the boundary
before it, which the earlier word has paid for (Pimentel and Meister 2024; Oh and Schuler 2024).
"""

import numpy as np

from lmrepl.ids import Array

_LEAST_PROBABILITY = 1e-7  # float32 cannot tell a smaller complement from zero


def corrections(
    ids: Array, begins_word: Array, log10_boundary: Array, positions: Array, firsts: Array, lasts: Array
) -> Array:
    """(n,) what to add to the log10 of the token at each of `positions`.

    ids: (all positions,); begins_word: (V,) bool; log10_boundary: (all positions,) log10 P(the next token
    begins a word); firsts, lasts: (n,) bool, whether the token is the first of its word, and the last.
    """
    boundary = log10_boundary.astype(np.float64)
    no_boundary = np.log10(np.maximum(1 - 10**boundary, _LEAST_PROBABILITY))
    # A line's first word has no space in front, so it is one of the words that begin without a boundary.
    before = np.where(begins_word[ids[positions]], boundary[positions - 1], no_boundary[positions - 1])
    added: Array = lasts * boundary[positions] - firsts * before
    return added
