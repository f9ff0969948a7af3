"""A transformer's presets, from the counts of tokens and types."""

import math
from typing import NamedTuple

from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.neural.recipe import (
    FEWEST_UPDATES,
    MOST_EXACT_TYPES,
    Recipe,
    has_no_rare_words,
    interpolated,
    rounded,
)
from lmrepl.models.transformer.options import can_share


class Preset(NamedTuple):
    """Each is given at the sizes of corpus in PRESET_TOKENS."""

    layers: tuple[int, ...]
    width: tuple[int, ...]
    window: tuple[int, ...]
    epochs: tuple[float, ...]
    batch: tuple[int, ...]
    dropout: tuple[float, ...]


_WORDS = Preset(
    layers=(2, 2, 2, 2, 2, 2),
    width=(32, 48, 64, 96, 96, 128),
    window=(32, 32, 64, 64, 64, 64),
    epochs=(20, 12, 5, 2, 1, 1),
    batch=(32, 256, 1024, 2048, 2048, 2048),
    dropout=(0.1, 0.1, 0.1, 0.05, 0.05, 0),
)
_BEST_FOR_WORDS = _WORDS._replace(
    width=(48, 64, 96, 128, 128, 192), epochs=(40, 20, 8, 5, 4, 2), dropout=(0.1, 0.2, 0.2, 0.1, 0.1, 0)
)
# A word is several characters, so these need to see further, and take long to overfit.
_CHARACTERS = _WORDS._replace(
    width=(32, 48, 64, 64, 64, 96),
    epochs=(20, 12, 4, 1, 1, 1),
    batch=(32, 256, 512, 1024, 1024, 2048),
    dropout=(0.1, 0.1, 0.05, 0, 0, 0),
)
_BEST_FOR_CHARACTERS = _BEST_FOR_WORDS._replace(
    layers=(2, 2, 3, 3, 4, 4),
    window=(32, 64, 64, 128, 128, 128),
    epochs=(40, 20, 8, 3, 2, 1),
    dropout=(0.1, 0.1, 0.1, 0, 0, 0),
)

_HEADS = 4  # with two, some seeds never find the one distant word that matters
_HIDDEN_PER_WIDTH = 3
# Each update moves a token's vector by about the rate, and shrinks every one by the shrink.
_WORD_RATE, _WORD_SHRINK = (0.01, 0.01, 0.03, 0.04, 0.04, 0.04), (1e-3, 1e-3, 1.5e-3, 1.5e-3, 7e-4, 2e-4)
_CHARACTER_RATE, _CHARACTER_SHRINK = (0.01,) * 6, (1e-3, 1e-3, 3e-4, 1e-4, 1e-4, 1e-4)


def transformer_recipe(options: NetworkOptions, tokens: int, types: int) -> Recipe:
    characters = has_no_rare_words(tokens, types)
    standard, best = (_CHARACTERS, _BEST_FOR_CHARACTERS) if characters else (_WORDS, _BEST_FOR_WORDS)
    preset = best if options.preset == "best" else standard
    layers, width, window, epochs, batch, dropout = (interpolated(values, tokens) for values in preset)
    if options.preset == "quick":
        width, epochs = width * 2 / 3, epochs / 3
    epochs = max(epochs, FEWEST_UPDATES / math.ceil(tokens / rounded(batch)))
    embedding, heads = _width_and_heads(options, 16 * max(round(width / 16), 2))
    rate = 0.008 if options.preset == "best" else 0.01
    return Recipe(
        embedding=embedding,
        hidden=_HIDDEN_PER_WIDTH * embedding,
        epochs=max(round(epochs), 1),
        batch=rounded(batch),
        negatives=512 if types > MOST_EXACT_TYPES else 0,
        learning_rate=rate,
        table_rate=interpolated(_CHARACTER_RATE if characters else _WORD_RATE, tokens) / rate,
        table_decay=interpolated(_CHARACTER_SHRINK if characters else _WORD_SHRINK, tokens) / rate,
        dropout=round(dropout, 2),
        more_sizes={"layers": round(layers), "heads": heads, "window": rounded(window)},
        muon=True,
    )


def _width_and_heads(options: NetworkOptions, preset_width: int) -> tuple[int, int]:
    """Whichever the options leave open is chosen so that the heads share the width equally."""
    if options.heads:
        head_size = max(math.ceil(preset_width / options.heads), 2)
        return options.embedding or head_size * options.heads, options.heads
    width = options.embedding or preset_width
    return width, max(heads for heads in range(1, _HEADS + 1) if can_share(width, heads))
