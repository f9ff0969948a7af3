"""Unknown words: what they are charged, and a warning when there are many."""

import logging
import math
from collections.abc import Iterable, Iterator

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.predict import without_blank
from lmrepl.tasks.predictor import Predictor

log = logging.getLogger("lmrepl")

CHARGES = ("model", "penalty")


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


def watched(predictor: Predictor, texts: Iterable[str]) -> Iterator[str]:
    """Passes the texts on, and warns once if much of them is unknown to the model."""
    watch = UnknownWatch(predictor)
    for text in texts:
        yield text
        ids = [token.id for sentence in predictor.align(without_blank(text)) for token in sentence]
        watch.add(int(predictor.is_unknown(np.array(ids)).sum()), len(ids))
    watch.judge()
