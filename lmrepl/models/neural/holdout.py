"""Holding back a little of the training text, to tell which epoch's weights are the best."""

import numpy as np

from lmrepl.ids import END, NO_START, UNKNOWN, Sentences

_SHARE = 0.04
_FEWEST, _MOST = 100, 20_000  # positions; fewer would judge by luck, and more would add nothing


def sample(text: Sentences, positions: int) -> Sentences:
    """Sentences from all over the text, always the same ones, cut off after so many positions."""
    order = np.random.default_rng(0).permutation(len(text))
    enough = np.searchsorted(np.cumsum(text.lengths[order]), positions) + 1
    chosen = text.take(order[:enough])
    return Sentences(chosen.ids[:positions], np.minimum(chosen.bounds, positions))


def hold_out(text: Sentences, size: int) -> tuple[Sentences, Sentences | None]:
    """The text to train on, and the text to validate on if there is enough for both."""
    held = min(int(_SHARE * len(text.ids)), _MOST)
    if held < _FEWEST:
        return text, None
    # Not the run's seed: a resumed run must not validate on what the first run trained on.
    text = text.take(np.random.default_rng(0).permutation(len(text)))
    cut = len(text.ids) - held
    sentence = int(np.searchsorted(text.bounds, cut, side="right")) - 1
    if cut - text.bounds[sentence] <= held and sentence:
        train, valid = text.take(np.arange(sentence)), text.take(np.arange(sentence, len(text)))
    else:  # the cut is deep inside a very long sentence, whose rest becomes a fragment
        train = Sentences(text.ids[:cut], np.append(text.bounds[: sentence + 1], cut))
        bounds = np.append(0, text.bounds[sentence + 1 :] - cut + 1)
        valid = Sentences(np.insert(text.ids[cut:], 0, NO_START), bounds)
    # A word that occurs only in the held-out share is as new to the network as any unknown word.
    known = np.isin(valid.ids, train.ids, kind="table") | np.isin(valid.ids, (NO_START, END))
    return train, Sentences(np.where(known, valid.ids, UNKNOWN), valid.bounds)
