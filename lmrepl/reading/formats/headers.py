"""Where a table begins below its titles, what parts its cells, and whether its first row is a header."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from typing import NamedTuple

from lmrepl.reading.formats.fields import is_phrase, no_field, spelled

WITHIN_LINES = 20  # a table's first row is among these

_DELIMITERS = ("\t", ",", ";", "|")
_EXCELS_DELIMITER_LINE = r'(?i)"?sep=([^"\r\n])"?[\s,;]*'
_USUAL_HEADING = r"""(?ix) (?:\w+[ _])?
    (?: text[eo]? | sentence | name | word | line | content | body | title | message | tweet | review
      | comment | quote | lyric | description | question | answer ) s? (?:[ _]\w+)?"""
_NUMBER_BUT_NO_YEAR = r"(?!(?:19|20)\d\d\Z)-?\d[\d.:/ -]*"
_FULL_STOP = r"[.!。！][\"'”’)]*\Z"


class Top(NamedTuple):
    """A table's first row."""

    above: int  # the lines before it
    delimiter: str
    cells: list[str]


def find_by_name(lines: Iterator[str], field: str, name: str) -> tuple[list[str], Top]:
    """The lines up to the end of the first row that has the field as a cell, and that row."""
    seen: list[str] = []
    for line in islice(lines, WITHIN_LINES):
        seen.append(line)
        for above in range(len(seen)):  # a quoted heading may take several lines
            rows = (Top(above, each, _one_row(seen[above:], each)) for each in _delimiters(seen))
            if fitting := [row for row in rows if spelled(field, row.cells) is not None]:
                return seen, max(fitting, key=lambda row: len(row.cells))
    raise no_field(name, field, guess(seen).cells)


def guess(lines: list[str]) -> Top:
    """With no name to look for: the delimiter that gives most rows one width, and where such rows begin."""
    filled = (place for place, line in enumerate(lines) if not is_furniture(line))
    best, above, chosen = (0, 0), next(filled, len(lines) - 1), "\t"  # a single column, if nothing fits
    for delimiter in _delimiters(lines):
        if _is_punctuation(delimiter, lines):
            continue
        rows = _rows_by_line(lines, delimiter)
        widths = [len(row) for row in rows if any(row)] or [1]
        width = max(set(widths) - {1} or {1}, key=widths.count)
        for place, row in enumerate(rows[:WITHIN_LINES]):
            # A title saved by a spreadsheet is padded with empty cells; an index column has no name.
            if len(row) == width > 1 and (sum(map(bool, row)) > 1 or row[-1]):
                fit = (widths.count(width), -place)
                if fit > best and fit[0] > sum(len(cells) == 1 and any(cells) for cells in rows[:place]):
                    best, above, chosen = fit, _first_row(rows, place, lines, delimiter), delimiter
                break
    return Top(above, chosen, _rows_by_line(lines[above:], chosen)[0] or [""])


def is_furniture(line: str) -> bool:
    """Whether it is an empty row, or the line by which Excel is told the delimiter."""
    return not line.strip(' \t\r,;|"') or bool(re.fullmatch(_EXCELS_DELIMITER_LINE, line))


def is_record(top: list[str], below: list[list[str]]) -> bool:
    """Whether a first row cannot be a header."""
    is_counted_from_zero = top == [str(place) for place in range(len(top))]  # as pandas names columns
    if is_counted_from_zero or any(map(_is_usual_heading, top)):
        return False
    if len(top) == 1:
        return is_phrase(top[0])
    others = [row for row in below if row != top]  # joined files repeat their header
    repeats_a_label = any(cell and cell == own for row in others for cell, own in zip(top, row, strict=False))
    has_a_sentence = any(is_phrase(cell) and re.search(_FULL_STOP, cell) for cell in top)
    return repeats_a_label or has_a_sentence or any(map(_is_number, top))


def may_be_text(top: list[str], below: list[list[str]], column: int) -> bool:
    """Whether a row that could be a header could as well be a record, with its text in that column."""
    heading = top[column]
    if not heading or heading.isdigit() or any(map(_is_usual_heading, top)):
        return False
    if below and any(all(_is_number(row[place]) for row in below) for place in range(len(top))):
        return False  # it has a name where the records have numbers
    return is_phrase(heading) or sum(is_phrase(row[column]) for row in below) <= len(below) / 2


def _is_usual_heading(cell: str) -> bool:
    return bool(re.fullmatch(_USUAL_HEADING, cell))


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(_NUMBER_BUT_NO_YEAR, cell))


def _delimiters(lines: list[str]) -> tuple[str, ...]:
    declared = re.fullmatch(_EXCELS_DELIMITER_LINE, lines[0])
    return (declared[1],) if declared else _DELIMITERS


def _first_row(rows: list[list[str]], usual: int, lines: list[str], delimiter: str) -> int:
    """`usual` is the first row of the usual width. In a ragged table, rows of other widths come before."""
    if _groups_columns(rows[usual : usual + 2]):
        return usual + 1
    first, lacks_header = usual, is_record(rows[usual], rows[usual + 1 :])
    for place in reversed(range(usual)):
        if any(rows[place]):
            is_wider = len(rows[place]) > len(rows[usual]) and f"{delimiter} " not in lines[place]
            if sum(map(bool, rows[place])) < 2 or not (lacks_header or is_wider):
                break
            first = place
            if any(map(_is_usual_heading, rows[place])):
                break
    return first


def _is_punctuation(delimiter: str, lines: list[str]) -> bool:
    """Whether it always has a space after it, as in a column of sentences, and nothing speaks for a table."""
    lines = [line for line in lines if not is_furniture(line)]
    if delimiter not in ",;" or any(re.search(f'{delimiter}(?! [^"]|$)', line) for line in lines):
        return False
    below_titles = list(dropwhile(lambda line: delimiter not in line, lines))
    if not below_titles or any(delimiter not in line for line in below_titles):
        return True
    top, *below = ([cell.strip() for cell in line.split(delimiter)] for line in below_titles)
    if len(below_titles) < len(lines) and _is_usual_heading(lines[0].strip()):
        return True
    has_names = any(map(_is_usual_heading, top)) or not any(map(is_phrase, top))
    has_numbers = any(all(_is_number(row[end]) for row in below or [top]) for end in (0, -1))
    return not (has_names or has_numbers)


def _groups_columns(rows: list[list[str]]) -> bool:
    """Whether the first of two rows only names groups of columns, and the second names each."""
    groups, names = rows[0], rows[-1]
    has_gaps = "" in groups[1:] or len(set(groups)) < len(groups)
    all_named = len(names) == len(groups) and all(re.match(r"[^\W\d]", name) for name in names)
    has_text = any(is_phrase(name) and not _is_usual_heading(name) for name in names)
    names_columns = any(map(_is_usual_heading, names)) or not (
        has_text or any(map(_is_usual_heading, groups))
    )
    return len(rows) == 2 and has_gaps and all_named and names_columns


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
            rows.append([cell.strip(' "') for cell in lines[start].split(delimiter)])
    return rows


def _one_row(lines: list[str], delimiter: str) -> list[str]:
    """Their cells, if these lines are one whole row."""
    first, *others = _rows_by_line(lines, delimiter)
    is_closed = sum(line.count('"') for line in lines) % 2 == 0
    return first if is_closed and not any(others) else []
