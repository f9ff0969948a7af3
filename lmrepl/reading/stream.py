"""Lines from a pipe or a file, in batches: large while input is plentiful, at once when it is not."""

import codecs
import io
import logging
import os
import re
import select
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from lmrepl.errors import CorpusError, LimitError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading import encodings
from lmrepl.reading.files import STDIN, Source, label, open_bytes, with_plain_lines, without_boms
from lmrepl.reading.formats.fields import Record, Records
from lmrepl.reading.formats.records import read_records
from lmrepl.reading.formats.signatures import is_json_line

log = logging.getLogger("lmrepl")

_BATCH_BYTES = 1 << 20
_BATCH_RECORDS = 10_000
_SAMPLE_BLOCKS = 4  # of a batch's size, from which a file's encoding is detected
_WIDE = ("utf-16", "utf-32")
_PATIENCE = 0.002  # seconds to wait for a writer that is only refilling the pipe
_UNDECODED = re.compile("[\udc80-\udcff]")
_FIRST_LINE_ENDS_IN_CR = re.compile(r"[^\r\n]*\r+[^\r\n]")


@dataclass(frozen=True)
class Batch:
    first: int  # the first line's number, from 1
    lines: list[str]  # without line ends, BOM or undecodable bytes
    source: str = ""  # exactly what was read
    cr_ends_lines: bool = False  # as LF and CRLF do

    def source_lines(self) -> list[str]:
        """Each line as it was read, with its end."""
        return io.StringIO(self.source, newline="" if self.cr_ends_lines else "\n").readlines()


