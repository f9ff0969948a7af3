"""Fine-tuning: adapters learn a text in the networks' own loop, and are then merged into the weights."""

import logging
import math
import time
from collections.abc import Iterator

import numpy as np

from lmrepl.ids import NO_START, Array, Sentences
from lmrepl.models.base import Extras, Model
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.training.learner import Learner
from lmrepl.models.neural.training.loop import mean_loss, run_epochs
from lmrepl.models.neural.training.muon import Muon
from lmrepl.models.neural.training.optimiser import clip
from lmrepl.models.neural.training.schedule import Schedule
from lmrepl.models.transformer.architecture import Weights
from lmrepl.models.transformer.attention import attend_within_pieces
from lmrepl.models.transformer.blocks import Tape, embed, layers
from lmrepl.models.transformer.model import Transformer
from lmrepl.models.transformer.output import loss_and_gradient
from lmrepl.models.tuning.adapters import merged, new_adapters
from lmrepl.models.tuning.pieces import chosen, hold_out, in_batches, in_pieces
from lmrepl.models.tuning.recipe import TuningRecipe, check_memory, choose_recipe, expected_seconds
from lmrepl.results.training import Epoch

log = logging.getLogger("lmrepl")

_LONGEST_PIECE = 160
_VALIDATION_SHARE, _FEWEST_TO_VALIDATE = 0.05, 500  # of an epoch's tokens; in tokens
_LONGEST_GRADIENT = 1.0
_RATE_OF_A = 0.3  # as a share of B's, which starts from zero and has further to go


def fine_tune(
    base: Transformer, documents: Sentences, line_ends: Array, options: NetworkOptions, extras: Extras
) -> Model:
    """A new model; `base` is not changed. Each document begins with the start token, and ends with an end.

    line_ends: (V,) bool, the tokens that end a line. Ctrl-C raises TrainingInterrupted.
    """
    began, architecture, length = time.monotonic(), base.architecture, min(_LONGEST_PIECE, base.reach)
    text = in_pieces(documents, line_ends, base.start_id, length)
    most_held = int(_VALIDATION_SHARE * choose_recipe(architecture, options, text.predictions).tokens)
    most_held = max(most_held, _FEWEST_TO_VALIDATE)
    if extras.valid is None:
        text, valid = hold_out(text, most_held)
    else:
        valid = in_pieces(extras.valid, line_ends, base.start_id, length)
        valid = valid.take(chosen(valid, most_held))
    recipe = choose_recipe(architecture, options, text.predictions)
    check_memory(architecture, recipe, base.name)
    log.info("%s", _plan(base, recipe, options, text.predictions))

    learner = AdapterLearner(base, recipe, text, options)
    schedule = Schedule(options, recipe.epochs, recipe.tokens, began)
    if valid:
        valid = schedule.fit_validation(learner, valid)
        learner.measure_base(valid)
    return run_epochs(learner, schedule, valid, options.threads, extras.on_progress)


def _plan(base: Transformer, recipe: TuningRecipe, options: NetworkOptions, tokens: int) -> str:
    if options.minutes:
        return f"Fine-tuning {base.name} on {tokens:,} tokens, for at most {60 * options.minutes:,.0f} s."
    minutes = round(expected_seconds(base.architecture, recipe) / 60)
    takes = f"about {minutes:,} minutes" if minutes > 1 else "a minute or less"
    part = f"{round(recipe.tokens, -2):,} of the text's " if recipe.tokens < 0.99 * tokens else ""
    return f"Fine-tuning {base.name} on {part}{tokens:,} tokens, which takes {takes} on two cores."


class AdapterLearner(Learner):
    POOR = "The model predicts worse than before it was fine-tuned"

    def __init__(
        self, base: Transformer, recipe: TuningRecipe, text: Sentences, options: NetworkOptions
    ) -> None:
        self._base, self._recipe, self._text = base, recipe, text
        self._rng = np.random.default_rng(options.seed)
        self.size, self.learning_rate, self.poor_loss = base.size, recipe.learning_rate, math.inf
        self.weights = new_adapters(base.architecture, recipe.rank, self._rng)
        self._adapted = Transformer(base.architecture, base.weights | self.weights, base.start_id)
        self._optimisers = {name: Muon(array) for name, array in self.weights.items()}
        self._tokens_learnt = 0
        self.settings = {"preset": options.preset, "learning_rate": self.learning_rate, "seed": options.seed}
        self.settings |= {"rank": recipe.rank}

    def measure_base(self, valid: Sentences) -> None:
        nats = mean_loss(self, valid)
        self.poor_loss = nats + 1
        self.settings |= {"perplexity_before": math.exp(nats), "valid_sample": valid.predictions}
        log.info("%s", f"Before: perplexity {math.exp(nats):,.2f} on {valid.predictions:,} held-out tokens.")

    def batches(self) -> Iterator[Sentences]:
        return in_batches(self._text, self._recipe.tokens, self._recipe.batch, self._rng)

    def learn(self, batch: Sentences, rate: float) -> tuple[float, int]:
        nats, gradients = self.gradients(batch)
        clip(list(gradients.values()), _LONGEST_GRADIENT)
        for name, gradient in gradients.items():
            self._optimisers[name].update(gradient, rate * (_RATE_OF_A if name.endswith(".A") else 1))
        self._tokens_learnt += batch.predictions
        return nats, batch.predictions

    def gradients(self, batch: Sentences) -> tuple[float, Weights]:
        """The mean loss, and its gradient for each adapter."""
        architecture, weights, lengths = self._base.architecture, self._adapted.weights, batch.lengths - 1
        targets = np.flatnonzero(~batch.is_start)  # (n,) positions
        inputs = self._started(batch).ids[targets - 1]
        positions = targets - 1 - np.repeat(batch.starts, lengths)
        tape, attend = Tape(), attend_within_pieces(lengths.tolist())
        h = layers(
            architecture,
            weights,
            embed(architecture, weights, inputs, positions),
            positions,
            attend,
            tape=tape,
        )

        # What follows NO_START is left out, or the model would learn to begin in the middle of a sentence.
        counted = batch.ids[targets - 1] != NO_START
        nats, dh = loss_and_gradient(h, self._base.output_matrix, batch.ids[targets], counted)
        gradients: Weights = {}
        tape.backward(dh, gradients)
        return nats, {name: gradients[name] for name in self.weights}

    def log_probs(self, sentences: Sentences) -> Array:
        return self._adapted.log_probs(self._started(sentences))

    def _started(self, pieces: Sentences) -> Sentences:
        """Some models need their start token before any text, whole or not."""
        return Sentences(np.where(pieces.ids == NO_START, self._base.start_id, pieces.ids), pieces.bounds)

    def model(self, weights: Weights, history: tuple[Epoch, ...]) -> Transformer:
        base, settings = self._base, self.settings | {"tokens_learnt": self._tokens_learnt}
        weights = merged(base.weights, weights)
        return Transformer(base.architecture, weights, base.start_id, base.name, settings, history)
