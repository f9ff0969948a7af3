"""A screen that keeps what is drawn on it, and gives that as SVG or HTML, so one view serves all."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rich.text import Text

from lmrepl.errors import LimitError
from lmrepl.views import style
from lmrepl.views.drawing import FONT, FONT_SIZE, LINE, Drawing, css, runs, width_of
from lmrepl.views.markup import Markup, element
from lmrepl.views.screen import Bar, Cell, Column, Picture, Screen, faint, join, text

MOST_ROWS = 5000

_COLUMNS, _WIDEST_CELL = 98, 80  # in characters, at which text wraps
_MARGIN, _COLUMN_GAP, _BLANK, _INDENT = 20, 22, 12, 9
_FULL_BAR, _BAR_HEIGHT = 200, 14


@dataclass(frozen=True)
class _Paragraph:
    content: Text
    lines: Sequence[Text]
    indent: int = 0

    def drawing(self) -> Drawing:
        drawing = Drawing()
        for row, line in enumerate(self.lines):
            drawing.text(line, self.indent * _INDENT, (row + 0.5) * LINE)
        drawing.height = max(drawing.height, _BLANK)
        return drawing

    def html(self) -> Markup:
        look = f"margin:0.3em 0 0.3em {self.indent * _INDENT}px;min-height:0.5em;white-space:pre-wrap"
        return element("div", *_spans(self.content), style=f"{look};overflow-wrap:anywhere")


@dataclass(frozen=True)
class _Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Sequence[Text] | Bar]]  # a cell of text is its lines; the headings come first
    has_headings: bool
    full_bar: int

    def drawing(self) -> Drawing:
        widths = [max(map(self._width, cells)) for cells in zip(*self.rows, strict=True)]
        lefts = list(accumulate((width and width + _COLUMN_GAP for width in widths), initial=0.0))
        drawing, top = Drawing(), 0.0
        for number, row in enumerate(self.rows):
            for cell, column, left, width in zip(row, self.columns, lefts, widths, strict=False):
                if isinstance(cell, Bar):
                    drawing.box(
                        left, top + (LINE - _BAR_HEIGHT) / 2, self._width(cell), _BAR_HEIGHT, cell.colour
                    )
                    continue
                x, anchor = (left + width, "end") if column.kind == "number" else (left, "start")
                for depth, line in enumerate(cell):
                    drawing.text(line, x, top + (depth + 0.5) * LINE, anchor)
            top += LINE * max(1 if isinstance(cell, Bar) else len(cell) for cell in row)
            if self.has_headings and number == 0:
                drawing.line([(0, top), (lefts[-1] - _COLUMN_GAP, top)], style.RULE)
                top += 3
        return drawing

    def html(self) -> Markup:
        rows = (
            element("tr", *(self._cell(*each, self.has_headings and not number) for each in pairs))
            for number, pairs in enumerate(zip(row, self.columns, strict=True) for row in self.rows)
        )
        return element("table", *rows, style="margin:0.3em 0;border-collapse:collapse;color:inherit")

    def _cell(self, cell: Sequence[Text] | Bar, column: Column, is_heading: bool) -> Markup:
        if isinstance(cell, Bar):
            look = f"width:{self._width(cell):.0f}px;height:{_BAR_HEIGHT}px;background:{cell.colour}"
            parts = [element("div", style=look)]
        else:
            parts = [element("div", *_spans(line)) for line in cell]
        side, gap = "right" if column.kind == "number" else "left", _COLUMN_GAP if self._width(cell) else 0
        look = f"text-align:{side};padding:0.2em {gap}px 0.2em 0;white-space:pre-wrap"
        if is_heading:
            return element(
                "th", *parts, style=f"{look};font-weight:normal;border-bottom:1px solid {style.RULE}"
            )
        return element("td", *parts, style=look)

    def _width(self, cell: Sequence[Text] | Bar) -> float:
        if isinstance(cell, Bar):
            return max(min(cell.share, 1) * self.full_bar, 1) if cell.share > 0 else 0
        return max(map(width_of, cell))


@dataclass(frozen=True)
class _Drawn:
    picture: Picture

    def drawing(self) -> Drawing:
        return self.picture.drawing()

    def html(self) -> Markup:
        return self.drawing().svg()


def _spans(content: Text) -> list[Markup]:
    return [element("span", part, style=css(look, "color")) for part, look in runs(content)]


class Page(Screen):
    def __init__(self, columns: int = _COLUMNS) -> None:
        super().__init__(io.StringIO())
        self.console.size = columns, MOST_ROWS
        self._blocks: list[_Paragraph | _Table | _Drawn] = []
        self._rows = 0

    @property
    def is_empty(self) -> bool:
        return not self._blocks

    @property
    def has_colour(self) -> bool:
        return True

    def blank(self) -> None:
        self.line()

    def line(self, *parts: str | Text, indent: int = 0) -> None:
        for content in join(parts).split("\n", allow_blank=True):
            lines = self._wrapped(content, self.width - indent)
            self._count(len(lines))
            self._blocks.append(_Paragraph(content, lines, indent))

    def lines(self, lines: Iterable[Text]) -> None:
        for line in lines:
            self.line(line)

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
        self._count(len(rows))
        if has_headings := any(column.heading for column in columns):
            rows = [[faint(column.heading) for column in columns], *rows]
        cells = [
            [cell if isinstance(cell, Bar) else self._wrapped(cell, _WIDEST_CELL) for cell in row]
            for row in rows
        ]
        self._blocks.append(_Table(columns, cells, has_headings, min(_FULL_BAR, 3 * self.width)))

    def picture(self, picture: Picture) -> None:
        self._count(picture.rows)
        self._blocks.append(_Drawn(picture))

    def drawing(self) -> Drawing:
        whole = Drawing()
        for block in self._blocks:
            whole.place(block.drawing(), 0, whole.height)
        return whole

    def fragment(self, *before: Markup) -> Markup:
        """For a notebook: its styles act on nothing else, and its classes keep MathJax 2 and 3 out."""
        blocks = (block.html() for block in self._blocks)
        return element(
            "div", *before, *blocks, class_="tex2jax_ignore mathjax_ignore", style="margin-bottom:0.8em"
        )

    def file(self, format: str) -> str:
        """The text of an "svg" or "html" file that needs no other."""
        if format == "svg":
            return f"{self.drawing().svg(_MARGIN, paper='white')}\n"
        look = (
            f"margin:{_MARGIN}px;max-width:60em;background:white;color:{style.INK};font:{FONT_SIZE}px {FONT}"
        )
        head = element("head", Markup('<meta charset="utf-8"/>'), element("title", "lmrepl"))
        return f"<!DOCTYPE html>\n{element('html', head, element('body', self.fragment(), style=look))}\n"

    def _wrapped(self, content: str | Text, width: int) -> list[Text]:
        content = text(content) if isinstance(content, str) else content
        return (
            [content]
            if content.cell_len <= width
            else list(content.wrap(self.console, width, overflow="fold"))
        )

    def _count(self, rows: int) -> None:
        self._rows += rows
        if self._rows > MOST_ROWS:
            raise LimitError(f"A figure holds at most {MOST_ROWS:,} rows; ask for less, or for CSV.")
