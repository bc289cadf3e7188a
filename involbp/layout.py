"""How the kernels reach a matrix, whatever its memory layout."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.lib.stride_tricks import as_strided

from omicport_core.labelled import Floats


def flattened(values: Floats) -> tuple[Floats, int, int]:
    """Return ``flat`` and two steps, such that ``values[i, j]`` is ``flat[i * sample_step + j * feature_step]``.

    One of the steps is 1. Both layouts, and any slice of their rows or columns, are viewed without a copy and have
    the same type, so each kernel is compiled once.
    """
    if not values.flags.aligned or min(values.strides) < 0 or values.itemsize not in values.strides:
        values = values.copy(order="K")
    sample_step, feature_step = (stride // values.itemsize for stride in values.strides)
    span = (values.shape[0] - 1) * sample_step + (values.shape[1] - 1) * feature_step + 1
    return as_strided(values, (span,), (values.itemsize,), writeable=False), sample_step, feature_step


def _prefetch(_: Any, flat: Any, index: Any) -> Any:
    """Start fetching ``flat[index]`` into cache. It is a hint and never a read, so the index may lie outside."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(flat)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(value) for value in (0, 2, 1)]  # to read, into the second cache, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(option.type for option in options)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *options])

    return types.void(flat, types.intp), generate


prefetch: Any = intrinsic(_prefetch)
