"""What the caller asked for, and how a message should spell an option for that caller."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from omicport.readers.table import Direction
from omicport_core.errors import InputError, listed, term
from omicport_core.labelled import Flags
from omicport_core.names import match_names

Scale = Literal["linear", "log2", "log10", "ct"]
Merge = Literal["mean", "sum"]
_CHOICES = {"samples_in": Direction, "convention": Direction, "scale": Scale, "merge_repeats": Merge}


@dataclass(frozen=True)
class Request:
    """The arguments of ``read_matrix``."""

    samples_in: Direction | None
    convention: Direction
    id_column: str | None
    merge_repeats: Merge | None
    scale: Scale | None
    floor: float | None
    allow_missing: bool
    allow_negative: bool
    annotations: pd.Index
    exclude: pd.Index
    keep: pd.Index
    columns: pd.Index
    features: pd.Index
    some_features: pd.Index
    some_samples: pd.Index

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *get_args(choices)):
                raise InputError(f"{name} must be one of {listed(get_args(choices))}, not {getattr(self, name)!r}.")


def option(name: str, value: str | float | Iterable[str] | None = None) -> str:
    """An argument as it is typed in Python, or on the command line. Empty if the caller has no such option."""
    spelling = term(f"{name}=")
    if value is None or not spelling:
        return spelling.rstrip("=")
    if not isinstance(value, Iterable) or isinstance(value, str):
        return f"{spelling}{value!r}" if spelling.endswith("=") else f"{spelling} {shlex.quote(str(value))}"
    quoted = ",".join(f'"{each}"' if "," in each else each for each in value)
    return f"{spelling}{list(value)!r}" if spelling.endswith("=") else f"{spelling} {shlex.quote(quoted)}"


def matching(patterns: Iterable[str], names: pd.Index) -> Flags:
    """Flag the names given, however spelled, or that fit a pattern in which ``*`` is any text and ``#`` a number."""
    wanted = pd.Index(list(patterns), dtype=object)
    if wanted.empty:
        return np.zeros(len(names), dtype=bool)
    distinct = names.unique()
    found = match_names(wanted, distinct)
    chosen = distinct[found[found >= 0]].tolist()
    for pattern in wanted[found < 0]:
        if "*" in pattern or "#" in pattern:
            expression = re.escape(pattern).replace(r"\*", ".*").replace(r"\#", r"(\d+|#)")
            chosen += filter(re.compile(expression).fullmatch, distinct)
    return names.isin(chosen)
