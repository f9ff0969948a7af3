"""Scores of lines, corpora and minimal pairs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from lmrepl.ids import Array
from lmrepl.results.display import Displayed, Record, record_of

BITS_PER_LOG10 = math.log2(10)
PERPLEXITY_DECIMALS = 4


def perplexity(log10: float, predictions: int) -> float:
    if not predictions:
        return math.nan
    return math.inf if -log10 / predictions > 308 else float(10 ** (-log10 / predictions))


def as_threshold(perplexity: float) -> str:
    """With the digits that `filter` needs to find the same line, and no commas, so that it can be pasted."""
    return f"{perplexity:.{PERPLEXITY_DECIMALS}f}" if perplexity < 1e12 else f"{perplexity:.6g}"


@dataclass(frozen=True)
class WordScore:
    word: str  # as typed; </s> for a sentence's end
    start: int
    end: int
    log10: float
    unknown: bool
    entropy: float | None = None  # bits, before the word
    rank: int | None = None  # 1 for the likeliest word

    @property
    def bits(self) -> float:
        return 0.0 - self.log10 * BITS_PER_LOG10


@dataclass(frozen=True)
class Score(Displayed):
    text: str
    log10: float  # NaN for a blank line
    tokens: int  # predictions made, sentence ends included
    unknown: int
    words: tuple[WordScore, ...] = ()

    @property
    def perplexity(self) -> float:
        return perplexity(self.log10, self.tokens)

    @property
    def perplexity_known(self) -> float:
        """Of the rows of `words` that are not unknown."""
        known = [word.log10 for word in self.words if not word.unknown]
        return perplexity(sum(known), len(known))

    def records(self) -> list[Record]:
        """A row for each word, or one for the line if it was scored without words."""
        if not self.words:
            return [record_of(self, "perplexity")]
        return [{"text": self.text} | record_of(word, "bits") for word in self.words]


@dataclass(frozen=True)
class WordColumns:
    """The fields of `WordScore` for a whole batch, as columns."""

    bounds: Array  # (lines + 1,) line i has the rows bounds[i] to bounds[i + 1]
    word: list[str]
    spans: Array | None  # (rows, 2); None if they were not asked for
    log10: Array
    unknown: Array
    entropy: Array | None = None
    rank: Array | None = None

    def records(self) -> list[WordScore]:
        starts, ends = (repeat(0), repeat(0)) if self.spans is None else self.spans.T.tolist()
        extras = [column.tolist() for column in (self.entropy, self.rank) if column is not None]
        scores = self.log10.tolist(), self.unknown.tolist()
        return list(map(WordScore, self.word, starts, ends, *scores, *extras))


@dataclass(frozen=True)
class ScoreBatch:
    """Scores of many lines, as columns. Iterating gives a `Score` for each."""

    lines: Sequence[str]
    log10: Array  # (lines,) float64; NaN for a line with no tokens
    tokens: Array  # (lines,)
    unknown: Array  # (lines,)
    word_counts: Array  # (lines,) tokens that are not sentence ends
    log10_unknown: float  # of all the unknown words together
    words: WordColumns | None = None

    @property
    def perplexity(self) -> Array:
        with np.errstate(all="ignore"):
            perplexities: Array = 10 ** (-self.log10 / self.tokens)
        return perplexities

    def __iter__(self) -> Iterator[Score]:
        columns = self.log10.tolist(), self.tokens.tolist(), self.unknown.tolist()
        totals = zip(self.lines, *columns, strict=True)
        words = self.words.records() if self.words else []
        bounds = self.words.bounds.tolist() if self.words else [0] * (len(self.lines) + 1)
        for index, total in enumerate(totals):
            yield Score(*total, tuple(words[bounds[index] : bounds[index + 1]]))


@dataclass(frozen=True)
class RecordScore(Displayed):
    """A record that is a part of a longer text."""

    record: Any  # as it came
    text: str
    log10: float  # of its words, given the group's earlier records; 0 if it has none
    unknown: int  # how many of its space-separated words are unknown, in whole or in part
    entropy: float | None = None  # bits, before its first word
    rank: int | None = None  # of its first token; 1 for the likeliest

    @property
    def bits(self) -> float:
        return 0.0 - self.log10 * BITS_PER_LOG10

    def records(self) -> list[Record]:
        """Only the figures, so that the rows are flat and can stand beside the table that they came from."""
        return [{name: value for name, value in record_of(self, "bits").items() if name != "record"}]


@dataclass(frozen=True)
class RegionScores(Displayed):
    """A record whose fields are one text."""

    record: Any  # as it came
    regions: dict[str, RecordScore]  # by field, in order

    def records(self) -> list[Record]:
        """One row: `A_bits` and so on for a region A, and the unknown words of them all."""
        row = {
            f"{field}_{name}": getattr(score, name)
            for field, score in self.regions.items()
            for name in ("text", "bits", "entropy", "rank")
        }
        return [row | {"unknown": sum(score.unknown for score in self.regions.values())}]


@dataclass(frozen=True)
class Ranked:
    text: str
    line: int  # from 1
    bits: float  # a prediction, on average; with a model to rank against, the difference


@dataclass(frozen=True)
class Bin:
    perplexity: float  # the upper edge, included; the lower edge is the bin before's
    lines: int
    share: float  # of the lines, in this bin and those before


@dataclass(frozen=True)
class Quantile:
    share: float
    perplexity: float  # the threshold that keeps this share
    line: int  # the first that has this perplexity, from 1
    text: str


@dataclass(frozen=True)
class FilterReport:
    lines: int
    left_out: int  # blank, or outside the limits
    histogram: tuple[Bin, ...]
    quantiles: tuple[Quantile, ...]


@dataclass(frozen=True)
class Evaluation(Displayed):
    perplexity: float
    perplexity_known: float
    tokens: int
    sentences: int
    unknown: int
    log10: float
    top1: float | None = None
    top5: float | None = None
    keystrokes_saved: float | None = None
    bits_per_byte: float | None = None  # of the text's UTF-8, to compare models with other tokens
    incomparable: tuple[str, ...] = ()  # what flatters `bits_per_byte`: "lower-casing", "unknown words"

    @property
    def unknown_share(self) -> float:
        """Of the predictions."""
        return self.unknown / self.tokens


@dataclass(frozen=True)
class PairAccuracy(Displayed):
    pairs: int
    accuracy: float
    ties: int
    with_unknown: float  # the share of pairs that have an unknown word
