"""Where results go: to the screen, into a figure, or to standard output in a format that programs read."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from lmrepl.views import terminal
from lmrepl.views.safe import defused, printable

if TYPE_CHECKING:
    from lmrepl.views.figures.page import Page
    from lmrepl.views.screen import Screen

FORMATS = ("table", "tsv", "csv", "jsonl")
FIGURE_FORMATS = ("svg", "html")

_MOST_KEPT_ROWS = 200_000

Draw: TypeAlias = "Callable[[Screen], None]"


@dataclass(frozen=True)
class Sheet:
    """One result both ways: as JSON objects, and as rows under column names."""

    objects: Iterable[dict[str, Any]]
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


class LastResult:
    """What the REPL's last command showed, so that it can be shown again in another format."""

    def __init__(self) -> None:
        self.parts: list[tuple[Sheet, Draw]] = []
        self._rows = 0

    def clear(self) -> None:
        self.parts, self._rows = [], 0

    def add(self, sheet: Sheet, draw: Draw) -> None:
        """Nothing is kept of a long stream."""
        rows = list(sheet.rows)
        self._rows += len(rows) + 1
        self.parts.append((Sheet((), sheet.columns, rows), draw))
        if self._rows > _MOST_KEPT_ROWS:
            self.parts.clear()

    def show_on(self, output: Output) -> None:
        for sheet, draw in self.parts:
            output.show(sheet, draw)


class Output:
    """As a context manager, it writes its figure once the command is done."""

    def __init__(self, format: str | None, header: bool = False, last: LastResult | None = None) -> None:
        self.is_chosen = format is not None or header
        self.format = format or ("table" if sys.stdout.isatty() else "tsv")
        self._header_due = header or self.format == "csv"
        self._last, self._has_begun = last, False

    def __enter__(self) -> Output:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self.format in FIGURE_FORMATS and error is None and not self._page.is_empty:
            self.text(self._page.file(self.format))

    @cached_property
    def screen(self) -> Screen:
        from lmrepl.views.screen import Screen

        self._begin()
        return self._page if self.format in FIGURE_FORMATS else Screen()

    @cached_property
    def _page(self) -> Page:
        from lmrepl.views.figures.page import Page

        return Page()

    @property
    def is_table(self) -> bool:
        """Whether results are drawn for a person, on the terminal or in a figure."""
        return self.format in ("table", *FIGURE_FORMATS)

    @property
    def is_plain(self) -> bool:
        """For the commands whose results, in a pipe, are simply lines."""
        return self.format == "tsv" and not self.is_chosen

    def show(self, sheet: Sheet, draw: Draw, lines: Iterable[str] | None = None) -> None:
        """One result: drawn for a person, or written for a program. `lines` are its plain form."""
        self._begin()
        if self._last:
            sheet = replace(sheet, rows=list(sheet.rows))
            self._last.add(sheet, draw)
        if self.is_table:
            draw(self.screen)
        elif self.is_plain and lines is not None:
            self.lines(lines)
        elif self.format == "jsonl":
            self.text("".join(json_line(each) for each in sheet.objects))
        else:
            self.header(sheet.columns)
            self.text("".join(map(self._row, sheet.rows)))

    def sheet(self, sheet: Sheet) -> None:
        """A result that has no view of its own."""
        rows = list(sheet.rows) if self._last or self.is_table else sheet.rows
        self.show(
            replace(sheet, rows=rows), lambda screen: terminal.rows.show_rows(screen, sheet.columns, [*rows])
        )

    def conclude(self, sheet: Sheet, draw: Draw) -> None:
        """The whole of a result whose rows a program has been given one by one, and a person not yet."""
        if self._last:
            self._last.clear()
        if self.is_table:
            self.show(sheet, draw)
        elif self._last:
            self._last.add(sheet, draw)

    def _begin(self) -> None:
        """The last result stays until this command has something to show."""
        if self._last and not self._has_begun:
            self._last.clear()
        self._has_begun = True

    def header(self, columns: Sequence[str]) -> None:
        if self._header_due:
            self._header_due = False
            self.text(self._row(columns))

    def lines(self, lines: Iterable[str]) -> None:
        self.text("".join(printable(line) + "\n" for line in lines))

    def text(self, text: str) -> None:
        self._begin()
        sys.stdout.write(text)
        sys.stdout.flush()  # a reader at the other end of a pipe may be waiting

    def _row(self, row: Sequence[object]) -> str:
        if self.format == "tsv":
            cells = (printable(cell) if isinstance(cell, str) else _number(cell) for cell in row)
            return "\t".join(cells) + "\n"
        return ",".join(_quoted(cell) if isinstance(cell, str) else _number(cell) for cell in row) + "\n"


def _quoted(cell: str) -> str:
    cell = defused(cell)
    if not cell.isprintable():  # quotes make line ends and tabs safe; nothing makes an escape safe
        cell = "".join(char if char in "\t\r\n" else printable(char) for char in cell)
    return '"' + cell.replace('"', '""') + '"'


def _number(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.8g}"
    return "" if cell is None else str(int(cell) if isinstance(cell, bool) else cell)


def json_line(value: object) -> str:
    try:
        line = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        line = json.dumps(_finite(value), ensure_ascii=False)
    if not line.isprintable():  # JSON leaves C1 controls and Unicode's own line ends unescaped
        line = "".join(char if printable(char) == char else f"\\u{ord(char):04x}" for char in line)
    return line + "\n"


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
