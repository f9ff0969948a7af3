"""The CRC-32 of a model's arrays, quickly enough to check a large file for one answer."""

import os
import zlib
from collections.abc import Sequence

from lmrepl.ids import Array

_PIECE_BYTES = 16 * 2**20


def crc32(arrays: Sequence[Array]) -> int:
    """Of their bytes, one array after another. Each is contiguous."""
    contents, crc = [array.reshape(-1).view("u1") for array in arrays], 0
    if sum(map(len, contents)) <= _PIECE_BYTES:  # the imports below would take longer
        for content in contents:
            crc = zlib.crc32(content.data, crc)
        return crc
    from concurrent.futures import ThreadPoolExecutor

    from zlib_ng import zlib_ng

    pieces = [
        each[at : at + _PIECE_BYTES].data for each in contents for at in range(0, len(each), _PIECE_BYTES)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for piece, own in zip(pieces, threads.map(zlib_ng.crc32, pieces), strict=True):
            crc = zlib_ng.crc32_combine(crc, own, len(piece))
    return crc
