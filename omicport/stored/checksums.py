"""The checksum that every stored document carries.

It is taken over the values and not over the file's bytes. So it covers every field, whichever of JSON, NumPy and R
holds them, and it survives an editor that changes the indentation or the line endings.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omicport.stored.fields import Fields, item_types, unconverted_array
from omicport_core.errors import InputError

_NUMBERS = (int, float, np.number, np.bool_)
_NUMBERS_AT_A_TIME = 2**16


def sealed(format_name: str, version: int, content: Mapping[str, Any]) -> dict[str, Any]:
    """The document to store: ``content`` under its format, its version and a checksum of all three."""
    header = {"format": format_name, "version": version}
    return {**header, "checksum": checksum({**header, **content}), **content}


def require_intact(document: Fields, advice: str) -> None:
    """Refuse a document that has changed since it was :func:`sealed`. Version 1 of each format had no checksum."""
    if "checksum" not in document and document.number("version") == 1:
        return
    content = {name: document[name] for name in document if name != "checksum"}
    if "checksum" not in document or document.text("checksum") != checksum(content):
        raise InputError(f"It was damaged or edited after it was saved: its checksum does not match. {advice}")


def checksum(value: Any) -> str:
    """The SHA-256 of nested fields, lists, text and numbers.

    It ignores what our formats do not all keep: the order of fields, a field that is None, the type of a number, and
    the difference between a scalar and a vector of one value. Stored files depend on it, so it must never change.

    >>> checksum({"a": 1, "b": ["x"], "c": None}) == checksum({"b": "x", "a": np.array([1.0])})
    True
    """
    digest = hashlib.sha256()
    for piece in _encoded(value):
        digest.update(piece)
    return digest.hexdigest()


def _encoded(value: Any) -> Iterator[bytes]:
    if value is None:
        yield b"null"
    elif isinstance(value, Mapping) and value:
        names = sorted(name for name in value if value[name] is not None)
        yield b"fields" + json.dumps(names).encode()
        for name in names:
            yield from _encoded(value[name])
    elif isinstance(value, Mapping):
        yield from _encoded([])  # R has one empty list, with names or without
    else:
        yield from _encoded_array(unconverted_array(value))


def _encoded_array(array: NDArray[Any]) -> Iterator[bytes]:
    yield json.dumps(array.shape or [1]).encode()
    types = item_types(array)
    if all(issubclass(each, _NUMBERS) for each in types):
        yield from _encoded_numbers(np.atleast_1d(array))
    elif all(issubclass(each, str) for each in types):
        yield b"text" + json.dumps(array.ravel().tolist()).encode()
    elif array.dtype == object and array.ndim:
        for item in array.flat:
            yield from _encoded(item)
    else:
        raise InputError("It holds something other than numbers, text and lists of them.")


def _encoded_numbers(array: NDArray[Any]) -> Iterator[bytes]:
    yield b"numbers"
    if not array.size:
        return
    rows_at_a_time = max(1, _NUMBERS_AT_A_TIME // array[:1].size)
    for start in range(0, len(array), rows_at_a_time):
        numbers = array[start : start + rows_at_a_time].astype("<f8", order="C")
        numbers[np.isnan(numbers)] = np.nan  # NaN has many bit patterns, and JSON keeps none of them
        yield numbers.tobytes()
