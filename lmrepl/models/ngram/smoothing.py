"""The smoothings, a record each. Formulas follow Chen and Goodman (1998).

Each frees some probability in every context h, by taking a discount from the counts or by adding to
their total. The word w keeps (c(h w) - discount) / (c(h) + added), and the rest is h's leftover.
Training does this for many contexts at once, and `explain` does it again for one context.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from lmrepl.ids import Array

Discounts = tuple[float, ...]  # taken from counts of 1, 2, ...


class Order:
    """The n-grams `context word` of one order, for some of its contexts."""

    def __init__(self, counts: Array, contexts: Array, context_total: int, words: int) -> None:
        self.counts = counts  # (n,) c(context word), adjusted if the smoothing asks for that
        self.contexts = contexts  # (n,) the context of each, as an index
        self.context_total = context_total  # how many contexts there are
        self.words = words  # how many words can be predicted

    def sum_by_context(self, values: Array) -> Array:
        """(n,) -> (contexts,) float64"""
        return np.bincount(self.contexts, values, self.context_total).astype(np.float64, copy=False)

    @cached_property
    def totals(self) -> Array:
        """(contexts,) c(context)"""
        return self.sum_by_context(self.counts)


class Freed(NamedTuple):
    taken: Array | None = None  # (n,) from each n-gram's count
    added: Array | float = 0.0  # (contexts,) to each context's total


@dataclass(frozen=True)
class Smoothing:
    title: str
    free: Callable[[Order, Discounts, Mapping[str, Any]], Freed]  # the mapping has its own options
    # Who gets the leftover: all words as the order below has them, only the words that never followed
    # the context, or all words evenly, so that shorter contexts play no part.
    leftover: Literal["interpolated", "backed off", "uniform"]
    rule: str  # the formula in words
    # The formula for `explain` to fill in. It may name count, discount, total, added, backoff, below (the
    # word's probability in the order below), words, and the smoothing's options.
    arithmetic: str
    options: Mapping[str, object] = field(default_factory=dict)  # its fields of NgramOptions, with defaults
    # From a whole order's counts; None where it cannot.
    estimate_discounts: Callable[[Array], Discounts | None] = lambda counts: ()
    fixed_discounts: Discounts = ()  # for an order whose own cannot be estimated
    adjusts_counts: bool = False  # below the top order, it counts the different words before an n-gram
    gives_zeros: bool = False  # it frees nothing, and has no answer in a new context

    def probabilities(self, order: Order, freed: Freed, lower: Array | float) -> tuple[Array, Array]:
        """(n,) P(w | h), and (contexts,) back-off weights. `lower` is P(w | h') for each n-gram."""
        totals, spared, kept = order.totals + freed.added, freed.added, order.counts
        if freed.taken is not None:
            spared, kept = spared + order.sum_by_context(freed.taken), kept - freed.taken
        leftover = np.divide(spared, totals, out=np.ones(len(totals)), where=totals > 0)
        probs = totals[order.contexts]
        np.divide(kept, probs, out=probs)
        if self.leftover != "backed off":
            probs += leftover[order.contexts] * lower
            return probs, leftover
        occurred = order.counts > 0
        unseen_below = 1 - order.sum_by_context(lower * occurred)
        alpha = np.divide(leftover, unseen_below, out=np.ones(len(leftover)), where=leftover > 0)
        return np.where(occurred, probs, alpha[order.contexts] * lower), alpha


MLE = Smoothing(
    title="unsmoothed",
    free=lambda order, discounts, options: Freed(),
    leftover="uniform",
    rule="P = count / context count.",
    arithmetic="{count} / {total}",
    gives_zeros=True,
)

ADD_K = Smoothing(
    title="add-k",
    free=lambda order, discounts, options: Freed(added=options["k"] * order.words),
    leftover="uniform",
    rule="P = (count + k) / (context count + k × vocabulary).",
    arithmetic="({count} + {k:g}) / ({total} + {k:g} × {words})",
    options={"k": 1.0},
)

WITTEN_BELL = Smoothing(
    title="Witten-Bell",
    free=lambda order, discounts, options: Freed(added=order.sum_by_context(order.counts > 0)),
    leftover="interpolated",
    rule="P = count / (context count + kinds of follower) + back-off × the order below.",
    arithmetic="{count} / ({total} + {added}) + {backoff} × {below}",
)


def _counts_of_counts(counts: Array, largest: int) -> list[int]:
    """Item r is how many n-grams have the count r."""
    return [int(np.count_nonzero(counts == r)) for r in range(largest + 1)]


def _kneser_ney_discounts(counts: Array) -> Discounts | None:
    """For adjusted counts of 1, 2, and 3 or more (Chen and Goodman's equation 26)."""
    n = _counts_of_counts(counts, 4)
    if not (n[1] and n[2] and n[3]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = tuple(r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3))
    return discounts if min(discounts) > 0 else None


KNESER_NEY = Smoothing(
    title="Kneser-Ney",
    free=lambda order, discounts, options: Freed(np.array([0, *discounts]).take(order.counts, mode="clip")),
    leftover="interpolated",
    rule="P = (adjusted − discount) / adjusted total + back-off × the order below. Below the top order, "
    "the adjusted count is how many different words precede the n-gram.",
    arithmetic="({count} − {discount}) / {total} + {backoff} × {below}",
    options={"prune": ()},
    estimate_discounts=_kneser_ney_discounts,
    fixed_discounts=(0.5, 1.0, 1.5),  # lmplz's
    adjusts_counts=True,
)

_KATZ_LARGEST_DISCOUNTED = 5
_KATZ_FIXED_DISCOUNT = 0.5


def _katz_discounts(counts: Array) -> Discounts | None:
    """A count r up to 5 keeps the share d(r) = (r*/r - A) / (1 - A).

    Good-Turing's r* is (r + 1) n(r + 1) / n(r), and A is 6 n(6) / n(1).
    """
    top = _KATZ_LARGEST_DISCOUNTED
    n = _counts_of_counts(counts, top + 1)
    if not all(n[1:]) or (a := (top + 1) * n[top + 1] / n[1]) >= 1:
        return None
    shares = [((r + 1) * n[r + 1] / n[r] / r - a) / (1 - a) for r in range(1, top + 1)]
    return tuple(r - d * r for r, d in enumerate(shares, 1)) if all(0 < d <= 1 for d in shares) else None


def _katz_free(order: Order, discounts: Discounts, options: Mapping[str, Any]) -> Freed:
    """A context must free something if any word never followed it, and nothing if all did."""
    taken = np.array([0, *discounts, 0]).take(order.counts, mode="clip")
    occurred = order.counts > 0
    frees_nothing = order.sum_by_context(taken) == 0
    taken[frees_nothing[order.contexts] & occurred] = _KATZ_FIXED_DISCOUNT
    nothing_unseen = order.sum_by_context(occurred) == order.words
    taken[nothing_unseen[order.contexts]] = 0
    return Freed(taken)


KATZ = Smoothing(
    title="Katz",
    free=_katz_free,
    leftover="backed off",
    rule="P = (count − discount) / context count, or, with no count, back-off × the order below.",
    arithmetic="({count} − {discount}) / {total}",
    estimate_discounts=_katz_discounts,
    fixed_discounts=(_KATZ_FIXED_DISCOUNT,) * _KATZ_LARGEST_DISCOUNTED,
)
