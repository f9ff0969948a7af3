"""How many threads the matrix products use while a network trains.

OpenBLAS's threads wait for each other by spinning. When one has lost its core to another program, the
rest spin until it is back, and a product of microseconds takes a whole time slice. So training
should never have more threads than there are cores that other programs leave free.
"""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil
from threadpoolctl import ThreadpoolController

from lmrepl.limits import cpu_quota

_SECONDS_BETWEEN_LOOKS = 0.25  # the system counts processor time in ticks of about 10 ms
_NEGLIGIBLE_LOAD = 0.35  # of one core
_LONGEST_WAIT = 16.0


@contextmanager
def blas_threads(fixed: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call between steps, which follows the load unless the count is `fixed`."""
    blas = ThreadpoolController().select(user_api="blas")
    most = max((library["num_threads"] for library in blas.info()), default=1)
    most = min(fixed, os.cpu_count() or 1) if fixed else min(most, cpu_quota() or most)
    with blas.limit(limits=most):  # puts the caller's count back afterwards
        if fixed or most == 1:
            yield lambda: None
        else:
            yield Governor(most, lambda threads: blas.limit(limits=threads)).adapt


class Governor:
    """Gives threads up at once, and takes them back ever more slowly, lest two trainings take turns."""

    def __init__(self, most: int, set_threads: Callable[[int], object]) -> None:
        self._most = self._threads = most
        self._set_threads = set_threads
        self._cores = _usable_cores()
        self._looked, self._others = time.perf_counter(), _seconds_used_by_others(self._cores)
        self._wait = _SECONDS_BETWEEN_LOOKS
        self._may_grow_at = 0.0

    def adapt(self) -> None:
        now = time.perf_counter()
        if now - self._looked < _SECONDS_BETWEEN_LOOKS:
            return
        others = _seconds_used_by_others(self._cores)
        load = (others - self._others) / (now - self._looked)  # in cores
        self._looked, self._others = now, others
        threads = min(max(math.floor(len(self._cores) - load + _NEGLIGIBLE_LOAD), 1), self._most)
        if threads < self._threads:
            self._may_grow_at = now + self._wait
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
        elif threads == self._threads or now < self._may_grow_at:
            return
        self._threads = threads
        self._set_threads(threads)


def _usable_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _seconds_used_by_others(cores: set[int]) -> float:
    """Processor time on these cores, less this process's own. Only its growth means anything."""
    try:
        times = [each for core, each in enumerate(psutil.cpu_times(percpu=True)) if core in cores]
    except OSError:  # a sandbox may hide the figures, and the machine then counts as idle
        return 0.0
    return sum(each.user + each.system + getattr(each, "nice", 0.0) for each in times) - time.process_time()
