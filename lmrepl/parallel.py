"""Shares NumPy's work among the cores. Threads serve, since NumPy lets go of Python's lock as it computes."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from lmrepl.limits import cpu_quota

Part = TypeVar("Part")
Result = TypeVar("Result")

_MOST_THREADS = 4  # more would mostly wait for that lock


@cache
def threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cpu_quota() or cores, _MOST_THREADS)


def side_by_side(function: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """`function` of each part, in order. No thread outlives the call, so the process may fork afterwards."""
    if len(parts) < 2 or threads() < 2:
        return list(map(function, parts))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads()) as pool:
        return list(pool.map(function, parts))
