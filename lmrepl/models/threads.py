"""How many threads the matrix products use, in training and in running a transformer.

OpenBLAS's threads wait for each other by spinning. When one has lost its core to another program, the
rest spin until it is back, and a product of microseconds takes a whole time slice. So there
should never be more threads than there are cores that other programs leave free.
"""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import islice
from typing import TypeVar

import psutil
from threadpoolctl import ThreadpoolController

from lmrepl.limits import cpu_quota

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_BETWEEN_LOOKS = 0.25  # the system counts processor time in ticks of about 10 ms
_NEGLIGIBLE_LOAD = 0.35  # of one core
_LONGEST_WAIT = 16.0


@contextmanager
def blas_threads(fixed: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call between steps, which follows the load unless the count is `fixed`."""
    blas, most = _blas(), _threads_now()
    most = min(fixed, os.cpu_count() or 1) if fixed else min(most, cpu_quota() or most)
    with blas.limit(limits=most):  # puts the caller's count back afterwards
        if fixed or most == 1:
            yield lambda: None
        else:
            yield Governor(most, lambda threads: blas.limit(limits=threads)).adapt


@contextmanager
def on_free_cores(most: int | None = None) -> Iterator[None]:
    """For one piece of work, such as a forward pass. It may decorate a function."""
    threads = min(free_cores(), most or math.inf)
    # Nothing is put back unless it was changed, so that two threads cannot leave the count low between them.
    with _blas().limit(limits=threads) if threads < _threads_now() else nullcontext():
        yield


def side_by_side(work: Callable[[T], R], jobs: Iterable[T], is_even: Callable[[T], bool]) -> Iterator[R]:
    """`map`, with a core for each job while there are enough that are of about one size.

    A product shares itself among the cores, but the arithmetic between products runs on one.
    """
    remaining = iter(jobs)
    while group := list(islice(remaining, cores := min(free_cores(), _threads_now()))):
        if len(group) == cores > 1 and all(map(is_even, group)):
            with on_free_cores(1), ThreadPoolExecutor(cores) as pool:
                results = list(pool.map(work, group))
            yield from results
        else:
            yield from map(on_free_cores()(work), group)


def free_cores() -> int:
    """Judged by the load since the last call. The first call only begins to watch."""
    _watcher().adapt()
    return _watcher().threads


@cache
def _watcher() -> "Governor":
    return Governor(cpu_quota() or os.cpu_count() or 1, lambda threads: None)


@cache
def _blas() -> ThreadpoolController:
    blas: ThreadpoolController = ThreadpoolController().select(user_api="blas")
    return blas


def _threads_now() -> int:
    return max((int(library.num_threads) for library in _blas().lib_controllers), default=1)


class Governor:
    """Gives threads up at once, and takes them back ever more slowly, lest two trainings take turns."""

    def __init__(self, most: int, set_threads: Callable[[int], object]) -> None:
        self._most = self.threads = most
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
        if threads < self.threads:
            self._may_grow_at = now + self._wait
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
        elif threads == self.threads or now < self._may_grow_at:
            return
        self.threads = threads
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
