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
    perplexity_known: float  # without the words that training never saw
    unknown_share: float  # of the predictions
    unseen: float | None = None  # of an order: the share of held-out n-grams that training never saw


@dataclass(frozen=True)
class Sweep(Displayed):
    option: str  # as a keyword of `train`, or "words"
    corpus: str
    held_out_words: int
    rows: tuple[SweepRow, ...] = ()
    unit: str = "word"

    @property
    def best(self) -> SweepRow:
        """By known words, which every kind of model scores by the same rule."""
        return min(self.rows, key=lambda row: row.perplexity_known)

    @property
    def has_unknown(self) -> bool:
        return any(row.unknown_share for row in self.rows)

    def records(self) -> list[Record]:
        names = [
            "value",
            "perplexity",
            "parameters",
            "seconds",
            "words",
            "kind",
            "option",
            "perplexity_known",
        ]
        names += ["unknown_share", "unseen"] if self.option == "order" else ["unknown_share"]
        records = (record_of(row) | {"option": self.option} for row in self.rows)
        return [{name: record[name] for name in names} for record in records]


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
