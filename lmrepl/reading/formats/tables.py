"""Records as rows of CSV or TSV: the delimiter, the header if there is one, and the cells."""

import csv
import logging
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from lmrepl.errors import CorpusError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.formats.fields import (
    SAMPLE_RECORDS,
    Record,
    Records,
    is_phrase,
    no_field,
    only_text,
    spelled,
)

_DELIMITERS = ("\t", ",", ";", "|")
_HEADER_WITHIN_LINES = 20
_USUAL_HEADING = r"""(?ix) (?:\w+[ _])?
    (?: text[eo]? | sentence | name | word | line | content | body | title | message | tweet | review
      | comment | quote | lyric | description | question | answer ) s? (?:[ _]\w+)?"""
_NUMBER_BUT_NO_YEAR = r"(?!(?:19|20)\d\d\Z)-?\d[\d.:/ -]*"


def read_table(lines: Iterator[str], field: str | None, name: str, no_header: bool) -> Records:
    """`field` is a column's name, or failing that its number from 1."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    is_number = field is not None and bool(re.fullmatch(r"[0-9]{1,9}", field))
    if field is None or is_number or no_header:
        return _read_by_position(lines, field, name, no_header)
    preamble, delimiter = _find_header(lines, field, name)
    columns = _cells(preamble[-1], delimiter)
    column = columns.index(spelled(field, columns) or field)
    rows = _parse_rows(lines, delimiter, len(columns), len(preamble), name)
    return _records(rows, columns, column, preamble)


def _read_by_position(lines: Iterator[str], field: str | None, name: str, no_header: bool) -> Records:
    """With no name to look for, the first rows show the delimiter, and whether there is a header."""
    ahead = list(islice(lines, SAMPLE_RECORDS if field is None else _HEADER_WITHIN_LINES))
    above, delimiter = _guess_header(ahead)
    top = _rows_by_line(ahead[above:], delimiter)[0] or [""]
    numbers = [str(number) for number in range(1, len(top) + 1)]
    rows = _parse_rows(chain(ahead[above:], lines), delimiter, len(top), above, name)
    first = list(islice(rows, SAMPLE_RECORDS if field is None else _HEADER_WITHIN_LINES // 2))
    below = [cells for _, cells in first[1:]]
    has_header = bool(first) and not no_header and not _is_record(top, below)
    columns = top if has_header else numbers
    if field is None:
        column = only_text(columns, below if has_header else [cells for _, cells in first], name)
    elif field in columns or field in numbers:
        column = (columns if field in columns else numbers).index(field)
    else:
        raise no_field(name, field, dict.fromkeys(columns + numbers))
    if not has_header:
        return _records(chain(first, rows), columns, column, ahead[:above], has_header=False)
    if _is_like_its_column(top[column], [cells[column] for cells in below]):
        warning = "The first row of %s, with %r, was taken for its header; --no-header reads it as text."
        logging.getLogger("lmrepl").warning(warning, name, top[column][:40])
    return _records(chain(first[1:], rows), columns, column, [*ahead[:above], first[0][0]])


def _records(
    rows: Iterator[tuple[str, list[str]]],
    columns: list[str],
    column: int,
    preamble: list[str],
    has_header: bool = True,
) -> Records:
    records = (Record(cells[column], source, cells) for source, cells in rows)
    titles = preamble[:-1] if has_header else preamble
    title_lines = sum(bool(line.strip(' \t,;|"')) for line in titles)
    field = columns[column] or str(column + 1)
    return Records(records, field, columns, is_table=True, preamble=tuple(preamble), title_lines=title_lines)


def _is_record(top: list[str], below: list[list[str]]) -> bool:
    """Whether a first row cannot be a header."""
    is_counted_from_zero = top == [str(place) for place in range(len(top))]  # as pandas names columns
    if is_counted_from_zero or any(re.fullmatch(_USUAL_HEADING, cell) for cell in top):
        return False
    if len(top) == 1:
        return is_phrase(top[0])
    others = [row for row in below if row != top]  # joined files repeat their header
    repeats_a_label = any(cell and cell == row[place] for row in others for place, cell in enumerate(top))
    return repeats_a_label or any(re.fullmatch(_NUMBER_BUT_NO_YEAR, cell) for cell in top)


def _is_like_its_column(heading: str, cells: list[str]) -> bool:
    if not heading or re.fullmatch(_USUAL_HEADING, heading):
        return False
    return is_phrase(heading) or sum(map(is_phrase, cells)) <= len(cells) / 2


def _find_header(lines: Iterator[str], field: str, name: str) -> tuple[list[str], str]:
    """The lines up to the first that has the field as a cell, and the delimiter that makes it one."""
    preamble = []
    for line in islice(lines, _HEADER_WITHIN_LINES):
        preamble.append(line)
        fitting = [
            delimiter for delimiter in _DELIMITERS if spelled(field, _cells(line, delimiter)) is not None
        ]
        if fitting:
            return preamble, max(fitting, key=lambda delimiter: len(_cells(line, delimiter)))
    above, delimiter = _guess_header(preamble)
    raise no_field(name, field, _cells(preamble[above], delimiter))


def _guess_header(lines: list[str]) -> tuple[int, str]:
    """The first line that fills as many cells as most rows have, and the delimiter."""
    first_filled = next((place for place, line in enumerate(lines) if line.strip()), max(len(lines) - 1, 0))
    best, header = (0, 0), (first_filled, "\t")
    for delimiter in _DELIMITERS:
        if _is_punctuation(delimiter, lines):
            continue
        rows = _rows_by_line(lines, delimiter)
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


def _is_punctuation(delimiter: str, lines: list[str]) -> bool:
    """Whether it always has a space after it, and some lines do without it, as in a column of sentences."""
    if delimiter not in ",;" or any(re.search(f'{delimiter}(?! [^"]|$)', line) for line in lines):
        return False
    below_titles = dropwhile(lambda line: delimiter not in line, filter(str.strip, lines))
    return any(delimiter not in line for line in below_titles)


def _rows_by_line(lines: list[str], delimiter: str) -> list[list[str]]:
    """The cells of the row that begins at each line, and none for a line that goes on with a quoted cell."""
    rows: list[list[str]] = []
    while (start := len(rows)) < len(lines):
        rest = (line + "\n" for line in islice(lines, start, None))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows.append([cell.strip() for cell in next(reader)])
            rows += [[] for _ in range(reader.line_num - 1)]
        except csv.Error:
            rows.append(_cells(lines[start], delimiter))
    return rows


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
    source: list[str] = []  # of the current row
    unread: list[str] = []  # lines to read again, the next one last

    def remembered() -> Iterator[str]:
        yield source[0] + "\n"
        for line in iter(next_line, None):
            source.append(line)
            yield line + "\n"
        raise csv.Error  # the text ends inside a quoted cell

    def next_line() -> str | None:
        return unread.pop() if unread else next(lines, None)

    number = above + 1
    while (line := next_line()) is not None:
        source[:] = [line]
        cells = line.removesuffix("\r").split(delimiter)
        if '"' in line:
            try:
                quoted = next(
                    csv.reader(
                        remembered(), delimiter=delimiter, skipinitialspace=True, strict=delimiter == "\t"
                    )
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
                    f"In {name}, the row at line {number} has an unclosed quote; "
                    'inside a quoted cell, write a quote as "".'
                )
            else:
                cells = quoted
        if any(map(str.strip, cells[width:])):
            raise CorpusError(
                f"In {name}, line {number} has {len(cells)} cells and the header has {width}; "
                f"put quotes round a cell that holds {delimiter!r}, or read whole lines with --as text."
            )
        if any(map(str.strip, cells)):
            yield "\n".join(source), cells + [""] * (width - len(cells))
        number += len(source)
