"""What a person may choose about a network's training, and what a kind chooses otherwise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lmrepl.errors import LimitError, OptionError
from lmrepl.limits import MAX_CONTEXT

PRESETS = ("quick", "standard", "best")

# The sizes of corpus at which a preset is listed. Between them it is interpolated in log(tokens).
PRESET_TOKENS = (200, 20_000, 130_000, 900_000, 2_000_000, 20_000_000)


class StandardPreset(NamedTuple):
    """A kind's own values in the standard preset, from which the other presets are scaled."""

    widths: tuple[int, ...]  # at each of PRESET_TOKENS
    epochs: tuple[int, ...]
    learning_rate: float


@dataclass(frozen=True)
class NetworkOptions:
    """None leaves the choice to the preset."""

    window: int | None = None
    layers: int | None = None
    heads: int | None = None
    embedding: int | None = None
    hidden: int | None = None
    untied: bool = False
    epochs: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    minutes: float | None = None
    preset: str = "standard"
    seed: int = 0
    threads: int | None = None  # None follows the machine's load

    def __post_init__(self) -> None:
        for name in ("window", "layers", "heads", "embedding", "hidden", "epochs", "threads"):
            value = getattr(self, name)
            if value is not None and not (_is_whole(value) and value >= 1):
                raise OptionError(f"--{name} must be a whole number, 1 or more.")
        for name in ("learning_rate", "minutes"):
            value = getattr(self, name)
            if value is not None and not (_is_number(value) and 0 < value < math.inf):
                raise OptionError(f"--{name.replace('_', '-')} must be a finite number above 0.")
        if self.dropout is not None and not (_is_number(self.dropout) and 0 <= self.dropout < 1):
            raise OptionError("--dropout must be at least 0 and below 1.")
        if self.preset not in PRESETS:
            raise OptionError("--preset must be quick, standard or best.")
        if not (_is_whole(self.seed) and self.seed >= 0):
            raise OptionError("--seed must be a whole number, 0 or more.")
        self.check_sizes()

    def check_sizes(self) -> None:
        if self.window is not None and self.window > MAX_CONTEXT:
            raise LimitError(
                f"--window can be at most {MAX_CONTEXT}; an rnn or lstm sees the whole sentence."
            )


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _is_number(value: object) -> bool:
    return _is_whole(value) or isinstance(value, float)
