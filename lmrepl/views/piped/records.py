"""Records, each with its score in context, as JSON Lines, TSV and CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lmrepl.results.scores import RecordScore
from lmrepl.views.output import Output, Sheet
from lmrepl.views.safe import Carried


@dataclass(frozen=True)
class RecordRows:
    output: Output
    models: Sequence[str]
    entropy: bool
    carried: Sequence[str]  # the input table's own columns; none for JSON Lines

    @property
    def _figures(self) -> list[str]:
        return ["log10", "bits", "unknown", *(("entropy", "rank") if self.entropy else ())]

    @property
    def columns(self) -> list[str]:
        own = ["model"] if len(self.models) > 1 else []
        own += self._figures if self.carried else [*self._figures, "text"]
        return [*self.carried, *(f"lmrepl_{name}" if name in self.carried else name for name in own)]

    def write(self, first: int, by_model: Sequence[Sequence[RecordScore]]) -> None:
        """`first` is the first record's number, from 1."""
        scored = [
            (line, model, score)
            for line, scores in enumerate(zip(*by_model, strict=True), first)
            for model, score in zip(self.models, scores, strict=True)
        ]
        rows = (list(self._cells(model, score)) for _, model, score in scored)
        self.output.sheet(Sheet((self._object(*each) for each in scored), self.columns, rows))

    def _object(self, line: int, model: str, score: RecordScore) -> dict[str, Any]:
        record = dict(zip(self.carried, score.record, strict=False)) if self.carried else score.record
        figures = {name: getattr(score, name) for name in (*self._figures, "text")}
        return {**record, "lmrepl": {"model": model, "line": line} | figures}

    def _cells(self, model: str, score: RecordScore) -> Iterator[object]:
        if self.carried:
            yield from map(Carried, score.record[: len(self.carried)])
        if len(self.models) > 1:
            yield model
        yield from (getattr(score, name) for name in self._figures)
        if not self.carried:
            yield score.text
