"""A transformer's sizes and switches, and the weights that they call for."""

from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

from lmrepl.ids import Array
from lmrepl.results.training import Block

# Named as in `Architecture.shapes`. A matrix is (outputs, inputs), and a bias is its matrix's name + ".bias".
Weights: TypeAlias = dict[str, Array]

_ROLES = {
    "E": "token embeddings",
    "P": "position embeddings",
    "attention_norm": "norm before attention",
    "qkv": "queries, keys and values",
    "attention_out": "joined heads to the residual stream",
    "feed_forward_norm": "norm before the feed-forward layer",
    "up": "into the feed-forward layer",
    "down": "out of the feed-forward layer",
    "final_norm": "norm after the last layer",
    "U": "residual stream to logits",
}


@dataclass(frozen=True)
class Architecture:
    """The defaults are GPT-2's."""

    size: int  # V, the number of ids
    reach: int  # the most tokens that attention sees
    layers: int
    width: int  # of the residual stream
    heads: int
    key_heads: int  # fewer than `heads` where a group of query heads shares its keys and values
    head_size: int
    hidden: int  # the width of the feed-forward layer
    activation: str = "gelu_tanh"  # a key of ACTIVATIONS
    gated: bool = False  # the activation multiplies a second projection
    norm: Literal["layer", "rms"] = "layer"
    epsilon: float = 1e-5
    rotary_size: int = 0  # how much of each head is rotated; 0 where positions are learnt
    rotary_base: float = 10_000.0
    parallel: bool = False  # attention and the feed-forward layer read the same input
    attention_bias: bool = True
    feed_forward_bias: bool = True
    tied: bool = True  # U is E

    @property
    def qkv_sizes(self) -> tuple[int, int, int]:
        key_size = self.key_heads * self.head_size
        return self.heads * self.head_size, key_size, key_size

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Every weight, in the order of use. Those of the first layer begin with "0."."""
        shapes: dict[str, tuple[int, ...]] = {"E": (self.size, self.width)}
        if not self.rotary_size:
            shapes["P"] = (self.reach, self.width)

        def add(name: str, shape: tuple[int, ...], bias: bool) -> None:
            shapes[name] = shape
            if bias:
                shapes[f"{name}.bias"] = shape[:1]

        norm_bias = self.norm == "layer"
        up_size = 2 * self.hidden if self.gated else self.hidden
        for layer in range(self.layers):
            add(f"{layer}.attention_norm", (self.width,), norm_bias)
            add(f"{layer}.qkv", (sum(self.qkv_sizes), self.width), self.attention_bias)
            add(f"{layer}.attention_out", (self.width, self.qkv_sizes[0]), self.attention_bias)
            add(f"{layer}.feed_forward_norm", (self.width,), norm_bias)
            add(f"{layer}.up", (up_size, self.width), self.feed_forward_bias)
            add(f"{layer}.down", (self.width, self.hidden), self.feed_forward_bias)
        add("final_norm", (self.width,), norm_bias)
        if not self.tied:
            shapes["U"] = (self.size, self.width)
        return shapes

    @property
    def parameters(self) -> int:
        return sum(map(prod, self.shapes().values()))

    def blocks(self) -> tuple[Block, ...]:
        """One block for each role: the layers are stacked, and a bias is counted with its matrix."""
        shapes = self.shapes()
        blocks = []
        for name, role in _ROLES.items():
            first, stack = (name, ()) if name in shapes else (f"0.{name}", (self.layers,))
            if first in shapes:
                each = prod(shapes[first]) + prod(shapes.get(f"{first}.bias", (0,)))
                blocks.append(Block(name, (*stack, *shapes[first]), prod(stack) * each, role))
        return tuple(blocks)
