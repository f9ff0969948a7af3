"""Long work as it goes, for a person watching standard error."""

import math
import shutil
import sys
from collections.abc import Sequence

import numpy as np

from lmrepl.results.scores import ScoreBatch, perplexity
from lmrepl.results.training import Progress
from lmrepl.views import notices, style

_MOST_EPOCH_LINES = 12
_CURVE = "▁▂▃▄▅▆▇█"


class TrainingProgress:
    """A bar, a line for each epoch, and the curve of the loss."""

    def __init__(self) -> None:
        self._watch = notices.Stopwatch()
        self._losses: list[float] = []
        self._last_line = 0.0  # the fraction done when an epoch was last shown

    def update(self, progress: Progress) -> None:
        self._losses.append(progress.loss)
        name = f"epoch {progress.epoch}" + (f"/{progress.epochs}" if progress.epochs else "")
        few = (progress.epochs or 0) in range(1, 2 * _MOST_EPOCH_LINES + 1)
        due = few or progress.epoch == 1 or progress.fraction - self._last_line >= 1 / _MOST_EPOCH_LINES
        if (epoch := progress.finished) and due:
            self._last_line = progress.fraction
            valid = epoch.valid_perplexity
            checked = "" if valid is None else f" · validation perplexity {style.figure(valid)}"
            notices.notice(f"{name} · loss {epoch.loss:.2f} nats{checked}")
        left = self._watch.seconds * (1 / progress.fraction - 1) if progress.fraction > 0 else None
        figures = f"{progress.fraction:4.0%} loss {progress.loss:.2f}"
        figures += "" if left is None else f", {notices.duration(left)} left"
        room = shutil.get_terminal_size().columns - 40
        bar = notices.progress_bar(progress.fraction, min(max(room, 4), 24))
        notices.status(f"{bar} {figures}, {name}" if room > 36 else f"{bar} {figures}")

    def finish(self) -> None:
        notices.clear_status()
        if len(self._losses) > 1:
            first, last = self._losses[0], self._losses[-1]
            notices.notice(f"loss {first:.2f} {_curve(self._losses, 16)} {last:.2f} nats")


def _curve(values: Sequence[float], width: int) -> str:
    """A line of blocks as tall as the values."""
    width = min(width, len(values))
    groups = (values[i * len(values) // width : (i + 1) * len(values) // width] for i in range(width))
    means = [sum(group) / len(group) for group in groups]
    low, span = min(means), max(means) - min(means) or 1
    return "".join(_CURVE[round((mean - low) / span * (len(_CURVE) - 1))] for mean in means)


class ScoringProgress:
    """The lines scored so far, and at the end their pooled perplexity."""

    def __init__(self, models: Sequence[str], show_progress: bool) -> None:
        self._models, self._show_progress = models, show_progress
        self._lines = 0
        self._sums = np.zeros((len(models), 4))  # log10 and count: of all tokens, and of unknown words

    def add(self, batches: Sequence[ScoreBatch]) -> None:
        self._lines += len(batches[0].lines)
        self._sums += [
            (np.nansum(each.log10), each.tokens.sum(), each.log10_unknown, each.unknown.sum())
            for each in batches
        ]
        if self._show_progress:
            notices.status(f"{self._lines:,} lines scored")

    def finish(self) -> None:
        if not sys.stderr.isatty():
            return
        for model, (log10, tokens, of_unknown, unknown) in zip(
            self._models, self._sums.tolist(), strict=True
        ):
            facts = [style.plural(self._lines, "line"), style.plural(int(tokens), "prediction")]
            if tokens:
                facts.append(f"pooled perplexity {style.figure(perplexity(log10, int(tokens)))}")
            if unknown:
                facts.append(f"{unknown / tokens:.1%} unknown")
            if unknown and math.isfinite(of_unknown):
                known = perplexity(log10 - of_unknown, int(tokens - unknown))
                facts.append(f"{style.figure(known)} on the known words")
            notices.notice(f"{model}: {', '.join(facts)}")


def show_evaluating(model: str, watch: notices.Stopwatch, fraction: float) -> None:
    left = (
        f", {notices.duration(watch.seconds * (1 / fraction - 1))} left"
        if watch.seconds > 1 > fraction > 0
        else ""
    )
    notices.status(f"{notices.progress_bar(fraction, 16)} {fraction:4.0%}{left} · evaluating {model}")
