"""Watches a run: reports its progress, stops it if it diverges, and keeps its best weights."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lmrepl.errors import TrainingError
from lmrepl.models.base import Model
from lmrepl.models.neural.gradients import Weights
from lmrepl.models.neural.training.learner import Learner
from lmrepl.models.neural.training.schedule import Schedule
from lmrepl.results.training import Epoch, Progress

log = logging.getLogger("lmrepl")

_SECONDS_BETWEEN_REPORTS = 0.2
_RECENT_BATCHES = 20  # that the reported loss is averaged over


class Monitor:
    def __init__(
        self, learner: Learner, schedule: Schedule, on_progress: Callable[[Progress], None] | None
    ) -> None:
        self._learner, self._schedule, self._on_progress = learner, schedule, on_progress
        self._history: list[Epoch] = []
        self._best: tuple[Epoch, Weights] | None = None
        self._recent_loss = 0.0
        self._reported = -math.inf

    def after_batch(self, count: int, nats: float) -> None:
        """`count` is the batch's number in its epoch, from 1."""
        self._recent_loss += (nats - self._recent_loss) / min(count, _RECENT_BATCHES)
        self.check_loss(self._recent_loss)

    def report_now_and_then(self) -> None:
        if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._report(self._schedule.fraction, len(self._history) + 1)

    def keep_if_best(self, loss: float, perplexity: float | None, *, last: bool) -> None:
        """Ends an epoch. With no perplexity to judge by, the latest weights are the best."""
        record = self._best[0].valid_perplexity if self._best else None
        worse = perplexity is not None and record is not None and perplexity >= record
        epoch = Epoch(len(self._history) + 1, loss, perplexity, kept=not worse)
        self._history.append(epoch)
        if epoch.kept:
            self._best = epoch, {name: array.copy() for name, array in self._learner.weights.items()}
        self._report(1.0 if last else self._schedule.fraction, epoch.epoch, epoch)

    def best_model(self) -> Model:
        """Before the first epoch has ended, it is the only one."""
        kept, weights = self._best or (None, self._learner.weights)
        if kept is None:
            self.check_weights()
        history = tuple(replace(epoch, kept=epoch is kept) for epoch in self._history)
        return self._learner.model(weights, history)

    def advise(self) -> None:
        """Says what a run that reached its end could have done better."""
        if self._schedule.open_ended and not self._schedule.out_of_time:
            log.info(
                "Finished with time to spare, after %d epochs; --epochs can ask for more.",
                self._schedule.epochs,
            )
        if self._history[-1].loss > self._learner.poor_loss:
            log.warning("%s; try a lower --learning-rate.", self._learner.POOR)

    def recover_from(self, divergence: TrainingError) -> None:
        """Raises it again, unless an earlier epoch is worth keeping."""
        if self._best is None or self._best[0].loss > self._learner.poor_loss:
            raise divergence
        log.warning(
            "%s The model is that of epoch %d, the best before then.", divergence, self._best[0].epoch
        )

    def check_weights(self) -> None:
        if not all(np.isfinite(array).all() for array in self._learner.weights.values()):
            raise self._diverged()

    def check_loss(self, nats: float) -> None:
        """Guessing evenly costs log V, so a loss far above that, or NaN, means that training has failed."""
        if not nats < 2 * math.log(self._learner.size) + 3:
            raise self._diverged()

    def _diverged(self) -> TrainingError:
        rate = self._learner.learning_rate
        return TrainingError(
            f"Training diverged at a learning rate of {rate:g}; try --learning-rate {min(rate / 4, 0.003):g}."
        )

    def _report(self, fraction: float, number: int, finished: Epoch | None = None) -> None:
        self._reported = time.monotonic()
        if self._on_progress:
            epochs = None if self._schedule.open_ended else self._schedule.epochs
            self._on_progress(Progress(fraction, number, epochs, self._recent_loss, finished))
