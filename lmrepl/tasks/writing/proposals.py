"""The two sources of a draft's next token: passages of the corpus, and the model's own table."""

from collections.abc import Sequence

import numpy as np

from lmrepl.ids import Array
from lmrepl.tasks.writing.constraints import Drafts
from lmrepl.tasks.writing.decode import LEAST_PROBABILITY, Ask, Proposal
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.tuning import TUNED

_LEAST_SHARE = 1e-3  # of the best token's weight; the constraints seldom leave only tokens below it


class Passages(Proposal):
    """Each draft follows one planned route, and starts behind by the cost of its joins."""

    def __init__(self, routes: Sequence[Array], costs: Array, end_id: int) -> None:
        self.head_starts = -TUNED.route_cost * costs
        self._routes = np.full((len(routes), max(map(len, routes)) + 1), end_id)
        for row, route in zip(self._routes, routes, strict=True):
            row[: len(route)] = route

    def propose(self, drafts: Drafts, ask: Ask) -> tuple[Array, Array, Array, Array]:
        rows, tokens = np.arange(len(drafts.origin)), self._routes[drafts.origin, drafts.tokens.shape[1]]
        return rows, tokens, ask.probs_of(rows, tokens), np.ones(len(rows))


class Likeliest(Proposal):
    """The head of the model's table as the material leans it, and the tokens that constraints may pull."""

    def __init__(
        self, material: Material, read: list[int], offers: list[int], voice: float, resamples: bool
    ) -> None:
        """`read` is all that the model has read before the drafts."""
        self._material, self._read, self._offers, self._voice = material, read[-8:], offers, voice
        self.head_starts, self.resamples = np.zeros(material.drafts), resamples and material.drafts > 1

    def propose(self, drafts: Drafts, ask: Ask) -> tuple[Array, Array, Array, Array]:
        material, table = self._material, ask.table()
        weights = table * material.preferences(drafts.after(self._read), self._voice)
        best = np.where(material.is_end, 0, weights).max(axis=1, keepdims=True)
        likely = weights > _LEAST_SHARE * best
        likely[:, self._offers] = True
        rows, tokens = np.nonzero(likely)
        weights = np.maximum(weights[rows, tokens], LEAST_PROBABILITY, dtype=float)
        return rows, tokens, table[rows, tokens], weights
