"""Words on a plane, with labels that never cover one another."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from rich.text import Text

from lmrepl.results.experiments import WordMap
from lmrepl.views import style
from lmrepl.views.drawing import WIDTH, Drawing, width_of
from lmrepl.views.pictures.chart import Axis
from lmrepl.views.safe import token_label
from lmrepl.views.screen import Screen, faint, join, text

_GROUP_COLOURS = (style.ACCENT, style.POOR, style.GOOD, "#af5fd7", style.MIDDLING, "#d75f87")
_LOWEST, _TALLEST, _WIDEST, _WIDEST_LABEL = 10, 20, 100, 20  # in characters
_CELL_WIDTH, _CELL_HEIGHT = 9, 19  # in a drawing, labels are placed on a grid of such cells
_CELL_ASPECT = 2  # a character's height over its width


@dataclass(frozen=True)
class Plane:
    word_map: WordMap
    rows: int = _TALLEST

    def _labels(self, dot: str) -> list[Text]:
        """A neighbour has the colour of the word that it is near."""
        labels = []
        for point, colour in zip(self.word_map.points, self._colours(), strict=True):
            word = token_label(point.word)
            labels.append(text(f"*{word}", f"bold {colour}") if point.asked else text(dot + word, colour))
        return labels

    def _colours(self) -> list[str]:
        asked = [point.word for point in self.word_map.points if point.asked]
        return [
            _GROUP_COLOURS[asked.index(point.near) % len(_GROUP_COLOURS)] for point in self.word_map.points
        ]

    def _positions(self, width: float, height: float) -> list[tuple[float, float]]:
        """How far across each point is, and how far down."""
        xs, ys = [point.x for point in self.word_map.points], [point.y for point in self.word_map.points]
        across, up = Axis(min(xs), max(xs)), Axis(min(ys), max(ys))
        return [(across.share(x) * width, (1 - up.share(y)) * height) for x, y in zip(xs, ys, strict=True)]

    def print(self, screen: Screen) -> None:
        width = min(screen.width, _WIDEST) - 2  # inside the frame
        height = min(max(screen.height - 3, _LOWEST), _TALLEST)
        labels = self._labels("." if screen.ascii_only else "·")
        for label in labels:
            label.truncate(min(_WIDEST_LABEL, width), overflow="ellipsis")
        widths = [label.cell_len for label in labels]
        reach = width - max(widths)  # so that a label at the right edge still fits
        places = place_labels(self._positions(reach, height - 1), widths, width, height)

        rows: list[dict[int, Text]] = [{} for _ in range(height)]
        for label, place in zip(labels, places, strict=True):
            if place:
                rows[place[1]][place[0]] = label
        screen.lines(_framed((_side_by_side(row) for row in rows), width, screen.ascii_only))
        if left_out := places.count(None):
            screen.line(faint(f"No room for {style.plural(left_out, 'word')}; --format tsv lists them all."))

    def drawing(self) -> Drawing:
        """Each dot is exactly in place. A label that had to move has a line to its dot."""
        drawing, labels, columns = Drawing(), self._labels(""), WIDTH // _CELL_WIDTH
        widths = [math.ceil(width_of(label) / _CELL_WIDTH) for label in labels]
        reach = columns - min(max(widths), columns // 3) - 3
        spots = [(x + 1, y + 1) for x, y in self._positions(reach, _TALLEST - 3)]
        places = place_labels(spots, widths, columns, _TALLEST, dots=True)
        drawing.box(0, 0, WIDTH, _TALLEST * _CELL_HEIGHT, style.FAINT, 0.07)
        for label, colour, spot, place, width in zip(
            labels, self._colours(), spots, places, widths, strict=True
        ):
            drawing.dot(*_centre(*spot), 3, colour)
            if place:
                nearest_end = min(max(spot[0], place[0]), place[0] + width)
                drawing.line([_centre(*spot), _centre(nearest_end, place[1])], colour, 0.6)
                drawing.text(label, *_centre(*place))
        return drawing


def _centre(column: float, row: float) -> tuple[float, float]:
    return (column + 0.5) * _CELL_WIDTH, (row + 0.5) * _CELL_HEIGHT


def _side_by_side(by_column: dict[int, Text]) -> Text:
    line = Text()
    for column in sorted(by_column):
        line.append(" " * (column - line.cell_len)).append(by_column[column])
    return line


def _framed(lines: Iterable[Text], width: int, ascii_only: bool) -> list[Text]:
    top, bottom = ("+{}+", "+{}+") if ascii_only else ("┌{}┐", "└{}┘")
    inside = (join([faint("│"), line, " " * (width - line.cell_len), faint("│")]) for line in lines)
    return [faint(top.format("─" * width)), *inside, faint(bottom.format("─" * width))]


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
