"""Compares lines by their scores: ranking, and minimal pairs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.results.scores import BITS_PER_LOG10, PairAccuracy, Ranked
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer

_TIE = 1e-4
_BATCH_CHARACTERS = 1 << 19


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Lines without their ends, in lists that start short, so that the first answer comes soon."""
    if isinstance(lines, str):
        raise OptionError("Expected lines, not one string; put it in a list, or split it.")
    batch: list[str] = []
    size, limit = 0, 1 << 10
    for line in lines:
        batch.append(line.rstrip("\r\n"))
        size += len(line) + 1
        if size >= limit:
            yield batch
            batch, size, limit = [], 0, min(limit * 4, _BATCH_CHARACTERS)
    if batch:
        yield batch


def rank(
    predictor: Predictor, lines: Iterable[str], top: int, against: Predictor | None, unknown: str
) -> list[Ranked]:
    """Fewest bits a prediction first; blank lines last. With `top`, only that many are held in memory."""
    if top < 0:
        raise OptionError("--top must be 0 (for all) or more.")
    scorers = [Scorer(each, ScoreOptions(unknown=unknown)) for each in (predictor, against) if each]
    ranked: list[Ranked] = []
    seen = 0
    for batch in batches(lines):
        with np.errstate(invalid="ignore"):
            scores = [scorer.score(batch) for scorer in scorers]
            own, *other = (-each.log10 * BITS_PER_LOG10 / each.tokens for each in scores)
            bits = own - sum(other)
        rows = np.sort(np.argsort(bits, kind="stable")[: top or None]).tolist()
        ranked += (Ranked(batch[row], seen + row + 1, float(bits[row])) for row in rows)
        seen += len(batch)
        if top:
            ranked = _in_order(ranked)[:top]
    scorers[0].finish()
    return _in_order(ranked)


def _in_order(ranked: list[Ranked]) -> list[Ranked]:
    return [ranked[row] for row in np.argsort([line.bits for line in ranked], kind="stable").tolist()]


def judge_pairs(predictor: Predictor, pairs: Sequence[tuple[str, str]], unknown: str) -> PairAccuracy:
    """How often the good sentence of a pair is likelier than the bad one."""
    if not pairs:
        raise OptionError("There are no pairs to judge.")
    scorer = Scorer(predictor, ScoreOptions(unknown=unknown))
    scores = [scorer.score(batch) for batch in batches(chain.from_iterable(pairs))]
    scorer.finish()
    good, bad = np.concatenate([batch.log10 for batch in scores]).reshape(-1, 2).T
    unknown_words = np.concatenate([batch.unknown for batch in scores]).reshape(-1, 2)
    with_unknown = float(unknown_words.any(axis=1).mean())
    tied = np.isclose(good, bad, rtol=0, atol=_TIE)
    accuracy = np.where(tied, 0.5, good > bad).mean()
    return PairAccuracy(len(pairs), float(accuracy), int(tied.sum()), with_unknown)
