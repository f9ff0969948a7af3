"""Chooses between lines by their scores: filter, rank and minimal pairs. None rewards unknown words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.results.scores import BITS_PER_LOG10, PairAccuracy, Ranked
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer

_CHARGED = ScoreOptions(charge_unknown=True)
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


class LineFilter:
    """A blank line has no perplexity, and is within no limit."""

    def __init__(
        self, predictor: Predictor, max_perplexity: float | None, max_unknown: float | None, invert: bool
    ) -> None:
        if max_perplexity is None and max_unknown is None:
            raise OptionError("Give a limit: --max-perplexity, --max-unknown or both.")
        if max_perplexity is not None and not max_perplexity > 0:
            raise OptionError("--max-perplexity must be above 0.")
        if max_unknown is not None and not 0 <= max_unknown <= 1:
            raise OptionError("--max-unknown is a share, from 0 to 1.")
        self._max_perplexity, self._max_unknown, self._invert = max_perplexity, max_unknown, invert
        self._scorer = Scorer(predictor, _CHARGED)

    def passes(self, lines: Sequence[str]) -> Array:
        """(lines,) bool"""
        scores = self._scorer.score(lines)
        within = scores.tokens > 0
        if self._max_perplexity is not None:
            within &= scores.perplexity <= self._max_perplexity
        if self._max_unknown is not None:
            within &= scores.unknown / np.maximum(scores.word_counts, 1) <= self._max_unknown
        passes: Array = within != self._invert
        return passes

    def finish(self) -> None:
        self._scorer.finish()


def rank(predictor: Predictor, lines: Iterable[str], top: int, against: Predictor | None) -> list[Ranked]:
    """Fewest bits a prediction first; blank lines last. With `top`, only that many are held in memory."""
    if top < 0:
        raise OptionError("--top must be 0 (for all) or more.")
    scorers = [Scorer(each, _CHARGED) for each in (predictor, against) if each]
    ranked: list[Ranked] = []
    seen = 0
    for batch in batches(lines):
        with np.errstate(invalid="ignore"):
            own, *other = (
                -s.log10 * BITS_PER_LOG10 / s.tokens for s in (each.score(batch) for each in scorers)
            )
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


def judge_pairs(predictor: Predictor, pairs: Sequence[tuple[str, str]]) -> PairAccuracy:
    """How often the good sentence of a pair is likelier than the bad one."""
    if not pairs:
        raise OptionError("There are no pairs to judge.")
    scorer = Scorer(predictor, _CHARGED)
    scores = [scorer.score(batch) for batch in batches(chain.from_iterable(pairs))]
    scorer.finish()
    good, bad = np.concatenate([batch.log10 for batch in scores]).reshape(-1, 2).T
    unknown = np.concatenate([batch.unknown for batch in scores]).reshape(-1, 2)
    tied = np.isclose(good, bad, rtol=0, atol=_TIE)
    accuracy = np.where(tied, 0.5, good > bad).mean()
    return PairAccuracy(len(pairs), float(accuracy), int(tied.sum()), float(unknown.any(axis=1).mean()))
