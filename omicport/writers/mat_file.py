"""Writing a version 5 MAT-file a column at a time.

``scipy.io.savemat`` does not serve, for two reasons. Octave cuts short the names in its files that are not ASCII. And
it encodes each cell afresh, which takes minutes for the millions in ``GSorted``; here each name is encoded once.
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
_INT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _UTF16, _UTF32 = 1, 5, 6, 9, 14, 17, 18
_CELL_CLASS, _CHAR_CLASS, _DOUBLE_CLASS = 1, 4, 6


@dataclass(frozen=True)
class Variable:
    """An array's class and shape, and its ``size`` bytes of contents in pieces."""

    kind: int
    shape: tuple[int, ...]
    size: int
    pieces: Iterable[bytes]

    def encoded(self, name: str = "") -> Iterator[bytes]:
        """The variable as the file holds it. One inside a cell has no name."""
        flags = _element(_UINT32, struct.pack("<II", self.kind, 0))
        head = flags + _element(_INT32, struct.pack("<ii", *self.shape)) + _element(_INT8, name.encode())
        yield _tag(_MATRIX, len(head) + self.size) + head
        yield from self.pieces


def doubles(matrix: NDArray[np.number], plus: int = 0) -> Variable:
    """A numeric matrix. ``plus=1`` turns positions into MATLAB's indices."""
    columns = ((column + plus).astype("<f8", copy=False).tobytes() for column in matrix.T)
    data_size = 8 * matrix.size
    tag = _tag(_DOUBLE, data_size)
    return Variable(_DOUBLE_CLASS, matrix.shape, len(tag) + data_size, chain([tag], columns))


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
    contents = _element(_UTF16, text.encode("utf-16-le", errors="replace"))
    if max(text, default="") > "\uffff":
        # An emoji is two units in UTF-16, and SciPy cannot read text whose length is not its number of characters.
        contents = _element(_UTF32, text.encode("utf-32-le", errors="replace"))
    return Variable(_CHAR_CLASS, (1, len(text)), len(contents), [contents])


def _element(kind: int, data: bytes) -> bytes:
    padding = bytes(-len(data) % 8)
    return _tag(kind, len(data)) + data + padding


def _tag(kind: int, size: int) -> bytes:
    return struct.pack("<II", kind, size)
