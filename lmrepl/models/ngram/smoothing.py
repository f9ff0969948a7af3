"""The smoothings. Each splits one order's probability between seen n-grams and everything else.

Formulas follow Chen and Goodman (1998). `estimate` hands the leftover to the order below.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmrepl.ids import Array

KNESER_NEY_FALLBACK = (0.5, 1.0, 1.5)  # lmplz's
KATZ_LARGEST_DISCOUNTED = 5
KATZ_FALLBACK = 0.5


@dataclass(frozen=True)
class Order:
    """The n-grams `context word` of one order."""

    counts: Array  # (n,) c(context word); for Kneser-Ney, the adjusted count
    contexts: Array  # (n,) the context of each, as an index
    context_total: int  # how many contexts there are
    words: int  # how many words can be predicted

    def sum_by_context(self, values: Array) -> Array:
        """(n,) -> (contexts,) float64"""
        return np.bincount(self.contexts, values, self.context_total).astype(np.float64, copy=False)

    @cached_property
    def totals(self) -> Array:
        """(contexts,) c(context)"""
        return self.sum_by_context(self.counts)

    def counts_of_counts(self, largest: int) -> list[int]:
        """Item r is how many n-grams have the count r."""
        return [int(np.count_nonzero(self.counts == r)) for r in range(largest + 1)]


@dataclass(frozen=True)
class Shares:
    seen: Array  # (n,) the probability that each n-gram keeps
    leftover: Array  # (contexts,) what remains; 1 for a context that never occurred
    discounts: tuple[float, ...] = ()  # taken from counts of 1, 2, ...
    fell_back: bool = False  # the discounts could not be estimated


def mle(order: Order) -> Shares:
    """P(w | h) = c(h w) / c(h)"""
    return _share(order, kept=order.counts, spared=np.zeros(order.context_total), total=order.totals)


def add_k(order: Order, k: float) -> Shares:
    """P(w | h) = (c(h w) + k) / (c(h) + k V), the k V being spread evenly over all V words."""
    added = np.full(order.context_total, k * order.words)
    return _share(order, kept=order.counts, spared=added, total=order.totals + added)


def witten_bell(order: Order) -> Shares:
    """P(w | h) = (c(h w) + T(h) P(w | h')) / (c(h) + T(h)), where T(h) different words follow h."""
    types = order.sum_by_context(order.counts > 0)
    return _share(order, kept=order.counts, spared=types, total=order.totals + types)


def kneser_ney(order: Order, pruned: Array | None = None) -> Shares:
    """P(w | h) = (a(h w) - D) / a(h) + gamma(h) P(w | h'), where gamma(h) is all that D took.

    D is one of three discounts, for adjusted counts a of 1, 2, and 3 or more (their equation 26).
    A `pruned` n-gram gives up its whole count.
    """
    n = order.counts_of_counts(4)
    discounts: tuple[float, ...] = ()
    if n[1] and n[2] and n[3]:
        y = n[1] / (n[1] + 2 * n[2])
        discounts = tuple(r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3))
    fell_back = not discounts or min(discounts) <= 0
    if fell_back:
        discounts = KNESER_NEY_FALLBACK
    taken = np.array([0, *discounts]).take(order.counts, mode="clip")
    if pruned is not None:
        taken[pruned] = order.counts[pruned]
    shares = _share(order, kept=order.counts - taken, spared=order.sum_by_context(taken), total=order.totals)
    return Shares(shares.seen, shares.leftover, discounts, fell_back)


def katz(order: Order) -> Shares:
    """P(w | h) = d(r) r / c(h) for a count r > 0; the rest goes to the words never seen after h.

    d(r) = (r*/r - A) / (1 - A) up to r = 5, with Good-Turing's r* = (r + 1) n(r + 1) / n(r) and
    A = 6 n(6) / n(1).
    """
    top = KATZ_LARGEST_DISCOUNTED
    n = order.counts_of_counts(top + 1)
    ratios = []
    if all(n[1:]) and (a := (top + 1) * n[top + 1] / n[1]) < 1:
        ratios = [((r + 1) * n[r + 1] / n[r] / r - a) / (1 - a) for r in range(1, top + 1)]
    fell_back = not ratios or not all(0 < d <= 1 for d in ratios)
    discounts = (KATZ_FALLBACK,) * top if fell_back else tuple(r - d * r for r, d in enumerate(ratios, 1))
    taken = np.array([0, *discounts, 0]).take(order.counts, mode="clip")

    occurred = order.counts > 0
    frees_nothing = order.sum_by_context(taken) == 0
    taken[frees_nothing[order.contexts] & occurred] = KATZ_FALLBACK
    nothing_unseen = order.sum_by_context(occurred) == order.words
    taken[nothing_unseen[order.contexts]] = 0
    shares = _share(order, kept=order.counts - taken, spared=order.sum_by_context(taken), total=order.totals)
    return Shares(shares.seen, shares.leftover, discounts, fell_back)


def _share(order: Order, kept: Array, spared: Array, total: Array) -> Shares:
    """Turns counts into probabilities. kept: (n,); spared and total: (contexts,)"""
    leftover = np.divide(spared, total, out=np.ones(len(total)), where=total > 0)
    seen = total[order.contexts]
    return Shares(np.divide(kept, seen, out=seen), leftover)
