"""A stream's progress and pooled summary, for a person watching standard error."""

import sys
from collections.abc import Sequence

import numpy as np

from lmrepl.results.scores import ScoreBatch, perplexity
from lmrepl.views import notices, style


class Tally:
    def __init__(self, models: Sequence[str], show_progress: bool) -> None:
        self._models, self._show_progress = models, show_progress
        self._lines = 0
        self._sums = np.zeros((len(models), 3))  # log10, tokens, unknown

    def add(self, batches: Sequence[ScoreBatch]) -> None:
        self._lines += len(batches[0].lines)
        self._sums += [(each.log10.sum(), each.tokens.sum(), each.unknown.sum()) for each in batches]
        if self._show_progress:
            notices.status(f"{self._lines:,} lines scored")

    def finish(self) -> None:
        if not sys.stderr.isatty():
            return
        for model, (log10, tokens, unknown) in zip(self._models, self._sums.tolist(), strict=True):
            notices.notice(
                f"{model}: {style.plural(self._lines, 'line')}, {style.plural(int(tokens), 'prediction')}, "
                f"{unknown:,.0f} unknown, pooled perplexity {style.figure(perplexity(log10, int(tokens)))}"
            )
