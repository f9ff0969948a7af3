"""Lines from a pipe or a file, in batches: large while input is plentiful, at once when it is not."""

import codecs
import io
import logging
import os
import re
import select
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import BinaryIO

from lmrepl.errors import CorpusError, LimitError
from lmrepl.limits import MAX_LINE_BYTES
from lmrepl.reading import encodings
from lmrepl.reading.files import STDIN, Source, label, open_bytes, with_plain_lines, without_boms

log = logging.getLogger("lmrepl")

_BATCH_BYTES = 1 << 20
_OPENING_BYTES = 1 << 16
_SAMPLE_BLOCKS = 4  # of a batch's size, from which a file's encoding is detected
_WIDE = ("utf-16", "utf-32")
_PATIENCE = 0.002  # seconds to wait for a writer that is only refilling the pipe
_UNDECODED = re.compile("[\0\udc80-\udcff]")  # a NUL is the sign of UTF-16 read as something else
_FIRST_LINE_ENDS_IN_CR = re.compile(r"[^\r\n]*\r+[^\r\n]")


@dataclass(frozen=True)
class Lines:
    first: int  # the first line's number, from 1
    lines: list[str]  # without line ends, BOM or undecodable bytes
    source: str = ""  # exactly what was read
    cr_ends_lines: bool = False  # as LF and CRLF do
    undecoded: Sequence[int] = ()  # the places in `lines` where U+FFFD stands for bytes that are not text

    def source_lines(self) -> list[str]:
        """Each line as it was read, with its end."""
        return io.StringIO(self.source, newline="" if self.cr_ends_lines else "\n").readlines()


class LineStream:
    """Only LF ends a line, unless `batches` is told otherwise.

    Unless an encoding is named, a pipe is UTF-8, and a file is until bytes that are not call for detection.
    """

    def __init__(self, path: Source, encoding: str | None) -> None:
        self._path, self.name = path, label(path)
        self.is_file = path != STDIN and os.path.isfile(path)  # noqa: PTH113
        self._may_detect = encoding is None and self.is_file
        # Under a detected encoding a batch's source stays escaped UTF-8, which gives any bytes back exactly.
        self._detected: str | None = None
        self._set_encoding(encoding or "utf-8")
        self._blocks = self._read_blocks()

    @property
    def encoding(self) -> str:
        return self._detected or self._encoding

    @cached_property
    def head(self) -> bytes:
        """The first bytes to arrive, decompressed, which show what kind of file this is."""
        return next(self._blocks)

    @cached_property
    def opening(self) -> str:
        """What `head` says."""
        if self._may_detect:
            self._detect_wide(self.head[:_OPENING_BYTES])
        return self.head[:_OPENING_BYTES].decode(self._encoding, "replace").removeprefix("\ufeff")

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

    def __iter__(self) -> Iterator[Lines]:
        return self.batches()

    def batches(self, *, allow_cr: bool = False) -> Iterator[Lines]:
        """With `allow_cr`, a lone CR ends lines too if it ends the first, as in a Macintosh CSV."""
        if not self.opening and not self.head:
            return
        first, unfinished, cr_ends_lines = 1, "", False
        for data in chain([self.head], self._blocks):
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

    def _read_blocks(self) -> Iterator[bytes]:
        """The last is empty."""
        with open_bytes(self._path) as stream:
            yield from iter(lambda: self._read_available(stream), b"")
        yield b""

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

    def _batch(self, first: int, source: str, cr_ends_lines: bool) -> Lines:
        if self._may_detect and not source.isascii():
            self._may_detect = False
            # A few bad bytes in UTF-8 spoil only their own lines.
            if 2 * len(_UNDECODED.findall(source)) > len(source) - len(source.encode("ascii", "ignore")):
                self._detect()
        text = self.as_text(source)
        text = with_plain_lines(text) if cr_ends_lines else text
        if "\r" in text:
            text = text.replace("\r\n", "\n")
            if first == 1 and "\n" not in text and "\r" in text.rstrip():
                raise CorpusError(
                    f"{self.name} has CR line ends, and only LF ends a line; `tr '\\r' '\\n'` converts it."
                )
        if self._errors == "replace":
            text = text.replace("\ufffd", "\0")
        lines = without_boms(text).removesuffix("\n").split("\n")
        undecoded = []
        if "\0" in text or _has_escapes(text):
            undecoded = [place for place, line in enumerate(lines) if _UNDECODED.search(line)]
            for place in undecoded:
                lines[place] = _UNDECODED.sub("\ufffd", lines[place])
        return Lines(first, lines, source, cr_ends_lines, undecoded)


def _has_escapes(text: str) -> bool:
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return True
    return False
