"""Teaching a network about unknown words with a text that may have none."""

import numpy as np

from lmrepl.ids import END, MARKERS, UNKNOWN, Array, Sentences

# The network reads at least this share of words as UNKNOWN, so that it learns to read past one.
_INPUT_SHARE = 0.01
# Under a half, so that a word seen once is still likelier than UNKNOWN where it was seen.
_MOST_DISCOUNT = 0.4


class UnknownWords:
    """Hides a few words behind UNKNOWN, different ones in each epoch.

    By Good-Turing, new text has about as many unknown words as this text has words seen once. As
    in absolute discounting, every word gives up the same fraction of one occurrence towards that
    total, so UNKNOWN mostly stands where rare words do.
    """

    def __init__(self, counts: Array, rng: np.random.Generator) -> None:
        self._rng = rng
        words = counts[len(MARKERS) :]
        missing = max(np.count_nonzero(words == 1), 1) - counts[UNKNOWN]
        discount = np.clip(missing / max(np.count_nonzero(words), 1), 0, _MOST_DISCOUNT)
        self._chances = (discount / np.maximum(counts, 1)).astype(np.float32)
        self._chances[: len(MARKERS)] = 0
        # How often each id is a target, on average, once words are hidden.
        self.counts: Array = counts * (1.0 - self._chances)
        self.counts[UNKNOWN] += counts.sum() - self.counts.sum()
        self._input_chance = _INPUT_SHARE - self.counts[UNKNOWN] / counts.sum()

    def hide(self, text: Sentences) -> Sentences:
        hidden = self._rng.random(len(text.ids), np.float32) < self._chances[text.ids]
        return Sentences(np.where(hidden, UNKNOWN, text.ids), text.bounds)

    def hide_inputs(self, inputs: Array) -> Array:
        """Hide more words from the input alone, which leaves P(UNKNOWN) as it is."""
        if self._input_chance <= 0:
            return inputs
        return np.where(
            (self._rng.random(inputs.shape) < self._input_chance) & (inputs > END), UNKNOWN, inputs
        )
