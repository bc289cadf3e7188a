"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile at first call: serial, free of the GIL, and cached on disk.

    numba's own ``parallel=True`` kills forked children and aborts when called from threads, so work is split by
    :mod:`omicport_core.threads` instead. There is no ``fastmath``: NaN checks and the order of sums must hold.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    # numba raises this when it has no folder to write to; a read-only install then compiles in each process.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def inlined(function: Function) -> Function:
    """A step of a kernel, compiled into its caller."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
