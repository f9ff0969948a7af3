"""Preparing the text: holding some out to choose the best epoch by, and hiding words behind UNKNOWN."""

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import END, MARKERS, NO_START, START, UNKNOWN, Array, Sentences
from lmrepl.models.documents import cut_after, openings

_HELD_SHARE = 0.04
_FEWEST, _MOST = 100, 20_000  # positions; fewer would judge by luck, and more would add nothing

# A long document is trained on in about so many pieces, whose mean length is kept within these tokens.
_PIECES, _SHORTEST_PIECE, _LONGEST_PIECE = 200, 300, 3000
_STRETCH, _MOST_STRETCHES = 200, 10  # the least tokens in each held-out run, if there are several
_FRAGMENT = 2000  # tokens; losing the context this seldom adds little to a perplexity

# Under a half, so that a word seen once is still likelier than UNKNOWN where it was seen.
_MOST_DISCOUNT = 0.4


def sample(text: Sentences, positions: int) -> Sentences:
    """Sentences from all over the text, always the same ones, cut off after so many positions."""
    order = np.random.default_rng(0).permutation(len(text))
    enough = np.searchsorted(np.cumsum(text.lengths[order]), positions) + 1
    chosen = text.take(order[:enough])
    return chosen.at(np.arange(len(chosen.ids))[:positions], np.diff(np.minimum(chosen.bounds, positions)))


def hold_out(text: Sentences, ends: Sequence[int] = ()) -> tuple[Sentences, Sentences | None]:
    """The text to train on, and the text to validate on if there is enough for both.

    Where a row is a document, `ends` has the ids that end a sentence and a paragraph.
    """
    held = min(int(_HELD_SHARE * len(text.ids)), _MOST)
    if held < _FEWEST:
        return text, None
    by_stretches = _stretches(text, held, ends) if ends else None
    train, valid = by_stretches or _sentences(text, held)
    # A word that occurs only in the held-out share is as new to the network as any unknown word.
    known = np.isin(valid.ids, train.ids, kind="table") | np.isin(valid.ids, (NO_START, END))
    unlisted = ~known & (valid.ids != UNKNOWN)
    if valid.unlisted is not None:
        unlisted |= valid.unlisted
    return train, Sentences(np.where(known, valid.ids, UNKNOWN), valid.bounds, unlisted)


def _stretches(text: Sentences, held: int, ends: Sequence[int]) -> tuple[Sentences, Sentences] | None:
    """Documents without a few unbroken runs of sentences, and those runs. None if sentences are too long.

    They are spread through the text: to hold out its end would cost a book the words of its last chapter.
    """
    count = np.clip(held // _STRETCH, 1, _MOST_STRETCHES)
    middles = (np.arange(count) + 0.5) * len(text.ids) / count
    wanted = (middles[:, None] + [-held / count / 2, held / count / 2]).ravel()  # first, last, first, last...
    sentence_ends = np.union1d(np.flatnonzero(np.isin(text.ids, ends)), text.bounds[1:] - 1)
    edges = sentence_ends[sentence_ends.searchsorted(wanted)]
    cuts = np.setdiff1d(edges, text.bounds - 1)
    last_positions = np.union1d(cuts, text.bounds[1:] - 1)  # of each piece, before the cutting
    is_held = edges.searchsorted(last_positions) % 2 == 1
    pieces = cut_after(text, cuts, START)
    train, valid = pieces.take(np.flatnonzero(~is_held)), pieces.take(np.flatnonzero(is_held))
    return (train, valid) if held / 2 <= len(valid.ids) <= 2 * held else None


def _sentences(text: Sentences, held: int) -> tuple[Sentences, Sentences]:
    """The text without some rows from all over it, and those."""
    # Not the run's seed: a resumed run must not validate on what the first run trained on.
    text = text.take(np.random.default_rng(0).permutation(len(text)))
    cut = len(text.ids) - held
    sentence = int(np.searchsorted(text.bounds, cut, side="right")) - 1
    if cut - text.bounds[sentence] <= held and sentence:
        train, valid = text.take(np.arange(sentence)), text.take(np.arange(sentence, len(text)))
    else:  # the cut is deep inside a very long sentence, whose rest becomes a fragment
        pieces = cut_after(text, np.array([cut - 1]), NO_START)
        train, valid = map(pieces.take, np.split(np.arange(len(pieces)), [sentence + 1]))
    return train, valid


def in_pieces(text: Sentences, ends: Sequence[int], rng: np.random.Generator) -> Sentences:
    """Documents cut at some of their openings, other ones in each epoch.

    The pieces teach how a text begins, and give the epoch something to shuffle.
    """
    places = openings(text, ends)
    length = np.clip(len(text.ids) // _PIECES, _SHORTEST_PIECE, _LONGEST_PIECE)
    cuts = np.clip(len(text.ids) // length - len(text), 0, len(places))
    return cut_after(text, np.sort(rng.choice(places, cuts, replace=False)), START)


def in_fragments(text: Sentences) -> Sentences:
    """Validation text in rows that can be read side by side, which is several times as fast as one row."""
    places = np.arange(_FRAGMENT, len(text.ids) - 1, _FRAGMENT)
    is_start = text.is_start
    return cut_after(text, places[~is_start[places] & ~is_start[places + 1]], NO_START)


class UnknownWords:
    """Hides a few words behind UNKNOWN, different ones in each epoch.

    By Good-Turing, new text has about as many unknown words as this text has words seen once. As
    in absolute discounting, every word gives up the same fraction of one occurrence towards that
    total, so UNKNOWN mostly stands where rare words do.
    """

    def __init__(self, counts: Array, rng: np.random.Generator, input_share: float = 0.01) -> None:
        self._rng = rng
        words = counts[len(MARKERS) :]
        missing = max(np.count_nonzero(words == 1), 1) - counts[UNKNOWN]
        discount = np.clip(missing / max(np.count_nonzero(words), 1), 0, _MOST_DISCOUNT)
        self._chances = (discount / np.maximum(counts, 1)).astype(np.float32)
        self._chances[: len(MARKERS)] = 0
        # How often each id is a target, on average, once words are hidden.
        self.counts: Array = counts * (1.0 - self._chances)
        self.counts[UNKNOWN] += counts.sum() - self.counts.sum()
        self._input_chance = input_share - self.counts[UNKNOWN] / counts.sum()

    def hide(self, text: Sentences) -> Sentences:
        hidden = self._rng.random(len(text.ids), np.float32) < self._chances[text.ids]
        return Sentences(np.where(hidden, UNKNOWN, text.ids), text.bounds)

    def hide_inputs(self, inputs: Array) -> Array:
        """Hide more words from the input alone, which leaves P(UNKNOWN) as it is."""
        if self._input_chance <= 0:
            return inputs
        is_word = inputs >= len(MARKERS)
        return np.where(is_word & (self._rng.random(inputs.shape) < self._input_chance), UNKNOWN, inputs)
