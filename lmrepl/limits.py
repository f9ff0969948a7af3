"""The stated limits, and the memory check that comes before any large job."""

import sys

from lmrepl.errors import LimitError

MAX_CORPUS_BYTES = 1 << 30
MAX_LINE_BYTES = 16 << 20
MAX_CONTEXT = 20  # an n-gram's order, or a network's window
MAX_PARAMETERS = 500_000_000

# Below this a job is not worth the import of psutil.
_SMALL_JOB_BYTES = 64 << 20


def require_memory(needed: int, job: str, advice: str) -> None:
    """Refuse a job that will not fit: Linux kills a process rather than raise MemoryError."""
    if needed > _SMALL_JOB_BYTES and needed > (free := available_memory()):
        raise LimitError(f"{job} needs about {_size(needed)} of memory and {_size(free)} is free; {advice}.")


def available_memory() -> int:
    """Free bytes, under the cap on this process's address space if it has one."""
    import psutil

    free: int = psutil.virtual_memory().available
    if sys.platform != "win32":
        import resource

        cap = resource.getrlimit(resource.RLIMIT_AS)[0]
        if cap != resource.RLIM_INFINITY:
            free = min(free, max(cap - psutil.Process().memory_info().vms, 0))
    return free


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
