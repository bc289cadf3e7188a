"""A value for numba kernels that holds one number for each of 16 genes, or of 32 in single precision.

Kernels compute on it as on a scalar, and LLVM maps it onto the vector registers that the processor has. numba's own
vectoriser does not keep such sums in registers, and cannot vectorise a logarithm. The precision follows from the
arrays that a kernel is given, so one kernel serves both.
"""

import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

from omicport_core.labelled import Floats

_BYTES = 128
WIDTH = 16  # the lanes in double precision
HALF = 8  # the lanes of ``load_half``
REGISTER = 8 if llvmlite.binding.get_host_cpu_features().get("avx512f") else 4  # doubles

_intrinsic: Any = intrinsic  # its stubs count the typing context as an argument of the result
_INT32 = ir.IntType(32)
_FUSE = ("contract",)  # a product may fuse with a sum; nothing is reordered


class LanesType(types.Type):
    def __init__(self, scalar: types.Float, count: int) -> None:
        super().__init__(f"lanes({scalar} x {count})")
        self.scalar, self.count = scalar, count

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.DoubleType() if self.scalar == types.float64 else ir.FloatType(), self.count)


_DOUBLES, _SINGLES = LanesType(types.float64, WIDTH), LanesType(types.float32, 2 * WIDTH)
_HALF_OF_DOUBLES = LanesType(types.float64, HALF)
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


@register_jitable
def width_of(array: Any) -> int:
    """How many lanes there are in the precision of ``array``."""
    return _BYTES // array.itemsize


@register_jitable
def zeros(rows: int, dtype: Any = np.float64) -> Floats:
    """Rows × lanes, starting on a cache line so that no load straddles two."""
    room = np.zeros((rows + 1) * _BYTES, np.uint8)
    start = -room.ctypes.data % 64
    values = room[start : start + rows * _BYTES].view(dtype)
    return values.reshape(rows, width_of(values))


def _lanes_of(kind: Any) -> Any:
    """The lanes that a value has, that a tuple of values has, or that an array is loaded into. Otherwise None."""
    if isinstance(kind, types.UniTuple):
        return _lanes_of(kind.dtype)
    if isinstance(kind, types.Array):
        return {types.float64: _DOUBLES, types.float32: _SINGLES}.get(kind.dtype)
    return kind if isinstance(kind, LanesType) else None


def _lanes_among(operands: Any) -> Any:
    return next(filter(None, map(_lanes_of, operands)), _DOUBLES)


