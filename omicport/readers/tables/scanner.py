"""The plain lines of a large table, split and converted in one compiled sweep.

It takes only what it is sure of. The cells that it leaves go to ``float``, and the chunks to ``csv``.

No library call does this job. ``numpy.loadtxt`` stops at the first "NA" or word, and is slow on 17 digits.
``pandas.read_csv`` is slow where columns are many and, before 3.1, whenever it must round correctly. The methods load
numba anyway, so its start-up adds nothing to a command, and a small file never gets here.
"""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from omicport_core.compiled import inlined, kernel
from omicport_core.labelled import Floats, Integers

Bytes = NDArray[np.uint8]

_NEWLINE, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _ZERO, _N, _A, _E, _SMALL_E = b'\n "#+-0NAEe'
_MOST_DIGITS = 19  # that 64 bits hold
_MOST_EXPONENT = 99
_TENS = [Fraction(10) ** exponent for exponent in range(-_MOST_EXPONENT, _MOST_EXPONENT + 1)]
_POWERS = np.array([(float(power), float(power - Fraction(float(power)))) for power in _TENS])


def scan(
    chunk: str, separator: str, mark: str | None, numeric: NDArray[np.bool_]
) -> tuple[Floats, Integers, list[str]] | None:
    """Read whole lines, or return None if one is not a plain row of ``len(numeric)`` cells.

    Gives the values of the numeric columns, and the (row, column) and text of every cell that is not among them.
    """
    text = chunk.encode()
    most_rows = len(text) // len(numeric) + 1
    values = np.empty((most_rows, np.count_nonzero(numeric)))
    left = np.empty((len(text), 4), dtype=np.int32)
    point = ord(mark) if mark else -1  # until the mark is known, only whole numbers are sure
    rows, count = _sweep(np.frombuffer(text, np.uint8), ord(separator), point, numeric, values.ravel(), left)
    if not rows:
        return None
    spans = zip(left[:count, 2].tolist(), left[:count, 3].tolist(), strict=True)
    cells = [text[start:end].decode() for start, end in spans]
    return values[:rows], left[:count, :2].astype(np.intp), cells


@kernel
def _sweep(
    text: Bytes, separator: int, mark: int, numeric: NDArray[np.bool_], values: Floats, left: NDArray[np.int32]
) -> tuple[int, int]:
    # The text ends in a newline, at which every inner loop stops.
    at = row = filled = count = 0
    last = len(numeric) - 1
    while at < len(text):
        if text[at] == separator or text[at] == _HASH:  # perhaps a blank row, or a comment
            return 0, 0
        for column in range(len(numeric)):
            while text[at] == _SPACE:
                at += 1
            quoted = text[at] == _QUOTE
            start = at + quoted
            number, end = _number(text, start, mark)
            if numeric[column]:
                values[filled] = number
                filled += 1
            at, closer = end, _QUOTE if quoted else separator
            while text[at] != closer and text[at] != _NEWLINE:
                at += 1
            missing = at == start or (at == start + 2 and text[start] == _N and text[start + 1] == _A)
            if not (numeric[column] and (missing or (at == end and not np.isnan(number)))):
                left[count, 0], left[count, 1], left[count, 2], left[count, 3] = row, column, start, at
                count += 1
            if quoted and text[at] != _QUOTE:
                return 0, 0
            at += quoted
            if text[at] != (separator if column < last else _NEWLINE):
                return 0, 0
            at += 1
        row += 1
    return row, count


@inlined
def _number(text: Bytes, at: int, mark: int) -> tuple[float, int]:
    """The number that starts at ``at``, or NaN, and where it ends."""
    negative = text[at] == _MINUS
    start = at + negative
    whole, at = _digits(text, start, np.uint64(0))
    count, exponent = at - start, 0
    if text[at] == mark:
        whole, end = _digits(text, at + 1, whole)
        count, exponent, at = count + end - at - 1, at + 1 - end, end
    sure = count > 0
    if text[at] == _E or text[at] == _SMALL_E:
        sign = -1 if text[at + 1] == _MINUS else 1
        first = at + 1 + (sign < 0 or text[at + 1] == _PLUS)
        written, at = _digits(text, first, np.uint64(0))
        exponent += sign * int(np.int64(written))
        sure &= 0 < at - first <= 3
    while count > _MOST_DIGITS and (text[start] == _ZERO or text[start] == mark):  # leading zeros take no room
        count -= text[start] == _ZERO
        start += 1
    # With a single way out, numba need not count references to the text at every cell.
    size = _rounded(whole, exponent) if sure and count <= _MOST_DIGITS and abs(exponent) <= _MOST_EXPONENT else np.nan
    return -size if negative else size, at


@inlined
def _digits(text: Bytes, at: int, whole: np.uint64) -> tuple[np.uint64, int]:
    while True:
        # Unsigned, an index needs no check for being negative, and a byte below "0" wraps round to be above 9.
        digit = np.uint64(text[np.uint64(at)] - _ZERO)
        if digit > np.uint64(9):
            return whole, at
        whole = whole * np.uint64(10) + digit
        at += 1


@kernel
def _rounded(whole: np.uint64, exponent: int) -> float:
    """The double nearest to whole × 10^exponent, or NaN if that is too near a tie to tell.

    Each factor is the sum of two doubles, and Dekker's product of the leading ones is exact. So ``product + rest`` is
    within 2^−100 of the truth, relatively, and if both ends of a wider margin round alike, so does the truth.
    """
    power, power_rest = _POWERS[exponent + _MOST_EXPONENT, 0], _POWERS[exponent + _MOST_EXPONENT, 1]
    leading = float(whole)
    leading_rest = float(np.int64(whole - np.uint64(leading)))
    product = leading * power
    (a, b), (c, d) = _halves(leading), _halves(power)
    rest = (((a * c - product) + a * d + b * c) + b * d) + (leading * power_rest + leading_rest * power)
    margin = product * 2.0**-90
    nearest = product + (rest + margin)
    return nearest if nearest == product + (rest - margin) else np.nan


@kernel
def _halves(number: float) -> tuple[float, float]:
    """Two doubles of 26 bits each that sum to ``number``."""
    scaled = number * (2.0**27 + 1)
    high = scaled - (scaled - number)
    return high, number - high
