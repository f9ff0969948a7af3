"""Where things go in a plot, be it drawn in a terminal or in a notebook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lmrepl.results.experiments import Sweep, SweepRow, WordMap
from lmrepl.views import style

_GROUP_COLOURS = (style.ACCENT, style.POOR, style.GOOD, "#af5fd7", style.MIDDLING, "#d75f87")
_CELL_ASPECT = 2  # a character's height over its width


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


@dataclass(frozen=True)
class Curve:
    points: list[tuple[float, float, SweepRow]]  # from left to right; x and y are shares of their axes
    y: Axis
    x_title: str
    y_title: str

    @property
    def title(self) -> str:
        return f"{self.y_title} against {self.x_title}"


def curve_of(sweep: Sweep) -> Curve | None:
    """None unless the values are numbers, and two of them have a finite perplexity."""
    rows = [row for row in sweep.rows if math.isfinite(row.perplexity)]
    values = [row.words if sweep.option == "words" else row.value for row in rows]
    if any(isinstance(value, str | bool) for value in values) or len(set(values)) < 2:
        return None
    xs, ys = [float(value) for value in values], [row.perplexity for row in rows]
    x, y = _most_even_axis(sorted(set(xs))), Axis(min(ys), max(ys), logarithmic=max(ys) > 5 * min(ys))
    points = [(x.share(value), y.share(row.perplexity), row) for value, row in zip(xs, rows, strict=True)]
    points.sort(key=lambda point: point[0])
    return Curve(points, y, _title(sweep.option.replace("_", "-"), x), _title("perplexity", y))


def _most_even_axis(values: Sequence[float]) -> Axis:
    """Linear or logarithmic: whichever leaves more room between the two closest values."""
    axes = [Axis(values[0], values[-1])]
    if values[0] > 0:
        axes.append(Axis(values[0], values[-1], logarithmic=True))
    return max(axes, key=lambda axis: min(axis.share(b) - axis.share(a) for a, b in pairwise(values)))


def _title(name: str, axis: Axis) -> str:
    return f"{name} (log scale)" if axis.logarithmic else name


def sweep_caption(sweep: Sweep) -> str:
    kinds = "" if sweep.option == "kind" or not sweep.rows else f"{sweep.rows[0].kind} on "
    return f"{kinds}{sweep.corpus}, measured on {style.plural(sweep.held_out_words, 'held-out word')}"


def map_caption(word_map: WordMap) -> str:
    return f"The plane keeps {word_map.variance:.0%} of these vectors' variance."


def map_positions(word_map: WordMap) -> list[tuple[float, float]]:
    """Each point's share of the way across, and of the way down."""
    xs, ys = [point.x for point in word_map.points], [point.y for point in word_map.points]
    across, up = Axis(min(xs), max(xs)), Axis(min(ys), max(ys))
    return [(across.share(x), 1 - up.share(y)) for x, y in zip(xs, ys, strict=True)]


def map_colours(word_map: WordMap) -> list[str]:
    """A neighbour has the colour of the word that it is near."""
    asked = [point.word for point in word_map.points if point.asked]
    return [_GROUP_COLOURS[asked.index(point.near) % len(_GROUP_COLOURS)] for point in word_map.points]


def place_labels(
    wanted: Sequence[tuple[float, float]], widths: Sequence[int], columns: int, rows: int, dots: bool = False
) -> list[tuple[int, int] | None]:
    """The free (column, row) nearest to where each label wants to begin, or None if there is no room.

    Earlier labels choose first, and a blank cell stays between two in a row. With `dots` the
    wanted cells stay free, for a dot in each, and a label wants to begin just after its own.
    """
    taken = np.zeros((rows, columns), bool)
    if dots:
        for x, y in wanted:
            taken[[math.floor(y), math.ceil(y)], round(x)] = True
        wanted = [(x + 1, y) for x, y in wanted]
    places: list[tuple[int, int] | None] = []
    for (x, y), width in zip(wanted, widths, strict=True):
        fits = ~np.lib.stride_tricks.sliding_window_view(taken, min(width, columns), axis=1).any(axis=2)
        free_rows, free_columns = np.nonzero(fits)
        if width > columns or not len(free_rows):
            places.append(None)
            continue
        best = np.argmin(np.hypot(free_columns - x, (free_rows - y) * _CELL_ASPECT))
        column, row = int(free_columns[best]), int(free_rows[best])
        taken[row, max(column - 1, 0) : column + width + 1] = True
        places.append((column, row))
    return places
