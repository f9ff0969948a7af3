"""What a word costs that the model's vocabulary lacks."""

import math

import numpy as np

from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Model

CHARGES = ("model", "penalty")


def penalise(model: Model, sentences: Sentences, log10: Array) -> None:
    """Caps an unlisted word's probability at a tenth of uniform, in place. log10: (positions,)

    Most models learn <unk> as a class of thousands of words. The class is likely, but one word of it is not.
    """
    if sentences.unlisted is not None and model.unknown_is_a_class:
        places = np.flatnonzero(sentences.unlisted)
        log10[places] = np.minimum(log10[places], -math.log10(10 * (model.size - 1)))
