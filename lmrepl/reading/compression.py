"""Compressed data, which may be several streams one after another. All of it is read, or it is refused.

The standard library's bzip2 and xz files take whatever they cannot read after the first stream for
trailing junk, and end quietly there.
"""

import sys
import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

_PACKED_BYTES = 1 << 16
_UNPACKED_BYTES = 1 << 20  # at a time, as a few packed bytes may hold gigabytes


class Damaged(Exception):
    """The data is broken, is cut short, or is followed by something else."""


class Decompressor(Protocol):
    """Unpacks one stream, in the manner of `bz2.BZ2Decompressor`."""

    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class Compression(NamedTuple):
    name: str
    magics: tuple[bytes, ...]  # what its data may begin with
    start: Callable[[], tuple[Decompressor, type[Exception]]]  # a new decompressor, and its error

    def unpack(self, read: Callable[[int], bytes]) -> Iterator[bytes]:
        """Blocks, none of them empty, each given as soon as `read` has brought enough for it."""
        packed = b""
        while packed or (packed := read(_PACKED_BYTES)):
            if not (packed := packed.lstrip(b"\0")):  # zeros may pad the end of a stream
                continue
            stream, error = self.start()
            while not stream.eof:
                if stream.needs_input and not packed and not (packed := read(_PACKED_BYTES)):
                    raise Damaged
                try:
                    block, packed = stream.decompress(packed, _UNPACKED_BYTES), b""
                except error:
                    raise Damaged from None
                if block:
                    yield block
            packed = stream.unused_data


class _GzipDecompressor:
    """zlib hands back the input that it had no room to unpack, where the others keep it."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)  # 16 asks for gzip's header and checksum
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        block = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(block) < max_length
        return block


def _gzip() -> tuple[Decompressor, type[Exception]]:
    return _GzipDecompressor(), zlib.error


def _bzip2() -> tuple[Decompressor, type[Exception]]:
    import bz2

    return bz2.BZ2Decompressor(), OSError


def _xz() -> tuple[Decompressor, type[Exception]]:
    import lzma

    return lzma.LZMADecompressor(lzma.FORMAT_XZ), lzma.LZMAError


def _zstd() -> tuple[Decompressor, type[Exception]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # Large dumps are made with `zstd --long=31`, whose window is over the default limit.
    long_windows: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    return zstd.ZstdDecompressor(options=long_windows), zstd.ZstdError


# "BZh" alone could begin a text, so the mark of the first block, or of the end, is part of the magic.
_BZIP2_MAGICS = tuple(
    b"BZh%d%s" % (level, mark) for level in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")
)
_SKIPPABLE_FRAMES = tuple(b"%c*M\x18" % first for first in range(0x50, 0x60))  # pzstd begins with one

COMPRESSIONS = (
    Compression("gzip", (b"\x1f\x8b",), _gzip),
    Compression("bzip2", _BZIP2_MAGICS, _bzip2),
    Compression("xz", (b"\xfd7zXZ\x00",), _xz),
    Compression("zstd", (b"\x28\xb5\x2f\xfd", *_SKIPPABLE_FRAMES), _zstd),
)