class LineStream:
    """Only LF ends a line, unless `batches` is told otherwise. Bad bytes cost one warning, never the run.

    Unless an encoding is named, a pipe is UTF-8, and a file is until bytes that are not call for detection.
    """

    def __init__(self, path: Source, encoding: str | None, no_header: bool = False) -> None:
        self._path, self.name, self.no_header = path, label(path), no_header
        self._may_detect = encoding is None and path != STDIN and os.path.isfile(path)  # noqa: PTH113
        # Under a detected encoding a batch's source stays escaped UTF-8, which gives any bytes back exactly.
        self._detected: str | None = None
        self._set_encoding(encoding or "utf-8")
        self._warned = False

    def _set_encoding(self, encoding: str) -> None:
        self._encoding = codecs.lookup(encoding).name
        # Escapes bring a bad byte back unchanged, but cannot stand for a part of a wide character.
        self._errors = "replace" if self._encoding.startswith(_WIDE) else "surrogateescape"
        self._encoder = codecs.getincrementalencoder(self._encoding)(self._errors)
        self._decoder = codecs.getincrementaldecoder(self._encoding)(self._errors)

    def as_read(self, source: str) -> bytes:
        """The bytes that some of a batch's `source` came from."""
        return self._encoder.encode(source)

    def as_text(self, source: str) -> str:
        """What some of a batch's `source` says."""
        if self._detected is None:
            return source
        return source.encode("utf-8", "surrogateescape").decode(self._detected, "surrogateescape")

    def __iter__(self) -> Iterator[Batch]:
        """For a caller that takes each line as text."""
        for batch in self.batches():
            if batch.first == 1 and is_json_line(batch.lines[0].strip()):
                log.warning("%s looks like JSON Lines; --field NAME reads the text in it.", self.name)
            yield batch

    def batches(self, *, allow_cr: bool = False) -> Iterator[Batch]:
        """With `allow_cr`, a lone CR ends lines too if it ends the first, as in a Macintosh CSV."""
        first, unfinished, cr_ends_lines = 1, "", False
        with open_bytes(self._path) as stream:
            if self._may_detect:
                self._detect_wide(stream.peek(1))  # type: ignore[attr-defined]
            while True:
                data = self._read_available(stream)
                text = unfinished + self._decode(data)
                self._check_length(text, first)
                if allow_cr and first == 1:
                    cr_ends_lines = bool(_FIRST_LINE_ENDS_IN_CR.match(text))
                cut = text.rfind("\n") + 1 if data else len(text)
                if cr_ends_lines:
                    cut = max(cut, text.rfind("\r", 0, -1) + 1)  # a CR at the very end may be half of a CRLF
                text, unfinished = text[:cut], text[cut:]
                if text:
                    batch = self._batch(first, text, cr_ends_lines)
                    first += len(batch.lines)
                    yield batch
                if not data:
                    return

    def texts(self, field: str | None) -> Iterator[list[str]]:
        """Batches of lines, or of the text in each record's `field`."""
        if field is None:
            return (batch.lines for batch in self)
        return ([record.text for record in batch] for batch in RecordStream(self, field))

    def _detect_wide(self, head: bytes) -> None:
        """UTF-16 and UTF-32 must be known before the first line is, as their line ends are not one byte."""
        if b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._detect()
            if self._detected and self._detected.startswith(_WIDE):
                self._set_encoding("utf-16-be" if head.startswith(codecs.BOM_UTF16_BE) else self._detected)
                self._detected = None

    def _detect(self) -> None:
        """From the file's first blocks that are not plain ASCII, wherever they lie."""
        self._may_detect = False
        with open_bytes(self._path) as stream:
            blocks = iter(lambda: stream.read(_BATCH_BYTES), b"")
            telling = (block for block in blocks if not block.isascii() or b"\0" in block)
            encoding = encodings.detect(b"".join(islice(telling, _SAMPLE_BLOCKS)))
        if encoding not in (None, "utf-8"):
            self._detected = encoding
            log.info("Reading %s as %s; --encoding names another.", self.name, encoding)

    def _decode(self, data: bytes) -> str:
        try:
            return self._decoder.decode(data, final=not data)
        except UnicodeError as error:
            raise CorpusError(f"Cannot read {self.name}: {error}; name another --encoding.") from None

    def _read_available(self, stream: BinaryIO) -> bytes:
        blocks, size = [], 0
        while size < _BATCH_BYTES and (block := stream.read1(_BATCH_BYTES - size)):  # type: ignore[attr-defined]
            blocks.append(block)
            size += len(block)
            if not self._more_is_waiting():
                break
        return b"".join(blocks)

    def _more_is_waiting(self) -> bool:
        try:
            return self._path == STDIN and bool(select.select([sys.stdin], [], [], _PATIENCE)[0])
        except (OSError, ValueError):  # Windows cannot ask a pipe
            return False

    def _check_length(self, text: str, number: int) -> None:
        """Only the first line can be longer than a batch."""
        if len(text) > MAX_LINE_BYTES // 4:
            line = text.partition("\n")[0]
            if len(line.encode("utf-8", "replace")) > MAX_LINE_BYTES:
                raise LimitError(
                    f"Line {number:,} of {self.name} is over the limit of 16 MiB; break it into lines."
                )

    def _batch(self, first: int, source: str, cr_ends_lines: bool) -> Batch:
        if self._may_detect and _has_escapes(source):
            self._detect()
        text = self.as_text(source)
        text = decoded = with_plain_lines(text) if cr_ends_lines else text
        bad = text.find("\0")  # the sign of UTF-16 read as something else
        if not text.isascii():
            text = _UNDECODED.sub("\ufffd", text) if _has_escapes(text) else text
            if text is not decoded or self._errors == "replace":
                bad = text.find("\ufffd")
        if bad >= 0 and not self._warned:
            self._warned = True
            log.warning(
                "Line %s has bytes that are not %s text, and is read as it stands; see --encoding.",
                f"{first + text.count(chr(10), 0, bad):,}",
                self._detected or self._encoding,
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n")
            if first == 1 and "\n" not in text and "\r" in text.rstrip():
                log.warning(
                    "Only LF ends a line, so %s is one line; `tr '\\r' '\\n'` converts its CR line ends.",
                    self.name,
                )
        return Batch(first, without_boms(text).removesuffix("\n").split("\n"), source, cr_ends_lines)


def _has_escapes(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


class RecordStream:
    """The records of a `LineStream` of JSON Lines or CSV, in the batches that it came in."""

    def __init__(self, stream: LineStream, field: str) -> None:
        self._waiting: deque[tuple[str, str]] = deque()
        self._filled_waiting = 0
        self._consumed: deque[tuple[str, str]] = deque()  # each line, and its source
        self.records: Records = read_records(self._lines(stream), field, stream.name, stream.no_header)
        self.preamble = self._take_source(sum(line.count("\n") + 1 for line in self.records.preamble))

    def _lines(self, stream: LineStream) -> Iterator[str]:
        for batch in stream.batches(allow_cr=True):
            self._waiting.extend(zip(batch.lines, batch.source_lines(), strict=True))
            self._filled_waiting += sum(1 for line in batch.lines if line.strip())
            while self._waiting:
                line, source = self._waiting.popleft()
                if line.strip():
                    self._filled_waiting -= 1
                self._consumed.append((line, source))
                yield line

    def _take_source(self, lines: int) -> str:
        """The next lines, exactly. The reader of records may have looked further ahead."""
        return "".join(self._consumed.popleft()[1] for _ in range(lines))

    def _exact(self, record: Record) -> Record:
        if self.records.is_array:
            return record._replace(source=record.source + "\n")
        first_line = record.source.partition("\n")[0]
        while self._consumed[0][0] != first_line:  # a blank line or an empty row
            self._consumed.popleft()
        return record._replace(source=self._take_source(record.source.count("\n") + 1))

    def __iter__(self) -> Iterator[list[Record]]:
        """Each record's `source` is exact, line end included. An array's items become JSON Lines."""
        batch: list[Record] = []
        for record in self.records:
            batch.append(self._exact(record))
            is_last_at_hand = not (self._filled_waiting or any(line.strip() for line, _ in self._consumed))
            if is_last_at_hand or len(batch) >= _BATCH_RECORDS:
                yield batch
                batch = []
        if batch:
            yield batch
