"""Sweeps of a training option, and maps of embeddings."""

from dataclasses import dataclass

from lmrepl.results.display import Displayed, Record, record_of

Value = int | float | str | bool


@dataclass(frozen=True)
class SweepRow:
    value: Value
    perplexity: float  # on the held-out text
    parameters: int
    seconds: float  # of training
    words: int  # in the training text
    kind: str


@dataclass(frozen=True)
class Sweep(Displayed):
    option: str  # as a keyword of `train`, or "words"
    corpus: str
    held_out_words: int
    rows: tuple[SweepRow, ...] = ()

    @property
    def best(self) -> SweepRow:
        return min(self.rows, key=lambda row: row.perplexity)

    def records(self) -> list[Record]:
        return [record_of(row) | {"option": self.option} for row in self.rows]


@dataclass(frozen=True)
class MapPoint:
    word: str
    x: float
    y: float
    near: str  # the word asked for that it is most like; itself, if it was asked for
    cosine: float  # with that word

    @property
    def asked(self) -> bool:
        return self.word == self.near


@dataclass(frozen=True)
class WordMap(Displayed):
    points: tuple[MapPoint, ...]  # the words asked for come first
    variance: float  # the share of the vectors' variance that the plane keeps

    def records(self) -> list[Record]:
        return [record_of(point) for point in self.points]
