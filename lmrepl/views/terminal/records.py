"""Records that are one text, each with its bits in context."""

from collections.abc import Sequence

from lmrepl.reading.groups import Member
from lmrepl.results.scores import RecordScore
from lmrepl.views import style
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text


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
            f"{score.bits:.1f}",
            Bar(score.bits / style.FULL_BAR_BITS, style.prob_colour(10**score.log10)),
            "" if score.entropy is None else f"{score.entropy:.1f}",
            "" if score.rank is None else f"{score.rank:,}",
        ]
        for score in scores
    ]
    extras = ("entropy", "rank") if any(score.rank is not None for score in scores) else ("", "")
    screen.table([Column("text", "cut"), Column("bits"), Column("", "bar", 1), *map(Column, extras)], rows)
