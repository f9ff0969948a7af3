"""Puts lines in the order of their bits a prediction."""

from collections.abc import Iterable

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.results.scores import Ranked
from lmrepl.tasks.filter import Candidates, Item, mean_bits
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer


def rank(
    predictor: Predictor,
    batches: Iterable[Candidates[Item]],
    top: int,
    against: Predictor | None,
    unknown: str,
) -> list[tuple[Ranked, Item]]:
    """Fewest bits first, and lines with no score last. With `top`, only that many are held in memory."""
    if top < 0:
        raise OptionError("--top must be 0 (for all) or more.")
    scorer = Scorer(predictor, ScoreOptions(unknown=unknown))
    other = Scorer(against, ScoreOptions(unknown=unknown)) if against else None
    ranked: list[tuple[Ranked, Item]] = []
    seen = 0
    for texts, items in batches:
        bits = mean_bits(scorer.score(texts), other.score(texts) if other else None)
        rows = np.sort(np.argsort(bits, kind="stable")[: top or None]).tolist()
        ranked += ((Ranked(texts[row], seen + row + 1, float(bits[row])), items[row]) for row in rows)
        seen += len(texts)
        if top:
            ranked = _in_order(ranked)[:top]
    scorer.finish()
    return _in_order(ranked)


def _in_order(ranked: list[tuple[Ranked, Item]]) -> list[tuple[Ranked, Item]]:
    return [ranked[row] for row in np.argsort([line.bits for line, _ in ranked], kind="stable").tolist()]
