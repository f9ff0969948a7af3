"""An n-gram model's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lmrepl.errors import LimitError, OptionError
from lmrepl.limits import MAX_CONTEXT
from lmrepl.models.ngram.smoothing import ADD_K, KATZ, KNESER_NEY, MLE, WITTEN_BELL, Smoothing

SMOOTHINGS = {
    "kneser-ney": KNESER_NEY,
    "mle": MLE,
    "add-k": ADD_K,
    "witten-bell": WITTEN_BELL,
    "katz": KATZ,
}
OTHER_NAMES = {"laplace": "add-k"}  # whose k is 1 unless it is given


@dataclass(frozen=True)
class NgramOptions:
    order: int = 3
    smoothing: str = "kneser-ney"
    k: float | None = None  # None for the smoothing's default
    prune: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "prune", _thresholds(self.prune))  # a person types them as "0,1,1"
        object.__setattr__(self, "smoothing", OTHER_NAMES.get(self.smoothing, self.smoothing))
        if self.order < 1:
            raise OptionError("--order must be at least 1.")
        if self.order > MAX_CONTEXT:
            raise LimitError(f"--order can be at most {MAX_CONTEXT}; for longer contexts, train an lstm.")
        if self.smoothing not in SMOOTHINGS:
            raise OptionError(f"--smoothing must be one of {', '.join(SMOOTHINGS)}.")
        for option, given in (("k", self.k is not None), ("prune", self.prune)):
            if given and option not in self.method.options:
                users = [name for name, method in SMOOTHINGS.items() if option in method.options]
                raise OptionError(f"--{option} is only used with --smoothing {' or '.join(users)}.")
        if self.k is not None and not 1e-12 <= self.k <= 1e12:
            raise OptionError("--k must be above 0 (from 1e-12 to 1e12); for none, use --smoothing mle.")
        if self.prune:
            self._check_prune()

    @property
    def method(self) -> Smoothing:
        return SMOOTHINGS[self.smoothing]

    @property
    def own(self) -> dict[str, Any]:
        """The smoothing's options, each as given or else its default."""
        return {name: getattr(self, name) or default for name, default in self.method.options.items()}

    def _check_prune(self) -> None:
        if self.prune[0] != 0:
            raise OptionError("--prune must begin with 0; to drop rare words, use --min-count.")
        if any(later < earlier for earlier, later in pairwise(self.prune)):
            raise OptionError("--prune thresholds must never decrease, as in 0,1,1.")
        if len(self.prune) > self.order:
            raise OptionError(f"--prune has more thresholds than the {self.order} orders; raise --order.")

    def threshold(self, order: int) -> int:
        """N-grams of this order that occur no more often than this are dropped."""
        return self.prune[min(order, len(self.prune)) - 1] if self.prune else 0


def _thresholds(prune: str | Sequence[int]) -> tuple[int, ...]:
    try:
        return tuple(map(int, prune.split(",") if isinstance(prune, str) else prune))
    except (TypeError, ValueError):
        raise OptionError("--prune takes whole numbers between commas, as in 0,1,1.") from None
