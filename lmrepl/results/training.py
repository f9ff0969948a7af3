"""What a model says about itself and its training."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Epoch:
    """One pass over the training text. It holds no time, because it is saved with the model."""

    epoch: int  # from 1
    loss: float  # mean training loss, in nats
    valid_perplexity: float | None  # None where there was too little text to hold any back
    kept: bool  # these are the weights that the model has

    @property
    def training_perplexity(self) -> float:
        """As measured during the epoch, so with dropout on and the weights still changing."""
        return math.exp(self.loss)


@dataclass(frozen=True)
class Progress:
    """Sent a few times a second while a network trains."""

    fraction: float  # of the whole run, 0 to 1
    epoch: int  # the one under way, from 1
    epochs: int | None  # None when a time budget decides
    loss: float  # recent training loss, in nats
    finished: Epoch | None = None  # set once for each epoch, when it has been validated


@dataclass(frozen=True)
class Block:
    """A weight matrix, or one order's table of n-grams."""

    name: str
    shape: tuple[int, ...]
    parameters: int
    role: str


@dataclass(frozen=True)
class Description:
    title: str  # such as "3-gram, Kneser-Ney"
    name: str  # a default name made from the settings, such as "ngram4-mle"
    settings: dict[str, object]
    blocks: tuple[Block, ...]
    history: tuple[Epoch, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def parameters(self) -> int:
        return sum(block.parameters for block in self.blocks)


@dataclass(frozen=True)
class Stage:
    """One step of a network's forward pass, with its real shape."""

    name: str  # such as "h"
    formula: str  # such as "tanh(W e + b1)"
    shape: tuple[int, ...]
