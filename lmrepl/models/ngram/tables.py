"""The numbers that an n-gram model stores beside its keys, and the arrays that a file holds them in."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import checked
from lmrepl.models.ngram.smoothing import Smoothing
from lmrepl.models.ngram.trie import Trie


@dataclass(frozen=True)
class Tables:
    """In each list, item k is order k + 1, and is in the order of the trie's keys."""

    trie: Trie
    log_probs: list[Array]  # float32 log10 P(word | context), lower orders' shares included
    backoffs: list[Array]  # float32 log10 weight of an n-gram as a context; none at the top order
    counts: list[Array]  # none for an imported model
    adjusted: list[Array]  # Kneser-Ney's; none at the top order
    discounts: list[tuple[float, ...]]

    def smoothed_counts(self, order: int) -> Array:
        """The counts that the smoothing worked on."""
        return (self.adjusted if order <= len(self.adjusted) else self.counts)[order - 1]

    def arrays(self) -> dict[str, Array]:
        columns = {
            "keys": self.trie.keys,
            "log_probs": self.log_probs,
            "backoffs": self.backoffs,
            "counts": self.counts,
            "adjusted": self.adjusted,
        }
        arrays = {f"{k}.{name}": array for name in columns for k, array in enumerate(columns[name], 1)}
        del arrays["1.keys"]
        return arrays

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, Array],
        size: int,
        order: int,
        smoothing: Smoothing | None,
        discounts: list[tuple[float, ...]],
    ) -> Tables:
        keys = [np.arange(size, dtype=np.int64)]
        keys += [checked(arrays, f"{k}.keys", "i", (None,)) for k in range(2, order + 1)]
        if any(array.dtype != np.int64 for array in keys):
            raise ValueError("the keys are not 64-bit")

        def column(name: str, kinds: str, orders: int) -> list[Array]:
            return [checked(arrays, f"{k + 1}.{name}", kinds, keys[k].shape) for k in range(orders)]

        return cls(
            Trie(size, keys),
            column("log_probs", "f", order),
            column("backoffs", "f", order - 1),
            column("counts", "u", order if smoothing else 0),
            column("adjusted", "u", order - 1 if smoothing and smoothing.adjusts_counts else 0),
            discounts,
        )
