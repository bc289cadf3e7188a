"""The name-value arguments of MATLAB's ``metafeatures``, checked and given ordinary names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from omicport_core.errors import InputError
from omicport_core.parameters import flag, in_any_case, real_number, whole_number

DEFAULTS: dict[str, Any] = {
    "Alpha": 5, "Start": "random", "Replicates": 1, "ReturnUnique": True, "UniqueTolerance": 0.98, "Options": None,
}  # fmt: skip
_OPTION_DEFAULTS = {"Display": "off", "MaxIter": 100, "Tolerance": 1e-6, "Streams": None, "UseParallel": False}
# The other fields of the structure that MATLAB's statset makes. They are empty unless set, and mean nothing here.
_OTHER_STATSET_FIELDS = (
    "DerivStep", "FunValCheck", "GradObj", "Jacobian", "MaxFunEvals", "OutputFcn", "Robust", "RobustWgtFun", "TolBnd",
    "TolFun", "TolTypeFun", "TolTypeX", "TolX", "Tune", "UseSubstreams", "WgtFun",
)  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """The checked options of one call."""

    alpha: float
    start: Any
    replicates: int
    unique_tolerance: float | None  # None keeps every result
    display: bool
    most_passes: int
    tolerance: float
    generator: np.random.Generator
    n_jobs: int


def refuse_name_value_pairs(*positional: object) -> None:
    """MATLAB's ``'Start', weights`` would land in the arguments that come first."""
    for value in positional:
        if isinstance(value, str) and value.lower() in map(str.lower, DEFAULTS):
            raise InputError(f"In Python, options are passed by name. For MATLAB's {value!r}, …, write {value}=….")


def is_empty(value: object) -> bool:
    """Whether this is None, or like MATLAB's ``[]``, ``{}`` and ``''``. Each asks for an option's default."""
    if isinstance(value, np.ndarray):
        return value.size == 0
    return value is None or (isinstance(value, str | list | tuple | Mapping) and len(value) == 0)


def checked_settings(spelled_as_documented: dict[str, Any], spelled_otherwise: dict[str, Any]) -> Settings:
    arguments = dict(spelled_as_documented)
    advice = " MaxIter, Tolerance, Display, Streams and UseParallel go in Options={…}."
    for name, value in in_any_case(spelled_otherwise, DEFAULTS, "metafeatures", advice).items():
        if arguments[name] is not DEFAULTS[name]:
            raise InputError(f"{name} is given twice, in different letter case. Keep one.")
        arguments[name] = value

    options = _options_with_defaults(arguments["Options"])
    display = str(options["Display"]).lower()
    if display not in ("off", "iter"):
        raise InputError(f"Display must be 'off' or 'iter', not {options['Display']!r}.")
    unique_tolerance = real_number(arguments["UniqueTolerance"], "UniqueTolerance", 0, 1)
    return Settings(
        alpha=real_number(arguments["Alpha"], "Alpha", least=0),
        start=arguments["Start"],
        replicates=whole_number(arguments["Replicates"], "Replicates", least=1),
        unique_tolerance=unique_tolerance if flag(arguments["ReturnUnique"], "ReturnUnique") else None,
        display=display == "iter",
        most_passes=whole_number(options["MaxIter"], "MaxIter", least=1),
        tolerance=real_number(options["Tolerance"], "Tolerance", least=0),
        generator=_generator(options["Streams"]),
        n_jobs=-1 if flag(options["UseParallel"], "UseParallel") else 1,
    )


def _options_with_defaults(given: Any) -> dict[str, Any]:
    if is_empty(given):
        return _OPTION_DEFAULTS
    if not isinstance(given, Mapping):
        raise InputError(f"Options must be a dict, such as {{'MaxIter': 200}}, not {given!r}.")
    known = {name.lower() for name in (*_OPTION_DEFAULTS, *_OTHER_STATSET_FIELDS)}
    filled_in = {name: value for name, value in given.items() if not (is_empty(value) and str(name).lower() in known)}
    return _OPTION_DEFAULTS | in_any_case(filled_in, _OPTION_DEFAULTS, "Options")


def _generator(streams: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(streams)
    except (TypeError, ValueError):
        raise InputError(f"Streams must be a NumPy Generator or a non-negative integer, not {streams!r}.") from None
