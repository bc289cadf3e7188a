"""A value for numba kernels that holds one number for each of 16 genes.

Kernels compute on it as on a scalar, and LLVM maps it onto the vector registers that the processor has. numba's own
vectoriser does not keep such sums in registers, and cannot vectorise a logarithm.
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

WIDTH = 16
HALF = 8  # the lanes of ``load_half``

_intrinsic: Any = intrinsic  # its stubs count the typing context as an argument of the result

REGISTER = 8 if llvmlite.binding.get_host_cpu_features().get("avx512f") else 4  # doubles
_INT32 = ir.IntType(32)
_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)  # a product may fuse with a sum; nothing is reordered


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"lanes{count}")
        self.count = count

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.DoubleType(), self.count)


_LANES, _HALF_LANES = _LanesType(WIDTH), _LanesType(HALF)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _lanes_among(operands: Any) -> Any:
    """The type of the first operand that has lanes, or None."""
    return next((kind for kind in operands if isinstance(kind, _LanesType)), None)


def _operation(emit: Callable[..., Any], result: types.Type | None = None) -> Any:
    """Turn ``emit(builder, *vectors)`` into a function for kernels. A scalar fills every lane; a tuple is spread."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _lanes_among(signature.args[0]) or _LANES
        vectors = []
        for value, kind in zip(cgutils.unpack_tuple(builder, arguments[0]), signature.args[0], strict=True):
            if isinstance(kind, types.UniTuple):
                vectors += cgutils.unpack_tuple(builder, value)
                continue
            if kind != lanes:
                number = context.cast(builder, value, kind, types.float64)
                first = builder.insert_element(lanes.vector(None), number, _INT32(0))
                value = builder.shuffle_vector(first, first, ir.VectorType(_INT32, lanes.count)(None))
            vectors.append(value)
        return emit(builder, *vectors)

    def typed(_: Any, *operands: Any) -> Any:
        returned = result or _lanes_among(operands) or _LANES
        return returned(types.StarArgTuple.from_types(operands)), generate

    return intrinsic(typed)


def _define(operators: tuple[Any, Any], instruction: str) -> None:
    apply = _operation(lambda builder, left, right: getattr(builder, instruction)(left, right, flags=_FUSE))
    for symbol in operators:
        overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes_among((a, b)) else None)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub, operator.isub), "fsub")
_define((operator.mul, operator.imul), "fmul")
_define((operator.truediv, operator.itruediv), "fdiv")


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

    return _operation(emit, types.float64)


def _accumulate(builder: Any, *vectors: Any) -> list[Any]:
    plain, second, third, value, a, b = vectors
    if (count := value.type.count) <= REGISTER:
        products = (builder.fmul(value, factor, flags=_FUSE) for factor in (a, b))
        return [
            builder.fadd(*pair, flags=_FUSE) for pair in zip((plain, second, third), (value, *products), strict=True)
        ]
    halves = zip(*(_halves(builder, vector) for vector in vectors), strict=True)
    low, high = (_accumulate(builder, *half) for half in halves)
    return [_pick(builder, *pair, range(count)) for pair in zip(low, high, strict=True)]


def _bits_of(number: float) -> Any:
    return _BITS([int(np.float64(number).view(np.int64))] * WIDTH)


def _split(builder: Any, vector: Any) -> Any:
    bits = builder.add(builder.bitcast(vector, _BITS), builder.sub(_bits_of(1.0), _bits_of(0.5**0.5)))
    mantissa = builder.add(builder.and_(bits, _BITS([2**52 - 1] * WIDTH)), _bits_of(0.5**0.5))
    # Written into the low bits of 2**52, an integer becomes a double without a conversion, which AVX2 lacks.
    shifted = builder.or_(builder.lshr(bits, _BITS([52] * WIDTH)), _bits_of(2.0**52))
    exponent = builder.fsub(builder.bitcast(shifted, _DOUBLES), _DOUBLES([2.0**52 + 1023] * WIDTH))
    return cgutils.pack_array(builder, [builder.bitcast(mantissa, _DOUBLES), exponent])


#: ``fill(x)`` is x in every lane.
fill = _operation(lambda _, vector: vector)
#: ``if_less(a, b, x, y)`` is x where a < b, and y elsewhere.
if_less = _operation(lambda builder, a, b, x, y: builder.select(builder.fcmp_ordered("<", a, b), x, y))
#: The larger and the smaller of two values, lane by lane.
maximum, minimum = _operation(_larger), _operation(_smaller)
#: One number from all the lanes. The sum is always taken in the same order.
total = _reduction(lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
greatest, least = _reduction(_larger), _reduction(_smaller)
#: ``accumulate((p, q, r), x, a, b)`` is (p + x, q + x × a, r + x × b). It goes a register at a time: written out, it
#: needs 17 registers, and AVX2 has 16.
accumulate = _operation(
    lambda builder, *vectors: cgutils.pack_array(builder, _accumulate(builder, *vectors)), types.UniTuple(_LANES, 3)
)
#: Positive normal numbers as (m, e), where x = m × 2**e and √½ ≤ m < √2.
mantissa_and_exponent = _operation(_split, types.UniTuple(_LANES, 2))


@register_jitable
def zeros(rows: int) -> Floats:
    """Rows × ``WIDTH``, starting on a cache line so that no load straddles two."""
    room = np.zeros((rows + 1) * WIDTH)
    start = (-room.ctypes.data % 64) // 8
    return room[start : start + rows * WIDTH].reshape(rows, WIDTH)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: _LanesType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    position = context.cast(
        builder, arguments[1], signature.args[1], types.UniTuple(types.intp, signature.args[0].ndim - 1)
    )
    offset = context.get_constant(types.intp, 0)
    for index, size in zip(
        cgutils.unpack_tuple(builder, position), cgutils.unpack_tuple(builder, array.shape), strict=False
    ):
        offset = builder.add(builder.mul(offset, size), index)
    return builder.gep(builder.bitcast(array.data, lanes.vector.as_pointer()), [offset])


def _holds_lanes(array: Any) -> bool:
    return array.dtype == types.float64 and array.layout == "C"


def _loader(lanes: _LanesType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=8)

    return intrinsic(lambda _, array, position: (lanes(array, position), generate) if _holds_lanes(array) else None)


#: ``load(array, position)`` is ``array[*position, :]``, for a C-contiguous array whose last axis has ``WIDTH`` entries.
load = _loader(_LANES)
#: The same for a last axis of ``HALF`` entries. The result can be added, multiplied and stored.
load_half = _loader(_HALF_LANES)


@_intrinsic
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """``array[*position, :] = value``, for the same kind of array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, value), align=8)

    return (types.void(array, position, value), generate) if _holds_lanes(array) else None
