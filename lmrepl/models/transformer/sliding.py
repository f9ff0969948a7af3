"""Which tokens a prediction sees, once the text is longer than the model's reach.

A full window drops its older half, and positions count from 0 again. Dropping one token at a time would
move every position, and so cost a whole pass for each token.
"""

from collections.abc import Iterator


def window_start(length: int, reach: int) -> int:
    """The index of the first token that is seen when `length` have been read."""
    if length <= reach:
        return 0
    stride = max(reach // 2, 1)
    return (length - reach + stride - 1) // stride * stride


def windows(length: int, reach: int) -> Iterator[tuple[int, int, int]]:
    """(start, new, stop) for each window over `length` tokens. Those before `new` are only context."""
    new = 0
    while new < length:
        start = window_start(new + 1, reach)
        stop = min(start + reach, length)
        yield start, new, stop
        new = stop
