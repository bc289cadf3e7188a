"""Which lines of a table are samples and features, and which only describe them.

A line is set aside on plain evidence. Where the evidence is weak or at odds, the user is asked.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.cells import is_word, text_of
from omicport.readers.request import Request, matching, option
from omicport.readers.resemblance import correlations, likeness, spread
from omicport.readers.table import Axis, Table
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats
from omicport_core.names import nearest_names

_SAMPLE_ENDS, FEATURE_ENDS = 300, 30  # what describes a table lies among its first or last lines
_INSPECTED, _MOST_NAMED = 200, 30


def text_lines(table: Table) -> tuple[Flags, Flags, Flags]:
    """Flag the rows that are declared to hold no measurements, the rows of words, and the columns that are either."""
    height, width = table.values.shape
    declared = np.isin(np.arange(height), [*table.rows.described])
    columns = np.isin(np.arange(width), [*table.columns.described])
    texts = table.texts[~columns[table.texts["column"]] & ~declared[table.texts["row"]]]
    rows = np.zeros(height, dtype=bool)
    if len(texts):
        codes, distinct = pd.factorize(texts["text"])
        words = texts[np.array([is_word(text_of(text)) for text in distinct], dtype=bool)[codes]]
        rows = 2 * np.bincount(words["row"], minlength=height) > np.count_nonzero(~columns)
        rows[rows] = np.isnan(table.values[np.ix_(rows, ~columns)]).all(axis=1)
        counts = np.bincount(words["column"][~rows[words["row"]] | rows.all()], minlength=width)
        numbers = (~np.isnan(table.values[:, counts > 0])).sum(axis=0)
        columns[counts > 0] = 10 * numbers <= counts[counts > 0]  # with more, they are measurements with faulty cells
    return declared, rows, columns


def choose_lines(
    table: Table, request: Request, samples: Flags, features: Flags, in_columns: bool
) -> tuple[Flags, Flags]:
    """Narrow the flagged rows and columns to the samples and features. Here the samples are the table's rows."""
    sample_names, names = table.rows.names, table.columns.names
    for name in request.exclude:
        lines, notes = matching([name], names), [*table.rows.notes, *table.columns.notes]
        features = features & ~lines
        if not lines.any():
            lines = matching([name], sample_names)
            samples = samples & ~lines
        if not lines.any() and name not in notes:
            raise InputError(f"It has no row or column {name!r} to exclude.{hint(name, [*names, *sample_names])}")
    asked = [name for name in request.annotations if not matching([name], pd.Index([*table.rows.notes])).any()]
    features = features & ~matching(asked, names)
    if len(request.columns):
        lines, header = (samples, sample_names) if in_columns else (features, names)
        lines &= _picked(request.columns, header, lines)
    if isinstance(table.values, np.ndarray):
        features &= ~_blank(names, table.values.T)
        samples &= ~_blank(sample_names, table.values)
    measured = features.copy()
    if len(request.features):
        features = _wanted(table, request, features)
    elif table.samples_in or not (samples.any() and features.any()):
        features &= ~flag(lambda name: name.startswith("__"), names, FEATURE_ENDS)  # HTSeq's tallies
    else:
        doubts, aside = _odd_features(table, samples, features, in_columns)
        kept = matching(request.keep, names)
        _ask(doubts, features & ~kept & ~aside, names, "feature")
        features &= kept | ~aside
    if samples.any() and features.any() and not table.samples_in and not (in_columns and len(request.columns)):
        doubts, aside = _odd_samples(table, samples, features | measured, in_columns)
        kept = matching(request.keep, sample_names)
        _ask(doubts, samples & ~kept & ~aside, sample_names, "sample")
        samples &= kept | ~aside
    if request.merge_repeats:
        features &= ~names.isin(["", "NA"])
    if not (samples.any() and features.any()):
        lacking = "samples" if features.any() else "features"
        raise InputError(f"It has no {lacking} that hold numbers. Check that each cell has nothing but a number.")
    return samples, features


def hint(name: str, names: list[str]) -> str:
    nearest = nearest_names(name, names)
    return f" Did you mean {listed(nearest)}?" if nearest else ""


def _picked(patterns: pd.Index, header: pd.Index, among: Flags) -> Flags:
    """A pattern that is no column's whole name may be a part of their names."""
    picked = np.zeros(len(header), dtype=bool)
    for pattern in patterns:
        found = matching([pattern], header) & among
        found = found if found.any() else matching([f"*{pattern}*"], header) & among
        if not found.any():
            raise InputError(
                f"No column of numbers fits {option('columns', [pattern])}. It has {listed(header[among], 10)}."
            )
        picked |= found
    return picked


