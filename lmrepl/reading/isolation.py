"""Runs a parser in a process of its own, so that no file can hang or crash the session."""

import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

import psutil

from lmrepl import limits
from lmrepl.reading.document import File, too_complex

_POLL_SECONDS = 0.05
_BLOCK_BYTES = 1 << 16
# Any file may take this much. A busy machine may stretch its processor time by so many times.
_SECONDS, _MEMORY, _STRETCH = 3.0, 1 << 30, 20
# And this much more for each byte that goes in or comes out: several times what real documents need.
_SECONDS_PER_BYTE, _MEMORY_PER_BYTE = 4e-6, 300


class Finished(NamedTuple):
    status: int
    output: bytes


def run(command: Sequence[str], given: bytes, file: File, slowness: float = 1) -> Finished:
    """`given` goes to standard input. `slowness` multiplies the time that each byte is allowed.

    Raises Unreadable if the command takes too much time or memory, or crashes.
    """
    blocks: list[bytes] = []
    memory = min(_MEMORY + _MEMORY_PER_BYTE * len(given), limits.available_memory())
    pipe, started = subprocess.PIPE, time.monotonic()
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        writer = threading.Thread(target=_write, args=(child.stdin, given))
        reader = threading.Thread(target=_read, args=(child.stdout, blocks))
        writer.start()
        reader.start()
        try:
            while reader.is_alive():
                reader.join(_POLL_SECONDS)
                size = sum(map(len, blocks))
                file.budget.require(size, file.label)
                allowed = _SECONDS + slowness * _SECONDS_PER_BYTE * (len(given) + size)
                seconds, used = _use_of(child.pid)
                if max(seconds, (time.monotonic() - started) / _STRETCH) > allowed or used > memory:
                    raise too_complex(file.label)
            status = child.wait()
        finally:
            child.kill()
            writer.join()
            reader.join()
    if not 0 <= status < 128:  # a signal, or a runtime that gave up
        raise too_complex(file.label)
    output = b"".join(blocks)
    file.budget.spend(len(output), file.label)
    return Finished(status, output)


def _write(stream: IO[bytes], data: bytes) -> None:
    with suppress(OSError), stream:  # the command may stop without reading it all
        rest = memoryview(data)
        while rest:
            rest = rest[stream.write(rest[:_BLOCK_BYTES]) :]


def _read(stream: IO[bytes], blocks: list[bytes]) -> None:
    while block := stream.read(_BLOCK_BYTES):
        blocks.append(block)


def _use_of(pid: int) -> tuple[float, int]:
    """Seconds on the processor, and bytes of memory."""
    try:
        process = psutil.Process(pid)
        return sum(process.cpu_times()[:2]), process.memory_info().rss
    except psutil.Error:  # it has just ended
        return 0, 0
