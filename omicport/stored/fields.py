"""Stored documents: their fields, whether JSON, R or MATLAB wrote them, each checked as it is asked for."""

import gzip
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omicport.readers.opening import Source
from omicport_core.errors import InputError
from omicport_core.labelled import Flags, Floats

_JSON_COPIES = 8  # Python's objects take about this many times the memory of their text


@dataclass(frozen=True)
class Fields:
    """Named values. R and MATLAB have no scalars, so an array of one value serves as one. A null counts as absent."""

    content: Any
    place: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.content, Mapping):
            raise InputError(f"{self.place or 'It'} must hold named fields.")

    @classmethod
    def from_json(cls, source: Source) -> "Fields":
        return cls(json.loads(source.read(_JSON_COPIES)))

    def __contains__(self, name: str) -> bool:
        return self.content.get(name) is not None

    def __iter__(self) -> Iterator[str]:
        return (str(name) for name in self.content if name in self)

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise InputError(f"{self._where(name)} is missing.")
        return self.content[name]

    def part(self, name: str) -> "Fields":
        return Fields(self[name], self._where(name))

    def numbers(self, name: str) -> Floats:
        """An array in the shape that it was stored in."""
        return np.asarray(self._array(name, "iuf", "numbers"), dtype=np.float64)

    def vector(self, name: str) -> Floats:
        return self.numbers(name).ravel()

    def flags(self, name: str) -> Flags:
        return np.asarray(self._array(name, "b", "true or false"), dtype=np.bool_).ravel()

    def names(self, name: str) -> list[str]:
        return list(map(str, self._array(name, "U", "text").ravel().tolist()))

    def number(self, name: str) -> float:
        return float(self._single(name, self.vector(name)))

    def flag(self, name: str) -> bool:
        return bool(self._single(name, self.flags(name)))

    def text(self, name: str) -> str:
        return str(self._single(name, self.names(name)))

    def require_format(self, expected: str, newest: int) -> None:
        """Refuse another kind of document, and a version that this code does not know."""
        stated_format = np.array(self.content.get("format"), dtype=object).ravel().tolist()
        if stated_format != [expected]:
            raise InputError(f"Its format field does not say {expected!r}.")
        version = self.number("version")
        if version not in range(1, newest + 1):
            advice = "Upgrade omicport to open it." if version > newest else "There is no such version."
            raise InputError(f"It has version {version:g}, and this omicport reads up to {newest}. {advice}")

    def _array(self, name: str, kinds: str, what: str) -> NDArray[Any]:
        value = self[name]
        array = unconverted_array(value)
        found_kinds = {np.dtype(item_type).kind for item_type in item_types(array)}
        has_na = np.ma.is_masked(value)  # which is how R's NA arrives
        if has_na or not found_kinds <= set(kinds):
            raise InputError(f"{self._where(name)} must hold only {what}.")
        return array

    def _single(self, name: str, values: Any) -> Any:
        if len(values) != 1:
            raise InputError(f"{self._where(name)} must hold one value, not {len(values):,}.")
        return values[0]

    def _where(self, name: str) -> str:
        return f"{self.place}.{name}" if self.place else name


def write_rds(path: Path, document: Any, **conversion: Any) -> None:
    """A quicker ``rdata.write_rds``: that one calls gzip for every few bytes, and at its slowest level."""
    from rdata.conversion import convert_python_to_r_data
    from rdata.unparser import unparse_fileobj

    try:
        converted = convert_python_to_r_data(document, **conversion)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The name {error.object!r} is not valid Unicode, so an .rds file cannot hold it. "
            "Read its table with the right encoding, or rename it."
        ) from None
    # With no name or time in the header, the same document gives the same bytes.
    with path.open("wb") as file, io.BufferedWriter(gzip.GzipFile("", "wb", 1, file, mtime=0)) as packed:
        unparse_fileobj(packed, converted)


def unconverted_array(value: Any) -> NDArray[Any]:
    """An array whose items keep their types. Left to itself, NumPy turns a mixed list into text, or true into 1."""
    return np.asarray(value, dtype=None if hasattr(value, "dtype") else object)


def item_types(array: NDArray[Any]) -> set[type]:
    items = array.flat if array.dtype == object else array.flat[:1]
    return set(map(type, items))
