"""An n-gram model's settings."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from lmrepl.errors import LimitError, OptionError
from lmrepl.limits import MAX_CONTEXT

SMOOTHING_TITLES = {
    "kneser-ney": "Kneser-Ney",
    "mle": "unsmoothed",
    "add-k": "add-k",
    "witten-bell": "Witten-Bell",
    "katz": "Katz",
}
# These use the longest context alone, where the others turn to shorter ones.
ONE_ORDER_SMOOTHINGS = ("mle", "add-k")


@dataclass(frozen=True)
class NgramOptions:
    order: int = 3
    smoothing: str = "kneser-ney"
    k: float | None = None  # add-k's; 1 if not given
    prune: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.order < 1:
            raise OptionError("--order must be at least 1.")
        if self.order > MAX_CONTEXT:
            raise LimitError(f"--order can be at most {MAX_CONTEXT}; for longer contexts, train an lstm.")
        if self.smoothing not in SMOOTHING_TITLES:
            raise OptionError(f"--smoothing must be one of {', '.join(SMOOTHING_TITLES)}.")
        if self.k is not None and self.smoothing != "add-k":
            raise OptionError("--k is only used with --smoothing add-k.")
        if self.k is not None and not 1e-12 <= self.k <= 1e12:
            raise OptionError("--k must be above 0 (from 1e-12 to 1e12); for none, use --smoothing mle.")
        if self.prune:
            self._check_prune()

    def _check_prune(self) -> None:
        if self.smoothing != "kneser-ney":
            raise OptionError("--prune is only used with --smoothing kneser-ney.")
        if self.prune[0] != 0:
            raise OptionError("--prune must begin with 0; to drop rare words, use --min-count.")
        if any(later < earlier for earlier, later in pairwise(self.prune)):
            raise OptionError("--prune thresholds must never decrease, as in 0,1,1.")
        if len(self.prune) > self.order:
            raise OptionError(f"--prune has more thresholds than the {self.order} orders; raise --order.")

    def threshold(self, order: int) -> int:
        """N-grams of this order that occur no more often than this are dropped."""
        return self.prune[min(order, len(self.prune)) - 1] if self.prune else 0
