"""Refusing work that cannot fit in memory, before it starts."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from omicport_core.errors import InputError

_ALWAYS_FITS = 16 * 2**20
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def require_memory(size: float, what: str, advice: str) -> None:
    """Raise unless ``size`` more bytes can be allocated."""
    if size <= _ALWAYS_FITS:
        return
    available = available_memory()
    if size > available:
        # One is rounded up and the other down, so that a near miss does not read as two equal numbers.
        needed = np.ceil(size / 1e7) / 100
        free = np.floor(available / 1e7) / 100
        raise InputError(f"{what} needs {needed:,.2f} GB of memory, and {free:,.2f} GB is free. {advice}")


def available_memory() -> int:
    """Bytes that this process can still allocate, under the machine's, a container's and ``ulimit -v``'s limits."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(process, "rlimit"):
        soft_limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if soft_limit != psutil.RLIM_INFINITY:
            room.append(soft_limit - used.vms)
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            room.append(int(limit.read_text()) - used.rss)
    return max(min(room), 0)
