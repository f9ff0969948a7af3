"""The stated limits, and the memory check that comes before any large job."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lmrepl.errors import LimitError

MAX_CORPUS_BYTES = 2**30
MAX_LINE_BYTES = 16 * 2**20
MAX_CONTEXT = 20  # an n-gram's order, or a window model's window
MAX_ATTENTION = 1024  # the window of a transformer that is trained here
MAX_LAYERS = 48
MAX_PARAMETERS = 500_000_000

# Below this a job is not worth the import of psutil.
_SMALL_JOB_BYTES = 64 * 2**20

_OWN_CGROUPS, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For versions 2 and 1: the limit, the use, and the lines of memory.stat for cache that would be given up.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ("active_file", "inactive_file")),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
)


def require_memory(needed: int, job: str, advice: str) -> None:
    """Refuse a job that will not fit: Linux kills a process rather than raise MemoryError."""
    if needed > _SMALL_JOB_BYTES and needed > (free := available_memory()):
        raise LimitError(f"{job} needs about {_size(needed)} of memory and {_size(free)} is free; {advice}.")


def available_memory() -> int:
    """Free bytes, within a container's limit and the cap on this process's address space."""
    import psutil

    free: int = min([psutil.virtual_memory().available, *_free_in_cgroups()])
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            free = min(free, max(cap - psutil.Process().memory_info().vms, 0))
    return free


def cpu_quota() -> int | None:
    """The whole cores that a container may keep busy, if it has a quota."""
    quotas = []
    for folder in _cgroups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = (int(word) for name in names for word in (folder / name).read_text().split())
                if quota > 0:
                    quotas.append(max(quota // period, 1))
    return min(quotas, default=None)


def _free_in_cgroups() -> Iterator[int]:
    for folder in _cgroups("memory"):
        for limit, use, caches in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # no such file, or "max"
                free = int((folder / limit).read_text()) - int((folder / use).read_text())
                stat = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                yield max(free + sum(int(stat.get(name, 0)) for name in caches), 0)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, whose limits bind it too.

    A container may see its own group as the root, and then only the last of these exists.
    """
    with suppress(OSError, ValueError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2 names none
                group = Path(name.lstrip("/"))
                yield from (_CGROUP_ROOT / controllers / each for each in (group, *group.parents))


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
