"""Sizes and training settings, from the counts of tokens and types alone."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from lmrepl.models.neural.options import PRESET_TOKENS, StandardPreset

# Up to this many types, which covers character models, training uses the exact softmax.
MOST_EXACT_TYPES = 5000

# What all kinds share of the standard preset, at each of PRESET_TOKENS.
_BATCH = (32, 256, 512, 1024, 1024, 2048)
_DROPOUT = (0.3, 0.3, 0.25, 0.1, 0.1, 0.0)
# Each update moves a word's vector by about _TABLE_RATE, and shrinks every one by _TABLE_SHRINK.
_TABLE_RATE = (0.01, 0.03, 0.04, 0.06, 0.06, 0.04)
_TABLE_SHRINK = (4e-3, 4e-3, 2.5e-3, 1.3e-3, 7e-4, 2e-4)

_LONG_TEXT = 300_000  # tokens

FEWEST_UPDATES = 100  # or a text of a few sentences would not be learnt at all
# In an epoch. A batch's row begins with no memory, so many short rows would teach words out of context.
_FEWEST_BATCHES = 8


@dataclass(frozen=True)
class Recipe:
    embedding: int
    hidden: int
    epochs: int
    batch: int  # predictions for each update
    negatives: int  # words that the sampled softmax draws for a batch; 0 is the exact softmax
    learning_rate: float  # at its peak
    table_rate: float  # how many times faster than that E and U learn
    table_decay: float  # the weight decay of E and U
    dropout: float  # of the embeddings read, and of h
    recurrent_dropout: float = 0.0  # of the entries of W_h
    hidden_inputs: float = 0.01  # the least share of words read as <unk>, so that it learns to read past one
    more_sizes: dict[str, int] = field(default_factory=dict)  # of the kind's own layout
    muon: bool = False  # it takes Adam's place for the dense matrices


def interpolated(values: tuple[float, ...], tokens: int) -> float:
    """`values` are given at each of PRESET_TOKENS."""
    return float(np.interp(np.log(tokens), np.log(PRESET_TOKENS), values))


def has_no_rare_words(tokens: int, types: int) -> bool:
    """Characters, or a toy grammar."""
    return tokens > 120 * types


def preset_recipe(standard: StandardPreset, preset: str, tokens: int, types: int) -> Recipe:
    def at_this_size(values: tuple[float, ...]) -> float:
        return interpolated(values, tokens)

    width, epochs = at_this_size(standard.widths), at_this_size(standard.epochs)
    batch, dropout, negatives = at_this_size(_BATCH), at_this_size(_DROPOUT), 512
    shrink = at_this_size(_TABLE_SHRINK)
    if has_no_rare_words(tokens, types):  # there is little to overfit
        dropout, shrink = min(dropout, 0.05), min(shrink, 5e-4)
    if preset == "quick":
        width, epochs, dropout = width * 2 / 3, epochs / 3, max(dropout - 0.1, 0)
    elif preset == "best":
        width, epochs, dropout = width * 5 / 3, epochs * 8 / 3, dropout + 0.15
        batch, negatives, shrink = batch * 2, negatives * 2, shrink * 1.5
    batch = min(batch, tokens / _FEWEST_BATCHES)
    epochs = max(epochs, FEWEST_UPDATES / math.ceil(tokens / rounded(batch)))
    rate = standard.learning_rate
    return Recipe(
        embedding=rounded(min(width, types)),  # a few dozen characters need no wide embeddings
        hidden=rounded(width),
        epochs=max(round(epochs), 1),
        batch=rounded(batch),
        negatives=negatives if types > MOST_EXACT_TYPES else 0,
        learning_rate=rate,
        table_rate=at_this_size(_TABLE_RATE) / rate,
        table_decay=shrink / rate,
        dropout=round(dropout, 2),
        recurrent_dropout=0.1 if preset == "best" else 0.0,
    )


def for_documents(recipe: Recipe, preset: str, tokens: int, types: int) -> Recipe:
    """A recurrent network's recipe where its memory runs across sentences."""
    few_types = has_no_rare_words(tokens, types)
    if tokens < _LONG_TEXT:
        # A word two sentences back leaves a faint gradient, which Muon follows and Adam does not.
        recipe = replace(_with_rate(recipe, 3), muon=True)
        # With no rare words it would hardly meet <unk>, which `explain` puts in the place of each word.
        return replace(recipe, hidden_inputs=0.05) if few_types else recipe
    # A long text has more to teach than its sentences alone, and more to overfit.
    if preset == "standard":
        recipe = replace(recipe, epochs=round(recipe.epochs * 4 / 3))
    if few_types:  # tuned on Tiny Shakespeare's characters
        recipe = replace(
            recipe, hidden=rounded(recipe.hidden * 7 / 6), learning_rate=recipe.learning_rate * 1.75
        )
        recipe = replace(recipe, table_rate=recipe.table_rate / 3, table_decay=0.05)
        if preset == "best":
            epochs = round(recipe.epochs * 3 / 4)
            recipe = replace(recipe, epochs=epochs, batch=recipe.batch // 2, dropout=recipe.dropout / 2)
    elif preset == "best":  # tuned on the Penn Treebank
        recipe = replace(
            recipe,
            epochs=round(recipe.epochs * 5 / 4),
            batch=rounded(recipe.batch * 3 / 4),
            negatives=recipe.negatives * 3 // 4,
            dropout=round(recipe.dropout + 0.05, 2),
            recurrent_dropout=0.2,
        )
    return recipe


def _with_rate(recipe: Recipe, times: float) -> Recipe:
    """The dense matrices learn so many times as fast, and the tables as before."""
    return replace(
        recipe,
        learning_rate=recipe.learning_rate * times,
        table_rate=recipe.table_rate / times,
        table_decay=recipe.table_decay / times,
    )


def rounded(count: float) -> int:
    """To a multiple of 32, which matrix products are fastest at."""
    return 32 * max(round(count / 32), 1)
