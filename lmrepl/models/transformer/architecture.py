"""A transformer's sizes and switches, and the weights that they call for."""

from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

from lmrepl.ids import Array
from lmrepl.models.transformer.rotary import Rotary
from lmrepl.results.training import Block

# Named as in `Architecture.shapes`. A matrix is (outputs, inputs), and a bias is its matrix's name + ".bias".
Weights: TypeAlias = dict[str, Array]

_ROLES = {
    "E": "token embeddings",
    "P": "position embeddings",
    "attention_norm": "norm before attention",
    "qkv": "queries, keys and values",
    "query_norm": "norm of each head's query",
    "key_norm": "norm of each head's key",
    "attention_out": "joined heads to the residual stream",
    "attention_post_norm": "norm after attention",
    "feed_forward_norm": "norm before the feed-forward layer",
    "up": "into the feed-forward layer",
    "down": "out of the feed-forward layer",
    "feed_forward_post_norm": "norm after the feed-forward layer",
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
    rotary: Rotary | None = None  # None where positions are learnt
    parallel: bool = False  # attention and the feed-forward layer read the same input
    attention_bias: bool = True  # of the queries, keys and values
    attention_out_bias: bool = True
    feed_forward_bias: bool = True
    tied: bool = True  # U is E
    head_norms: bool = False  # each head's query and key are normed
    post_norms: bool = False  # each sublayer's output is normed too
    gain_offset: float = 0.0  # a norm's gain is its weight plus this
    embedding_scale: float = 1.0
    query_scale: float = 1.0  # beyond attention's own 1 / √head_size
    local_layers: tuple[int, ...] = ()  # their attention sees only the last `local_window` tokens
    local_window: int = 0
    local_rotary: Rotary | None = None

    def window_of(self, layer: int) -> int | None:
        """How many tokens a query sees, its own included. None is all of them."""
        return self.local_window if layer in self.local_layers else None

    def rotary_of(self, layer: int) -> Rotary | None:
        return self.local_rotary if layer in self.local_layers else self.rotary

    @property
    def qkv_sizes(self) -> tuple[int, int, int]:
        key_size = self.key_heads * self.head_size
        return self.heads * self.head_size, key_size, key_size

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Every weight, in the order of use. Those of the first layer begin with "0."."""
        shapes: dict[str, tuple[int, ...]] = {"E": (self.size, self.width)}
        if not self.rotary:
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
            if self.head_norms:
                add(f"{layer}.query_norm", (self.head_size,), norm_bias)
                add(f"{layer}.key_norm", (self.head_size,), norm_bias)
            add(f"{layer}.attention_out", (self.width, self.qkv_sizes[0]), self.attention_out_bias)
            add(f"{layer}.feed_forward_norm", (self.width,), norm_bias)
            add(f"{layer}.up", (up_size, self.width), self.feed_forward_bias)
            add(f"{layer}.down", (self.width, self.hidden), self.feed_forward_bias)
            if self.post_norms:
                add(f"{layer}.attention_post_norm", (self.width,), norm_bias)
                add(f"{layer}.feed_forward_post_norm", (self.width,), norm_bias)
        add("final_norm", (self.width,), norm_bias)
        if not self.tied:
            shapes["U"] = (self.size, self.width)
        return shapes

    @property
    def parameters(self) -> int:
        return sum(map(prod, self.shapes().values()))

    def settings(self) -> dict[str, object]:
        """The sizes and switches that `info` shows."""
        sizes = ("reach", "layers", "width", "heads", "key_heads", "head_size", "hidden", "activation")
        switches = ("gated", "norm", "epsilon", "parallel", "attention_bias", "feed_forward_bias", "tied")
        settings = {name: getattr(self, name) for name in (*sizes, *switches)}
        if self.rotary:
            settings |= {"rotary_size": self.rotary.size, "rotary_base": self.rotary.base}
        if self.local_layers:
            settings |= {"local_layers": len(self.local_layers), "local_window": self.local_window}
        return settings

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
