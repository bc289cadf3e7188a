"""A sparse matrix as kernels see it, and the steps on it that they share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from omicport_core.compiled import CACHE_LINE, inlined, prefetch
from omicport_core.labelled import Integers

_FETCHED_AT_ONCE = 256  # stored values


class Stored(NamedTuple):
    """A CSR matrix for kernels. Row r has ``values[starts[r]:starts[r + 1]]``, in ascending ``columns``."""

    values: NDArray[np.floating]
    columns: NDArray[np.unsignedinteger]  # unsigned, so that numba does not check each one for a negative index
    starts: Integers
    samples: int


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A contiguous view that cannot be written, so that one compiled kernel serves every caller's array."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@inlined
def first_at_or_after(columns: Any, start: int, stop: int, column: int) -> int:
    """The first place from ``start`` to ``stop`` whose column is at least ``column``."""
    if start == stop or columns[start] >= column:
        return start
    if columns[stop - 1] < column:
        return stop
    while start < stop:  # np.searchsorted makes an array
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if columns[middle] < column else (start, middle)
    return start


@inlined
def value_range(values: Any, samples: int) -> tuple[float, float]:
    """The least and greatest of a row's stored ``values`` and its unstored zeros."""
    low = high = np.float64(values[0]) if len(values) == samples else 0.0
    for value in values:
        low, high = min(low, value), max(high, value)
    return low, high


@inlined
def fetch(values: Any, columns: Any, start: int) -> None:
    """Start on the next row's values in this tile. The processor cannot foresee the jump."""
    for offset in range(0, _FETCHED_AT_ONCE, 2 * CACHE_LINE):
        prefetch(values, start + offset)
        prefetch(columns, start + offset)
