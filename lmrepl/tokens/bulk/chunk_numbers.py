"""Splits lines at white space and numbers the chunks."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from lmrepl.ids import Array, ranges
from lmrepl.parallel import side_by_side
from lmrepl.tokens.bulk.spans import LookedUp, SpanCache, padded, runs

# Numbers strings in bulk, as `map` over a dictionary does without a Python call for each.
Numbering: TypeAlias = Callable[[list[str]], Iterable[int]]

# What `str.split` takes for white space, besides the bytes 9 to 13 and 28 to 32.
WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_BLOCK = 1 << 17  # characters at a time: few enough for the arrays to stay in the processor's cache
_BLOCKS_AT_ONCE = 10  # looked up before any of their new chunks is remembered


class _Block(NamedTuple):
    text: str
    codes: Array  # (bytes,) uint8
    starts: Array  # (chunks,) in bytes
    lengths: Array
    line_ends: Array  # (lines,) how many chunks come before each


class ChunkNumbers:
    """Remembers what `number` answered, so it must always give one chunk the same number."""

    def __init__(self, number: Numbering) -> None:
        self._number = number
        self._cache = SpanCache()

    def __call__(self, lines: Sequence[str]) -> tuple[Array, Array]:
        """A (chunks,) int32 number for every chunk, and the (lines + 1,) index of each line's first."""
        text = "\n".join([*lines, ""])
        numbers, line_starts, total = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)], 0
        blocks = _blocks(text)
        while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
            for block, looked_up in side_by_side(self._look_up, some):
                numbers.append(self._cache.complete(looked_up, partial(self._number_missed, block)))
                line_starts.append(block.line_ends + total)
                total += len(block.starts)
        starts = np.concatenate(line_starts)
        if len(starts) > len(lines) + 1:  # a line end inside a line is only white space
            starts = starts[np.cumsum([0, *(line.count("\n") + 1 for line in lines)])]
        return np.concatenate(numbers), starts

    def _look_up(self, text: str) -> tuple[_Block, LookedUp]:
        if not text.isascii():
            for space in WIDE_SPACES:
                text = text.replace(space, " ")
        codes = padded(text.encode("utf-8", "surrogatepass"))
        # Bytes wrap round below zero, so one comparison rules out 9 to 13, and another 28 to 32.
        starts, lengths = runs((codes - np.uint8(9) > 4) & (codes - np.uint8(28) > 4))  # (chunks,)
        line_ends = np.searchsorted(starts, np.flatnonzero(codes == ord("\n")))
        return _Block(text, codes, starts, lengths, line_ends), self._cache.look_up(codes, starts, lengths)

    def _number_missed(self, block: _Block, missed: Array) -> Iterable[int]:
        if len(missed) > len(block.starts) // 2 or len(block.codes) > 2 * _BLOCK:
            return self._number(list(map(block.text.split().__getitem__, missed.tolist())))
        spaced = block.codes[ranges(block.starts[missed], block.lengths[missed] + 1)].tobytes()
        return self._number(spaced.decode("utf-8", "surrogatepass").split())


def _blocks(text: str) -> Iterator[str]:
    """The text in parts that end between chunks."""
    rest_of_chunk = re.compile(r"\S*")
    start = 0
    while start < len(text):
        match = rest_of_chunk.match(text, start + _BLOCK)
        end = match.end() if match else len(text)
        yield text[start:end]
        start = end
