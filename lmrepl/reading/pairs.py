"""Minimal pairs: BLiMP's JSON Lines, or a table of good and bad sentences."""

import csv
import re
from typing import Any

from lmrepl.errors import CorpusError
from lmrepl.reading.document import File
from lmrepl.reading.files import Source, label, read_bytes
from lmrepl.reading.formats.records import read_records
from lmrepl.reading.options import ReadOptions

_HEADING = re.compile(r"(?:sentence[ _-]?)?(good|bad)(?:[ _-]?sentence)?", re.IGNORECASE)
_HEADER_WITHIN_LINES = 20


def read_pairs(path: Source, encoding: str | None = None) -> list[tuple[str, str]]:
    """Each pair as (good, bad)."""
    name = label(path)
    text = File(name, "", read_bytes(path), ReadOptions(encoding=encoding)).text
    lines = text.split("\n")
    if re.match(r"\s*(?:\[\s*)?\{", text):
        rows = [record.values for record in read_records(lines, ["sentence_good"], name)]
    elif heading := _good_heading(lines):
        records = read_records(lines, [heading], name)
        rows = [dict(zip(records.columns, record.values, strict=False)) for record in records]
    else:
        rows = [_two_columns(line, number, name) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise CorpusError(f"{name} has no pairs; each line needs a good sentence, a tab and a bad one.")
    return [_pair(row, number, name) for number, row in enumerate(rows, 1)]


def _good_heading(lines: list[str]) -> str | None:
    for line in lines[:_HEADER_WITHIN_LINES]:
        headings = _by_side({cell.strip(' "'): cell.strip(' "') for cell in re.split("[\t,;|]", line)})
        if len(headings) == 2:
            return str(headings["good"])
    return None


def _by_side(row: dict[str, Any]) -> dict[str, Any]:
    matches = ((_HEADING.fullmatch(key.strip()), value) for key, value in row.items())
    return {match[1].lower(): value for match, value in matches if match}


def _two_columns(line: str, number: int, name: str) -> dict[str, str]:
    cells = line.strip().split("\t")
    if len(cells) != 2:
        raise CorpusError(
            f"In {name}, line {number} is not a good sentence, a tab and a bad one; "
            "for other layouts, head the columns good and bad."
        )
    # A spreadsheet wraps a cell in quotes, and doubles those inside it.
    good, bad = (next(csv.reader([c]))[0] if re.fullmatch(r'"(?:[^"]|"")*"', c) else c for c in cells)
    return {"good": good, "bad": bad}


def _pair(row: dict[str, Any], number: int, name: str) -> tuple[str, str]:
    sides = _by_side(row)
    if not all(isinstance(sides.get(side), str) and sides[side].strip() for side in ("good", "bad")):
        raise CorpusError(
            f"In {name}, pair {number} lacks its good or its bad sentence; fill it in or drop it."
        )
    return sides["good"], sides["bad"]
