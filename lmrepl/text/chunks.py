"""Splits lines at white space and numbers the chunks, mostly without making a string for each.

A chunk of up to 15 bytes fits in two integers, so NumPy can look it up in a direct-mapped cache.
Only the misses become strings and go to a dictionary.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array, ranges

# Numbers strings in bulk, as `map` over a dictionary does without a Python call for each.
Numbering: TypeAlias = Callable[[list[str]], Iterable[int]]

# What `str.split` takes for white space, besides the bytes 9 to 13 and 28 to 32.
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_STRETCH = 1 << 17  # characters at a time: few enough for the arrays to stay in the processor's cache
_SLOT_BITS = 18
_KEY_BYTES = 16  # the last holds the length
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # odd, with well-spread bits
# _MASKS[half][length] keeps the bytes of that half of a key which belong to the chunk.
_MASKS = np.array(
    [[(1 << 8 * min(max(length - skip, 0), 8)) - 1 for length in range(_KEY_BYTES + 1)] for skip in (0, 8)],
    np.uint64,
)


class ChunkNumbers:
    """Remembers what `number` answered, so it must always give one chunk the same number."""

    def __init__(self, number: Numbering) -> None:
        self._number = number
        self._lows = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._highs = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._numbers = np.zeros(1 << _SLOT_BITS, np.int32)

    def __call__(self, lines: Sequence[str]) -> tuple[Array, Array]:
        """A (chunks,) int32 number for every chunk, and the (lines + 1,) index of each line's first."""
        text = "\n".join([*lines, ""])
        numbers, line_starts, total = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)], 0
        for stretch in _stretches(text):
            found, line_ends = self._read(stretch)
            numbers.append(found)
            line_starts.append(line_ends + total)
            total += len(found)
        starts = np.concatenate(line_starts)
        if len(starts) > len(lines) + 1:  # a line end inside a line is only white space
            starts = starts[np.cumsum([0, *(line.count("\n") + 1 for line in lines)])]
        return np.concatenate(numbers), starts

    def _read(self, text: str) -> tuple[Array, Array]:
        """The chunks' numbers, and how many chunks come before each line end."""
        if not text.isascii():
            for space in WIDE_SPACES:
                text = text.replace(space, " ")
        data = b"".join((b" ", text.encode("utf-8", "surrogatepass"), b" " * _KEY_BYTES))
        codes = np.frombuffer(data, np.uint8)
        filled = (codes - np.uint8(9) > 4) & (codes - np.uint8(28) > 4)
        edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
        starts, lengths = edges[::2], edges[1::2] - edges[::2]  # (chunks,)

        windows = np.ndarray(len(data) - 7, "<u8", data, strides=1)  # the 8 bytes from every position
        kept = np.minimum(lengths, _KEY_BYTES)
        lows = windows[starts] & _MASKS[0][kept]
        highs = windows[8:][starts] & _MASKS[1][kept] | kept.astype(np.uint64) << np.uint64(56)
        slots = ((lows ^ highs * _MIXERS[1]) * _MIXERS[0] >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)
        numbers = self._numbers[slots]
        missed = np.flatnonzero(
            (self._lows[slots] != lows) | (self._highs[slots] != highs) | (kept == _KEY_BYTES)
        )

        if len(missed) > len(starts) // 2 or len(data) > 2 * _STRETCH:
            numbers[:] = np.fromiter(self._number(text.split()), np.int32, len(starts))
        elif len(missed):
            spaced = codes[ranges(starts[missed], lengths[missed] + 1)].tobytes()
            chunks = spaced.decode("utf-8", "surrogatepass").split()
            numbers[missed] = np.fromiter(self._number(chunks), np.int32, len(missed))
        new = missed[kept[missed] < _KEY_BYTES]
        self._lows[slots[new]], self._highs[slots[new]] = lows[new], highs[new]
        self._numbers[slots[new]] = numbers[new]  # of rivals for a slot, the last wins in all three
        return numbers, np.searchsorted(starts, np.flatnonzero(codes == ord("\n")))


def _stretches(text: str) -> Iterator[str]:
    """The text in parts that end between chunks."""
    rest_of_chunk = re.compile(r"\S*")
    start = 0
    while start < len(text):
        match = rest_of_chunk.match(text, start + _STRETCH)
        end = match.end() if match else len(text)
        yield text[start:end]
        start = end