def operation(emit: Callable[..., Any], result: Callable[[LanesType], types.Type] = lambda lanes: lanes) -> Any:
    """Turn ``emit(builder, *vectors)`` into a function for kernels.

    A scalar operand fills every lane, a tuple is spread, and an array only sets the precision.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _lanes_among(signature.args[0])
        vectors = []
        for value, kind in zip(cgutils.unpack_tuple(builder, arguments[0]), signature.args[0], strict=True):
            if isinstance(kind, types.UniTuple):
                vectors += cgutils.unpack_tuple(builder, value)
            elif kind == lanes:
                vectors.append(value)
            elif not isinstance(kind, types.Array):
                vectors.append(_broadcast(builder, context.cast(builder, value, kind, lanes.scalar), lanes))
        return emit(builder, *vectors)

    def typed(_: Any, *operands: Any) -> Any:
        return result(_lanes_among(operands))(types.StarArgTuple.from_types(operands)), generate

    return intrinsic(typed)


def _broadcast(builder: Any, number: Any, lanes: LanesType) -> Any:
    first = builder.insert_element(lanes.vector(None), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, lanes.count)(None))


def _define(operators: tuple[Any, Any], instruction: str) -> None:
    apply = operation(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FUSE))

    def implementation(a: Any, b: Any) -> Any:
        has_lanes = isinstance(a, LanesType) or isinstance(b, LanesType)
        return _calling(apply) if has_lanes else None

    for symbol in operators:
        overload(symbol, strict=False)(implementation)


def _calling(apply: Any) -> Any:
    return lambda a, b: apply(a, b)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")


def bits_of(vector: Any) -> int:
    """The size of one lane."""
    return 64 if isinstance(vector.type.element, ir.DoubleType) else 32


def _pick(builder: Any, first: Any, second: Any, lanes: range) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(lanes))(list(lanes)))


def _halves(builder: Any, vector: Any) -> list[Any]:
    count = vector.type.count
    return [_pick(builder, vector, vector, lanes) for lanes in (range(count // 2), range(count // 2, count))]


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        while vector.type.count > 1:
            vector = combine(builder, *_halves(builder, vector))
        return builder.extract_element(vector, _INT32(0))

    return operation(emit, lambda lanes: lanes.scalar)


def _accumulate(builder: Any, *vectors: Any) -> list[Any]:
    plain, second, third, value, a, b = vectors
    count = value.type.count
    if count * bits_of(value) <= 64 * REGISTER:
        return [
            builder.fadd(plain, value, flags=_FUSE),
            builder.fadd(second, builder.fmul(value, a, flags=_FUSE), flags=_FUSE),
            builder.fadd(third, builder.fmul(value, b, flags=_FUSE), flags=_FUSE),
        ]
    halves = zip(*(_halves(builder, vector) for vector in vectors), strict=True)
    low, high = (_accumulate(builder, *half) for half in halves)
    return [_pick(builder, *pair, range(count)) for pair in zip(low, high, strict=True)]


#: ``fill(x)`` is x in every lane. ``fill(x, like)`` has the precision of ``like``, which is an array or has lanes.
fill = operation(lambda _, vector, *like: vector)
#: ``if_less(a, b, x, y)`` is x where a < b, and y elsewhere.
if_less = operation(lambda builder, a, b, x, y: builder.select(builder.fcmp_ordered("<", a, b), x, y))
#: The larger and the smaller of two values, lane by lane.
maximum, minimum = operation(_larger), operation(_smaller)
#: One number from all the lanes. The sum is always taken in the same order.
total = _reduction(lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
greatest, least = _reduction(_larger), _reduction(_smaller)
#: ``accumulate((p, q, r), x, a, b)`` is (p + x, q + x × a, r + x × b). It goes a register at a time: written out, it
#: needs 17 registers, and AVX2 has 16.
accumulate = operation(
    lambda builder, *vectors: cgutils.pack_array(builder, _accumulate(builder, *vectors)),
    lambda lanes: types.UniTuple(lanes, 3),
)
#: ``by_precision(like, x, y)`` is x in every lane if ``like`` is in double precision, and y if in single.
by_precision = operation(lambda _, like, double, single: double if bits_of(like) == 64 else single)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: LanesType) -> Any:
    array_type, position_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    position = context.cast(builder, arguments[1], position_type, types.UniTuple(types.intp, array_type.ndim - 1))
    indices, sizes = cgutils.unpack_tuple(builder, position), cgutils.unpack_tuple(builder, array.shape)
    offset = context.get_constant(types.intp, 0)
    for index, size in zip(indices, sizes, strict=False):
        offset = builder.add(builder.mul(offset, size), index)
    return builder.gep(builder.bitcast(array.data, lanes.vector.as_pointer()), [offset])


def _loader(lanes_for: Callable[[Any], LanesType]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, signature.return_type), align=4)

    def typed(_: Any, array: Any, position: Any) -> Any:
        lanes = lanes_for(array)
        return (lanes(array, position), generate) if _holds(array, lanes) else None

    return intrinsic(typed)


def _holds(array: Any, lanes: LanesType) -> bool:
    return array.layout == "C" and array.dtype == lanes.scalar


#: ``load(array, position)`` is ``array[*position, :]``, for a C-contiguous array whose last axis is the lanes.
load = _loader(_lanes_of)
#: The same for a last axis of ``HALF`` doubles. The result can be added, multiplied and stored.
load_half = _loader(lambda _: _HALF_OF_DOUBLES)


@_intrinsic
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """``array[*position, :] = value``, for the same kind of array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, value), align=4)

    return (types.void(array, position, value), generate) if _holds(array, value) else None