def _wanted(table: Table, request: Request, measured: Flags) -> Flags:
    """A pattern finds only lines of numbers. A name finds any line, so that text in it is reported."""
    names, is_pattern = table.columns.names, request.features.str.contains("*", regex=False)
    named = matching(request.features[~is_pattern], names) & ~matching(request.exclude, names)
    wanted = named | (matching(request.features[is_pattern], names) & measured)
    if not wanted.any():
        raise InputError(
            f"It has none of the {counted(len(request.features), 'feature')} that are needed "
            f"({listed(request.features, 3)}), but has {listed(names[measured], 3)}. It may be from another panel, "
            f"or name its features in another way: rename them, give {option('id_column')} the column that has those "
            f"names, or {term('refit on this panel')}."
        )
    return wanted


def _odd_features(table: Table, samples: Flags, features: Flags, in_columns: bool) -> tuple[dict[str, Flags], Flags]:
    """Doubts about features, by their reason, and the lines that plainly are none."""
    names = table.columns.names
    values = table.values[spread(np.flatnonzero(samples), _INSPECTED // 4)].T
    aside = flag(vocabulary.NO_FEATURE, names, FEATURE_ENDS) | _summaries(names, values, features)
    stems = [name[:2].casefold() for name in names[spread(np.flatnonzero(features), _INSPECTED)]]
    [(stem, count)] = Counter(stems).most_common(1)
    is_unlike = flag(lambda name: name[:2].casefold() != stem, names, FEATURE_ENDS)
    suspect = flag(vocabulary.MAYBE_NO_FEATURE, names, FEATURE_ENDS)
    doubts = {
        "named like a fact about the samples": suspect,
        "named like controls": flag(vocabulary.CONTROL, names, 100),
    }
    if count >= 0.7 * len(stems):  # such as "hsa-…"
        aside |= suspect & is_unlike
    if not in_columns:
        whole = _whole_among_fractions(values, features & ~aside) & is_unlike
        leading = _before_ids(table.columns, table.rows) & features
        for column in np.flatnonzero((whole | leading) & ~aside):  # a code for a class, a patient or a batch repeats
            cells = table.values[samples, column]
            aside[column] = len(set(cells)) <= 0.7 * len(cells) and not (cells % 1).any()
        doubts |= {"whole numbers beside fractions": whole, "left of the ids": leading}
    for row in np.flatnonzero(~samples)[:FEATURE_ENDS]:  # such as NanoString's "Code Class"
        if re.search("class|type", table.rows.names[row], re.IGNORECASE):
            texts = table.texts[table.texts["row"] == row]
            marked = texts["column"][[bool(vocabulary.CONTROL_CLASS(text_of(text))) for text in texts["text"]]]
            doubts[f"marked as controls by {table.rows.names[row]!r}"] = np.isin(range(len(names)), marked)
    return doubts, aside


def _odd_samples(table: Table, samples: Flags, features: Flags, in_columns: bool) -> tuple[dict[str, Flags], Flags]:
    """Doubts about samples, by their reason, and the lines that plainly are none."""
    names = table.rows.names
    values = table.values[:, spread(np.flatnonzero(features), _INSPECTED)]
    aside = _summaries(names, values if in_columns else values[:, :0], samples)  # a column may be "total" RNA
    doubts = {"named like a summary": flag(vocabulary.SUMMARY, names, FEATURE_ENDS)}
    if not in_columns:
        return doubts, aside
    aside |= flag(vocabulary.NO_SAMPLE, names, _SAMPLE_ENDS * 100)
    suspect = flag(vocabulary.MAYBE_NO_SAMPLE, names, FEATURE_ENDS)
    for position in np.flatnonzero(suspect):  # "start" follows "chr", and limma's "B" follows its p-value
        follows_ids = position == 0 or names[position - 1] == table.columns.title
        suspect[position] = not follows_ids and (aside | suspect)[position - 1]
    lines = np.flatnonzero(samples & ~aside & flag(bool, names, _SAMPLE_ENDS))
    if len(lines):
        _refuse_units(names[lines], values[lines])
        alike = np.full(len(names), np.nan)
        alike[lines] = likeness(values[lines])
        aside |= suspect & ~(alike >= 0.8)
        shapes = _shapes(names)
        stands_out = ~shapes.isin(shapes[alike >= 0.8])  # "P07" among P01 … P14 is a sample, though it may have failed
        whole = _whole_among_fractions(values, samples & ~aside)
        doubts["named like a fact about the genes, yet like the samples"] = suspect
        doubts["unlike the samples"] = ((alike < 0.5) & stands_out) | (whole & ~shapes.duplicated(keep=False))
        doubts["left of the ids"] = _before_ids(table.rows, table.columns)
        doubts["the sum of the samples"] = np.isin(np.arange(len(names)), lines[_is_sum_of_the_others(values[lines])])
    return doubts, aside


def _refuse_units(names: pd.Index, values: Floats) -> None:
    """Ask which columns to read where their names give several units, or one is another in a different unit."""
    units = pd.Index([" ".join(vocabulary.UNIT.findall(name)).casefold() for name in names])
    shapes = _shapes(names)
    examples = names[(units != "") & ~units.duplicated()]
    if len(examples) < 2 and values.shape[1] >= 10 and shapes.nunique() > 1:
        in_step = correlations(values, by_rank=values.shape[1] >= 100) > 0.99999
        examples = names[np.argwhere(in_step & (shapes.to_numpy()[:, None] != shapes.to_numpy()))[:1].ravel()]
    if len(examples) < 2:
        return
    families = units.where(units != "", shapes)
    members = names[families == Counter(families).most_common(1)[0][0]]
    pattern = members[0] if len(members) == 1 else _shapes(members)[0]
    for unit in vocabulary.UNIT.finditer(members[0] if len(members) > 1 else ""):
        start, end = members[0][: unit.end()], members[0][unit.start() :]
        pattern = f"{start}*" if members.str.startswith(start).all() else f"*{end}"
    raise InputError(
        f"Its columns seem to give the same samples in several units or measures: {listed(examples, 8)}. Pick those "
        f"to read by name or pattern, as in {option('columns', [pattern])}."
    )


def _ask(doubts: dict[str, Flags], undecided: Flags, names: pd.Index, noun: str) -> None:
    reasons, doubted = [], names[:0]
    for why, flags in doubts.items():
        new = names[flags & undecided].difference(doubted, sort=False)
        reasons += [f"{listed(new)} ({why})"] if len(new) else []
        doubted = doubted.append(new)
    if reasons:
        doubted = doubted if len(doubted) <= _MOST_NAMED else _shapes(doubted).unique()
        raise InputError(
            f"These may be no {noun}s: {'; '.join(reasons)}. To leave them out, add {option('exclude', doubted)}. "
            f"To use them, add {option('keep', doubted)}."
        )


def flag(test: Callable[[str], Any], names: pd.Index, ends: int) -> Flags:
    """Flag the names that pass a test, among the first and the last ``ends``."""
    flags = np.zeros(len(names), dtype=bool)
    flags[:ends], flags[-ends:] = ([bool(test(name)) for name in end] for end in (names[:ends], names[-ends:]))
    return flags


def _shapes(names: pd.Index) -> pd.Index:
    return names.str.replace(r"\d+", "#", regex=True)


def _blank(names: pd.Index, lines: Floats) -> Flags:
    flags = names.to_numpy() == ""
    flags[flags] = np.isnan(lines[flags]).all(axis=1)
    return flags


def _summaries(names: pd.Index, lines: Floats, measured: Flags) -> Flags:
    """Flag a closing "Mean", or a "Total" that no other line exceeds, with any "SD" or "Max" after it."""
    flags = np.zeros(len(names), dtype=bool)
    for position in np.flatnonzero(measured)[::-1]:
        if vocabulary.SUMMARY(names[position]):
            is_total = re.search("total|sum", names[position], re.IGNORECASE)
            flags[position:] = not (is_total and (lines[:position][measured[:position]] > lines[position]).any())
        elif not vocabulary.SPREAD(names[position]):
            break
    return flags


def _is_sum_of_the_others(lines: Floats) -> Flags:
    has_evidence = len(lines) >= 3 and np.count_nonzero(lines.any(axis=0)) >= 10
    is_half_of_the_total = np.isclose(2 * lines, lines.sum(axis=0), rtol=1e-3, atol=0)
    return is_half_of_the_total.all(axis=1) & has_evidence


def _whole_among_fractions(lines: Floats, measured: Flags) -> Flags:
    """Flag the few varying lines of whole numbers that lie before or after all the lines with fractions."""
    with np.errstate(invalid="ignore"):
        fractions = measured & (lines != np.floor(lines)).any(axis=1, where=~np.isnan(lines))
        varies = np.fmax.reduce(lines, axis=1) > np.fmin.reduce(lines, axis=1)
    outside = (fractions.cumsum() == 0) | (fractions[::-1].cumsum()[::-1] == 0)
    return measured & outside & varies & (fractions.sum() >= 0.7 * measured.sum()) & (lines.shape[1] >= 6)


def _before_ids(axis: Axis, other: Axis) -> Flags:
    """Flag the columns to the left of the one that names the rows, unless that one closes the table."""
    ids = np.argmax(axis.names.to_numpy() == other.title) if other.title else 0
    return np.arange(len(axis.names)) < (ids if 2 * ids < len(axis.names) else 0)
