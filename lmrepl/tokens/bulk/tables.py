"""The bulk way from lines to ids: Python touches each distinct chunk once, and NumPy does the rest."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, compress, count, islice
from typing import TypeAlias

import numpy as np

from lmrepl.ids import END, START, Array, Sentences, ranges
from lmrepl.tokens.bulk.chunk_numbers import ChunkNumbers, Numbering
from lmrepl.tokens.characters import SPACE
from lmrepl.tokens.indentation import with_marked_indentation
from lmrepl.tokens.markers import is_lower
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.sentence_ends import ENDS_SENTENCE
from lmrepl.tokens.tokeniser import ChunkReader

# Gives the id of a (token, surface form) pair.
SurfaceNumbering: TypeAlias = Callable[[tuple[str, str]], int]

_CHUNKS_AT_ONCE = 200  # few enough to be freed before the garbage collector looks at them


class SpacedTable:
    """For pretokenized text, where each chunk is a token."""

    size = 0  # it does not grow

    def __init__(self, number: Numbering) -> None:
        self._find_ids = ChunkNumbers(number)

    def encode(self, lines: Sequence[str], cut: bool) -> tuple[Sentences, Array]:
        """The sentences, and the (lines + 1,) index of each line's first. A line is never cut."""
        ids, line_starts = self._find_ids(lines)
        typed_markers = np.flatnonzero((ids == START) | (ids == END))
        if len(typed_markers):
            ids = np.delete(ids, typed_markers)
            line_starts -= np.searchsorted(typed_markers, line_starts)
        filled = line_starts[1:] > line_starts[:-1]
        return _add_markers(ids, line_starts[np.append(filled, True)]), _offsets(filled)


class ChunkTable:
    """Every chunk met so far, with the ids of its tokens."""

    def __init__(self, read: ChunkReader, number: SurfaceNumbering, options: TextOptions) -> None:
        self._read = read
        self._number, self._indents = number, options.keeps_indentation
        self._space = number((SPACE, "")) if options.unit == "char" else None
        self._rows: dict[str, int] = defaultdict(count().__next__)
        self._find_rows = ChunkNumbers(partial(map, self._rows.__getitem__))
        self._ids = array("i")  # every row's ids, end to end; -1 - id where a sentence starts inside a chunk
        self._bounds = array("q", [0])  # (rows + 1,)
        self._heads, self._tails = bytearray(), bytearray()  # (rows,)
        self.size = 0  # characters in all the chunks

    def encode(self, lines: Sequence[str], cut: bool) -> tuple[Sentences, Array]:
        """As `SpacedTable.encode`; with `cut`, a line may hold several sentences."""
        if self._indents:
            lines = list(map(with_marked_indentation, lines))
        rows, line_rows = self._find_rows(lines)
        rows = rows.astype(np.intp)
        self._read_new_chunks()
        bounds = np.frombuffer(self._bounds, np.int64)
        firsts = bounds[rows]
        sizes = bounds[1:][rows] - firsts  # (chunks,)
        ids = np.frombuffer(self._ids, np.int32)[ranges(firsts, sizes)]  # (tokens,)
        chunk_starts = _offsets(sizes)  # (chunks + 1,)
        line_starts = chunk_starts[line_rows]  # (lines + 1,)

        begins = np.zeros(len(ids) + 1, bool)
        begins[line_starts] = True
        inner = np.flatnonzero(ids < 0)
        ids[inner] = -1 - ids[inner]
        if cut:
            begins[inner] = True
            begins[chunk_starts[self._sentence_starts(lines, rows, line_rows)]] = True
        starts = np.flatnonzero(begins)  # (sentences + 1,)
        owners = np.searchsorted(starts, line_starts)
        if self._space is not None:
            # Every chunk brings its own space, but a sentence does not begin with one.
            spaces = np.intersect1d(starts, chunk_starts[:-1][sizes > 0], assume_unique=True)
            ids = np.delete(ids, spaces)
            starts -= np.searchsorted(spaces, starts)
        return _add_markers(ids, starts), owners

    def _read_new_chunks(self) -> None:
        new = list(islice(reversed(self._rows), len(self._rows) - len(self._heads)))[::-1]
        self.size += sum(map(len, new))
        for first in range(0, len(new), _CHUNKS_AT_ONCE):
            self._add_rows(new[first : first + _CHUNKS_AT_ONCE])

    def _add_rows(self, chunks: list[str]) -> None:
        """Each field of `Chunk` is handled for all the chunks at once, which keeps loops out of Python."""
        tokens, surfaces, starts, heads, tails = zip(*map(self._read, chunks), strict=True)
        flat = list(chain.from_iterable(tokens))
        edges = _offsets(np.fromiter(map(len, tokens), np.int64, len(tokens)))  # (chunks + 1,) into flat
        kept = np.fromiter(map(bool, flat), bool, len(flat))
        ids = np.zeros(len(flat), np.int32)
        pairs = zip(flat, chain.from_iterable(surfaces), strict=True)
        ids[kept] = list(map(self._number, compress(pairs, flat)))
        inner = [edges[row] + place for row in compress(count(), starts) for place in starts[row]]
        ids[inner] = -1 - ids[inner]
        self._bounds.frombytes((_offsets(kept)[edges[1:]] + len(self._ids)).tobytes())
        self._ids.frombytes(ids[kept].tobytes())
        self._heads.extend(heads)
        self._tails.extend(tails)

    def _sentence_starts(self, lines: Sequence[str], rows: Array, line_rows: Array) -> Array:
        """The chunks that follow the end of a sentence."""
        tails = np.frombuffer(self._tails, np.uint8)[rows[:-1]]
        before = np.flatnonzero(tails)  # (candidates,)
        heads = np.frombuffer(self._heads, np.uint8)[rows[before + 1]]
        lower_lines = np.fromiter(map(is_lower, lines), np.uint8, len(lines))
        lower = lower_lines[np.searchsorted(line_rows, before, "right") - 1]
        starts: Array = before[np.array(ENDS_SENTENCE)[lower, tails[before], heads]] + 1
        return starts


def _offsets(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def _add_markers(ids: Array, starts: Array) -> Sentences:
    """Put START and END round each sentence; `starts` is (sentences + 1,) and ends with len(ids)."""
    bounds = starts + 2 * np.arange(len(starts))
    is_word = np.ones(bounds[-1], bool)
    is_word[bounds[:-1]] = is_word[bounds[1:] - 1] = False
    marked = np.full(bounds[-1], END, np.int32)
    marked[bounds[:-1]] = START
    marked[is_word] = ids
    return Sentences(marked, bounds)
