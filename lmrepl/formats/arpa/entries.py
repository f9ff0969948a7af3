"""Parses the entries of one ARPA section in NumPy, a block of lines at a time."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from lmrepl.formats.arpa.lines import ArpaLines
from lmrepl.ids import Array, ranges
from lmrepl.tokens.bulk.spans import SpanCache, padded, runs

# As in KenLM, any other white space, such as a form feed, is part of a word.
_SEPARATORS_AS_SPACES = bytes.maketrans(b"\t\n", b"  ")
_LARGEST_BACKOFF = 30
_MOST_MISSING = 2  # entries of an order; IRSTLM's header counts one or two that it does not write
_LARGEST_LOG_PROB = 1e-3  # toolkits round a probability of 1 to a hair above it


@dataclass(frozen=True)
class _Fields:
    codes: Array  # (bytes,) the block
    starts: Array  # (fields,)
    lengths: Array

    def take(self, chosen: Array) -> _Fields:
        return _Fields(self.codes, self.starts[chosen], self.lengths[chosen])

    def strings(self) -> list[bytes]:
        spaced = self.codes.take(ranges(self.starts, self.lengths + 1))  # each with the separator after it
        return spaced.tobytes().translate(_SEPARATORS_AS_SPACES).split(b" ")[:-1]


@dataclass(frozen=True)
class Block:
    numbers: Array  # (n,) line numbers
    log_probs: Array  # (n,) float32
    backoffs: Array  # (n,) float32
    _words: _Fields  # (n × order,)

    def words(self, chosen: Array) -> list[bytes]:
        return self._words.take(chosen).strings()

    def word_ids(self, cache: SpanCache, ids: dict[bytes, int]) -> Array:
        """(n × order,), with -1 for a word that is not in `ids`."""
        words = self._words
        return cache.numbers(
            words.codes,
            words.starts,
            words.lengths,
            lambda missed: map(ids.get, self.words(missed), repeat(-1)),
        )


def blocks(lines: ArpaLines, order: int, size: int) -> Iterator[Block]:
    """The section's entries, of which the header promises `size`."""
    read = 0
    while text := lines.next_entries():
        if b"\f" in text:  # alone on a line, it is a page break
            text = re.sub(rb"(?m)^[ \t\f]+$", b"", text)
        codes = padded(text)
        fields = _Fields(codes, *runs((codes != ord(" ")) & (codes != ord("\t")) & (codes != ord("\n"))))
        line_ends = np.flatnonzero(codes == ord("\n"))
        stops = fields.starts.searchsorted(line_ends)  # (lines,) fields up to each one's end
        widths = np.diff(stops, prepend=0)
        if not len(filled := np.flatnonzero(widths)):
            continue
        numbers, firsts, widths = (
            filled + lines.number + 1 - len(stops),
            (stops - widths)[filled],
            widths[filled],
        )
        if len(wrong := np.flatnonzero((widths <= order) | (widths > order + 2))):
            words = "1 word" if order == 1 else f"{order} words"
            cause = f"expected a log probability, {words} and perhaps a back-off weight"
            raise lines.broken(f"{cause} (is the file cut short?)", numbers[wrong[0]])
        if read + len(filled) > size:
            raise lines.broken(
                f"there are more {order}-grams than the header's {size:,}", numbers[size - read]
            )
        read += len(filled)

        log_probs = np.minimum(_logs(lines, fields.take(firsts), numbers, _LARGEST_LOG_PROB), 0)
        weighted, backoffs = widths == order + 2, np.zeros(len(filled), np.float32)
        weights = fields.take(firsts[weighted] + order + 1)
        backoffs[weighted] = _logs(lines, weights, numbers[weighted], _LARGEST_BACKOFF)
        word_fields = firsts[:, None] + np.arange(1, order + 1)  # (n, order)
        yield Block(numbers, log_probs, backoffs, fields.take(word_fields.ravel()))
    if read < size:
        shortfall = f"the {order}-grams stop at {read:,} of the header's {size:,}"
        if lines.at_end():
            raise lines.broken(f"the file is cut short: {shortfall}")
        if size - read > _MOST_MISSING:
            raise lines.broken(f"lines are missing: {shortfall}")
        logging.getLogger("lmrepl").info("%s: %s.", lines.place(), shortfall)


def _logs(lines: ArpaLines, fields: _Fields, numbers: Array, largest: float) -> Array:
    strings = fields.strings()
    try:
        values = np.fromiter(map(float, strings), np.float64, len(strings))
    except ValueError:
        values = np.array([_float_or_nan(each) for each in strings])
    if len(wrong := np.flatnonzero(~(values <= largest))):
        cause = "is not a number" if np.isnan(values[wrong[0]]) else "is too large for a log10 probability"
        raise lines.broken(f"{quoted(strings[wrong[0]])} {cause}", numbers[wrong[0]])
    return np.where(values < -1e30, -np.inf, values).astype(np.float32)


def _float_or_nan(field: bytes) -> float:
    try:
        return float(field)
    except ValueError:
        return np.nan


def quoted(field: bytes) -> str:
    return f'"{field[:40].decode(errors="replace")}"'
