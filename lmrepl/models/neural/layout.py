"""The sizes of a network, and the weights that follow from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from lmrepl.ids import Array
from lmrepl.results.training import Block

# Arrays by their textbook names: a network's weights, or the gradients of those.
Weights: TypeAlias = dict[str, Array]

# The second half of a layer. It takes the loss's gradient at the layer's output, stores the
# gradients of the layer's weights, and returns the gradient at the layer's input.
Backward: TypeAlias = Callable[[Array, Weights], Array]

# The weights that have a row for each word.
TABLES = ("E", "U", "b2")


@dataclass(frozen=True)
class Layout:
    size: int  # V
    embedding: int
    hidden: int
    tied: bool  # U is the embedding matrix E
    window: int | None = None  # None in a recurrent network

    @property
    def projected(self) -> bool:
        """Whether h must be brought to the embeddings' width before it can be compared with them."""
        return self.tied and self.embedding != self.hidden

    @property
    def output_table(self) -> str:
        """The name of the matrix that has a row for each word to predict."""
        return "E" if self.tied else "U"

    def blocks(self, hidden_layer: list[Block]) -> tuple[Block, ...]:
        """Every weight, from input to output, around those of one kind's hidden layer."""
        blocks = [block("E", (self.size, self.embedding), "an embedding for each word"), *hidden_layer]
        if self.projected:
            blocks.append(block("P", (self.embedding, self.hidden), "hidden layer to embedding width"))
        if not self.tied:
            blocks.append(block("U", (self.size, self.hidden), "hidden layer to a score for each word"))
        return (*blocks, block("b2", (self.size,), "output bias"))


def block(name: str, shape: tuple[int, ...], role: str) -> Block:
    return Block(name, shape, math.prod(shape), role)
