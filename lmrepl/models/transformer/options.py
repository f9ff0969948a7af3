"""What a person may choose about a transformer, beyond what all networks offer."""

from dataclasses import dataclass

from lmrepl.errors import LimitError, OptionError
from lmrepl.limits import MAX_ATTENTION, MAX_LAYERS
from lmrepl.models.neural.options import NetworkOptions


@dataclass(frozen=True)
class TransformerOptions(NetworkOptions):
    def check_sizes(self) -> None:
        if self.window and self.window > MAX_ATTENTION:
            raise LimitError(f"--window can be at most {MAX_ATTENTION:,} for a transformer.")
        if self.layers and self.layers > MAX_LAYERS:
            raise LimitError(f"--layers can be at most {MAX_LAYERS}.")
        if self.embedding and not can_share(self.embedding, self.heads or 1):
            raise OptionError(
                "The heads share a word's vector equally, with 2 numbers or more each; "
                "make --embedding a multiple of --heads, and at least twice it."
            )


def can_share(width: int, heads: int) -> bool:
    """A head needs a pair of numbers, as a position is a rotation."""
    return width % heads == 0 and width >= 2 * heads
