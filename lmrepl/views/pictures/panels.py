"""Small tables side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import ceil

from rich.text import Text

from lmrepl.views.drawing import Drawing
from lmrepl.views.figures.page import Page
from lmrepl.views.screen import Cell, Column, Screen, tail

_NARROWEST, _WIDEST, _GAP = 24, 44, 3  # characters
_DRAWN_ACROSS, _DRAWN_COLUMNS, _DRAWN_GAP = 3, 36, 32
_MOST_HEADING_LINES = 3


def fitting_across(width: int) -> int:
    return max((width + _GAP) // (_NARROWEST + _GAP), 1)


@dataclass(frozen=True)
class Panel:
    title: Text
    heading: Text  # of which the end is kept
    rows: Sequence[Sequence[Cell]]
    note: Text


@dataclass(frozen=True)
class Panels:
    columns: Sequence[Column]
    panels: Sequence[Panel]

    @property
    def rows(self) -> int:
        return sum(len(panel.rows) for panel in self.panels)

    def _shelves(self, most: int) -> list[Sequence[Panel]]:
        across = ceil(len(self.panels) / ceil(len(self.panels) / most))  # two and two, not three and one
        return [self.panels[first : first + across] for first in range(0, len(self.panels), across)]

    def print(self, screen: Screen) -> None:
        shelves = self._shelves(fitting_across(screen.width))
        width = min((screen.width + _GAP) // len(shelves[0]) - _GAP, _WIDEST)
        for shelf in shelves:
            headings = [_heading(screen, panel, width) for panel in shelf]
            tops = [[panel.title, *lines] for panel, lines in zip(shelf, headings, strict=True)]
            tables = [screen.layout(self.columns, panel.rows, width) if panel.rows else [] for panel in shelf]
            screen.blank()
            for stacks in (tops, tables, [[panel.note] if panel.note else [] for panel in shelf]):
                screen.lines(_beside(cells, width) for cells in zip_longest(*stacks, fillvalue=Text()))

    def drawing(self) -> Drawing:
        whole = Drawing()
        for shelf in self._shelves(_DRAWN_ACROSS):
            tops, tables = [Page(_DRAWN_COLUMNS) for _ in shelf], [Page(_DRAWN_COLUMNS) for _ in shelf]
            for panel, top, table in zip(shelf, tops, tables, strict=True):
                top.lines([Text(), panel.title, *_heading(top, panel, top.width)])
                table.table(self.columns, panel.rows)
                table.line(panel.note)
            above, below = ([page.drawing() for page in pages] for pages in (tops, tables))
            step = max(each.width for each in above + below) + _DRAWN_GAP
            for row in (above, below):
                y = whole.height
                for place, each in enumerate(row):
                    whole.place(each, place * step, y)
        return whole


def _heading(screen: Screen, panel: Panel, width: int) -> list[Text]:
    return list(tail(panel.heading, _MOST_HEADING_LINES * width).wrap(screen.console, width, overflow="fold"))


def _beside(cells: Sequence[Text], width: int) -> Text:
    padded = [cell.copy() for cell in cells]
    for cell in padded:
        cell.truncate(width, overflow="ellipsis", pad=True)
    return Text(" " * _GAP).join(padded)
