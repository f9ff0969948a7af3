"""The training loop: epochs of small updates, each followed by validation."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from lmrepl.errors import TrainingError, TrainingInterrupted
from lmrepl.ids import Array, Sentences
from lmrepl.models.neural.backprop import Backprop
from lmrepl.models.neural.batches import Batch, lane_batches, window_batches
from lmrepl.models.neural.holdout import sample
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.optimiser import Optimiser
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.presets import Recipe
from lmrepl.models.neural.schedule import Schedule
from lmrepl.models.neural.threads import blas_threads
from lmrepl.models.neural.unknown import UnknownWords
from lmrepl.results.training import Epoch, Progress

log = logging.getLogger("lmrepl")

_SECONDS_BETWEEN_REPORTS = 0.2
# A time budget may multiply the preset's epochs by this; far past them a network only memorises.
_MOST_STRETCH = 5
# One validation may take this share of a time budget. A longer text is sampled.
_VALIDATION_SHARE = 0.08
_FEWEST_TO_VALIDATE, _MOST_TO_TIME = 128, 2048  # positions


class TrainingLoop:
    """Trains `network` in place."""

    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        options: NetworkOptions,
        unknown: UnknownWords,
        rng: np.random.Generator,
        on_progress: Callable[[Progress], None] | None,
    ) -> None:
        self._network = network
        self._recipe = recipe
        self._unknown = unknown
        self._rng = rng
        self._on_progress = on_progress
        self._seconds = options.minutes and 60 * options.minutes
        self._threads = options.threads
        self._open_ended = options.minutes is not None and options.epochs is None
        self._epochs = recipe.epochs * (_MOST_STRETCH if self._open_ended else 1)
        self._backprop = Backprop(network, recipe, unknown.counts, rng)
        self._optimiser = Optimiser(network.weights, recipe)
        self._history: list[Epoch] = []
        self._best: tuple[Epoch, Network] | None = None
        self._recent_loss = 0.0
        self._reported = -math.inf

    def run(self, text: Sentences, valid: Sentences | None, began: float) -> Network:
        """A time budget counts from `began`, on the monotonic clock."""
        schedule = Schedule(self._epochs * text.predictions, self._seconds, began)
        try:
            self._train(text, valid, schedule)
            if self._open_ended and not schedule.out_of_time:
                log.info(
                    "Finished with time to spare, after %d epochs; --epochs can ask for more.", self._epochs
                )
            if self._is_poor(self._history[-1]):
                log.warning(
                    "The network predicts worse than word frequencies alone; try a lower --learning-rate."
                )
        except KeyboardInterrupt:
            raise TrainingInterrupted(self._result()) from None
        except TrainingError as divergence:
            if self._best is None or self._is_poor(self._best[0]):
                raise
            log.warning(
                "%s The model is that of epoch %d, the best before then.", divergence, self._best[0].epoch
            )
        return self._result()

    def _train(self, text: Sentences, valid: Sentences | None, schedule: Schedule) -> None:
        # Overflow is not worth a warning here: it shows in the loss, which is checked.
        with np.errstate(all="ignore"), blas_threads(self._threads) as adapt_threads:
            if self._seconds and valid:
                valid = self._fit_validation(valid, _VALIDATION_SHARE * self._seconds, schedule)
            for number in range(1, self._epochs + 1):
                loss = self._train_epoch(number, text, schedule, adapt_threads)
                epoch = self._finish_epoch(number, loss, valid)
                last = number == self._epochs or schedule.out_of_time
                self._report(1.0 if last else schedule.fraction, number, epoch)
                if last:
                    break

    def _train_epoch(
        self, number: int, text: Sentences, schedule: Schedule, adapt_threads: Callable[[], None]
    ) -> float:
        """The mean loss."""
        total, tokens = 0.0, 0
        for count, batch in enumerate(self._batches(self._unknown.hide(text)), 1):
            loss, gradients = self._backprop(replace(batch, inputs=self._unknown.hide_inputs(batch.inputs)))
            self._recent_loss += (loss.nats - self._recent_loss) / min(count, 20)
            self._check(self._recent_loss)
            self._optimiser.step(gradients, self._recipe.learning_rate * schedule.rate)
            total += loss.nats * len(batch.targets)
            tokens += len(batch.targets)
            schedule.advance(len(batch.targets))
            adapt_threads()
            if time.monotonic() - self._reported >= _SECONDS_BETWEEN_REPORTS:
                self._report(schedule.fraction, number)
            if schedule.out_of_time:
                break
        return max(total / tokens, 0.0)

    def _batches(self, text: Sentences) -> Iterator[Batch]:
        if window := self._network.layout.window:
            return window_batches(text, window, self._recipe.batch, self._rng)
        return lane_batches(text, self._recipe.batch, self._rng)

    def _finish_epoch(self, number: int, loss: float, valid: Sentences | None) -> Epoch:
        """Validate, and keep a copy of the weights if they are the best so far."""
        network = self._network
        if not _finite(network):
            raise self._diverged()
        perplexity = None
        if valid:
            nats = -math.log(10) * float(network.log_probs(valid).sum(dtype=np.float64)) / valid.predictions
            self._check(nats / 2)  # new text may fairly be much harder than the training text
            perplexity = math.exp(nats)
        record = self._best[0].valid_perplexity if self._best else None
        epoch = Epoch(number, loss, perplexity, kept=not (perplexity and record and perplexity >= record))
        self._history.append(epoch)
        if epoch.kept:
            weights = {name: array.copy() for name, array in network.weights.items()}
            self._best = epoch, replace(network, weights=weights)
        return epoch

    def _result(self) -> Network:
        """The best network; before the first epoch has ended, the only one."""
        kept, network = self._best or (None, self._network)
        if kept is None and not _finite(network):
            raise self._diverged()
        return replace(network, history=tuple(replace(epoch, kept=epoch is kept) for epoch in self._history))

    def _is_poor(self, epoch: Epoch) -> bool:
        return epoch.loss > _unigram_loss(self._unknown.counts) + 0.5

    def _check(self, nats: float) -> None:
        """Guessing evenly costs log V, so a loss far above that, or NaN, means that training has failed."""
        if not nats < 2 * math.log(self._network.size) + 3:
            raise self._diverged()

    def _diverged(self) -> TrainingError:
        rate = self._recipe.learning_rate
        return TrainingError(
            f"Training diverged at a learning rate of {rate:g}; try --learning-rate {min(rate / 4, 0.003):g}."
        )

    def _fit_validation(self, valid: Sentences, seconds: float, schedule: Schedule) -> Sentences:
        """As much of the text as can be scored in so many seconds. The schedule leaves time for it."""
        each = self._seconds_per_position(valid, seconds / 8)
        if each * len(valid.ids) > seconds and len(valid.ids) > _FEWEST_TO_VALIDATE:
            whole, valid = valid, sample(valid, max(int(seconds / each), _FEWEST_TO_VALIDATE))
            self._network.settings["valid_sample"] = valid.predictions
            log.info(
                "%s",
                f"To keep within --minutes, validation uses {valid.predictions:,} of its "
                f"{whole.predictions:,} tokens; `eval` measures a whole text.",
            )
        schedule.reserve(each * len(valid.ids))
        return valid

    def _seconds_per_position(self, text: Sentences, patience: float) -> float:
        """Times ever larger samples, which cost less a position, until one takes `patience` seconds."""
        positions = _FEWEST_TO_VALIDATE
        while True:
            part, began = sample(text, positions), time.monotonic()
            self._network.log_probs(part)
            seconds = time.monotonic() - began
            if seconds >= patience or positions >= min(len(text.ids), _MOST_TO_TIME):
                return seconds / len(part.ids)
            positions *= 4

    def _report(self, fraction: float, number: int, finished: Epoch | None = None) -> None:
        self._reported = time.monotonic()
        if self._on_progress:
            epochs = None if self._open_ended else self._epochs
            self._on_progress(Progress(fraction, number, epochs, self._recent_loss, finished))


def _unigram_loss(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return -float(shares @ np.log(shares))


def _finite(network: Network) -> bool:
    return all(np.isfinite(array).all() for array in network.weights.values())
