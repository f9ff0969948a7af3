"""Why a word got its probability."""

from dataclasses import dataclass

from lmrepl.results.display import Displayed, Record, record_of
from lmrepl.results.prediction import PrefixWord
from lmrepl.results.training import Stage


@dataclass(frozen=True)
class Step:
    """An n-gram's arithmetic for one length of context. An ARPA model has no counts."""

    context: tuple[str, ...]
    count: int | None
    context_count: int | None
    adjusted: int | None
    discount: float | None
    backoff: float | None
    prob: float
    formula: str


@dataclass(frozen=True)
class Influence:
    word: str
    bits: float  # the drop in log2 P when this word is replaced by <unk>, or left out where there is none


@dataclass(frozen=True)
class Attention:
    word: str
    weight: float  # of the last token's attention


@dataclass(frozen=True)
class Part:
    model: str
    weight: float
    prob: float
    share: float  # of the mixture's probability


@dataclass(frozen=True)
class Source:
    """A corpus sentence, and the span of the n-gram in it."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Explanation(Displayed):
    text: str
    word: str
    prob: float
    unknown: bool
    prefix: str
    words: tuple[PrefixWord, ...]
    context: tuple[str, ...]
    steps: tuple[Step, ...]  # longest context first
    influence: tuple[Influence, ...]
    stages: tuple[Stage, ...]
    parts: tuple[Part, ...]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    attention: tuple[Attention, ...] = ()  # to each token of `context`
    layer: int | None = None  # whose attention it is, from 1; None for the mean of all
    head: int | None = None
    # If asked for: row i is the attention of token i of `context` to each of them.
    attention_matrix: tuple[tuple[float, ...], ...] = ()

    def records(self, of: str | None = None) -> list[Record]:
        """The rows of one field, such as "attention". By default its steps, its parts or its influence."""
        if of == "attention_matrix":
            return [
                {
                    "text": self.text,
                    "row": row,
                    "column": column,
                    "from": looking,
                    "to": seen,
                    "weight": weight,
                }
                for row, (looking, weights) in enumerate(
                    zip(self.context, self.attention_matrix, strict=False)
                )
                for column, (seen, weight) in enumerate(zip(self.context, weights, strict=True))
            ]
        rows = getattr(self, of) if of else self.steps or self.parts or self.influence
        return [{"text": self.text} | record_of(row) for row in rows]
