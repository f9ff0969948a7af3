"""Unknown words: what they are charged, and a warning when there are many."""

import logging
import math

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.tasks.predictor import Predictor

log = logging.getLogger("lmrepl")


def check_charge(unknown: str) -> None:
    if unknown not in ("model", "penalty"):
        raise OptionError(f"--unknown is model or penalty, not {unknown!r}.")


def penalise(predictor: Predictor, log10: Array, is_unknown: Array) -> None:
    """Caps an unknown word's probability at a tenth of uniform, in place. Both arrays are (positions,).

    P(<unk>) stands for all the rare words together, so it flatters junk.
    """
    log10[is_unknown] = np.minimum(log10[is_unknown], -math.log10(10 * (predictor.model.size - 1)))


class UnknownWatch:
    """Counts words across batches, and warns once if over a fifth are unknown."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._unknown = self._words = 0
        self._warned = False

    def add(self, unknown: int, words: int) -> None:
        self._unknown += unknown
        self._words += words
        if self._words >= 200:  # enough to judge a stream that may never end
            self.judge()

    def add_text(self, text: str) -> None:
        ids = [token.id for sentence in self._predictor.align(text) for token in sentence]
        self.add(int(self._predictor.is_unknown(np.array(ids)).sum()), len(ids))

    def judge(self) -> None:
        if self._warned or self._unknown * 5 <= self._words:
            return
        self._warned = True
        if self._predictor.codec.splits_at_spaces(self._predictor.raw):
            cause = (
                "the model expects tokens between spaces, in its own case; for ordinary text add --input raw"
            )
        else:
            cause = "the model's corpus is small, or in another language or style"
        log.warning("%s", f"Unknown words: {self._unknown:,} of {self._words:,}. Likely cause: {cause}.")
