"""The training loop: learn from each batch, validate after each epoch, and keep the best weights."""

import math
from collections.abc import Callable

import numpy as np

from lmrepl.errors import TrainingError, TrainingInterrupted
from lmrepl.ids import Sentences
from lmrepl.models.base import Model
from lmrepl.models.neural.training.learner import Learner
from lmrepl.models.neural.training.monitor import Monitor
from lmrepl.models.neural.training.schedule import Schedule
from lmrepl.models.threads import blas_threads
from lmrepl.results.training import Progress


def run_epochs(
    learner: Learner,
    schedule: Schedule,
    valid: Sentences | None,
    threads: int | None,
    on_progress: Callable[[Progress], None] | None,
) -> Model:
    """The model that did best on `valid`. Ctrl-C raises TrainingInterrupted, which holds the best so far."""
    monitor = Monitor(learner, schedule, on_progress)
    try:
        # Overflow is not worth a warning here: it shows in the loss, which the monitor checks.
        with np.errstate(all="ignore"), blas_threads(threads) as adapt_threads:
            for epoch in range(1, schedule.epochs + 1):
                total_loss, total_tokens = 0.0, 0
                for count, batch in enumerate(learner.batches(), 1):
                    nats, tokens = learner.learn(batch, learner.learning_rate * schedule.rate)
                    monitor.after_batch(count, nats)
                    total_loss += nats * tokens
                    total_tokens += tokens
                    schedule.advance(tokens)
                    adapt_threads()
                    monitor.report_now_and_then()
                    if schedule.out_of_time:
                        break

                monitor.check_weights()
                perplexity = None
                if valid:
                    nats = mean_loss(learner, valid)
                    monitor.check_loss(nats / 2)  # new text may fairly be much harder than the training text
                    perplexity = math.exp(nats)
                last = epoch == schedule.epochs or schedule.out_of_time
                monitor.keep_if_best(max(total_loss / total_tokens, 0.0), perplexity, last=last)
                if last:
                    break
        monitor.advise()
        return monitor.best_model()
    except KeyboardInterrupt:
        raise TrainingInterrupted(monitor.best_model()) from None
    except TrainingError as divergence:
        monitor.recover_from(divergence)
        return monitor.best_model()


def mean_loss(learner: Learner, text: Sentences) -> float:
    """In nats."""
    return -math.log(10) * float(learner.log_probs(text).sum(dtype=np.float64)) / text.predictions
