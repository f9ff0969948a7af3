"""Records as rows of CSV or TSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from lmrepl.errors import CorpusError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.formats import headers
from lmrepl.reading.formats.fields import (
    SAMPLE_RECORDS,
    Broken,
    Record,
    Records,
    distinct,
    is_phrase,
    no_field,
    only_text,
    spelled,
)

_COLUMN_NUMBER = r"[0-9]{1,9}"


class _Row(NamedTuple):
    cells: list[str]
    source: str
    line: int


def read_table(lines: Iterator[str], fields: Sequence[str], name: str, no_header: bool) -> Records:
    """A field is a column's name, or failing that its number from 1."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    named = [field for field in fields if not re.fullmatch(_COLUMN_NUMBER, field)]
    if named and not no_header:
        ahead, top = headers.find_by_name(lines, named[0], name)
    else:
        ahead = list(islice(lines, headers.WITHIN_LINES if fields else SAMPLE_RECORDS))
        top = headers.guess(ahead)
    rows = _parse_rows(chain(ahead[top.above :], lines), top, name)
    # Where no heading was named, the first rows show whether there is a header, and which column has text.
    first = list(islice(rows, 1 if named else headers.WITHIN_LINES // 2 if fields else SAMPLE_RECORDS))
    sample = [row.cells for row in first if isinstance(row, _Row)]
    header = first[0] if first and isinstance(first[0], _Row) else None
    if no_header or (not named and headers.is_record(top.cells, sample[1:])):
        header = None

    names = top.cells if header else [str(number) for number in range(1, len(top.cells) + 1)]
    columns = [_column(field, names, name) for field in fields]
    columns = columns or [only_text(names, sample[1:] if header else sample, name)]
    preamble = ahead[: top.above]
    title_lines = sum(not headers.is_furniture(line) for line in preamble)
    if header:
        if not (named or set(fields) & set(names)) and headers.may_be_text(names, sample[1:], columns[0]):
            heading = names[columns[0]][:40]
            raise CorpusError(
                f"The first row of {name}, with {heading!r}, may be a header or text; "
                f"say which, with --field {heading!r} or with --no-header."
            )
        rows = _without_headers(chain(first[1:], rows), names, preamble, name)
        preamble = [*preamble, header.source]
    else:
        rows = chain(first, rows)
    records = (
        Record([_text(row.cells[column]) for column in columns], row.source, row.cells, row.line)
        if isinstance(row, _Row)
        else row
        for row in rows
    )
    names = distinct(names)
    spellings = [names[column] or str(column + 1) for column in columns]
    return Records(records, spellings, names, True, tuple(preamble), title_lines)


def _column(field: str, names: list[str], name: str) -> int:
    spelling = spelled(field, names) or spelled(field, [" ".join(each.split()) for each in names])
    found = [place for place, each in enumerate(names) if spelling in (each, " ".join(each.split()))]
    if len(found) > 1:
        choices = " or ".join(f"--field {place + 1}" for place in found)
        raise CorpusError(f"In {name}, {len(found)} columns are named {field!r}; choose one with {choices}.")
    if found:
        return found[0]
    if re.fullmatch(_COLUMN_NUMBER, field) and 1 <= int(field) <= len(names):
        return int(field) - 1
    raise no_field(name, field, names)


def _text(cell: str) -> str:
    """Spaces round a cell only align a table, yet would change a subword. Several lines keep their indent."""
    return cell if "\n" in cell else cell.strip(" ")


def _without_headers(
    rows: Iterable[_Row | Broken], names: list[str], above: list[str], name: str
) -> Iterator[_Row | Broken]:
    """Joined files repeat their titles and header. In a lone column of words, the heading may be one."""
    headings = [each.casefold() for each in names]
    may_repeat = len(names) > 1
    for row in rows:
        if isinstance(row, _Row):
            if may_repeat and row.source in above:
                continue
            if may_repeat and row.cells[0].strip().casefold() in headings:
                cells = [cell.strip().casefold() for cell in row.cells[: len(names)]]
                if cells == headings:
                    continue
                if sorted(cells) == sorted(headings):
                    raise CorpusError(
                        f"In {name}, line {row.line} is the header again, with its columns in another order; "
                        "read the two tables apart."
                    )
            may_repeat = may_repeat or is_phrase(row.cells[0])
        yield row


def _parse_rows(lines: Iterator[str], top: headers.Top, name: str) -> Iterator[_Row | Broken]:
    """Each row that is not empty, with at least as many cells as the first."""
    delimiter, width = top.delimiter, len(top.cells)
    source: list[str] = []  # of the current row
    unread: list[str] = []  # lines to read again, the next one last

    def next_line() -> str | None:
        return unread.pop() if unread else next(lines, None)

    def remembered() -> Iterator[str]:
        yield source[0]
        for line in iter(next_line, None):
            source.append(line)
            yield line

    number = top.above + 1
    while (line := next_line()) is not None:
        source[:] = [line]
        cells: list[str] | None = [cell.lstrip(" ") for cell in line.removesuffix("\r").split(delimiter)]
        if '"' in line:
            quoted = _quoted_cells(remembered(), delimiter)
            # Most tab-separated files do no quoting, and there a quote is part of the text.
            whole_rows = len(source) > 1 and width > 1 and all(row.count("\t") == width - 1 for row in source)
            if quoted is None or (delimiter == "\t" and whole_rows):
                unread += reversed(source[1:])
                del source[1:]
                cells = cells if delimiter == "\t" else _loosely_quoted_cells(line, delimiter)
            else:
                cells = quoted
        if cells is None:
            reason = 'has an unclosed or stray quote; inside a quoted cell, write a quote as "".'
            yield Broken(f"In {name}, the row at line {number} {reason}", number)
        elif any(map(str.strip, cells[width:])):
            yield Broken(
                f"In {name}, line {number} has {len(cells)} cells and the header has {width}; "
                f"put quotes round a cell that holds {delimiter!r}, or read whole lines with --as text.",
                number,
            )
        elif any(map(str.strip, cells)):
            yield _Row(cells + [""] * (width - len(cells)), "\n".join(source), number)
        number += len(source)


def _quoted_cells(lines: Iterable[str], delimiter: str) -> list[str] | None:
    """The first row's cells, or None if its quotes break the rules of CSV."""
    with suppress(csv.Error):
        ended = (line + "\n" for line in lines)
        return next(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True))
    return None


def _loosely_quoted_cells(line: str, delimiter: str) -> list[str] | None:
    """As people type them: with spaces after a closing quote, or with quotes that are part of the text."""
    tight = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)
    cells = [cell.lstrip(" ") for cell in line.split(delimiter)]
    are_paired = all(cell.count('"') % 2 == 0 for cell in cells)
    return _quoted_cells([tight], delimiter) or (cells if are_paired else None)
