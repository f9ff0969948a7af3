"""How far a run has come, by tokens or by the clock, and the learning rate at that point."""

import logging
import time

from lmrepl.ids import Sentences
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.training.learner import Learner
from lmrepl.models.neural.training.text import sample

log = logging.getLogger("lmrepl")

# The shares of a run in which the learning rate climbs to its peak, and falls from it to 0.
_CLIMB, _FALL = 0.02, 0.75
# A time budget may multiply the preset's epochs by this; far past them a network only memorises.
_MOST_TIMES_THE_EPOCHS = 5
# One validation may take this share of a time budget. A longer text is sampled.
_VALIDATION_SHARE = 0.08
_FEWEST_TO_VALIDATE, _MOST_TO_TIME = 128, 2048  # positions


class Schedule:
    def __init__(self, options: NetworkOptions, epochs: int, tokens: int, began: float) -> None:
        """The run ends after its epochs of so many tokens, or when --minutes have passed since `began`."""
        self.open_ended = options.minutes is not None and options.epochs is None
        self.epochs = epochs * _MOST_TIMES_THE_EPOCHS if self.open_ended else epochs
        self._tokens = self.epochs * tokens
        self._seconds = options.minutes and 60 * options.minutes
        self._began = began
        self._done = 0

    def advance(self, tokens: int) -> None:
        self._done += tokens

    @property
    def out_of_time(self) -> bool:
        return self._share_of_time() >= 1

    @property
    def fraction(self) -> float:
        return min(max(self._done / self._tokens, self._share_of_time()), 1.0)

    @property
    def rate(self) -> float:
        """As a share of the peak."""
        fraction = self.fraction
        return min(0.1 + fraction / _CLIMB, 1, (1 - fraction) / _FALL)

    def _share_of_time(self) -> float:
        return 0.0 if self._seconds is None else (time.monotonic() - self._began) / self._seconds

    def fit_validation(self, learner: Learner, valid: Sentences) -> Sentences:
        """As much of the text as --minutes leave time to score. Training then ends early enough for it."""
        if self._seconds is None:
            return valid
        seconds = _VALIDATION_SHARE * self._seconds
        each = _seconds_per_position(learner, valid, seconds / 8)
        if each * len(valid.ids) > seconds and len(valid.ids) > _FEWEST_TO_VALIDATE:
            whole, valid = valid, sample(valid, max(int(seconds / each), _FEWEST_TO_VALIDATE))
            learner.settings["valid_sample"] = valid.predictions
            log.info(
                "%s",
                f"To keep within --minutes, validation uses {valid.predictions:,} of its "
                f"{whole.predictions:,} tokens; `eval` measures a whole text.",
            )
        self._seconds -= min(each * len(valid.ids), self._seconds / 2)
        return valid


def _seconds_per_position(learner: Learner, text: Sentences, patience: float) -> float:
    """Times ever larger samples, which cost less a position, until one takes `patience` seconds."""
    positions = _FEWEST_TO_VALIDATE
    while True:
        part, began = sample(text, positions), time.monotonic()
        learner.log_probs(part)
        seconds = time.monotonic() - began
        if seconds >= patience or positions >= min(len(text.ids), _MOST_TO_TIME):
            return seconds / len(part.ids)
        positions *= 4
