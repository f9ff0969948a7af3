"""Lines from a pipe or a file, in batches: large while input is plentiful, at once when it is not."""

import codecs
import logging
import re
import select
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from lmrepl.errors import CorpusError, LimitError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading.files import STDIN, Source, label, open_bytes, without_boms
from lmrepl.reading.formats.fields import Record, Records
from lmrepl.reading.formats.records import read_records

_BATCH_BYTES = 1 << 20
_PATIENCE = 0.002  # seconds to wait for a writer that is only refilling the pipe
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Batch:
    first: int  # the first line's number, from 1
    lines: list[str]  # without line ends, BOM or undecodable bytes
    source: str = ""  # exactly what was read

    def source_lines(self) -> list[str]:
        """Each line as it was read, with its end."""
        *ended, last = self.source.split("\n")
        return [line + "\n" for line in ended] + ([last] if last else [])


class LineStream:
    """Only LF ends a line. Bytes that do not decode cost one warning, never the run."""

    def __init__(self, path: Source, encoding: str | None) -> None:
        self._path, self.name = path, label(path)
        self._encoding = codecs.lookup(encoding or "utf-8").name
        # Escapes bring a bad byte back unchanged, but cannot stand for a part of a wide character.
        self._errors = "replace" if self._encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        self._encoder = codecs.getincrementalencoder(self._encoding)(self._errors)
        self._warned = False

    def as_read(self, source: str) -> bytes:
        """The bytes that some of a batch's `source` came from."""
        return self._encoder.encode(source)

    def __iter__(self) -> Iterator[Batch]:
        decoder = codecs.getincrementaldecoder(self._encoding)(self._errors)
        first, unfinished = 1, ""
        with open_bytes(self._path) as stream:
            while True:
                data = self._read_available(stream)
                text = unfinished + self._decode(decoder, data)
                self._check_length(text, first)
                cut = text.rfind("\n") + 1 if data else len(text)
                text, unfinished = text[:cut], text[cut:]
                if text:
                    batch = self._batch(first, text)
                    first += len(batch.lines)
                    yield batch
                if not data:
                    return

    def texts(self, field: str | None) -> Iterator[list[str]]:
        """Batches of lines, or of the text in each record's `field`."""
        if field is None:
            return (batch.lines for batch in self)
        return ([record.text for record in batch] for batch in RecordStream(self, field))

    def _decode(self, decoder: codecs.IncrementalDecoder, data: bytes) -> str:
        try:
            return decoder.decode(data, final=not data)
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

    def _batch(self, first: int, source: str) -> Batch:
        text = source
        bad = text.find("\0")  # the sign of UTF-16 read as something else
        if not text.isascii():
            text = _UNDECODED.sub("\ufffd", text) if _has_escapes(text) else text
            if text is not source or self._errors == "replace":
                bad = text.find("\ufffd")
        if bad >= 0 and not self._warned:
            self._warned = True
            logging.getLogger("lmrepl").warning(
                "Line %s has bytes that are not %s text, and is read as it stands; see --encoding.",
                f"{first + text.count(chr(10), 0, bad):,}",
                self._encoding,
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n")
            if first == 1 and "\n" not in text and "\r" in text.rstrip():
                logging.getLogger("lmrepl").warning(
                    "Only LF ends a line, so %s is one line; `tr '\\r' '\\n'` converts its CR line ends.",
                    self.name,
                )
        return Batch(first, without_boms(text).removesuffix("\n").split("\n"), source)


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
        self._consumed: list[str] = []
        self.records: Records = read_records(self._lines(stream), field, stream.name)
        self.preamble = "" if self.records.columns is None else self._take_source()

    def _lines(self, stream: LineStream) -> Iterator[str]:
        for batch in stream:
            self._waiting.extend(zip(batch.lines, batch.source_lines(), strict=True))
            self._filled_waiting += sum(1 for line in batch.lines if line.strip())
            while self._waiting:
                line, source = self._waiting.popleft()
                if line.strip():
                    self._filled_waiting -= 1
                self._consumed.append(source)
                yield line

    def _take_source(self, lines: int = 0) -> str:
        """The last `lines` that were read (0 for all), exactly."""
        source = "".join(self._consumed[-lines:])
        self._consumed.clear()
        return source

    def __iter__(self) -> Iterator[list[Record]]:
        """Each record's `source` is exact, line end included."""
        batch: list[Record] = []
        for record in self.records:
            batch.append(record._replace(source=self._take_source(record.source.count("\n") + 1)))
            if not self._filled_waiting or len(batch) >= 10_000:
                yield batch
                batch = []
        if batch:
            yield batch
