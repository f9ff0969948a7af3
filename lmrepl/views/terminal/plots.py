"""A sweep's table and curve, and a map of words."""

import math
from collections.abc import Iterable

import numpy as np
from rich.text import Text

from lmrepl.results.experiments import Sweep, WordMap
from lmrepl.views import notices, plots, style
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, join, text

_LOWEST_CURVE, _TALLEST_CURVE, _WIDEST_CURVE = 5, 11, 60
_LOWEST_MAP, _TALLEST_MAP, _WIDEST_MAP = 10, 20, 100
_WIDEST_LABEL = 20


def show_sweep(screen: Screen, sweep: Sweep) -> None:
    screen.line(faint(plots.sweep_caption(sweep)))
    finite = [row.perplexity for row in sweep.rows if math.isfinite(row.perplexity)]
    curve = plots.curve_of(sweep)
    rows: list[list[Cell]] = []
    for row in sweep.rows:
        is_best = len(sweep.rows) > 1 and bool(finite) and row is sweep.best
        rows.append(
            [
                text(style.setting(row.value), "bold"),
                text(style.figure(row.perplexity), f"bold {style.GOOD}" if is_best else ""),
                ""
                if curve or row.perplexity not in finite
                else Bar(row.perplexity / max(finite), style.ACCENT),
                f"{row.parameters:,}",
                faint(notices.duration(row.seconds)),
                text("best" if is_best else "", style.GOOD),
            ]
        )
    columns = [
        Column(sweep.option.replace("_", "-"), "number" if curve else "cut"),
        Column("perplexity"),
        Column() if curve else Column("", "bar", 2),
        Column("parameters", spare=1),
        Column("time", spare=3),
        Column(kind="label"),
    ]
    screen.table(columns, rows)
    if len(finite) < len(rows):
        screen.line(faint("inf: the model gives some held-out word no probability at all."))
    if curve:
        screen.blank()
        room = screen.height - len(rows) - 6  # headings, titles and the axis take the six
        _show_curve(screen, curve, min(max(room, _LOWEST_CURVE), _TALLEST_CURVE))


def _show_curve(screen: Screen, curve: plots.Curve, height: int) -> None:
    marks = (0, height // 2, height - 1)
    labels = {row: style.figure(curve.y.value(1 - row / (height - 1))) for row in marks}
    margin = max(map(len, labels.values())) + 1
    width = max(min(screen.width - margin - 1, _WIDEST_CURVE), 2)
    point, dot, corner = "o.+" if screen.ascii_only else "●·└"
    columns = [round(x * (width - 1)) for x, _, _ in curve.points]
    depths = [(1 - y) * (height - 1) for _, y, _ in curve.points]

    grid = [[Text(" ")] * width for _ in range(height)]
    for column, depth in enumerate(np.interp(range(width), columns, depths).tolist()):
        grid[round(depth)][column] = text(dot, style.ACCENT)
    for column, depth in zip(columns, depths, strict=True):
        grid[round(depth)][column] = text(point, f"bold {style.ACCENT}")
    screen.line(faint(curve.title))
    screen.lines(
        join([faint(f"{labels.get(row, '')} ".rjust(margin) + "│"), *cells]) for row, cells in enumerate(grid)
    )
    ticks = _ticks(columns, [style.setting(row.value) for _, _, row in curve.points], width)
    beneath = (corner + "─" * width, " " + ticks)
    screen.lines(faint(" " * margin + line) for line in beneath)


def _ticks(columns: list[int], labels: list[str], width: int) -> str:
    """Each value under its point, but for those that would run into the one before."""
    line = ""
    for column, label in zip(columns, labels, strict=True):
        start = max(min(column - len(label) // 2, width - len(label)), 0)
        if not line or start > len(line):
            line = line.ljust(start) + label
    return line


def show_map(screen: Screen, word_map: WordMap) -> None:
    width = min(screen.width, _WIDEST_MAP) - 2  # inside the frame
    height = min(max(screen.height - 3, _LOWEST_MAP), _TALLEST_MAP)
    dot = "." if screen.ascii_only else "·"
    labels = []
    for point, colour in zip(word_map.points, plots.map_colours(word_map), strict=True):
        word = token_label(point.word)
        label = text(f"*{word}", f"bold {colour}") if point.asked else text(dot + word, colour)
        label.truncate(min(_WIDEST_LABEL, width), overflow="ellipsis")
        labels.append(label)
    widths = [label.cell_len for label in labels]
    reach = width - max(widths)  # so that a label at the right edge still fits
    wanted = [(x * reach, y * (height - 1)) for x, y in plots.map_positions(word_map)]
    places = plots.place_labels(wanted, widths, width, height)

    rows: list[dict[int, Text]] = [{} for _ in range(height)]
    for label, place in zip(labels, places, strict=True):
        if place:
            rows[place[1]][place[0]] = label
    screen.lines(_framed((_side_by_side(row) for row in rows), width, screen.ascii_only))
    screen.line(faint(f"* marks your words. {plots.map_caption(word_map)}"))
    if left_out := places.count(None):
        screen.line(faint(f"No room for {style.plural(left_out, 'word')}; --format tsv lists them all."))


def _side_by_side(by_column: dict[int, Text]) -> Text:
    line = Text()
    for column in sorted(by_column):
        line.append(" " * (column - line.cell_len)).append(by_column[column])
    return line


def _framed(lines: Iterable[Text], width: int, ascii_only: bool) -> list[Text]:
    top, bottom = ("+{}+", "+{}+") if ascii_only else ("┌{}┐", "└{}┘")
    inside = (join([faint("│"), line, " " * (width - line.cell_len), faint("│")]) for line in lines)
    return [faint(top.format("─" * width)), *inside, faint(bottom.format("─" * width))]
