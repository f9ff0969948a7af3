"""What `score`, `filter` and the like read: batches of texts, each with its line or record."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lmrepl.errors import CorpusError, LmreplError
from lmrepl.reading.formats.fields import Broken, Record, Records
from lmrepl.reading.formats.objects import Object, read_objects
from lmrepl.reading.formats.records import read_records
from lmrepl.reading.stream import LineStream

log = logging.getLogger("lmrepl")

_BATCH_RECORDS = 10_000
_BATCH_CHARACTERS = 1 << 21


@dataclass(frozen=True)
class Batch:
    shown_by_field: Sequence[list[str]]  # each field's texts, or the lines alone; U+FFFD for a bad byte
    sources: Callable[[], list[str]]  # each line or record exactly as it was read, with its line end
    records: list[Any] | None = None  # each one's cells, or its JSON object; None for plain lines
    undecoded: Sequence[tuple[int, int]] = ()  # the row and the line number of each text with bad bytes

    @cached_property
    def by_field(self) -> Sequence[list[str]]:
        """A text that did not decode is blank here, so that it gets no figure."""
        if not self.undecoded:
            return self.shown_by_field
        by_field = [list(texts) for texts in self.shown_by_field]
        for texts in by_field:
            for row, _ in self.undecoded:
                texts[row] = "" if "\ufffd" in texts[row] else texts[row]
        return by_field

    @property
    def texts(self) -> list[str]:
        return self.by_field[0]

    @property
    def shown(self) -> list[str]:
        return self.shown_by_field[0]


@dataclass(frozen=True)
class Stream:
    """Read lazily, and once."""

    batches: Iterable[Batch]
    fields: Sequence[str] = ()  # as the file spells them; none for plain lines
    columns: Sequence[str] = ()  # a table's own, each with a name of its own
    preamble: str = ""  # the source of a table's titles and header
    lines: LineStream | None = None  # where the sources were decoded, if they are the file's own

    def __iter__(self) -> Iterator[Batch]:
        warned = False
        for batch in self.batches:
            if batch.undecoded and not warned:
                warned = True
                assert self.lines is not None
                notice = "Line %s of %s is not %s text, and no such line gets a score; see --encoding."
                log.warning(notice, f"{batch.undecoded[0][1]:,}", self.lines.name, self.lines.encoding)
            yield batch

    def named(self, record: Any) -> dict[str, Any]:
        """One of a batch's records, with its values by name."""
        return dict(zip(self.columns, record, strict=False)) if self.columns else record

    def as_read(self, source: str) -> bytes:
        return self.lines.as_read(source) if self.lines else source.encode(errors="replace")

    def as_text(self, source: str) -> str:
        return self.lines.as_text(source) if self.lines else source


def of_lines(lines: LineStream) -> Stream:
    batches = (
        Batch([each.lines], each.source_lines, None, [(row, each.first + row) for row in each.undecoded])
        for each in lines
    )
    return Stream(batches, lines=lines)


def of_texts(texts: list[str]) -> Batch:
    """Texts that have no lines of their own."""
    return Batch([texts], lambda: [text + "\n" for text in texts])


def of_records_in(lines: LineStream, fields: Sequence[str], no_header: bool, skip_bad: bool) -> Stream:
    """JSON or a table, in the batches that its lines came in."""
    held = _HeldLines(lines)
    records = read_records(held, fields, lines.name, no_header)
    preamble, _ = held.take(1, sum(part.count("\n") + 1 for part in records.preamble))
    return Stream(_batches(records, skip_bad, held), records.fields, records.columns, preamble, lines)


def of_records(records: Records, skip_bad: bool) -> Stream:
    """Those of a workbook or of Parquet."""
    preamble = "".join(line + "\n" for line in records.preamble)
    return Stream(_batches(records, skip_bad), records.fields, records.columns, preamble)


def of_mappings(mappings: Iterable[Any], fields: Sequence[str], skip_bad: bool) -> Stream:
    """Python's own dictionaries, which are read as JSON's objects are."""
    objects = (
        Object(f"record {number}", "", each)
        if isinstance(each, Mapping)
        else Broken(f"Record {number} is not a dictionary.")
        for number, each in enumerate(mappings, 1)
    )
    return of_records(read_objects(objects, fields, "the records"), skip_bad)


class _HeldLines:
    """Gives lines to a reader of records, and keeps their exact sources until a record takes them."""

    def __init__(self, lines: LineStream) -> None:
        self._lines = lines
        self._sources: deque[str] = deque()
        self._first = 1  # the number of the first that is held
        self._last_filled = 0  # the number of the last line to have arrived that is not blank
        self._undecoded: set[int] = set()

    def __iter__(self) -> Iterator[str]:
        for batch in self._lines.batches(allow_cr=True):
            self._sources += batch.source_lines()
            self._undecoded.update(batch.first + row for row in batch.undecoded)
            filled = (row for row in reversed(range(len(batch.lines))) if batch.lines[row].strip())
            self._last_filled = next((batch.first + row for row in filled), self._last_filled)
            yield from batch.lines

    def take(self, first: int, count: int) -> tuple[str, bool]:
        """The source of some lines, and whether all of it decoded. Lines before them are dropped."""
        taken = [self._sources.popleft() for _ in range(self._first, first + count)]
        bad = self._undecoded and self._undecoded.intersection(range(self._first, first + count))
        self._undecoded.difference_update(bad)
        source, self._first = "".join(taken[first - self._first :]), first + count
        return source, not bad

    @property
    def is_drained(self) -> bool:
        """Whether the next record would have to wait for more input."""
        return self._first > self._last_filled


def _batches(records: Records, skip_bad: bool, held: _HeldLines | None = None) -> Iterator[Batch]:
    """Whatever stops the reading, the records before it are given first."""
    if records.title_lines:
        log.info("Left out %s above the header.", _counted(records.title_lines, "title line"))
    waiting: list[Record] = []
    undecoded: list[tuple[int, int]] = []
    size, skipped, first_reason = 0, 0, ""
    try:
        for record in records.unread:
            if isinstance(record, Broken):
                if not skip_bad:
                    raise CorpusError(
                        f"{record.reason} In score, filter and rank, --skip-bad passes over it."
                    )
                skipped, first_reason = skipped + 1, first_reason or record.reason
                if held and record.line:
                    held.take(record.line, 1)
            else:
                source = record.source + "\n"
                if held and record.line:
                    source, has_decoded = held.take(record.line, source.count("\n"))
                    if not has_decoded and "\ufffd" in "".join(record.texts):
                        undecoded.append((len(waiting), record.line))
                waiting.append(Record(record.texts, source, record.values))
                size += len(source) + len(record.texts[0])
            is_full = len(waiting) >= _BATCH_RECORDS or size >= _BATCH_CHARACTERS
            if waiting and (is_full or (held and held.is_drained)):
                yield _batch(waiting, undecoded)
                waiting, undecoded, size = [], [], 0
    except LmreplError:
        if waiting:
            yield _batch(waiting, undecoded)
        raise
    if waiting:
        yield _batch(waiting, undecoded)
    if skipped:
        log.warning("Skipped %s. The first: %s", _counted(skipped, "broken record"), first_reason)


def _batch(records: list[Record], undecoded: list[tuple[int, int]]) -> Batch:
    by_field = [list(texts) for texts in zip(*(record.texts for record in records), strict=True)]
    values = [record.values for record in records]
    return Batch(by_field, lambda: [record.source for record in records], values, undecoded)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' if count > 1 else ''}"
