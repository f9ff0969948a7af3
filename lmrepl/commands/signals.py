"""Ctrl-C, SIGTERM and SIGHUP stop the work, but never the saving of it.

Only commands use this. The Python API leaves its caller's handlers alone.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_BEFORE_ANOTHER_TRY = 0.02


@dataclass
class _State:
    ending: int | None = None  # the signal that asked the process to end
    holding: bool = False  # a signal must wait
    waiting: bool = False  # and one does
    was_dropped: bool = False  # the interrupt for `ending` never arrived


_state = _State()


def is_ending() -> bool:
    return _state.ending is not None


@contextmanager
def ending_in_order() -> Iterator[None]:
    """SIGTERM and SIGHUP interrupt the block as Ctrl-C does, and end the process once it has unwound."""
    # One that is ignored, as under nohup, stays so.
    caught = [number for number in _ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    usual_hook = sys.unraisablehook
    try:
        sys.unraisablehook = partial(_end_again, usual_hook)
        for number in caught:
            signal.signal(number, _end)
        yield
    finally:
        _state.holding = True
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        _state.holding, sys.unraisablehook = False, usual_hook
        if _state.ending is not None:
            signal.raise_signal(_state.ending)  # so that the parent sees the true cause


@contextmanager
def interruptible_once() -> Iterator[None]:
    """After the first signal, or after `hold`, signals wait for the end of the block."""
    takes_ctrl_c = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    before = _state.holding
    try:
        if takes_ctrl_c:
            signal.signal(signal.SIGINT, _interrupt)
        yield
    finally:
        if takes_ctrl_c:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        _state.holding = before
        due = _state.waiting and not before
        _state.waiting = _state.waiting and before
    if due:
        raise KeyboardInterrupt


def hold() -> None:
    """Inside `interruptible_once`: what remains must not be cut short."""
    _state.holding = True


@contextmanager
def uninterrupted() -> Iterator[None]:
    with interruptible_once():
        hold()
        yield


def _end(number: int, frame: FrameType | None) -> None:
    # A closed terminal sends SIGHUP twice: the shell's, and the kernel's.
    if _state.ending is None or _state.was_dropped:
        _state.ending, _state.was_dropped = number, False
        _interrupt(number, frame)


def _end_again(usual_hook: Callable[[Any], object], dropped: Any) -> None:
    """Python drops an interrupt that lands in a finaliser, as one may in any import, so it is sent again."""
    if (number := _state.ending) is None or dropped.exc_type is not KeyboardInterrupt:
        usual_hook(dropped)
        return
    _state.holding, _state.was_dropped = False, True
    threading.Timer(_SECONDS_BEFORE_ANOTHER_TRY, os.kill, (os.getpid(), number)).start()


def _interrupt(number: int, frame: FrameType | None) -> None:
    if _state.holding:
        _state.waiting = True
        return
    _state.holding = True
    raise KeyboardInterrupt
