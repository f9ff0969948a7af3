"""How far a slow model has got. One document is one call of `log_probs`, perhaps deep inside a mixture."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[int], None] | None] = ContextVar("listener", default=None)


def report_scored(positions: int) -> None:
    if listener := _listener.get():
        listener(positions)


@contextmanager
def listening(listener: Callable[[int], None]) -> Iterator[None]:
    """`listener` gets the number of positions that a network has scored since it was last called."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
