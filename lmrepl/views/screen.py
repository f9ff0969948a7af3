"""The terminal: text that is never markup, and tables that fit its width without cutting a number."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol, TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from lmrepl.views import style
from lmrepl.views.safe import is_utf8, printable

if TYPE_CHECKING:
    from lmrepl.views.drawing import Drawing

_INDENT, _GAP = 2, 2
_NARROWEST_TEXT = 8
_PROMPT_LINES = 8  # a blank line, the prompt, its candidates and its status line


def text(content: str, look: str = "") -> Text:
    return Text(printable(content), look)


def faint(content: str) -> Text:
    return text(content, style.FAINT)


@dataclass(frozen=True)
class Bar:
    share: float
    colour: str


Cell = str | Text | Bar


@dataclass(frozen=True)
class Column:
    """On a narrow screen, bars shrink, then the columns with the highest `spare` go, then text gives way."""

    heading: str = ""
    kind: Literal["number", "label", "cut", "tail", "wrap", "bar"] = "number"  # "tail" keeps the text's end
    spare: int = 0


class Picture(Protocol):
    """A heat map, a plot or the like."""

    @property
    def rows(self) -> int:
        """About how many lines it takes."""

    def print(self, screen: Screen) -> None: ...

    def drawing(self) -> Drawing: ...


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


class Screen:
    def __init__(self, stream: TextIO | None = None) -> None:
        stream = stream or sys.stdout
        self.console = _Console(file=stream, markup=False, emoji=False, highlight=False)
        self.ascii_only = not is_utf8(stream)

    @property
    def width(self) -> int:
        return max(self.console.width - _INDENT, 10)

    @property
    def height(self) -> int:
        """The lines that stay in sight above the prompt. A file or a pipe holds any number."""
        return self.console.height - _PROMPT_LINES if self.console.file.isatty() else sys.maxsize

    @property
    def has_colour(self) -> bool:
        return bool(self.console.color_system) and not self.console.no_color

    def fits(self, draw: Callable[[Screen], None]) -> bool:
        """Whether all of it would stay in sight."""
        if self.height == sys.maxsize:
            return True
        with self.console.capture() as drawn:
            draw(self)
        return drawn.get().count("\n") <= self.height

    def blank(self) -> None:
        self.console.print()

    def line(self, *parts: str | Text, indent: int = 0) -> None:
        """A paragraph, wrapped at spaces."""
        wrapped = join(parts).wrap(self.console, self.width - indent, overflow="fold")
        self.lines(Text(" " * indent) + line for line in wrapped)

    def lines(self, lines: Iterable[Text]) -> None:
        indented = [Text(" " * _INDENT) + line for line in lines]
        for line in indented:
            line.rstrip()
        for first in range(0, len(indented), 200):  # joining grows faster than the number of lines
            self.console.print(Text("\n").join(indented[first : first + 200]), soft_wrap=True)

    def padded(self, content: Text) -> Padding:
        return Padding(content, (0, 0, 0, _INDENT), expand=False)

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
        self.lines(self.layout(columns, rows, self.width))

    def picture(self, picture: Picture) -> None:
        picture.print(self)

    def layout(self, columns: Sequence[Column], rows: Sequence[Sequence[Cell]], room: int) -> list[Text]:
        if any(column.heading for column in columns):
            rows = [[faint(column.heading) for column in columns], *rows]
        cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        widths = _fit(columns, cells, room)
        lines = []
        for row in cells:
            stacks = [self._draw(row[i], columns[i], width) for i, width in widths.items()]
            for depth in range(max(map(len, stacks))):
                sized = zip(stacks, widths.values(), strict=True)
                parts = (stack[depth] if depth < len(stack) else Text(" " * width) for stack, width in sized)
                lines.append(Text(" " * _GAP).join(parts))
        return lines

    def _draw(self, cell: Text | Bar, column: Column, width: int) -> list[Text]:
        if isinstance(cell, Bar):
            cell = Text(style.bar(cell.share, width, self.ascii_only), cell.colour)
        lines = [cell]
        if cell.cell_len > width and column.kind == "wrap":
            lines = list(cell.wrap(self.console, width, overflow="fold"))
        elif cell.cell_len > width and column.kind == "tail":
            lines = [tail(cell, width)]
        for line in lines:
            if column.kind == "wrap":
                line.rstrip()
            line.truncate(width, overflow="ellipsis")
        gaps = (Text(" " * (width - line.cell_len)) for line in lines)
        return [
            gap + line if column.kind == "number" else Text() + line + gap
            for line, gap in zip(lines, gaps, strict=True)
        ]


def join(parts: Iterable[str | Text]) -> Text:
    return Text().join(text(part) if isinstance(part, str) else part for part in parts)


def tail(content: Text, width: int) -> Text:
    """The end of `content`, in at most `width` cells."""
    if content.cell_len <= width:
        return content
    start = max(len(content) - width, 0)
    while cell_len(content.plain[start:]) >= width:
        start += 1
    return Text() + faint("…") + content[start:]


def _fit(columns: Sequence[Column], cells: Sequence[Sequence[Text | Bar]], room: int) -> dict[int, int]:
    """The width of each column that stays."""
    wanted, least = {}, {}
    for i, column in enumerate(columns):
        natural = max((row[i].cell_len for row in cells if isinstance(row[i], Text)), default=0)  # type: ignore[union-attr]
        if column.kind == "bar":
            wanted[i], least[i] = 24, 4
        elif natural:
            rigid = column.kind in ("number", "label")
            wanted[i], least[i] = natural, natural if rigid else min(natural, 2 * _NARROWEST_TEXT)

    def excess(widths: dict[int, int]) -> int:
        return sum(widths[i] + _GAP for i in wanted) - _GAP - room

    while excess(least) > 0 and (spare := max(columns[i].spare for i in wanted)):
        wanted = {i: width for i, width in wanted.items() if columns[i].spare < spare}
    for floors in (least, {i: min(least[i], _NARROWEST_TEXT) for i in wanted}):
        for i in sorted(wanted, key=lambda i: (columns[i].kind != "bar", -wanted[i])):
            if columns[i].kind not in ("number", "label"):
                wanted[i] = max(wanted[i] - max(excess(wanted), 0), min(floors[i], wanted[i]))
    return wanted
