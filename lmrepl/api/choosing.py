"""Choosing among lines by their scores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lmrepl.api.core import ModelCore
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.results.display import Results

if TYPE_CHECKING:
    from lmrepl.results.scores import FilterReport, Ranked


class Choosing(ModelCore):
    @takes_numpy_scalars
    def filter(
        self,
        lines: Iterable[str],
        *,
        max_perplexity: float | None = None,
        max_unknown: float | None = None,
        invert: bool = False,
        input: str = "tokens",
        split: str = "auto",
        min_perplexity: float | None = None,
        keep: float | str | None = None,
        unknown: str = "penalty",
    ) -> Iterator[str]:
        """The lines within the limits, lazily, without their line ends. `keep` takes their best share."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        line_filter = LineFilter(self.predictor(input, split), limits, unknown)
        for passed in line_filter.select(((batch, batch) for batch in batches(lines)), keep, invert):
            yield from passed

    @takes_numpy_scalars
    def filter_report(
        self,
        lines: Iterable[str],
        *,
        max_perplexity: float | None = None,
        min_perplexity: float | None = None,
        max_unknown: float | None = None,
        unknown: str = "penalty",
        input: str = "tokens",
        split: str = "auto",
    ) -> FilterReport:
        """A histogram and quantiles of the perplexities that `filter` compares."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        return LineFilter(self.predictor(input, split), limits, unknown).report(batches(lines))

    def rank(
        self,
        lines: Iterable[str],
        top: int = 0,
        *,
        against: ModelCore | None = None,
        input: str = "tokens",
        split: str = "auto",
        unknown: str = "penalty",
    ) -> Results[Ranked]:
        """The lines, most fluent first, or by how much likelier they are here than under `against`."""
        from lmrepl.tasks.choose import rank

        other = against.predictor(input, split) if against else None
        return Results(rank(self.predictor(input, split), lines, top, other, unknown))
