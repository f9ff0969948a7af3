"""An Excel workbook's sheets as rows of cells. Which column holds the text is for the reader of records."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from lmrepl.reading.document import Document, File, Layout, Table, damage_reported, tidy, too_complex
from lmrepl.reading.zips import Zip

# openpyxl knows only the transitional names of "Strict Open XML Spreadsheet".
_TRANSITIONAL = {
    b"purl.oclc.org/ooxml/spreadsheetml/main": b"schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"purl.oclc.org/ooxml/officeDocument/relationships": (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships"
    ),
}
_NUMBERED_COLUMNS = 100  # these keep their places, for --field NUMBER; further ones close up
_FREE_CELLS, _CELLS_PER_FILLED = 2_000_000, 100  # of the table that holds a sheet's filled cells


def read(file: File) -> Document:
    """A table for each visible sheet that is not empty."""
    package = Zip(file, "an Excel workbook")
    parts = _xml_parts(package)
    document = Document(Layout.TABLES)
    # openpyxl has no exception of its own for a damaged workbook, and warns of features that it skips.
    with damage_reported(file, package.kind, Exception), warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(
            parts, read_only=True, data_only=True, keep_links=False
        ).worksheets:
            if sheet.sheet_state != "visible":
                document.leave_out("hidden sheet")
                continue
            if table := _table(_filled_rows(sheet), file):
                document.tables.append(table)
    return document


def _xml_parts(package: Zip) -> io.BytesIO:
    """A copy without pictures and already unpacked, as openpyxl knows nothing of the budget."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as unpacked:
        for name, part in package.xml_parts():
            for strict, transitional in _TRANSITIONAL.items():
                part = part.replace(strict, transitional)
            unpacked.writestr(name, part)
    return copy


def _filled_rows(sheet: Any) -> Iterator[dict[int, str]]:
    """Each row's texts by column, from 0. `iter_rows` would pad a row out to its last empty cell."""
    book = sheet.parent
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for _, cells in parser.parse():
            if row := {cell["column"] - 1: text for cell in cells if (text := _text(cell["value"]))}:
                yield row


def _table(filled_rows: Iterator[dict[int, str]], file: File) -> Table:
    """Each row ends at its last filled cell."""
    rows = []
    for row in filled_rows:
        file.budget.spend(sum(map(len, row.values())), file.label)  # a few bytes can use a long string again
        rows.append(row)
    used = set().union(*rows)
    columns = sorted(used.union(range(min(max(used, default=0), _NUMBERED_COLUMNS))))
    if len(rows) * len(columns) > _FREE_CELLS + _CELLS_PER_FILLED * sum(map(len, rows)):
        raise too_complex(file.label)
    places = {column: place for place, column in enumerate(columns)}
    return [[row.get(column, "") for column in columns[: places[max(row)] + 1]] for row in rows]


def _text(value: object) -> str:
    if isinstance(value, str):
        return tidy(unescape(value))  # Excel writes a carriage return as "_x000D_"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
