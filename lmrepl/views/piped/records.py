"""Records, each with its own figures, as JSON Lines, TSV and CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lmrepl.results.display import Record
from lmrepl.views.output import Sheet
from lmrepl.views.safe import Carried


@dataclass
class RecordRows:
    models: Sequence[str]
    carried: Sequence[str]  # the input table's own columns; none for JSON Lines
    figures: Sequence[str]
    texts: Sequence[str]  # columns that a table has no need of, since it carries its own
    _seen: int = 0

    @property
    def _own(self) -> list[str]:
        return [*self.figures, *(() if self.carried else self.texts)]

    @property
    def columns(self) -> list[str]:
        own = ["model", *self._own] if len(self.models) > 1 else self._own
        return [*self.carried, *(f"lmrepl_{name}" if name in self.carried else name for name in own)]

    def sheet(self, records: Sequence[Any], by_model: Sequence[Sequence[Record]]) -> Sheet:
        """The next records as they came, and for each model the figures and texts of each, by name."""
        scored = [
            (self._seen + row + 1, record, model, scores[row])
            for row, record in enumerate(records)
            for model, scores in zip(self.models, by_model, strict=True)
        ]
        self._seen += len(records)
        rows = (list(self._cells(*each[1:])) for each in scored)
        return Sheet((self._object(*each) for each in scored), self.columns, rows)

    def _object(self, line: int, record: Any, model: str, values: Record) -> dict[str, Any]:
        named = dict(zip(self.carried, record, strict=False)) if self.carried else record
        own = {name: values[name] for name in (*self.figures, *self.texts)}
        return {**named, "lmrepl": {"model": model, "line": line} | own}

    def _cells(self, record: Any, model: str, values: Record) -> Iterator[object]:
        if self.carried:
            yield from map(Carried, record[: len(self.carried)])
        if len(self.models) > 1:
            yield model
        yield from (values[name] for name in self._own)
