"""Choosing among lines or records by their scores."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from lmrepl.api.core import ModelCore
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.errors import OptionError
from lmrepl.results.display import Results

if TYPE_CHECKING:
    from lmrepl.reading.files import Source
    from lmrepl.results.scores import FilterReport, Ranked
    from lmrepl.tasks.filter import Candidates

Item = TypeVar("Item", bound="str | Mapping[str, Any]")
# Lines, dictionaries, or a file of either. A file's name is a `str` only where a field is named.
Items: TypeAlias = "Iterable[Item] | Source"


class Choosing(ModelCore):
    @takes_numpy_scalars
    def filter(
        self,
        lines: Items[Item],
        *,
        field: str | None = None,
        keep: float | str | None = None,
        against: ModelCore | None = None,
        max_perplexity: float | None = None,
        min_perplexity: float | None = None,
        max_unknown: float | None = None,
        invert: bool = False,
        skip_bad: bool = False,
        input: str | None = None,
        split: str = "auto",
        unknown: str = "penalty",
    ) -> Iterator[Item]:
        """What is within the limits, lazily: lines without their ends, or whole records.

        `keep` takes their best share. With `against`, the best are those likeliest here beside there.
        """
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        other = against.predictor(input, split) if against else None
        line_filter = LineFilter(self.predictor(input, split), limits, unknown, other)
        return chain.from_iterable(line_filter.select(_candidates(lines, field, skip_bad), keep, invert))

    @takes_numpy_scalars
    def filter_report(
        self,
        lines: Items[Item],
        *,
        field: str | None = None,
        max_perplexity: float | None = None,
        min_perplexity: float | None = None,
        max_unknown: float | None = None,
        skip_bad: bool = False,
        input: str | None = None,
        split: str = "auto",
        unknown: str = "penalty",
    ) -> FilterReport:
        """A histogram and quantiles of the perplexities that `filter` compares."""
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        batches = (texts for texts, _ in _candidates(lines, field, skip_bad))
        return LineFilter(self.predictor(input, split), limits, unknown).report(batches)

    def rank(
        self,
        lines: Items[Item],
        top: int = 0,
        *,
        field: str | None = None,
        against: ModelCore | None = None,
        skip_bad: bool = False,
        input: str | None = None,
        split: str = "auto",
        unknown: str = "penalty",
    ) -> Results[Ranked]:
        """The texts, most fluent first, or by how much likelier they are here than under `against`."""
        from lmrepl.tasks.rank import rank

        other = against.predictor(input, split) if against else None
        ranked = rank(self.predictor(input, split), _candidates(lines, field, skip_bad), top, other, unknown)
        return Results(each for each, _ in ranked)


def _candidates(items: Items[Item], field: str | None, skip_bad: bool) -> Iterator[Candidates[Any]]:
    from lmrepl.corpus.streams import open_stream
    from lmrepl.reading.batches import of_mappings
    from lmrepl.tasks.choose import batches, require_lines

    fields = [] if field is None else [field]
    if isinstance(items, os.PathLike) or (isinstance(items, str) and fields):
        stream = open_stream(items, fields, skip_bad=skip_bad)
    else:
        require_lines(items)
        rest: Iterator[Any] = iter(items)
        first = list(islice(rest, 1))
        if first and not isinstance(first[0], Mapping):
            if fields or skip_bad:
                raise OptionError("field and skip_bad are for dictionaries, and these are lines.")
            yield from ((batch, batch) for batch in batches(chain(first, rest)))
            return
        stream = of_mappings(chain(first, rest), fields, skip_bad)
    for batch in stream:
        yield batch.texts, list(map(stream.named, batch.records)) if batch.records else batch.shown
