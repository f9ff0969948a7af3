"""The sizes of a network, and the weights that follow from them."""

import math
from dataclasses import dataclass, fields

from lmrepl.results.training import Block

# The weights that have a row for each word.
TABLES = ("E", "U", "b2")


@dataclass(frozen=True)
class Layout:
    """A kind with more sizes adds them in a subclass, as whole numbers named after their options."""

    size: int  # V
    embedding: int
    hidden: int
    tied: bool  # U is the embedding matrix E

    @classmethod
    def option_names(cls) -> list[str]:
        """The sizes that a person may choose."""
        return [each.name for each in fields(cls) if each.name not in ("size", "tied")]

    @property
    def output_width(self) -> int:
        """That of h."""
        return self.hidden

    @property
    def projected(self) -> bool:
        """Whether h must be brought to the embeddings' width before it can be compared with them."""
        return self.tied and self.embedding != self.output_width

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
            blocks.append(block("U", (self.size, self.output_width), "hidden layer to a score for each word"))
        return (*blocks, block("b2", (self.size,), "output bias"))


def block(name: str, shape: tuple[int, ...], role: str) -> Block:
    return Block(name, shape, math.prod(shape), role)
