"""Writing a version 5 MAT-file a column at a time.

``scipy.io.savemat`` copies each matrix and encodes each cell afresh. ``GSorted`` has millions of cells and only as many
distinct ones as there are genes, so here each name is encoded once.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from omicport.writers.outputs import Writer

# MATLAB saves and loads nothing larger in this format.
LARGEST_VARIABLE = 2**31 - 2**10

_HEADER = b"MATLAB 5.0 MAT-file, written by omicport".ljust(116) + bytes(8) + b"\x00\x01IM"
_INT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _UTF16 = 1, 5, 6, 9, 14, 17
_CELL_CLASS, _CHAR_CLASS, _DOUBLE_CLASS = 1, 4, 6


@dataclass(frozen=True)
class Variable:
    """An array's class and shape, and its ``size`` bytes of contents in pieces."""

    kind: int
    shape: tuple[int, ...]
    size: int
    pieces: Iterable[bytes]

    def encoded(self, name: str = "") -> Iterator[bytes]:
        flags = _element(_UINT32, struct.pack("<II", self.kind, 0))
        head = flags + _element(_INT32, struct.pack("<ii", *self.shape)) + _element(_INT8, name.encode())
        yield _tag(_MATRIX, len(head) + self.size) + head
        yield from self.pieces


def doubles(matrix: NDArray[np.number], plus: int = 0) -> Variable:
    """A numeric matrix. ``plus=1`` turns positions into MATLAB's indices."""
    columns = ((column + plus).astype("<f8", copy=False).tobytes() for column in matrix.T)
    return Variable(_DOUBLE_CLASS, matrix.shape, 8 + 8 * matrix.size, chain([_tag(_DOUBLE, 8 * matrix.size)], columns))


def cells(names: Sequence[str], orders: NDArray[np.integer] | None = None) -> Variable:
    """A cell array of character vectors: one column of ``names``, or one for each ordering in ``orders``."""
    encoded = np.array([b"".join(_characters(name).encoded()) for name in names], dtype=object)
    orders = np.arange(len(names))[:, None] if orders is None else orders
    columns = (b"".join(encoded[order].tolist()) for order in orders.T)
    return Variable(_CELL_CLASS, orders.shape, sum(map(len, encoded)) * orders.shape[1], columns)


def mat_writer(variables: Mapping[str, Variable]) -> Writer:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.write(_HEADER)
            for name, variable in variables.items():
                file.writelines(variable.encoded(name))

    return write


def _characters(text: str) -> Variable:
    units = text.encode("utf-16-le", errors="replace")
    contents = _element(_UTF16, units)
    return Variable(_CHAR_CLASS, (1, len(units) // 2), len(contents), [contents])


def _element(kind: int, data: bytes) -> bytes:
    return _tag(kind, len(data)) + data + bytes(-len(data) % 8)


def _tag(kind: int, size: int) -> bytes:
    return struct.pack("<II", kind, size)
