"""A plot of one or two curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rich.text import Text

from lmrepl.views import style
from lmrepl.views.drawing import LINE, Drawing, width_of
from lmrepl.views.screen import Screen, faint, join, text

_LOWEST, _FRAME = 5, 3  # lines on a terminal: of the curves, and of the title and the axis
_TALLEST, _WIDEST = 11, 60
_COLOURS = (style.ACCENT, style.POOR)
_LEFT, _TOP, _WIDTH, _HEIGHT, _INSET = 64, 44, 560, 260, 14  # the curves' area, in pixels
_MOST_TICKS = 7
_WIDEST_LINEAR_RANGE = 5  # the highest value over the lowest


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """How far along the axis the value is, from 0 to 1."""
        scale = math.log if self.logarithmic else float
        span = scale(self.high) - scale(self.low)
        return (scale(value) - scale(self.low)) / span if span else 0.5

    def value(self, share: float) -> float:
        if self.logarithmic:
            return self.low * math.pow(self.high / self.low, share)
        return self.low + (self.high - self.low) * share

    def title(self, name: str) -> str:
        return f"{name} (log scale)" if self.logarithmic else name

    def round_values(self) -> list[float]:
        """A few round numbers, from just below the axis to just above it."""
        if self.logarithmic:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            values = [
                digit * 10.0**power for power in powers for digit in ((1, 2, 5) if len(powers) < 5 else (1,))
            ]
            first = max(value for value in values if value <= self.low)
            last = min(value for value in values if value >= self.high)
            return [value for value in values if first <= value <= last]
        least = ((self.high - self.low) or 1) / (_MOST_TICKS - 2)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)
        return [n * step for n in range(math.floor(self.low / step), math.ceil(self.high / step) + 1)]


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[tuple[float, float]]  # from left to right; finite, and above zero in y


@dataclass(frozen=True)
class Chart:
    x_name: str
    y_name: str
    curves: Sequence[Curve]
    marked: tuple[str, float, float] | None  # what is special about one point, and its x and y
    lines: int | None = None  # that are free for it on a terminal; it takes a few at least
    rows: int = _TALLEST

    @property
    def _xs(self) -> list[float]:
        return sorted({x for curve in self.curves for x, _ in curve.points})

    def _axes(self) -> tuple[Axis, Axis]:
        """x is linear or logarithmic: whichever leaves more room between its two closest values."""
        xs, ys = self._xs, [y for curve in self.curves for _, y in curve.points]
        choices = [Axis(xs[0], xs[-1])] + ([Axis(xs[0], xs[-1], logarithmic=True)] if xs[0] > 0 else [])
        x = max(choices, key=lambda axis: min(axis.share(b) - axis.share(a) for a, b in pairwise(xs)))
        return x, Axis(min(ys), max(ys), logarithmic=max(ys) > _WIDEST_LINEAR_RANGE * min(ys))

    def print(self, screen: Screen) -> None:
        x_axis, y_axis = self._axes()
        height = _TALLEST if self.lines is None else min(max(self.lines - _FRAME, _LOWEST), _TALLEST)
        labels = {
            row: style.figure(y_axis.value(1 - row / (height - 1))) for row in (0, height // 2, height - 1)
        }
        margin = max(map(len, labels.values())) + 1
        width = max(min(screen.width - margin - 1, _WIDEST), 2)
        *marks, dot, corner = list("ox.+" if screen.ascii_only else "●○·└")

        def column_of(x: float) -> int:
            return round(x_axis.share(x) * (width - 1))

        grid = [[Text(" ")] * width for _ in range(height)]
        points: dict[tuple[int, int], Text] = {}
        legend = []
        for curve, mark, colour in zip(self.curves, marks, _COLOURS, strict=False):
            columns = [column_of(x) for x, _ in curve.points]
            depths = [(1 - y_axis.share(y)) * (height - 1) for _, y in curve.points]
            for column in range(columns[0], columns[-1] + 1):
                grid[round(float(np.interp(column, columns, depths)))][column] = text(dot, colour)
            points |= {
                (round(d), c): text(mark, f"bold {colour}") for c, d in zip(columns, depths, strict=True)
            }
            legend += [text(f"  {mark} {curve.name}", colour)] if curve.name else []
        for (row, column), point in points.items():
            grid[row][column] = point
        screen.line(faint(f"{y_axis.title(self.y_name)} against {x_axis.title(self.x_name)}"), *legend)
        screen.lines(
            join([faint(f"{labels.get(row, '')} ".rjust(margin) + "│"), *cells])
            for row, cells in enumerate(grid)
        )
        ticks = ""
        for x in self._ticks(x_axis, width, 1):
            label = _tick(x)
            ticks = f"{ticks} ".ljust(1 + min(column_of(x) - len(label) // 2, width - len(label))) + label
        screen.lines(faint(" " * margin + line) for line in (corner + "─" * width, ticks))

    def _ticks(self, axis: Axis, width: float, letter: float) -> list[float]:
        """The values of x, but for those whose label would run into the one before."""
        ticks, free_from = [], -math.inf
        for x in self._xs:
            middle, half = axis.share(x) * width, (len(_tick(x)) + 2) * letter / 2
            if middle - half >= free_from:
                ticks.append(x)
                free_from = middle + half
        return ticks

    def drawing(self) -> Drawing:
        x_axis, y_range = self._axes()
        levels = y_range.round_values()
        y_axis = Axis(levels[0], levels[-1], y_range.logarithmic)
        left = max(_LEFT, *(width_of(text(_tick(level))) + 2 * _INSET for level in levels))
        drawing, bottom = Drawing(), _TOP + _HEIGHT

        def at(x: float, y: float) -> tuple[float, float]:
            return left + x_axis.share(x) * _WIDTH, bottom - y_axis.share(y) * _HEIGHT

        drawing.text(text(y_axis.title(self.y_name)), 0, LINE / 2)
        for level in levels:
            y = at(x_axis.low, level)[1]
            drawing.line([(left - _INSET, y), (left + _WIDTH + _INSET, y)], style.RULE)
            drawing.text(faint(_tick(level)), left - _INSET - 6, y, "end")
        for x in self._ticks(x_axis, _WIDTH, width_of(text("0"))):
            drawing.text(faint(_tick(x)), at(x, y_axis.low)[0], bottom + 0.7 * LINE, "middle")
        drawing.text(text(x_axis.title(self.x_name)), left + _WIDTH / 2, bottom + 1.7 * LINE, "middle")

        legend_x = left + _WIDTH / 2
        for place, (curve, colour) in enumerate(zip(self.curves, _COLOURS, strict=False)):
            drawing.line([at(*point) for point in curve.points], colour, 2.5, dashed=place > 0)
            for point in curve.points:
                drawing.dot(*at(*point), 3, colour)
            if curve.name:
                drawing.line([(legend_x, LINE / 2), (legend_x + 28, LINE / 2)], colour, 2.5, dashed=place > 0)
                drawing.text(text(curve.name, colour), legend_x + 36, LINE / 2)
                legend_x += width_of(text(curve.name)) + 60
        if self.marked:
            x, y = at(*self.marked[1:])
            drawing.dot(x, y, 8, style.GOOD, hollow=True)
            drawing.text(text(self.marked[0], f"bold {style.GOOD}"), x, y - 0.85 * LINE, "middle")
        return drawing


def _tick(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e9 else f"{value:.6g}"
