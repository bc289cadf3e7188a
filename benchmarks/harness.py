"""What a benchmark is, and how it is measured."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

Output = TypeVar("Output")

OMICPORT = str(Path(sys.executable).with_name("omicport"))
_ENOUGH_SECONDS = 1.5
_MOST_REPEATS = 30
_FEWEST_REPEATS = 5
_MOST_SECONDS = 15


@dataclass(frozen=True)
class Cost:
    """Best wall time, and peak bytes: beyond input and output for a call, resident for a command."""

    seconds: float
    peak_bytes: int = 0


@dataclass(frozen=True)
class Row:
    """One line of the table. ``target`` is the speed ratio to reach."""

    job: str
    data: str
    ours: Cost
    baseline_name: str
    baseline_seconds: float
    input_bytes: int
    target: float = 1


def seconds(call: Callable[[], object]) -> float:
    """The best of several calls. Both sides of every ratio are timed by this.

    One call says little: the first may load a kernel, and a yardstick's time can double from one call to the next.
    """
    times = []
    while not _enough(times):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def _enough(times: list[float]) -> bool:
    """At least five calls, and more of a quick one. A slow one stops after 15 seconds in all."""
    if len(times) < _FEWEST_REPEATS:
        return sum(times) > _MOST_SECONDS
    return sum(times) > _ENOUGH_SECONDS or len(times) == _MOST_REPEATS


def call_cost(call: Callable[[], object]) -> Cost:
    return cost_and_output(call)[0]


def cost_and_output(call: Callable[[], Output]) -> tuple[Cost, Output]:
    """Time a call, then trace its memory apart, since tracing slows it."""
    best = seconds(call)
    tracemalloc.start()
    output = call()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Cost(best, peak - kept), output


def command_cost(*arguments: str | os.PathLike[str]) -> Cost:
    """Time a whole process, after one run that warms the caches and gives its peak memory."""
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    # ru_maxrss would include what this process held when it forked.
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.002)
    return Cost(seconds(lambda: subprocess.run(arguments, check=True, capture_output=True)), peak)
