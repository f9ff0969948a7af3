"""Records with their scores: in groups that are one text, or by their fields."""

from collections.abc import Sequence
from math import isnan

from lmrepl.reading.groups import Member
from lmrepl.results.display import Record
from lmrepl.results.scores import RecordScore
from lmrepl.views import style
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_MOST_LABELS = 2


def show_groups(
    screen: Screen,
    groups: Sequence[Sequence[Member]],
    models: Sequence[str],
    by_model: Sequence[Sequence[RecordScore]],
) -> None:
    """A table for each group and model. `by_model` has the scores of all the groups' records, in order."""
    first = 0
    for group in groups:
        for model, scores in zip(models, by_model, strict=True):
            title = " · ".join("" if value is None else str(value) for value in group[0].group)
            screen.line(text(title, f"bold {style.ACCENT}"), faint(f"  {model}" if len(models) > 1 else ""))
            _show_records(screen, scores[first : first + len(group)])
            screen.blank()
        first += len(group)


def _show_records(screen: Screen, scores: Sequence[RecordScore]) -> None:
    rows: list[list[Cell]] = [
        [
            text(score.text + "?", f"bold {style.BAD}") if score.unknown else text(score.text, "bold"),
            _figure(score.bits),
            ""
            if isnan(score.bits)
            else Bar(score.bits / style.FULL_BAR_BITS, style.prob_colour(10**score.log10)),
            "" if score.entropy is None else f"{score.entropy:.1f}",
            "" if score.rank is None else f"{score.rank:,}",
        ]
        for score in scores
    ]
    extras = ("entropy", "rank") if any(score.rank is not None for score in scores) else ("", "")
    screen.table([Column("text", "cut"), Column("bits"), Column("", "bar", 1), *map(Column, extras)], rows)


def show_fields(
    screen: Screen,
    records: Sequence[Record],
    fields: Sequence[str],
    figure: str,
    models: Sequence[str],
    by_model: Sequence[Sequence[Record]],
) -> None:
    """A row for each record and model: what names the record, each field's `figure`, and the text."""
    labels = [name for name in records[0] if name not in fields][:_MOST_LABELS]
    rows: list[list[Cell]] = [
        [
            *(faint(str(record.get(name, ""))) for name in labels),
            model if len(models) > 1 else "",
            *(text(_figure(scores[row][f"{field}_{figure}"]), "bold") for field in fields),
            " | ".join(scores[row][f"{field}_text"] for field in fields),
        ]
        for row, record in enumerate(records)
        for model, scores in zip(models, by_model, strict=True)
    ]
    leading = [*(Column(name, "cut") for name in labels), Column("model" if len(models) > 1 else "", "cut")]
    screen.line(faint(f"{figure} of each field"))
    screen.table([*leading, *map(Column, fields), Column("text", "cut", spare=1)], rows)


def _figure(value: float) -> str:
    return "" if isnan(value) else f"{value:.1f}"
