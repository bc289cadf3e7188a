"""Matching names that R, a spreadsheet or a typist has respelled."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from omicport_core.labelled import Integers

_R_KEYWORDS = frozenset({
    "if", "else", "repeat", "while", "function", "for", "next", "break", "in", "TRUE", "FALSE", "NULL", "Inf", "NaN",
    "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_",
})  # fmt: skip
_R_START = re.compile(r"[^\W\d_]|\.(?!\d)")  # a letter, or a dot that no digit follows
_NOT_IN_R = re.compile(r"[^\w.]")


def r_spelling(name: str) -> str:
    """Spell a name as R's ``make.names`` does.

    >>> r_spelling("hsa-miR-21-5p"), r_spelling("007"), r_spelling("NA")
    ('hsa.miR.21.5p', 'X007', 'NA.')
    """
    if not _R_START.match(name):
        name = "X" + name
    name = _NOT_IN_R.sub(".", name)
    return name + "." if name in _R_KEYWORDS else name


# From strict to loose, so that "abc" finds "abc" even when "ABC" is there too.
_SPELLINGS: tuple[Callable[[str], str], ...] = (str, r_spelling, str.casefold, lambda name: r_spelling(name).casefold())


def match_names(wanted: pd.Index, available: pd.Index) -> Integers:
    """Find each wanted name among the available ones, or −1.

    Names may differ by letter case or by R's ``make.names``, as long as the match is one to one.

    >>> match_names(pd.Index(["miR-1", "miR-2", "miR-3"]), pd.Index(["mir.2", "miR-1"])).tolist()
    [1, 0, -1]
    """
    if wanted.is_unique and available.is_unique:
        exact = available.get_indexer(wanted)
        if (exact >= 0).all():
            return exact
    positions = np.full(len(wanted), -1, dtype=np.intp)
    unmatched = dict(enumerate(wanted.tolist()))
    unclaimed = dict(enumerate(available.tolist()))
    for spelling in _SPELLINGS:
        if not unmatched or not unclaimed:
            break
        candidates = _unambiguous(unclaimed, spelling)
        for key, position in _unambiguous(unmatched, spelling).items():
            if key in candidates:
                positions[position] = candidates[key]
                del unmatched[position], unclaimed[candidates[key]]
    return positions


def match_each(wanted: pd.Index, available: pd.Index) -> Integers:
    """As :func:`match_names`, but each name is looked up on its own, so several may find the same one.

    >>> match_each(pd.Index(["TP53", "Tp53", "MYC"]), pd.Index(["EGFR", "TP53"])).tolist()
    [1, 1, -1]
    """
    positions = available.get_indexer(wanted)
    for spelling in _SPELLINGS[1:]:
        unmatched = np.flatnonzero(positions < 0)
        if len(unmatched):
            candidates = _unambiguous(dict(enumerate(available.tolist())), spelling)
            positions[unmatched] = [candidates.get(spelling(name), -1) for name in wanted[unmatched]]
    return positions


def _unambiguous(names: dict[int, str], spelling: Callable[[str], str]) -> dict[str, int]:
    """The position of each name by its respelling, unless another name is respelled the same."""
    keys = [spelling(name) for name in names.values()]
    counts = Counter(keys)
    return {key: position for key, position in zip(keys, names, strict=True) if counts[key] == 1}


def nearest_names(name: str, available: Iterable[str], most: int = 3) -> list[str]:
    """The available names that ``name`` is most likely a misspelling of."""
    by_key = {candidate.casefold(): candidate for candidate in available}
    return [by_key[key] for key in difflib.get_close_matches(name.casefold(), by_key, n=most)]
