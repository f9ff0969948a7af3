"""Numbers spans of bytes, mostly without making a string for each.

A span of up to 15 bytes fits in two integers, so NumPy can look it up in a direct-mapped cache.
Only the misses become strings and go to a dictionary.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from lmrepl.ids import Array

_SLOT_BITS = 18
_KEY_BYTES = 16  # the last holds the length
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # odd, with well-spread bits
# _MASKS[half][length] keeps the bytes of that half of a key which belong to the span.
_MASKS = np.array(
    [[(1 << 8 * min(max(length - skip, 0), 8)) - 1 for length in range(_KEY_BYTES + 1)] for skip in (0, 8)],
    np.uint64,
)


def padded(data: bytes) -> Array:
    """(bytes,) uint8, with the spaces on both sides that `runs` and `SpanCache` need."""
    return np.frombuffer(b"".join((b" ", data, b" " * _KEY_BYTES)), np.uint8)


def runs(filled: Array) -> tuple[Array, Array]:
    """The start and the length of each run of True."""
    edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
    return edges[::2], edges[1::2] - edges[::2]


class LookedUp(NamedTuple):
    numbers: Array  # (spans,) int32, right except at `missed`
    missed: Array  # (misses,) indices of spans
    lows: Array  # (misses,) and the rest are their keys and slots
    highs: Array
    slots: Array


class SpanCache:
    def __init__(self) -> None:
        self._lows = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._highs = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._numbers = np.zeros(1 << _SLOT_BITS, np.int32)

    def numbers(
        self, codes: Array, starts: Array, lengths: Array, ask: Callable[[Array], Iterable[int]]
    ) -> Array:
        """(spans,) int32. `ask` numbers the spans at the indices given, and its answers are remembered."""
        return self.complete(self.look_up(codes, starts, lengths), ask)

    def look_up(self, codes: Array, starts: Array, lengths: Array) -> LookedUp:
        """It changes nothing, so several threads may do it at once."""
        windows = np.ndarray(len(codes) - 7, "<u8", codes.data, strides=1)  # the 8 bytes from every position
        kept = np.minimum(lengths, _KEY_BYTES)
        # A key is two integers: the first 8 bytes, and the next 7 with the length in the top byte.
        lows = windows[starts] & _MASKS[0].take(kept)
        highs = windows[8:][starts] & _MASKS[1].take(kept) | kept.astype(np.uint64) << np.uint64(56)
        # Multiplicative hashing: the top bits of a product depend on every bit of the key.
        slots = ((lows ^ highs * _MIXERS[1]) * _MIXERS[0] >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)
        missed = np.flatnonzero(
            (self._lows.take(slots) != lows) | (self._highs.take(slots) != highs) | (kept == _KEY_BYTES)
        )
        return LookedUp(self._numbers.take(slots), missed, lows[missed], highs[missed], slots[missed])

    def complete(self, looked_up: LookedUp, ask: Callable[[Array], Iterable[int]]) -> Array:
        numbers, missed, lows, highs, slots = looked_up
        if len(missed):
            numbers[missed] = np.fromiter(ask(missed), np.int32, len(missed))
        # Where spans share a slot, the last wins in all three. A long span's key is never taken for a hit.
        self._lows[slots], self._highs[slots], self._numbers[slots] = lows, highs, numbers[missed]
        return numbers
