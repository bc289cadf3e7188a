"""Kernels that keep no count of the references to their arrays."""

from typing import Any

from omicport_core.compiled import Kernel, kernel


def borrowing_kernel(function: Kernel) -> Kernel:
    """A kernel that allocates nothing, and uses its caller's arrays.

    numba otherwise counts a reference, atomically, whenever an array is handed to an inlined step. For a row with few
    stored values that takes longer than the arithmetic.
    """
    compiled: Any = kernel(function)
    compiled.targetoptions["_nrt"] = False
    return compiled
