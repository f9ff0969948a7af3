"""Records, and the choice of the field that holds their text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lmrepl.errors import CorpusError
from lmrepl.reading.document import NotText

SAMPLE_RECORDS = 200

_PHRASE = r"[^\W\d_][^\w\s]*\s+[^\w\s]*[^\W\d_]|[\u3040-\u9fff]{4}"  # two words in a row, or Chinese
_TEXT_NAMES = ("text", "full_text")
_WORD = r"[^\W\d_]{2}"


class Record(NamedTuple):
    texts: list[str]  # one for each field that was asked for
    source: str  # its lines, joined by "\n"; as one line of JSON where it has no lines of its own
    values: Any  # a row's cells as a list, or the JSON object
    line: int | None = None  # where its lines begin, from 1


class Broken(NamedTuple):
    """A record that cannot be read, though those after it can."""

    reason: str  # one line that names the place
    line: int | None = None


@dataclass
class Records:
    """Read lazily, and once."""

    unread: Iterator[Record | Broken]
    fields: Sequence[str]  # as the file spells them; a column's number if there is no header
    names: Sequence[str]  # of all fields
    is_table: bool = False
    preamble: tuple[str, ...] = ()  # a table's lines up to and including its header
    title_lines: int = 0  # those of the preamble that are neither blank nor the header

    @property
    def columns(self) -> Sequence[str]:
        return self.names if self.is_table else ()

    def __iter__(self) -> Iterator[Record]:
        for record in self.unread:
            if isinstance(record, Broken):
                raise CorpusError(record.reason)
            yield record


def distinct(names: Sequence[str]) -> list[str]:
    """A name that comes again gets its column's number, so that no column hides another."""
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in found:
            name = f"{name}_{number}"
        found[name] = None
    return list(found)


def is_phrase(cell: str) -> bool:
    return bool(re.search(_PHRASE, cell[:200]))


def spelled(field: str, names: Iterable[str]) -> str | None:
    """The field as the file spells it."""
    names = list(names)
    if field in names:
        return field
    return next((name for name in names if str(name).strip().casefold() == field.strip().casefold()), None)


def only_text(names: Sequence[str], rows: list[list[Any]], name: str) -> int:
    """The one column of phrases, or else of words. Among several, the one named "text" is taken."""
    if len(names) == 1:
        return 0
    for pattern in (_PHRASE, _WORD):
        found = []
        for column in range(len(names)):
            cells = [row[column] for row in rows if row[column] not in (None, "")]
            texts = sum(isinstance(cell, str) and bool(re.search(pattern, cell[:200])) for cell in cells)
            if texts > len(cells) / 2:
                found.append(column)
        found = [column for column in found if names[column].casefold() in _TEXT_NAMES] or found
        if len(found) == 1:
            return found[0]
        if found:
            raise SeveralTexts(
                f"Say which field of {name} holds the text, with --field; it has {listed(names)}."
            )
    raise NotText(f"No field of {name} seems to hold text; --field can be {listed(names)}.")


class SeveralTexts(CorpusError):
    """More than one field holds text, and none was named."""


class NoField(CorpusError):
    """The records lack the field that was named."""


def no_field(name: str, field: str, names: Iterable[str]) -> NoField:
    return NoField(f"There is no field {field!r} in {name}; --field can be {listed(names)}.")


def listed(names: Iterable[str]) -> str:
    """Fields' names, for a message."""
    shown = [repr(name[:40]) for name in names if name]
    return ", ".join(shown[:20]) + (" and others" if len(shown) > 20 else "") or "none"
