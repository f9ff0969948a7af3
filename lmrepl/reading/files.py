"""Files and standard input as bytes, decompressed and within the limits."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

from lmrepl import limits
from lmrepl.errors import CorpusError, LimitError
from lmrepl.reading.compression import COMPRESSIONS, Compression, Damaged

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Source: TypeAlias = "str | os.PathLike[str]"

STDIN = "-"
MEMORY_PER_BYTE = 8  # at the peak of loading a corpus: the text, its lines, and the ids

_COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zstd", ".tgz", ".tbz2", ".txz")
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_READ_BYTES = 1 << 20
_BLOCK_BYTES = 4 << 20
_KEPT_UNMEASURED_BYTES = 64 << 20
_MEMORY_PER_CHARACTER_TOKEN = 24


def label(path: Source) -> str:
    """What to call a source in a message."""
    return "standard input" if path == STDIN else os.fspath(path)


@contextmanager
def open_bytes(path: Source) -> Iterator[BinaryIO]:
    """A file, or standard input for "-", decompressed if need be. Any failure to read is a CorpusError.

    `read1` gives what a live pipe has, without waiting for more.
    """
    name = label(path)
    with ExitStack() as stack:
        if path != STDIN:
            try:
                source = cast(io.BufferedIOBase, stack.enter_context(Path(path).open("rb")))
            except (OSError, ValueError) as error:
                raise _unreadable(name, error) from None
        elif sys.stdin is None:
            raise CorpusError("Cannot read standard input: it is closed.")
        else:
            source = cast(io.BufferedIOBase, sys.stdin.buffer)
        yield stack.enter_context(decompressed(source, name))


def decompressed(source: io.BufferedIOBase, name: str) -> BinaryIO:
    """What a stream holds, unpacked if it begins as compressed data does."""
    raw = _Reader(_blocks(source.read1, name))
    if compression := raw.find_compression():
        raw = _Reader(_unpacked(raw.read, compression, name))
    return io.BufferedReader(raw, 1 << 16)


def uncompressed_name(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_ENDINGS else path


def with_plain_lines(text: str) -> str:
    """With LF line ends and no BOM."""
    return without_boms(text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)


def without_boms(text: str) -> str:
    """Only at a line's start, where a file may have begun: WikiText-2 has U+FEFF as a word."""
    text = text.lstrip("\ufeff")
    return text.replace("\n\ufeff", "\n") if "\ufeff" in text else text


def without_direction_marks(text: str) -> str:
    for mark in _DIRECTION_MARKS:
        if mark in text:  # far quicker than a pattern, or than a replacement that finds nothing
            text = text.replace(mark, "")
    return text


def require_room(size: int, name: str, characters: bool = False) -> None:
    """Refuse `size` bytes of corpus if they are past the limit or would not fit in memory."""
    advice = "use a part of it, or build the model elsewhere and open it as an ARPA file"
    if size > limits.MAX_CORPUS_BYTES:
        raise LimitError(f"{name} is over the limit of 1 GiB of text; {advice}.")
    per_byte = _MEMORY_PER_CHARACTER_TOKEN if characters else MEMORY_PER_BYTE
    limits.require_memory(size * per_byte, f"Reading {name}", advice)


def read_bytes(path: Source) -> bytes:
    name = label(path)
    can_reread = path != STDIN and os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a long name)
    if can_reread:
        require_room(Path(path).stat().st_size, name)
    blocks, size = [], 0
    with open_bytes(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            size += len(block)
            require_room(size, name)
            # A small archive may hold a huge text: measure that before keeping it.
            if not (can_reread and size > _KEPT_UNMEASURED_BYTES):
                blocks.append(block)
    if can_reread and size > _KEPT_UNMEASURED_BYTES:
        blocks.clear()
        with open_bytes(path) as stream:
            return stream.read(size)
    return b"".join(blocks)


class _Reader(io.RawIOBase):
    """Blocks of bytes as a file. A read takes at most one new block, so it never waits on a live pipe."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._ahead = memoryview(b"")  # taken, but not yet passed on

    def find_compression(self) -> Compression | None:
        """Waits for more bytes only while those so far are the start of a magic number."""
        head, magics = b"", [magic for each in COMPRESSIONS for magic in each.magics]
        while any(len(head) < len(magic) and magic.startswith(head) for magic in magics):
            if not (more := next(self._blocks, b"")):
                break
            head += more
        self._ahead = memoryview(head)
        return next((each for each in COMPRESSIONS if head.startswith(each.magics)), None)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        view, ahead = memoryview(buffer), self._ahead or memoryview(next(self._blocks, b""))
        size = min(len(view), len(ahead))
        view[:size], self._ahead = ahead[:size], ahead[size:]
        return size


def _blocks(read: Callable[[int], bytes], name: str) -> Iterator[bytes]:
    """Errors become CorpusErrors here, so that a caller's own pass through `open_bytes` unchanged."""
    try:
        while block := read(_READ_BYTES):
            yield block
    except OSError as error:
        raise _unreadable(name, error) from None


def _unpacked(read: Callable[[int], bytes], compression: Compression, name: str) -> Iterator[bytes]:
    try:
        yield from compression.unpack(read)
    except Damaged:
        raise CorpusError(
            f"Cannot read {name}: its {compression.name} data is damaged or cut short, or has other "
            "data after it; fetch or compress it again."
        ) from None


def _unreadable(name: str, error: Exception) -> CorpusError:
    reason = getattr(error, "strerror", None) or str(error)
    return CorpusError(f"Cannot read {name}: {reason[:1].lower()}{reason[1:]}.")
