"""Splits lines at white space and numbers the chunks."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from lmrepl.ids import Array, ranges
from lmrepl.tokens.bulk.spans import SpanCache, padded, runs

# Numbers strings in bulk, as `map` over a dictionary does without a Python call for each.
Numbering: TypeAlias = Callable[[list[str]], Iterable[int]]

# What `str.split` takes for white space, besides the bytes 9 to 13 and 28 to 32.
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_BLOCK = 1 << 17  # characters at a time: few enough for the arrays to stay in the processor's cache


class ChunkNumbers:
    """Remembers what `number` answered, so it must always give one chunk the same number."""

    def __init__(self, number: Numbering) -> None:
        self._number = number
        self._cache = SpanCache()

    def __call__(self, lines: Sequence[str]) -> tuple[Array, Array]:
        """A (chunks,) int32 number for every chunk, and the (lines + 1,) index of each line's first."""
        text = "\n".join([*lines, ""])
        numbers, line_starts, total = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)], 0
        for block in _blocks(text):
            found, line_ends = self._read(block)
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
        codes = padded(text.encode("utf-8", "surrogatepass"))
        # Bytes wrap round below zero, so one comparison rules out 9 to 13, and another 28 to 32.
        starts, lengths = runs((codes - np.uint8(9) > 4) & (codes - np.uint8(28) > 4))  # (chunks,)

        def ask(missed: Array) -> Iterable[int]:
            if len(missed) > len(starts) // 2 or len(codes) > 2 * _BLOCK:
                return self._number(list(map(text.split().__getitem__, missed.tolist())))
            spaced = codes[ranges(starts[missed], lengths[missed] + 1)].tobytes()
            return self._number(spaced.decode("utf-8", "surrogatepass").split())

        numbers = self._cache.numbers(codes, starts, lengths, ask)
        return numbers, np.searchsorted(starts, np.flatnonzero(codes == ord("\n")))


def _blocks(text: str) -> Iterator[str]:
    """The text in parts that end between chunks."""
    rest_of_chunk = re.compile(r"\S*")
    start = 0
    while start < len(text):
        match = rest_of_chunk.match(text, start + _BLOCK)
        end = match.end() if match else len(text)
        yield text[start:end]
        start = end
