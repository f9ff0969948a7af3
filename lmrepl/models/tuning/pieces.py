"""Documents as pieces of about one length, to shuffle, to batch and to hold out."""

from collections.abc import Iterator

import numpy as np

from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.models.documents import cut_after

_HELD_SHARE = 0.1
_FEWEST_PIECES = 4  # of fewer, none can be spared


def in_pieces(documents: Sentences, line_ends: Array, start_id: int, length: int) -> Sentences:
    """Each has at most `length` predictions, and ends with a line if one ends in its second half.

    A piece begins with the start token, or with NO_START if it begins inside a line.
    line_ends: (V,) bool, the tokens that end a line
    """
    at_line_end = line_ends[documents.ids]
    at_line_end[:-1] &= ~at_line_end[1:]  # a blank line stays with the text above it
    cuts = []
    for last, end in zip(documents.starts.tolist(), documents.bounds[1:].tolist(), strict=True):
        while last + length < end - 1:
            first, stop = last + length // 2 + 1, last + length + 1
            last = first + int(ends[-1]) if len(ends := np.flatnonzero(at_line_end[first:stop])) else stop - 1
            cuts.append(last)
    places = np.array(cuts, np.int64)
    pieces = cut_after(documents, places, NO_START)
    pieces.ids[(places + np.arange(1, len(places) + 1))[at_line_end[places]]] = start_id
    return pieces


def hold_out(pieces: Sentences, most: int) -> tuple[Sentences, Sentences | None]:
    """The pieces to train on, and about `most` tokens of others, or a tenth if that is less."""
    if len(pieces) < _FEWEST_PIECES:
        return pieces, None
    held = chosen(pieces, min(most, int(_HELD_SHARE * pieces.predictions)))
    return pieces.take(np.setdiff1d(np.arange(len(pieces)), held)), pieces.take(held)


def chosen(pieces: Sentences, tokens: int) -> Array:
    """The numbers of enough pieces from all over the text. Those that begin a line come first."""
    # Not the run's seed: a second run must not validate on what the first trained on.
    order = np.random.default_rng(0).permutation(len(pieces))
    order = order[np.argsort(pieces.ids[pieces.starts[order]] == NO_START, kind="stable")]
    return order[: np.searchsorted(np.cumsum(pieces.lengths[order] - 1), tokens) + 1]


def in_batches(pieces: Sentences, tokens: int, size: int, rng: np.random.Generator) -> Iterator[Sentences]:
    """Shuffled pieces with about `tokens` predictions in all, and about `size` in a batch."""
    order = rng.permutation(len(pieces))
    before = np.cumsum(pieces.lengths[order] - 1) - (pieces.lengths[order] - 1)
    wanted = before < tokens
    return map(pieces.take, np.split(order[wanted], np.flatnonzero(np.diff(before[wanted] // size)) + 1))
