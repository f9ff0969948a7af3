"""Formats whole columns of numbers as TSV in NumPy, which is several times as fast as Python's `%`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.ids import Array
from lmrepl.views.safe import printable

_LARGEST = 1e12  # beyond it, the digits of a number with six decimals would overflow


@dataclass(frozen=True)
class Numbers:
    values: Array
    decimals: int = 0


def tsv_rows(before: Sequence[Numbers], texts: Sequence[str], after: Sequence[Numbers] = ()) -> str:
    """Rows of numbers around one column of text."""
    if not _is_printable("".join(texts)):
        texts = list(map(printable, texts))
    # One line of bytes for each position in a row; zeros are padding, and are dropped.
    cells: list[Array | int] = []
    for column in before:
        cells += [*_characters(column), ord("\t")]
    cells += b"%s"
    for column in after:
        cells += [ord("\t"), *_characters(column)]
    cells.append(ord("\n"))
    grid = np.empty((len(cells), len(texts)), np.uint8)
    for position, cell in enumerate(cells):
        grid[position] = cell
    return grid.T.tobytes().replace(b"\0", b"").decode("ascii") % tuple(texts)


def _is_printable(text: str) -> bool:
    """`str.isprintable` looks every character up in Unicode's tables, which ASCII has no need of."""
    if not text.isascii():
        return text.isprintable()
    codes = np.frombuffer(text.encode(), np.uint8)
    return bool(codes.min(initial=ord(" ")) >= ord(" ") and codes.max(initial=0) <= ord("~"))


def _characters(column: Numbers) -> list[Array]:
    """For each position in the column, the (rows,) bytes there."""
    values, decimals = column.values, column.decimals
    odd = np.flatnonzero(~(np.abs(values) < _LARGEST)) if decimals else np.zeros(0, int)
    if decimals:
        plain = values.astype(np.float64)
        plain[odd] = 0
        whole = np.rint(plain * 10**decimals).astype(np.int64)
    else:
        whole = values.astype(np.int64)
    largest = int(np.abs(whole).max(initial=0))
    rest = np.abs(whole).astype(np.min_scalar_type(largest))
    lines = []  # last character first
    for place in range(max(len(str(largest)), decimals + 1)):
        shorter = rest // 10
        digits = (rest - shorter * 10).astype(np.uint8) + ord("0")
        if place > decimals:
            digits *= rest > 0  # a leading zero becomes padding; a product is faster than a mask
        lines.append(digits)
        if place == decimals - 1:
            lines.append(np.full(len(values), ord("."), np.uint8))
        rest = shorter
    lines.append(np.where(whole < 0, np.uint8(ord("-")), np.uint8(0)))
    if len(odd):  # nan, inf and huge numbers
        spelt = np.array([b"%.6g" % value for value in values[odd].tolist()])
        lines += [np.zeros(len(values), np.uint8) for _ in range(spelt.itemsize - len(lines))]
        codes = spelt.astype(f"S{len(lines)}").view(np.uint8).reshape(len(odd), -1)
        for line, code in zip(reversed(lines), codes.T, strict=True):
            line[odd] = code
    return lines[::-1]
