"""Text in one field of JSON Lines, CSV or TSV."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from lmrepl.errors import CorpusError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.document import Document, File, Layout, NotText, Passage
from lmrepl.reading.files import with_plain_lines

_DELIMITERS = ("\t", ",", ";", "|")
_HEADER_WITHIN_LINES = 20
_SAMPLE_RECORDS = 200
# Two words in a row, or a Chinese phrase; failing that, any word.
_TEXT_PATTERNS = (r"[^\W\d_][^\w\s]*\s+[^\w\s]*[^\W\d_]|[\u3040-\u9fff]{4}", r"[^\W\d_]{2}")


class Record(NamedTuple):
    text: str
    source: str  # its lines exactly, joined by "\n"
    values: Any  # a row's cells as a list, or the JSON object


@dataclass
class Records:
    """Read lazily, and once."""

    unread: Iterator[Record]
    field: str  # as the file spells it
    columns: list[str] | None  # None for JSON Lines
    preamble: str  # a table's lines up to and including its header

    def __iter__(self) -> Iterator[Record]:
        return self.unread


def read(file: File) -> Document:
    records = read_records(file.text.split("\n"), file.options.field, file.label)
    passages = [Passage(with_plain_lines(record.text), starts_document=True) for record in records]
    return Document(Layout.RECORDS, passages, record_field=records.field or None)


def read_records(lines: Iterable[str], field: str | None, name: str = "") -> Records:
    """The records in lines that have no line ends. With no `field`, the only one that holds text is taken.

    Given a field, nothing past the header or the first object is read until it is asked for.
    """
    name = name or "the input"
    rest = iter(lines)
    head: list[str] = []
    for line in rest:
        head.append(line if head else line.removeprefix("\ufeff"))
        if head[-1].strip() and not head[-1].startswith(("# ", "//", "```")):
            break  # the first line that tells JSON from a table
    if not any(map(str.strip, head)):
        return Records(iter(()), field or "", None, "")
    if re.fullmatch(r'\s*(?:\[\s*(?:[{"].*)?|\{\s*)', head[-1]):
        raise NotText(
            f"Cannot read {name}: it is a JSON array or document, not JSON Lines; "
            "`jq -c '.[]'` puts an array's objects on a line each."
        )
    read_rest = _read_objects if head[-1].lstrip().startswith("{") else _read_table
    return read_rest(chain(head, rest), field, name)


def _read_objects(lines: Iterator[str], field: str | None, name: str) -> Records:
    objects = _parse_objects(lines, name)
    first = []
    for parsed in islice(objects, _SAMPLE_RECORDS):
        first.append(parsed)
        if field is not None and _spelled(field, parsed[2]) is not None:
            break
    keys = list({key.casefold(): key for _, _, values in first for key in values}.values())
    if field is None:
        rows = [[values.get(_spelled(key, values)) for key in keys] for _, _, values in first]
        field = keys[_only_text(keys, rows, name)]
    elif _spelled(field, keys) is None:
        raise _no_field(name, field, keys)

    def records() -> Iterator[Record]:
        for number, line, values in chain(first, objects):
            text = values.get(field if field in values else _spelled(field, values))
            if isinstance(text, dict | list):
                raise CorpusError(
                    f"In {name}, line {number}, the field {field!r} is not text; choose another --field."
                )
            yield Record("" if text is None else str(text), line, values)

    return Records(records(), field, None, "")


def _parse_objects(lines: Iterator[str], name: str) -> Iterator[tuple[int, str, dict[Any, Any]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                values = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                values = None
            if not isinstance(values, dict):
                raise CorpusError(
                    f"In {name}, line {number} is not a JSON object; JSON Lines has one on each line."
                )
            yield number, line, values


def _read_table(lines: Iterator[str], field: str | None, name: str) -> Records:
    if field is None:
        ahead = list(islice(lines, _SAMPLE_RECORDS))
        above, delimiter = _guess_header(ahead)
        preamble, lines = ahead[: above + 1], chain(ahead[above + 1 :], lines)
    else:
        preamble, delimiter = _find_header(lines, field, name)
    columns = _cells(preamble[-1], delimiter)
    rows = _parse_rows(lines, delimiter, len(columns), len(preamble), name)
    if field is None:
        first = list(islice(rows, _SAMPLE_RECORDS))
        column, rows = _only_text(columns, [cells for _, cells in first], name), chain(first, rows)
    else:
        column = columns.index(_spelled(field, columns) or field)
    records = (Record(cells[column], source, cells) for source, cells in rows)
    return Records(records, columns[column], columns, "\n".join(preamble))


def _find_header(lines: Iterator[str], field: str, name: str) -> tuple[list[str], str]:
    """The lines up to the first that has the field as a cell, and the delimiter that makes it one."""
    preamble = []
    for line in islice(lines, _HEADER_WITHIN_LINES):
        preamble.append(line)
        fitting = [
            delimiter for delimiter in _DELIMITERS if _spelled(field, _cells(line, delimiter)) is not None
        ]
        if fitting:
            return preamble, max(fitting, key=lambda delimiter: len(_cells(line, delimiter)))
    above, delimiter = _guess_header(preamble)
    raise _no_field(name, field, _cells(preamble[above], delimiter))


def _guess_header(lines: list[str]) -> tuple[int, str]:
    """The first line that fills as many cells as most rows have, and the delimiter."""
    first_filled = next((place for place, line in enumerate(lines) if line.strip()), max(len(lines) - 1, 0))
    best, header = (0, 0), (first_filled, "\t")
    for delimiter in _DELIMITERS:
        rows = [_cells(line, delimiter) for line in lines]
        widths = [len(row) for row in rows if any(row)] or [1]
        width = max(set(widths) - {1} or {1}, key=widths.count)
        for place, row in enumerate(rows[:_HEADER_WITHIN_LINES]):
            # A title saved by a spreadsheet is padded with empty cells; an index column has no name.
            if len(row) == width > 1 and (sum(map(bool, row)) > 1 or row[-1]):
                fit = (widths.count(width), -place)
                if fit > best and fit[0] > sum(len(cells) == 1 and any(cells) for cells in rows[:place]):
                    names_at = place + 1 if _groups_columns(rows[place : place + 2]) else place
                    best, header = fit, (names_at, delimiter)
                break
    return header


def _groups_columns(rows: list[list[str]]) -> bool:
    """Whether the first of two rows only names groups of columns, and the second names each."""
    groups, names = rows[0], rows[-1]
    has_gaps = "" in groups[1:] or len(set(groups)) < len(groups)
    all_named = len(names) == len(groups) and all(re.match(r"[^\W\d]", name) for name in names)
    return len(rows) == 2 and has_gaps and all_named


def _cells(line: str, delimiter: str) -> list[str]:
    """One line's cells, as names."""
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _parse_rows(
    lines: Iterator[str], delimiter: str, width: int, above: int, name: str
) -> Iterator[tuple[str, list[str]]]:
    """Each row that is not empty: its source, and at least `width` cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    source: list[str] = []  # of the current row
    unread: list[str] = []  # lines to read again, the next one last

    def remembered() -> Iterator[str]:
        yield source[0] + "\n"
        for line in iter(next_line, None):
            source.append(line)
            yield line + "\n"

    def next_line() -> str | None:
        return unread.pop() if unread else next(lines, None)

    number = above + 1
    while (line := next_line()) is not None:
        source[:] = [line]
        cells = line.removesuffix("\r").split(delimiter)
        if '"' in line:
            try:
                quoted = next(
                    csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                quoted = None
            # Most tab-separated files do no quoting, and there a quote is part of the text.
            whole_rows = len(source) > 1 and width > 1 and all(row.count("\t") == width - 1 for row in source)
            if delimiter == "\t" and (quoted is None or whole_rows):
                unread += reversed(source[1:])
                del source[1:]
            elif quoted is None:
                raise CorpusError(
                    f"In {name}, the row at line {number} has a stray or unclosed quote; "
                    'inside a quoted cell, write a quote as "".'
                )
            else:
                cells = quoted
        if any(map(str.strip, cells[width:])):
            raise CorpusError(
                f"In {name}, line {number} has {len(cells)} cells and the header has {width}; "
                f"put quotes round a cell that holds {delimiter!r}."
            )
        if any(map(str.strip, cells)):
            yield "\n".join(source), cells + [""] * (width - len(cells))
        number += len(source)


def _spelled(field: str, names: Iterable[str]) -> str | None:
    """The field as the file spells it."""
    names = list(names)
    if field in names:
        return field
    return next((name for name in names if name.strip().casefold() == field.strip().casefold()), None)


def _only_text(names: list[str], rows: list[list[Any]], name: str) -> int:
    """The one column of phrases, or failing any, the one column of words."""
    if len(names) == 1:
        return 0
    for pattern in _TEXT_PATTERNS:
        found = []
        for column in range(len(names)):
            cells = [row[column] for row in rows if row[column] not in (None, "")]
            texts = sum(isinstance(cell, str) and bool(re.search(pattern, cell[:200])) for cell in cells)
            if texts > len(cells) / 2:
                found.append(column)
        if len(found) == 1:
            return found[0]
        if found:
            raise CorpusError(
                f"Say which field of {name} holds the text, with --field; it has {_listed(names)}."
            )
    raise NotText(f"No field of {name} seems to hold text; --field can be {_listed(names)}.")


def _no_field(name: str, field: str, names: Iterable[str]) -> CorpusError:
    return CorpusError(f"There is no field {field!r} in {name}; --field can be {_listed(names)}.")


def _listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names if name]
    return ", ".join(shown[:20]) + (" and others" if len(shown) > 20 else "") or "none"
