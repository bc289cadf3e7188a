"""Checks for single-valued options."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from omicport_core.errors import InputError, listed


def real_number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    """Return a finite number between two inclusive bounds."""
    return float(_bounded(value, name, "a finite number", least, most))


def whole_number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> int:
    """Return an integer between two inclusive bounds. As in R and MATLAB, 4.0 is one."""
    number = _bounded(value, name, "a whole number", least, most)
    if number % 1:
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(number)


def flag(value: object, name: str) -> bool:
    """Return a boolean. Text is refused, because ``"false"`` would count as true."""
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def in_any_case(options: Mapping[str, Any], names: Collection[str], owner: str, advice: str = "") -> dict[str, Any]:
    """Respell the keys of ``options`` as in ``names``. MATLAB's option names ignore letter case."""
    spellings = {name.lower(): name for name in names}
    result = {}
    for key, value in options.items():
        name = spellings.get(str(key).lower())
        if name is None:
            raise InputError(f"{owner} has no option {key!r}. It takes {listed(names, len(names))}.{advice}")
        if name in result:
            raise InputError(f"{name} is given twice, in different letter case. Keep one.")
        result[name] = value
    return result


def _bounded(value: object, name: str, kind: str, least: float, most: float) -> Any:
    if isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # an integer beyond the largest float
            number = float(value)
            if math.isfinite(number) and least <= number <= most:
                return value
    if math.isfinite(most):
        kind += f" from {least:g} to {most:g}"
    elif math.isfinite(least):
        kind += f" of at least {least:g}"
    raise InputError(f"{name} must be {kind}, not {value!r}.")
