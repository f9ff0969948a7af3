"""How much a pretrained model is trained, and how: by its size and its text's, and never by the clock."""

import math
from dataclasses import dataclass

from lmrepl.limits import require_memory
from lmrepl.models.neural.options import NetworkOptions
from lmrepl.models.transformer.architecture import Architecture
from lmrepl.models.tuning.adapters import adapted_shapes

# The arithmetic that a preset may spend, in multiplications and additions, and its most passes over a text.
_OPERATIONS = {"quick": 6e12, "standard": 2e13, "best": 1e14}
_MOST_EPOCHS = {"quick": 1, "standard": 2, "best": 3}  # more would learn a small text by heart
_FEWEST_TOKENS = 5000  # however large the model
_OPERATIONS_A_SECOND = 1.1e11  # on two cores of a recent processor


@dataclass(frozen=True)
class TuningRecipe:
    epochs: int
    tokens: int  # of the text, in each epoch
    learning_rate: float
    rank: int = 8
    batch: int = 256  # predictions for each update


def operations_per_token(architecture: Architecture) -> int:
    """A weight costs two on the way forward, and two more as the gradient passes back through it."""
    return 4 * (_adapted_weights(architecture) + architecture.size * architecture.width)


def _adapted_weights(architecture: Architecture) -> int:
    return sum(map(math.prod, adapted_shapes(architecture).values()))


def choose_recipe(architecture: Architecture, options: NetworkOptions, tokens: int) -> TuningRecipe:
    """Of a long text, a preset reads only a random part. --epochs and --minutes are not held to that."""
    budget = max(int(_OPERATIONS[options.preset] / operations_per_token(architecture)), _FEWEST_TOKENS)
    epochs = options.epochs or max(min(budget // tokens, _MOST_EPOCHS[options.preset]), 1)
    return TuningRecipe(
        epochs=epochs,
        tokens=tokens if options.epochs or options.minutes else min(tokens, budget),
        learning_rate=options.learning_rate or 0.005,
    )


def expected_seconds(architecture: Architecture, recipe: TuningRecipe) -> float:
    return recipe.epochs * recipe.tokens * operations_per_token(architecture) / _OPERATIONS_A_SECOND


def check_memory(architecture: Architecture, recipe: TuningRecipe, name: str) -> None:
    """Beyond the model itself: a batch's forward pass and logits, or else the merged matrices."""
    each_layer = 8 * architecture.width + 5 * architecture.hidden + 3 * sum(architecture.qkv_sizes)
    each_layer += architecture.heads * recipe.batch
    layers = architecture.layers + 2
    batch = 3 * recipe.batch // 2 * (layers * each_layer + architecture.size)
    floats = max(batch, _adapted_weights(architecture))
    require_memory(4 * floats, f"Fine-tuning {name}", "close other programs, or choose a smaller model")
