"""An Excel workbook's sheets as rows of cells. Which column holds the text is for the reader of records."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterable

import openpyxl
from openpyxl.utils.escape import unescape

from lmrepl.reading.document import Document, File, Layout, Table, damage_reported, tidy
from lmrepl.reading.zips import Zip

_MAX_ROWS = 1 << 20  # as in Excel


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
            sheet.reset_dimensions()  # some programs state a wrong size
            if table := _table(sheet.iter_rows(max_row=_MAX_ROWS, values_only=True), file):
                document.tables.append(table)
    return document


def _xml_parts(package: Zip) -> io.BytesIO:
    """A copy without pictures and already unpacked, as openpyxl knows nothing of the budget."""
    names = [name for name in package.sizes if name.endswith((".xml", ".rels"))]
    package.file.budget.require(sum(package.sizes[name] for name in names), package.file.label)
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as unpacked:
        for name in names:
            unpacked.writestr(name, package.read(name))
    return copy


def _table(rows: Iterable[tuple[object, ...]], file: File) -> Table:
    """Without empty rows. Each row ends at its last filled cell."""
    table = []
    for row in filter(None, rows):
        cells = [_text(value) for value in row]
        # A few bytes can name a far column, or use a long shared string once more.
        file.budget.spend(len(cells) + sum(map(len, cells)), file.label)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            table.append(cells)
    return table


def _text(value: object) -> str:
    if isinstance(value, str):
        return tidy(unescape(value))  # Excel writes a carriage return as "_x000D_"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value)
