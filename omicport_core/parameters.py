"""Checks for single-valued options."""

import math
from numbers import Real

import numpy as np

from omicport_core.errors import InputError


def real_number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> float:
    """Return a finite number between two inclusive bounds."""
    return _bounded(value, name, "a finite number", least, most)


def whole_number(value: object, name: str, least: float = -math.inf, most: float = math.inf) -> int:
    """Return an integer between two inclusive bounds. As in R and MATLAB, 4.0 is one."""
    number = _bounded(value, name, "a whole number", least, most)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(number)


def flag(value: object, name: str) -> bool:
    """Return a boolean. Text is refused, because ``"false"`` would count as true."""
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _bounded(value: object, name: str, kind: str, least: float, most: float) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if math.isfinite(number) and least <= number <= most:
        return number
    if math.isfinite(most):
        kind += f" from {least:g} to {most:g}"
    elif math.isfinite(least):
        kind += f" of at least {least:g}"
    raise InputError(f"{name} must be {kind}, not {value!r}.")
