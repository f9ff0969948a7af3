"""Ranked lines and records, as JSON Lines, TSV and CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from lmrepl.results.scores import Ranked
from lmrepl.views.output import Sheet
from lmrepl.views.safe import Carried


def of_lines(model: str, ranked: Sequence[Ranked]) -> Sheet:
    rows = ((each.bits, each.line, each.text) for each in ranked)
    return Sheet(({"model": model} | asdict(each) for each in ranked), ("bits", "line", "text"), rows)


def of_records(
    model: str, ranked: Sequence[Ranked], records: Sequence[Mapping[str, Any]], columns: Sequence[str]
) -> Sheet:
    """Each record whole, and then its figures. JSON has no `columns`, so the records' own names serve."""
    columns = columns or list({name: None for record in records for name in record})
    own = [f"lmrepl_{name}" if name in columns else name for name in ("bits", "line")]
    pairs = list(zip(ranked, records, strict=True))
    objects = ({**record, "lmrepl": {"model": model} | asdict(each)} for each, record in pairs)
    rows = (
        [*(Carried(record.get(name)) for name in columns), each.bits, each.line] for each, record in pairs
    )
    return Sheet(objects, [*columns, *own], rows)
