"""Keeps the lines that are within limits, or the best share of them."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Array
from lmrepl.results.scores import BITS_PER_LOG10, PERPLEXITY_DECIMALS, FilterReport, ScoreBatch, as_threshold
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.tasks.spool import ScoredLines, spooled
from lmrepl.tasks.spread import describe_spread, lines_in_share

log = logging.getLogger("lmrepl")

Item = TypeVar("Item")
# The texts to score, and for each what to pass on: the line as it was read, or its whole record.
Candidates: TypeAlias = tuple[Sequence[str], Sequence[Item]]


@dataclass(frozen=True)
class Limits:
    max_perplexity: float | None = None
    min_perplexity: float | None = None
    max_unknown: float | None = None

    def __post_init__(self) -> None:
        low, high = self.min_perplexity, self.max_perplexity
        for flag, limit in (("--max-perplexity", high), ("--min-perplexity", low)):
            if limit is not None and not limit > 0:
                raise OptionError(f"{flag} must be above 0.")
        if low is not None and high is not None and low > high:
            raise OptionError("--min-perplexity is above --max-perplexity, so no line could pass; swap them.")
        if self.max_unknown is not None and not 0 <= self.max_unknown <= 1:
            raise OptionError("--max-unknown is a share, from 0 to 1.")


class LineFilter:
    """A blank line has no perplexity, and is within no limit.

    The best lines have the lowest perplexity or, `against` another model, the fewest bits beside its.
    """

    def __init__(
        self, predictor: Predictor, limits: Limits, unknown: str, against: Predictor | None = None
    ) -> None:
        self._limits = limits
        self._scorer = Scorer(predictor, ScoreOptions(unknown=unknown))
        self._other = against and Scorer(against, ScoreOptions(unknown=unknown))
        self.seen = 0  # lines scored so far

    def select(
        self, batches: Iterable[Candidates[Item]], keep: float | str | None, invert: bool
    ) -> Iterator[list[Item]]:
        """What passes, batch by batch. With `keep`, nothing comes until the input has ended."""
        if keep is None and self._limits == Limits() and not self._other:
            raise OptionError(
                "Give a limit: --keep, --max-perplexity, --min-perplexity or --max-unknown. "
                "--report helps to choose one."
            )
        scored = self._scored(batches)
        if keep is None:
            marked = (
                (figures < 0 if self._other else ~np.isnan(figures), lines) for figures, lines in scored
            )
            return _passing(marked, invert)
        return _passing(_best_share(scored, _share(keep), self._worded), invert)

    def _worded(self, figure: float) -> str:
        return (
            f"a difference of {figure:.4f} bits a word"
            if self._other
            else f"perplexity {as_threshold(figure)}"
        )

    def report(self, batches: Iterable[Sequence[str]]) -> FilterReport:
        """How perplexity is spread over the lines that are within the limits."""
        with spooled(self._scored((texts, texts) for texts in batches)) as spool:
            return describe_spread(spool, self.seen)

    def _scored(self, batches: Iterable[Candidates[Any]]) -> Iterator[ScoredLines]:
        limits = self._limits
        for texts, sources in batches:
            scores = self._scorer.score(texts)
            perplexities, within = scores.perplexity, scores.tokens > 0
            if (high := limits.max_perplexity) is not None:
                within &= (perplexities <= high) | _printed_as(perplexities, high)
            if (low := limits.min_perplexity) is not None:
                within &= (perplexities >= low) | _printed_as(perplexities, low)
            if limits.max_unknown is not None:
                within &= scores.unknown / np.maximum(scores.word_counts, 1) <= limits.max_unknown
            self.seen += len(texts)
            figures = mean_bits(scores, self._other.score(texts)) if self._other else perplexities
            yield np.where(within, figures, np.nan), sources
        self._scorer.finish()


def mean_bits(own: ScoreBatch, other: ScoreBatch | None = None) -> Array:
    """(lines,) bits a prediction, less the other model's: Moore and Lewis's cross-entropy difference."""
    with np.errstate(invalid="ignore"):
        bits: Array = -own.log10 * BITS_PER_LOG10 / own.tokens
        return bits if other is None else bits - mean_bits(other)


def _printed_as(perplexities: Array, limit: float) -> Array:
    """(lines,) bool: whether `score` rounds each to the limit, so that a copied figure keeps its own line."""
    same = np.zeros(len(perplexities), bool)
    for row in np.flatnonzero(np.isclose(perplexities, limit, rtol=1e-5, atol=1e-4)).tolist():
        value = float(perplexities[row])
        # TSV has fixed decimals, but six digits from 1e12 up; CSV has eight digits.
        in_tsv = np.round(value, PERPLEXITY_DECIMALS) if value < 1e12 else float(f"{value:.6g}")
        # Python's power and NumPy's differ in the last bit.
        in_json = math.isclose(value, limit, rel_tol=1e-14)
        same[row] = in_json or limit in (in_tsv, float(f"{value:.8g}"), float(as_threshold(value)))
    return same


def _passing(marked: Iterable[tuple[Array, Sequence[Item]]], invert: bool) -> Iterator[list[Item]]:
    for chosen, lines in marked:
        yield list(compress(lines, (chosen != invert).tolist()))


def _best_share(
    scored: Iterable[ScoredLines], share: Fraction, worded: Callable[[float], str]
) -> Iterator[ScoredLines]:
    """Each batch's lines, after (lines,) whether they are among the best. Of tied lines the earlier win."""
    with spooled(scored) as spool:
        wanted = lines_in_share(share, spool.count)
        [threshold] = spool.lowest([wanted]) if wanted else [-math.inf]
        places_for_ties = wanted - sum(int((figures < threshold).sum()) for figures, _ in spool)
        ties = 0
        for figures, lines in spool:
            tied = np.flatnonzero(figures == threshold)
            best = figures < threshold
            best[tied[: max(places_for_ties - ties, 0)]] = True
            ties += len(tied)
            yield best, lines
    if wanted:
        message = f"Threshold: {worded(threshold)}, for the best {wanted:,} of {spool.count:,}."
        if ties > places_for_ties:
            message += f" {ties:,} lines tie there, and the best include the first {places_for_ties:,}."
        log.info("%s", message)


def _share(keep: float | str) -> Fraction:
    """Exact, because in floating point 0.07 of 100 lines is more than 7."""
    written = str(keep).strip()
    try:
        number = float(written.removesuffix("%"))
        share = Fraction(str(number)) / (100 if written.endswith("%") else 1)
    except ValueError:
        share = Fraction(0)
    if not 0 < share <= 1:
        raise OptionError(f"--keep is a share above 0 and up to 1, such as 0.3 or 30%, not {written!r}.")
    return share
