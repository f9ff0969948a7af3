"""A sweep's curve and a map of words, in SVG."""

import math

from rich.cells import cell_len

from lmrepl.results.experiments import Sweep, WordMap
from lmrepl.views import notices, plots, style
from lmrepl.views.notebook.markup import Html, bar, bold, element, faint, join, line, table
from lmrepl.views.safe import token_label

_CELL_WIDTH, _CELL_HEIGHT = 8, 16  # of a character of the 13-pixel monospace font
_LEFT, _TOP, _WIDTH, _HEIGHT = 90, 34, 420, 180  # the curve's area, in pixels
_MAP_COLUMNS, _MAP_ROWS = 84, 24


def sweep_html(sweep: Sweep) -> Html:
    curve = plots.curve_of(sweep)
    highest = max((row.perplexity for row in sweep.rows if math.isfinite(row.perplexity)), default=1)
    rows = (
        [
            bold(style.setting(row.value)),
            bold(style.figure(row.perplexity)) if row is sweep.best else style.figure(row.perplexity),
            bar(row.perplexity / highest) if math.isfinite(row.perplexity) else "",
            f"{row.parameters:,}",
            notices.duration(row.seconds),
        ]
        for row in sweep.rows
    )
    headings = [sweep.option, "perplexity", "", "parameters", "time"]
    return join(
        [line(faint(plots.sweep_caption(sweep))), table(headings, rows), _curve(curve) if curve else ""]
    )


def _curve(curve: plots.Curve) -> Html:
    bottom = _TOP + _HEIGHT
    parts = [
        _text(curve.y_title, 0, 14),
        _text(curve.x_title, _LEFT + _WIDTH / 2, bottom + 48, "middle"),
        _path([(_LEFT - 10, _TOP - 8), (_LEFT - 10, bottom + 10), (_LEFT + _WIDTH + 10, bottom + 10)]),
    ]
    for share in (0, 0.5, 1):
        parts.append(
            _text(style.figure(curve.y.value(share)), _LEFT - 16, bottom - share * _HEIGHT + 4, "end")
        )
    points = [(_LEFT + x * _WIDTH, bottom - y * _HEIGHT) for x, y, _ in curve.points]
    parts += [_path(points, style.ACCENT, 2), *(_dot(x, y, 4, style.ACCENT) for x, y in points)]
    free_from = 0.0
    for (x, _), (_, _, row) in zip(points, curve.points, strict=True):
        label = style.setting(row.value)
        half = (len(label) + 1) * _CELL_WIDTH / 2
        if x - half >= free_from:
            parts.append(_text(label, x, bottom + 28, "middle"))
            free_from = x + half
    return _picture(parts, _LEFT + _WIDTH + 50, bottom + 56, curve.title)


def map_html(word_map: WordMap) -> Html:
    """Each dot is exactly in place. A label that had to move has a line to its dot."""
    widths = [cell_len(token_label(point.word)) for point in word_map.points]
    reach = _MAP_COLUMNS - min(max(widths), _MAP_COLUMNS // 3) - 2
    wanted = [(1 + x * reach, 1 + y * (_MAP_ROWS - 3)) for x, y in plots.map_positions(word_map)]
    places = plots.place_labels(wanted, widths, _MAP_COLUMNS, _MAP_ROWS, dots=True)
    dots, labels = [], []
    for point, colour, spot, place, width in zip(
        word_map.points, plots.map_colours(word_map), wanted, places, widths, strict=True
    ):
        dots.append(_dot(*_centre(*spot), 4.5 if point.asked else 2.5, colour, point.word))
        if place:
            x, y = _centre(*place)
            nearest_end = min(max(spot[0], place[0]), place[0] + width)
            dots.append(_path([_centre(*spot), _centre(nearest_end, place[1])], colour, 0.6))
            labels.append(_text(token_label(point.word), x + 1, y + 4, weight="bold" if point.asked else ""))
    picture = _picture(
        dots + labels, _MAP_COLUMNS * _CELL_WIDTH + 8, _MAP_ROWS * _CELL_HEIGHT, "a map of words"
    )
    return join([picture, line(faint(plots.map_caption(word_map)))])


def _centre(column: float, row: float) -> tuple[float, float]:
    return (column + 0.5) * _CELL_WIDTH, (row + 0.5) * _CELL_HEIGHT


def _picture(parts: list[Html], width: int, height: int, about: str) -> Html:
    look = f"width:{width}px;max-width:100%;font:13px monospace"
    return element("svg", *parts, viewBox=f"0 0 {width} {height}", style=look, role="img", aria_label=about)


def _text(content: str, x: float, y: float, anchor: str = "", weight: str = "") -> Html:
    return element(
        "text", content, x=round(x), y=round(y), fill="currentColor", text_anchor=anchor, font_weight=weight
    )


def _dot(x: float, y: float, radius: float, colour: str, name: str = "") -> Html:
    return element("circle", cx=round(x), cy=round(y), r=radius, fill=colour, aria_label=name)


def _path(points: list[tuple[float, float]], colour: str = style.FAINT, width: float = 1) -> Html:
    listed = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    return element("polyline", points=listed, fill="none", stroke=colour, stroke_width=width)
