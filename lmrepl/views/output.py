"""Where results go: to the screen as tables, or to standard output in a format that programs read."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lmrepl.views.safe import defused, printable

if TYPE_CHECKING:
    from lmrepl.views.screen import Screen

FORMATS = ("table", "tsv", "csv", "jsonl")


@dataclass(frozen=True)
class Sheet:
    """One result both ways: as JSON objects, and as rows under column names."""

    objects: Iterable[dict[str, Any]]
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


class Output:
    def __init__(self, format: str | None, header: bool = False) -> None:
        self.is_chosen = format is not None or header
        self.format = format or ("table" if sys.stdout.isatty() else "tsv")
        self._header_due = header or self.format == "csv"

    @cached_property
    def screen(self) -> Screen:
        from lmrepl.views.screen import Screen

        return Screen()

    @property
    def is_table(self) -> bool:
        return self.format == "table"

    @property
    def is_plain(self) -> bool:
        """For the commands whose results, in a pipe, are simply lines."""
        return self.format == "tsv" and not self.is_chosen

    def show(self, sheet: Sheet, draw: Callable[[Screen], None]) -> None:
        """One result: drawn for a person, or written for a program."""
        if self.is_table:
            draw(self.screen)
        else:
            self.sheet(sheet)

    def sheet(self, sheet: Sheet) -> None:
        if self.format == "jsonl":
            self.text("".join(json_line(each) for each in sheet.objects))
            return
        self.header(sheet.columns)
        self.text("".join(map(self._row, sheet.rows)))

    def header(self, columns: Sequence[str]) -> None:
        if self._header_due:
            self._header_due = False
            self.text(self._row(columns))

    def lines(self, lines: Iterable[str]) -> None:
        self.text("".join(printable(line) + "\n" for line in lines))

    def text(self, text: str) -> None:
        sys.stdout.write(text)
        sys.stdout.flush()  # a reader at the other end of a pipe may be waiting

    def _row(self, row: Sequence[object]) -> str:
        if self.format == "tsv":
            cells = (printable(cell) if isinstance(cell, str) else _number(cell) for cell in row)
            return "\t".join(cells) + "\n"
        return ",".join(_quoted(cell) if isinstance(cell, str) else _number(cell) for cell in row) + "\n"


class Carried(str):
    """A cell of the person's own CSV. If it is a number, it stays one."""


def _quoted(cell: str) -> str:
    digits = cell.lstrip("+-").replace(".", "", 1).replace(",", "", 1)
    if not (isinstance(cell, Carried) and digits.isdigit()):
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
