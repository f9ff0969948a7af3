"""Scores as JSON Lines, TSV and CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmrepl.results.scores import BITS_PER_LOG10, PERPLEXITY_DECIMALS, Score, ScoreBatch
from lmrepl.views.output import Sheet
from lmrepl.views.piped.fast_tsv import Numbers, tsv_rows
from lmrepl.views.safe import Carried

_LINE_COLUMNS = ("log10", "perplexity", "tokens", "unknown", "text")
_WORD_COLUMNS = ("word", "log10", "bits", "unknown")


@dataclass(frozen=True)
class ScoreRows:
    models: Sequence[str]
    words: bool
    entropy: bool
    carried: Sequence[str] = ()  # the input table's own columns, which CSV and JSON carry through

    @property
    def _word_columns(self) -> tuple[str, ...]:
        return (*_WORD_COLUMNS, "entropy", "rank") if self.entropy else _WORD_COLUMNS

    @property
    def columns(self) -> list[str]:
        own = ["model"] if len(self.models) > 1 else []
        if self.words:
            own += ["line", "position", *self._word_columns]
        else:
            own += _LINE_COLUMNS[:-1] if self.carried else _LINE_COLUMNS  # the text is among the carried
        return [*self.carried, *(f"lmrepl_{name}" if name in self.carried else name for name in own)]

    def sheet(self, first: int, batches: Sequence[ScoreBatch], records: Sequence[Any] | None = None) -> Sheet:
        """`batches` has one for each model. `records` holds each line's JSON object or row of cells."""
        lines = enumerate(zip(*batches, strict=True))
        scored = [(first + row, scores, records[row] if records else None) for row, scores in lines]
        objects = (each for line in scored for each in self._objects(*line))
        rows = (row for line in scored for row in self._rows(*line))
        return Sheet(objects, self.columns, rows)

    def bulk(self, first: int, batch: ScoreBatch) -> str:
        """One model's rows as TSV, which needs no spans."""
        if not (words := batch.words):
            totals = Numbers(batch.log10, 6), Numbers(batch.perplexity, PERPLEXITY_DECIMALS)
            return tsv_rows([*totals, Numbers(batch.tokens), Numbers(batch.unknown)], batch.lines)
        lengths = np.diff(words.bounds)
        line = np.repeat(np.arange(first, first + len(lengths)), lengths)
        position = np.arange(1, len(line) + 1) - np.repeat(words.bounds[:-1], lengths)
        bits = words.log10.astype(np.float64) * -BITS_PER_LOG10
        after = [Numbers(words.log10, 6), Numbers(bits, 6), Numbers(words.unknown)]
        if words.entropy is not None and words.rank is not None:
            after += Numbers(words.entropy, 6), Numbers(words.rank)
        return tsv_rows([Numbers(line), Numbers(position)], words.word, after)

    def _objects(self, line: int, scores: Sequence[Score], record: Any) -> Iterator[dict[str, Any]]:
        for model, score in zip(self.models, scores, strict=True):
            fields = {"model": model, "line": line} | {name: getattr(score, name) for name in _LINE_COLUMNS}
            if self.words:
                names = ("word", "start", "end", *self._word_columns[1:])
                fields["words"] = [{name: getattr(word, name) for name in names} for word in score.words]
            yield fields if record is None else self._named(record) | {"lmrepl": fields}

    def _named(self, record: Any) -> dict[str, Any]:
        return record if isinstance(record, dict) else dict(zip(self.carried, record, strict=False))

    def _rows(self, line: int, scores: Sequence[Score], record: Any) -> Iterator[list[object]]:
        carried: list[object] = [*map(Carried, record[: len(self.carried)])] if self.carried else []
        for model, score in zip(self.models, scores, strict=True):
            lead = [*carried, model] if len(self.models) > 1 else carried
            if not self.words:
                totals = score.log10, score.perplexity, score.tokens, score.unknown
                yield [*lead, *totals] if self.carried else [*lead, *totals, score.text]
            for position, word in enumerate(score.words, 1):
                yield [*lead, line, position, *(getattr(word, name) for name in self._word_columns)]
