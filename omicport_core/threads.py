"""Spreading GIL-free work over one long-lived thread pool."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from omicport_core.errors import InputError
from omicport_core.parameters import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], object]  # called with (done, total)

# In nanoseconds.
_SHORTEST_PIECE = 200_000
_LONGEST_PIECE = 250_000_000


def thread_count(n_jobs: object) -> int:
    """Read ``n_jobs`` as joblib does, within the cores that this process may use: −1 is all of them."""
    jobs = 1 if n_jobs is None else whole_number(n_jobs, "n_jobs")
    if jobs == 0:
        raise InputError("n_jobs must not be 0. Use 1 for one core, or -1 for all of them.")
    if jobs == 1:
        return 1
    from joblib import cpu_count

    if jobs > 0:
        return min(jobs, cpu_count())
    return max(cpu_count() + 1 + jobs, 1)


def map_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Call ``function`` on every item at once. The caller's own thread takes the first. Calls must not nest."""
    futures = [_pool(os.getpid()).submit(function, item) for item in items[1:]]
    own_result = [function(item) for item in items[:1]]
    return own_result + [future.result() for future in futures]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    # One per process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="omicport")


def map_ranges(function: Callable[[int, int], object], count: int, cost: int, threads: int) -> None:
    """Cover ``range(count)`` with calls of ``function(first, last)``, where each item takes about ``cost`` nanoseconds.

    A piece is long enough to repay handing it to a thread, and short enough for Ctrl-C to be answered.
    """
    total_cost = count * cost
    worth_splitting_at = _LONGEST_PIECE if threads == 1 else 2 * _SHORTEST_PIECE
    if total_cost < worth_splitting_at:
        function(0, count)
        return
    threads = max(min(threads, total_cost // _SHORTEST_PIECE), 1)
    even_share = math.ceil(count / threads)
    size = max(min(even_share, _LONGEST_PIECE // cost), 1)
    for start in range(0, count, size * threads):
        firsts = range(start, min(start + size * threads, count), size)
        map_threads(lambda first: function(first, min(first + size, count)), firsts)
