"""The one loop that grows drafts of sentences: propose, mask, draw, resample, finish.

Drafts are rows of arrays, and particles in the sense of a particle filter: at each token, copies of the best
may take the places of the worst.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array
from lmrepl.models.base import Model, State
from lmrepl.tasks.draw import DrawOptions, draw_among
from lmrepl.tasks.writing.constraints import Candidates, Constraint, Drafts
from lmrepl.tasks.writing.material import Material
from lmrepl.tasks.writing.tuning import TUNED

LEAST_PROBABILITY = 1e-9  # an unsmoothed model can give zero to a word that the corpus allows


class Ask(NamedTuple):
    """What a proposal may ask the model about its own drafts."""

    table: Callable[[], Array]  # (n, V)
    probs_of: Callable[[Array, Array], Array]  # of (m,) tokens in their (m,) rows


class Proposal(ABC):
    head_starts: Array  # (n,) a merit for each draft that it begins with
    resamples = False

    @abstractmethod
    def propose(self, drafts: Drafts, ask: Ask) -> tuple[Array, Array, Array, Array]:
        """(m,) sorted rows, tokens for them, the model's probability of each, and its weight in the draw."""


class Finished(NamedTuple):
    tokens: list[int]  # without an end
    probs: list[float]  # the model's, of each
    merit: float
    state: State  # after them


@dataclass
class Search:
    """One try at one sentence."""

    material: Material
    proposal: Proposal
    constraints: Sequence[Constraint]
    state: State  # one row, which has read all before the first new token
    drafts: Drafts
    options: DrawOptions
    rng: np.random.Generator  # its text's own, so that the seed alone gives that again
    on_token: Callable[[list[int], list[float]], None] | None = None
    finished: list[Finished] = field(default_factory=list)

    def step(self, ask: Ask, state_of: Callable[[int], State]) -> Array:
        """Adds a token to each draft or finishes it. Gives the rows that the new drafts come from."""
        drafts, traits = self.drafts, self.material.traits
        rows, tokens, probs, weights = self.proposal.propose(drafts, ask)
        candidates = Candidates(rows, tokens, self._ends(rows, tokens))
        factors = np.ones(len(rows))
        for constraint in self.constraints:
            factors *= constraint.weigh(drafts, candidates)
        weights = weights * factors
        chosen = self._draw(rows, weights)
        rows, tokens, probs, ends = rows[chosen], tokens[chosen], probs[chosen], candidates.ends[chosen]

        gains = np.log2(probs + LEAST_PROBABILITY) + self.material.rarity[tokens]
        is_pause = ~(traits.lexical[tokens] | traits.stops[tokens] | ends) & (traits.words[tokens] == 0)
        gains = np.minimum(gains, TUNED.most_merit) + TUNED.stumble * np.minimum(gains, 0)
        gains -= TUNED.pause * is_pause
        drafts.bits[rows] += gains + np.log2(np.minimum(factors[chosen], 1))
        merits = drafts.bits / (drafts.tokens.shape[1] + 1) + self.proposal.head_starts[drafts.origin]
        for row in rows[ends].tolist():
            draft = drafts.tokens[row].tolist(), drafts.probs[row].tolist()
            self.finished.append(Finished(*draft, float(merits[row]), state_of(row)))

        going = np.flatnonzero(~ends)
        if self.proposal.resamples and len(going):
            width = len(self.proposal.head_starts)
            best = going[np.argsort(-merits[rows[going]], kind="stable")][: width - 1]
            going = np.resize(best, width if len(self.finished) < width / 2 else 0)
        self.drafts = drafts.extended(rows[going], tokens[going], probs[going])
        if self.on_token and len(going):
            self.on_token(self.drafts.tokens[0].tolist(), self.drafts.probs[0].tolist())
        return rows[going]

    def _ends(self, rows: Array, tokens: Array) -> Array:
        """(m,) whether each would end its sentence: as an end, or by being the start of the next one."""
        drafts, codec = self.drafts, self.material.codec
        ends: Array = self.material.is_end[tokens]
        if self.material.genre == "prose":
            for each in np.flatnonzero(drafts.stopped[rows] & ~ends).tolist():
                own = drafts.tokens[rows[each]].tolist()
                ends[each] = codec.ends_sentence_before(drafts.typed, own, int(tokens[each]))
        return ends

    def _draw(self, rows: Array, weights: Array) -> Array:
        """One candidate for each row that has any left."""
        left = np.flatnonzero(weights > 0)
        is_first = np.diff(rows[left], prepend=-1) > 0
        if is_first.all():
            return left
        uniforms = self.rng.random(np.count_nonzero(is_first))
        if self.drafts.tokens.shape[1] < self.material.tokens_per_word and self.proposal.resamples:
            uniforms[:] = uniforms[0]  # they share their first word, or the best one would always win
        return left[draw_among(np.cumsum(is_first) - 1, weights[left], uniforms, self.options)]


def decode(model: Model, searches: Sequence[Search]) -> None:
    """Runs them to their ends. Their drafts are the rows of one state, which the model steps at once."""
    sizes = [len(search.drafts.tokens) for search in searches]
    state = model.joined([search.state for search in searches])
    state = model.select(state, np.repeat(np.arange(len(searches)), sizes))
    while searches := [search for search in searches if len(search.drafts.tokens)]:
        state = _step(model, searches, state)


def _step(model: Model, searches: Sequence[Search], state: State) -> State:
    table = cache(lambda: model.predict(state))

    def step(search: Search, first: int, stop: int) -> Array:
        ask = Ask(lambda: table()[first:stop], lambda rows, ids: model.probs_of(state, first + rows, ids))
        return first + search.step(ask, lambda row: model.select(state, np.array([first + row])))

    bounds = np.cumsum([0, *(len(search.drafts.tokens) for search in searches)]).tolist()
    rows = np.concatenate(list(map(step, searches, bounds, bounds[1:])))
    tokens = np.concatenate([search.drafts.tokens[:, -1] for search in searches])
    return model.advance(model.select(state, rows), tokens) if len(rows) else None
