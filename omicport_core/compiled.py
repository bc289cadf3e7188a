"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from omicport_core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
# A kernel fills its caller's arrays and returns numbers at most. To hand back arrays numba runs Python code, and
# can crash if Ctrl-C is raised there.
Kernel = TypeVar("Kernel", bound=Callable[..., float | tuple[float, ...] | None])

CACHE_LINE = 8  # doubles


def kernel(function: Kernel, nogil: bool = True) -> Kernel:
    """Compile at first call: serial, free of the GIL, and cached on disk.

    numba's own ``parallel=True`` kills forked children and aborts when called from threads, so work is split by
    :mod:`omicport_core.threads` instead. There is no ``fastmath``: NaN checks and the order of sums must hold.
    """
    compiled: Any = numba.njit(nogil=nogil, error_model="numpy")(function)
    # numba raises this when it has no folder to write to; a read-only install then compiles in each process.
    with suppress(RuntimeError):
        compiled._cache = KernelCache(function)
    return compiled


def brief_kernel(function: Kernel) -> Kernel:
    """A kernel of a few microseconds. It keeps the GIL, since winning it back from another thread takes longer."""
    return kernel(function, nogil=False)


def unmanaged(function: Kernel) -> Kernel:
    """A step of a kernel that makes no arrays, compiled without reference counts.

    numba counts a reference, atomically, whenever an array is passed on, and threads that share the array then wait
    for each other.
    """
    options: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}  # numba's stubs do not list _nrt
    return cast(Kernel, numba.njit(**options)(function))


def inlined(function: Function) -> Function:
    """A step of a kernel, compiled into its caller."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching ``array.flat[index]`` into cache. It is a hint and never a read, so any index will do."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(value) for value in (0, 2, 1)]  # to read, into the second cache, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(option.type for option in options)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *options])

    return types.void(array, types.intp), generate


prefetch: Any = intrinsic(_prefetch)
