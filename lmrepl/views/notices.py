"""Standard error: notices, errors and one line of progress. Losing one never stops the work."""

import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar

from lmrepl.views import style
from lmrepl.views.safe import is_utf8, printable

_CLEAR_LINE = "\r\x1b[K"
_is_hushed = ContextVar("is_hushed", default=False)


def _write(text: str) -> None:
    with suppress(OSError):
        sys.stderr.write(text)
        sys.stderr.flush()


def _is_live() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def notice(message: str, colour: str = style.FAINT, wrap: bool = True) -> None:
    """In a pipe or a log it is exactly one line. On a terminal it wraps, unless it holds a path to copy."""
    if colour == style.FAINT and _is_hushed.get():
        return
    if not sys.stderr.isatty():
        _write(printable(message) + "\n")
        return
    from lmrepl.views.screen import Screen, text

    clear_status()
    screen, line = Screen(sys.stderr), text(message, colour)
    with suppress(OSError):
        if wrap:
            screen.line(line)
        else:
            screen.lines([line])


@contextmanager
def hushed() -> Iterator[None]:
    """Only warnings, errors and the line of progress show."""
    before = _is_hushed.set(True)
    try:
        yield
    finally:
        _is_hushed.reset(before)


def excerpt(quoted: str) -> None:
    """A line of the person's text under a notice, cut to the terminal's width. A log gets none."""
    if sys.stderr.isatty() and not _is_hushed.get():
        from lmrepl.views.screen import Screen, text

        screen, line = Screen(sys.stderr), text(f"  {quoted}", style.FAINT)
        line.truncate(screen.width, overflow="ellipsis" if is_utf8(sys.stderr) else "crop")
        with suppress(OSError):
            screen.lines([line])


def warning(message: str) -> None:
    notice(f"Warning: {message}", style.MIDDLING)


def error(message: str) -> None:
    notice(f"Error: {message}", style.BAD)


def status(message: str) -> None:
    """Replaces the line of progress, if there is a terminal to show it on."""
    if _is_live():
        room = shutil.get_terminal_size().columns - 1
        if not message.isascii():
            from rich.cells import set_cell_size

            message = set_cell_size(printable(message), room - 2)
        _write(f"{_CLEAR_LINE}  {printable(message)[: room - 2]}\r")


def clear_status() -> None:
    if _is_live():
        _write(_CLEAR_LINE)


@contextmanager
def working(message: str) -> Iterator[None]:
    status(message)
    try:
        yield
    finally:
        clear_status()


def progress_bar(fraction: float, width: int) -> str:
    return "[" + style.bar(fraction, width, not is_utf8(sys.stderr)).ljust(width) + "]"


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return "{}:{:02} min".format(*divmod(round(seconds), 60))


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            warning(record.getMessage())
        else:
            notice(record.getMessage())


_HANDLER = _Handler()


@contextmanager
def showing_library_notices() -> Iterator[None]:
    logger = logging.getLogger("lmrepl")
    level = logger.level
    logger.addHandler(_HANDLER)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(_HANDLER)
        logger.setLevel(level)


def hiding_library_notice(opening: str) -> AbstractContextManager[None]:
    return _only_library_notices(lambda record: not record.getMessage().startswith(opening))


def without_repeats() -> AbstractContextManager[None]:
    """Each of the library's notices shows once."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        if record.getMessage() in said:
            return False
        said.add(record.getMessage())
        return True

    return _only_library_notices(is_new)


@contextmanager
def _only_library_notices(is_shown: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    _HANDLER.addFilter(is_shown)
    try:
        yield
    finally:
        _HANDLER.removeFilter(is_shown)
