"""A sweep's table and curve, and a map of words."""

import math

from lmrepl.results.experiments import Sweep, SweepRow, WordMap
from lmrepl.views import notices, style
from lmrepl.views.pictures.chart import Chart, Curve
from lmrepl.views.pictures.word_map import Plane
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text


def show_sweep(screen: Screen, sweep: Sweep) -> None:
    kinds = "" if sweep.option == "kind" or not sweep.rows else f"{sweep.rows[0].kind} on "
    held_out = style.plural(sweep.held_out_words, f"held-out {style.token_noun(sweep.unit)}")
    screen.line(faint(f"{kinds}{sweep.corpus}, measured on {held_out}"))
    points = _points(sweep)
    _show_rows(screen, sweep, with_bars=not points)
    notes = _notes(sweep)
    for note in notes:
        screen.line(faint(note))
    if points:
        best = ("best", _position(sweep, sweep.best), sweep.best.perplexity_known)
        measure = (
            f"perplexity of known {style.token_noun(sweep.unit)}s" if sweep.has_unknown else "perplexity"
        )
        room = screen.height - len(sweep.rows) - max(len(notes), 1) - 2  # the caption and the headings
        if not notes:
            screen.blank()
        screen.picture(Chart(sweep.option.replace("_", "-"), measure, [Curve("", points)], best, room))


def _position(sweep: Sweep, row: SweepRow) -> float:
    return float(row.words if sweep.option == "words" else row.value)


def _points(sweep: Sweep) -> list[tuple[float, float]]:
    """None unless the values are numbers, and two of them have a finite perplexity."""
    if sweep.option != "words" and any(isinstance(row.value, str | bool) for row in sweep.rows):
        return []
    rows = (row for row in sweep.rows if math.isfinite(row.perplexity_known))
    points = sorted((_position(sweep, row), row.perplexity_known) for row in rows)
    return points if len({x for x, _ in points}) > 1 else []


def _show_rows(screen: Screen, sweep: Sweep, with_bars: bool) -> None:
    finite = [row.perplexity_known for row in sweep.rows if math.isfinite(row.perplexity_known)]
    rows: list[list[Cell]] = []
    for row in sweep.rows:
        is_best = len(sweep.rows) > 1 and bool(finite) and row is sweep.best
        has_bar = with_bars and row.perplexity_known in finite
        rows.append(
            [
                text(style.setting(row.value), "bold"),
                style.figure(row.perplexity),
                f"{row.unknown_share:.1%}",
                text(style.figure(row.perplexity_known), f"bold {style.GOOD}" if is_best else "bold"),
                Bar(row.perplexity_known / max(finite), style.ACCENT) if has_bar else "",
                "" if row.unseen is None else f"{row.unseen:.1%}",
                f"{row.parameters:,}",
                faint(notices.duration(row.seconds)),
                text("best" if is_best else "", style.GOOD),
            ]
        )
    columns = [
        Column(sweep.option.replace("_", "-"), "cut" if with_bars else "number"),
        Column("perplexity", spare=2),
        Column("unknown", spare=3),
        Column("known only"),
        Column("", "bar", 5) if with_bars else Column(),
        Column("unseen" if sweep.option == "order" else "", spare=1),
        Column("parameters", spare=4),
        Column("time", spare=6),
        Column(kind="label"),
    ]
    screen.table(columns, rows)


def _notes(sweep: Sweep) -> list[str]:
    notes = []
    if sweep.option == "order":
        notes.append("unseen: the share of held-out n-grams that training never saw.")
    elif sweep.option == "kind" and sweep.has_unknown:
        notes.append("Each kind scores unknown words its own way, so compare by known only.")
    if any(math.isinf(row.perplexity) for row in sweep.rows):
        notes.append("inf: the model gives some held-out word no probability at all.")
    return notes


def show_map(screen: Screen, word_map: WordMap) -> None:
    screen.picture(Plane(word_map))
    screen.line(
        faint(f"* marks your words. The plane keeps {word_map.variance:.0%} of these vectors' variance.")
    )
