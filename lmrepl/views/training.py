"""A network's training as it goes: a bar, a line for each epoch, and the curve of the loss."""

import shutil

from lmrepl.results.training import Progress
from lmrepl.views import notices, style

_MOST_EPOCH_LINES = 12


class TrainingView:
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
        notices.status(f"{bar} {figures}" + f", {name}" * (room > 36))

    def finish(self) -> None:
        notices.clear_status()
        if len(self._losses) > 1:
            first, last = self._losses[0], self._losses[-1]
            notices.notice(f"loss {first:.2f} {notices.curve(self._losses, 16)} {last:.2f} nats")
