"""From sentences and options to a trained network."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lmrepl.errors import CorpusError, LimitError, OptionError
from lmrepl.ids import Sentences
from lmrepl.limits import MAX_PARAMETERS, require_memory
from lmrepl.models.base import Model
from lmrepl.models.neural.holdout import hold_out
from lmrepl.models.neural.initial import initial_weights
from lmrepl.models.neural.layout import TABLES, Layout
from lmrepl.models.neural.loop import TrainingLoop
from lmrepl.models.neural.lstm import LstmModel
from lmrepl.models.neural.network import Network
from lmrepl.models.neural.options import DEFAULT_WINDOW, NetworkOptions
from lmrepl.models.neural.presets import Recipe, preset_recipe
from lmrepl.models.neural.rnn import RnnModel
from lmrepl.models.neural.unknown import UnknownWords
from lmrepl.models.neural.window import WindowModel
from lmrepl.results.training import Progress

NETWORKS: dict[str, type[Network]] = {"window": WindowModel, "rnn": RnnModel, "lstm": LstmModel}


def train_network(
    kind: str,
    sentences: Sentences,
    size: int,
    options: NetworkOptions,
    *,
    valid: Sentences | None = None,
    resume: Model | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Network:
    """Train a network over `size` ids, and return it with the weights that did best on `valid`.

    Without `valid`, a small share of `sentences` is held out. `resume` gives the first weights.
    Ctrl-C raises TrainingInterrupted, which holds the best network so far.
    """
    began = time.monotonic()
    if kind not in NETWORKS:
        raise OptionError(f"There is no network called {kind!r}; choose window, rnn or lstm.")
    if kind != "window" and options.window is not None:
        raise OptionError(f"--window does not apply to an {kind}, which sees the whole sentence.")
    if not sentences.predictions:
        raise CorpusError("There is no text to train on.")
    if valid is not None and not valid.predictions:
        raise CorpusError("The --valid text has no sentences.")

    recipe = _recipe(kind, options, sentences.predictions, size)
    earlier = None if resume is None else _resumable(resume, kind, size, options)
    layout = earlier.layout if earlier else _layout(kind, size, options, recipe)
    _check_limits(kind, layout, recipe, len(sentences.ids))

    if valid is None:
        sentences, valid = hold_out(sentences, size)
    rng = np.random.default_rng(options.seed)
    unknown = UnknownWords(np.bincount(np.delete(sentences.ids, sentences.starts), minlength=size), rng)
    if earlier:
        weights = {name: np.array(array) for name, array in earlier.weights.items()}
    else:
        weights = initial_weights(kind, NETWORKS[kind].blocks(layout), unknown.counts, rng)
    network = NETWORKS[kind](layout, weights, _settings(options, recipe, resumed=earlier is not None))
    return TrainingLoop(network, recipe, options, unknown, rng, on_progress).run(sentences, valid, began)


def _recipe(kind: str, options: NetworkOptions, tokens: int, types: int) -> Recipe:
    """The preset's recipe, with whatever the options choose instead."""
    recipe = preset_recipe(kind, options.preset, tokens, types)
    names = ("embedding", "hidden", "epochs", "dropout", "learning_rate")
    chosen = {name: value for name in names if (value := getattr(options, name)) is not None}
    recipe = replace(recipe, **chosen)
    return replace(recipe, recurrent_dropout=min(recipe.recurrent_dropout, recipe.dropout))


def _layout(kind: str, size: int, options: NetworkOptions, recipe: Recipe) -> Layout:
    window = (options.window or DEFAULT_WINDOW) if kind == "window" else None
    return Layout(size, recipe.embedding, recipe.hidden, tied=not options.untied, window=window)


def _resumable(model: Model, kind: str, size: int, options: NetworkOptions) -> Network:
    if not isinstance(model, NETWORKS[kind]):
        raise OptionError(f"--resume needs a model of kind {kind}, and this one is of kind {model.kind}.")
    if model.size != size:
        raise OptionError("--resume needs the corpus to be read with the model's own vocabulary.")
    for name in ("window", "embedding", "hidden"):
        has = getattr(model.layout, name)
        if getattr(options, name) not in (None, has):
            raise OptionError(f"--resume keeps the model's --{name} of {has}; leave --{name} out.")
    if options.untied and model.layout.tied:
        raise OptionError("--resume keeps the model's tied weights; leave --untied out.")
    return model


def _check_limits(kind: str, layout: Layout, recipe: Recipe, positions: int) -> None:
    advice = "lower --embedding, --hidden or --max-vocab"
    blocks = NETWORKS[kind].blocks(layout)
    parameters = sum(block.parameters for block in blocks)
    if parameters > MAX_PARAMETERS:
        raise LimitError(
            f"This network has {parameters:,} parameters and the limit is {MAX_PARAMETERS:,}; {advice}."
        )
    # Every weight has a best copy. A dense one also has a gradient, Adam's averages and working copies.
    dense = sum(block.parameters for block in blocks if block.name not in TABLES)
    per_token = 6 * (layout.window or 2) * layout.embedding + (16 if kind == "lstm" else 8) * layout.hidden
    floats = 2 * parameters + 6 * dense + 2048 * (per_token + (recipe.rivals or layout.size))
    require_memory(4 * floats + 48 * positions, "Training this network", f"{advice}, or use less text")


def _settings(options: NetworkOptions, recipe: Recipe, *, resumed: bool) -> dict[str, object]:
    settings = {
        "preset": options.preset,
        "epochs": options.epochs if options.minutes else recipe.epochs,
        "minutes": options.minutes and float(options.minutes),
        "dropout": float(recipe.dropout),
        "learning_rate": float(recipe.learning_rate),
        "seed": options.seed,
        "resumed": resumed or None,
    }
    return {name: value for name, value in settings.items() if value is not None}
