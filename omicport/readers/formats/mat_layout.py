"""A walk over the elements of a v7 .mat file, before mat-io reads it.

Its compiled reader trusts every type and count that it meets, so a damaged file could end the process.
"""

import io
import math
import struct
import zlib
from typing import BinaryIO

from omicport.readers.opening import require_room

_MATRIX, _COMPRESSED = 14, 15
_DATA = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # types of element
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 5, 16, 17  # classes of array
_COMPLEX = 0x800
_START = 2**12  # bytes that hold every tag of a numeric array


def check_variables(file: BinaryIO, order: str, copies: float) -> None:
    """Raise unless the variables that follow are well formed, and that many copies of them fit in memory."""
    start, end, total = file.tell(), file.seek(0, io.SEEK_END), 0
    while start < end:
        file.seek(start)
        kind, size = struct.unpack(order + "II", file.read(8))
        following = start + 8 + size
        if following > end:
            raise EOFError("a variable runs past the end")
        stream = file
        if kind == _COMPRESSED:
            packed = file.read(size)
            stream = io.BytesIO(zlib.decompressobj().decompress(packed, _START))
            start, (_, size) = 0, struct.unpack(order + "II", stream.read(8))
        total += size
        require_room(copies * total)
        stream.seek(start)
        try:
            _walk(stream, order)
        except struct.error:
            if kind != _COMPRESSED:
                raise
            stream = io.BytesIO(zlib.decompressobj().decompress(packed, size + _START))
            _walk(stream, order)
        if stream.tell() > (size + _START if kind == _COMPRESSED else end):
            raise EOFError("an array runs past the end")
        start = following


def _walk(stream: BinaryIO, order: str) -> None:
    """Pass over one array. Like mat-io, go by its class rather than by its stated size."""

    def element(most: int = 0) -> tuple[int, bytes]:
        """Pass over a data element, and give its size and its first bytes."""
        kind, rest = struct.unpack(order + "I4s", stream.read(8))
        if kind & 0xFFFF not in _DATA:
            raise ValueError(f"{kind} is no type of data")
        if kind >> 16:  # a small element lies within its tag
            return kind >> 16, rest[: kind >> 16]
        (size,) = struct.unpack(order + "I", rest)
        first = stream.read(min(size, most))
        stream.seek(size + -size % 8 - len(first), io.SEEK_CUR)
        return size, first

    def integers() -> list[int]:
        return [number for (number,) in struct.iter_unpack(order + "I", element(_START)[1])]

    kind, size = struct.unpack(order + "II", stream.read(8))
    if kind != _MATRIX:
        raise ValueError(f"{kind} is no type of array")
    if not size:
        return
    flags, _ = struct.unpack(order + "8xII", stream.read(16))
    array_class, children = flags & 0xFF, 0
    if array_class == _OPAQUE:
        count, names, children = 1, 3, 1
    else:
        count, names = math.prod(integers()), 1 + (array_class == _OBJECT)
    for _ in range(names):
        element()
    if array_class in (_STRUCT, _OBJECT):
        require_room(8 * count)
        (name_length,) = integers()
        children = count * (element()[0] // max(name_length, 1))
    elif array_class in (_CELL, _FUNCTION):
        children = count if array_class == _CELL else 1
    elif array_class != _OPAQUE:
        for _ in range((3 if array_class == _SPARSE else 1) + bool(flags & _COMPLEX)):
            element()
    for _ in range(children):
        _walk(stream, order)
