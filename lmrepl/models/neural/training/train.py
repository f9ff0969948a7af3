"""Training a network, from top to bottom."""

import math
import time

import numpy as np

from lmrepl.errors import CorpusError, TrainingError, TrainingInterrupted
from lmrepl.ids import Sentences
from lmrepl.models.base import Extras
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.training.dropout import Dropout, Dropouts
from lmrepl.models.neural.training.losses import SampledLoss, exact_loss
from lmrepl.models.neural.training.monitor import Monitor
from lmrepl.models.neural.training.optimiser import Optimiser
from lmrepl.models.neural.training.recipe import (
    check_limits,
    choose_layout,
    choose_recipe,
    resumable,
    settings_to_keep,
)
from lmrepl.models.neural.training.schedule import Schedule
from lmrepl.models.neural.training.text import UnknownWords, hold_out, in_fragments, in_pieces
from lmrepl.models.neural.training.threads import blas_threads


def train_network(
    cls: type[Network], text: Sentences, size: int, options: NetworkOptions, extras: Extras
) -> Network:
    """A network over `size` ids, with the weights that did best on the validation text.

    Ctrl-C raises TrainingInterrupted, which holds the best network so far.
    """
    began, valid = time.monotonic(), extras.valid
    if not text.predictions:
        raise CorpusError("There is no text to train on.")
    if valid is not None and not valid.predictions:
        raise CorpusError("The --valid text has no sentences.")

    # Choose the sizes, and refuse what would not fit.
    recipe = choose_recipe(cls, options, text.predictions, size, documents=bool(extras.ends))
    earlier = None if extras.resume is None else resumable(extras.resume, cls, size, options)
    layout = earlier.layout if earlier else choose_layout(cls, size, options, recipe)
    check_limits(cls, layout, recipe, len(text.ids))

    # Prepare the text.
    if valid is None:
        text, valid = hold_out(text, extras.ends)
    if valid and extras.ends:
        valid = in_fragments(valid)
    rng = np.random.default_rng(options.seed)
    unknown = UnknownWords(np.bincount(text.ids[~text.is_start], minlength=size), rng, recipe.hidden_inputs)

    # The initial weights.
    if earlier:
        weights = {name: np.array(array) for name, array in earlier.weights.items()}
    else:
        weights = cls.initial_weights(layout, unknown.counts, rng)
    network = cls(layout, weights, settings_to_keep(options, recipe, resumed=earlier is not None))

    softmax_loss = SampledLoss(unknown.counts, recipe.negatives, rng) if recipe.negatives else exact_loss
    dropouts = Dropouts(Dropout(recipe.dropout, rng), Dropout(recipe.recurrent_dropout, rng))
    optimiser = Optimiser(weights, recipe)
    schedule = Schedule(options, recipe.epochs, text.predictions, began)
    monitor = Monitor(network, schedule, unknown.counts, recipe.learning_rate, extras.on_progress)
    try:
        # Overflow is not worth a warning here: it shows in the loss, which the monitor checks.
        with np.errstate(all="ignore"), blas_threads(options.threads) as adapt_threads:
            if valid:
                valid = schedule.fit_validation(network, valid)
            for epoch in range(1, schedule.epochs + 1):
                total_loss, tokens = 0.0, 0
                memory = None  # whatever the network carries from one batch to the next
                rows = in_pieces(text, extras.ends, rng) if extras.ends else text
                for count, batch in enumerate(network.batches(unknown.hide(rows), recipe.batch, rng), 1):
                    # Forward, loss, backward, update.
                    batch = batch._replace(inputs=unknown.hide_inputs(batch.inputs))
                    outputs, memory, backward = network.forward(batch, memory, dropouts)
                    loss = softmax_loss(outputs, *network.output_weights, batch.targets)
                    monitor.after_batch(count, loss.nats)
                    gradients = backward(loss)
                    optimiser.step(gradients, recipe.learning_rate * schedule.rate)
                    del backward  # it holds the whole forward pass, whose memory the next batch needs

                    total_loss += loss.nats * len(batch.targets)
                    tokens += len(batch.targets)
                    schedule.advance(len(batch.targets))
                    adapt_threads()
                    monitor.report_now_and_then()
                    if schedule.out_of_time:
                        break

                # Validate, and keep the best.
                monitor.check_weights()
                perplexity = _perplexity(network, valid, monitor) if valid else None
                last = epoch == schedule.epochs or schedule.out_of_time
                monitor.keep_if_best(max(total_loss / tokens, 0.0), perplexity, last=last)
                if last:
                    break
        monitor.advise()
    except KeyboardInterrupt:
        raise TrainingInterrupted(monitor.best_network()) from None
    except TrainingError as divergence:
        monitor.recover_from(divergence)
    return monitor.best_network()


def _perplexity(network: Network, text: Sentences, monitor: Monitor) -> float:
    nats = -math.log(10) * float(network.log_probs(text).sum(dtype=np.float64)) / text.predictions
    monitor.check_loss(nats / 2)  # new text may fairly be much harder than the training text
    return math.exp(nats)
