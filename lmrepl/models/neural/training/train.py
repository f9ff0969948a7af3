"""Training a network from nothing: its sizes, its text, its first weights, and one step of learning."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lmrepl.errors import CorpusError
from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Extras, Model, State
from lmrepl.models.neural.dropout import Dropout, Dropouts
from lmrepl.models.neural.gradients import Weights
from lmrepl.models.neural.network import Batch, Network
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.recipe import Recipe
from lmrepl.models.neural.training.learner import Learner
from lmrepl.models.neural.training.loop import run_epochs
from lmrepl.models.neural.training.losses import SampledLoss, exact_loss
from lmrepl.models.neural.training.optimiser import Optimiser
from lmrepl.models.neural.training.planning import (
    check_limits,
    choose_layout,
    choose_recipe,
    resumable,
    settings_to_keep,
)
from lmrepl.models.neural.training.schedule import Schedule
from lmrepl.models.neural.training.text import UnknownWords, hold_out, in_fragments, in_pieces
from lmrepl.models.unknown import penalise
from lmrepl.results.training import Epoch


def train_network(
    cls: type[Network], text: Sentences, size: int, options: NetworkOptions, extras: Extras
) -> Model:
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

    learner = NetworkLearner(network, recipe, text, extras.ends, unknown, rng)
    schedule = Schedule(options, recipe.epochs, text.predictions, began)
    valid = valid and schedule.fit_validation(learner, valid)
    return run_epochs(learner, schedule, valid, options.threads, extras.on_progress)


class NetworkLearner(Learner):
    POOR = "The network predicts worse than word frequencies alone"

    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        text: Sentences,
        ends: Sequence[int],
        unknown: UnknownWords,
        rng: np.random.Generator,
    ) -> None:
        self.size, self.weights, self.settings = network.size, network.weights, network.settings
        self.learning_rate = recipe.learning_rate
        shares = unknown.counts[unknown.counts > 0] / unknown.counts.sum()
        self.poor_loss = 0.5 - float(shares @ np.log(shares))  # clearly worse than the unigram model's
        self._network, self._text, self._ends, self._batch_size = network, text, ends, recipe.batch
        self._unknown, self._rng = unknown, rng
        self._loss = SampledLoss(unknown.counts, recipe.negatives, rng) if recipe.negatives else exact_loss
        self._dropouts = Dropouts(Dropout(recipe.dropout, rng), Dropout(recipe.recurrent_dropout, rng))
        self._optimiser = Optimiser(network.weights, recipe)
        self._memory: State = None  # whatever the network carries from one batch to the next

    def batches(self) -> Iterator[Batch]:
        self._memory = None
        rows = in_pieces(self._text, self._ends, self._rng) if self._ends else self._text
        for batch in self._network.batches(self._unknown.hide(rows), self._batch_size, self._rng):
            yield batch._replace(inputs=self._unknown.hide_inputs(batch.inputs))

    def learn(self, batch: Batch, rate: float) -> tuple[float, int]:
        outputs, self._memory, backward = self._network.forward(batch, self._memory, self._dropouts)
        loss = self._loss(outputs, *self._network.output_weights, batch.targets)
        self._optimiser.step(backward(loss), rate)
        return loss.nats, len(batch.targets)

    def log_probs(self, sentences: Sentences) -> Array:
        log10 = self._network.log_probs(sentences)
        penalise(self._network, sentences, log10)
        return log10

    def model(self, weights: Weights, history: tuple[Epoch, ...]) -> Network:
        return replace(self._network, weights=weights, history=history)
