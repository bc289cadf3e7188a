"""The base-2 logarithm of lanes."""

from typing import Any

import numpy as np
from llvmlite import ir

from metafeatures.simd.lanes import bits_of, operation

_FUSE = ("contract",)


def _series(degree: int) -> list[float]:
    """P, highest power first, where log2(m) = s × P(s²) and s = (m − 1) / (m + 1), for √½ ≤ m < √2."""
    fitted = np.polynomial.Chebyshev.interpolate(
        lambda square: 2 * np.arctanh(square**0.5) / square**0.5 / np.log(2), degree, domain=(0, 0.0295)
    )
    return fitted.convert(kind=np.polynomial.Polynomial).coef[::-1].tolist()


_SERIES = {64: _series(6), 32: _series(2)}  # within 4e-16 and 6e-8


def _mantissa_and_exponent(builder: Any, vector: Any) -> tuple[Any, Any]:
    """m and e, where x = m × 2**e and √½ ≤ m < √2."""
    size, count = bits_of(vector), vector.type.count
    floats = np.finfo(f"float{size}")
    integers = ir.VectorType(ir.IntType(size), count)

    def pattern(number: float) -> Any:
        return integers([int(floats.dtype.type(number).view(f"int{size}"))] * count)

    shifted = builder.add(builder.bitcast(vector, integers), builder.sub(pattern(1.0), pattern(0.5**0.5)))
    fraction = builder.and_(shifted, integers([2**floats.nmant - 1] * count))
    mantissa = builder.bitcast(builder.add(fraction, pattern(0.5**0.5)), vector.type)
    # Written into the low bits of a large power of 2, an integer becomes a float with no conversion, which AVX2 lacks.
    large, bias = 2.0**floats.nmant, floats.maxexp - 1
    biased = builder.or_(builder.lshr(shifted, integers([floats.nmant] * count)), pattern(large))
    exponent = builder.fsub(builder.bitcast(biased, vector.type), vector.type([large + bias] * count))
    return mantissa, exponent


def _log2(builder: Any, vector: Any) -> Any:
    def constant(number: float) -> Any:
        return vector.type([number] * vector.type.count)

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return builder.fadd(builder.fmul(a, b, flags=_FUSE), c, flags=_FUSE)

    mantissa, exponent = _mantissa_and_exponent(builder, vector)
    s = builder.fdiv(builder.fsub(mantissa, constant(1.0)), builder.fadd(mantissa, constant(1.0)))
    square = builder.fmul(s, s)
    series, *coefficients = map(constant, _SERIES[bits_of(vector)])
    for coefficient in coefficients:
        series = multiply_add(series, square, coefficient)
    return multiply_add(s, series, exponent)


#: ``log2(x)``, for positive normal numbers.
log2 = operation(_log2)
