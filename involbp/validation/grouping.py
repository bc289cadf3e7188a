"""Finding, among the samples' annotations, the patients and batches that would give a false finding."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from involbp.inputs import Abundances
from involbp.validation.likeness import excess_likeness, sample_profiles
from involbp.validation.splits import groups_in_smaller_class, joined
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats, Integers, aligned

_ASSOCIATED = 0.01  # the p-value below which an annotation goes with the class
_MISSING = re.compile(r"\W*|na|n/a|nan|null|unknown", re.IGNORECASE)
# A column that restates the class looks the same as one batch per class, so only its name can tell them apart.
_BATCH_WORDS = re.compile(r"batch|plate|run|lane|chip|lot|site|cent(er|re)|hospital|lab|date|year|operator|platform")
_CLASS_WORDS = re.compile(
    r"y|dx|label|class|group|status|state|diagnosis|disease|condition|outcome|phenotype|case|control|type|tissue"
    r"|source|title|description|histology|cancer|tumou?r|healthy|response|treatment|target"
)
_ONE_BATCH_PER_CLASS = (
    "It has one value in every case and another in every control. If it is a batch or a site, no analysis can show "
    "which of the two a model has learned: measure both classes in each."
)


@dataclass(frozen=True)
class Grouping:
    """``groups`` stay on one side of every split, and labels are permuted only within ``strata``."""

    groups: Integers
    strata: Integers
    columns: tuple[str, ...] = ()  # the annotations that were found to matter, and are grouped by
    confounded: dict[str, str] = field(default_factory=dict)  # those that cannot be told from the class, and why

    def require_no_confounding(self) -> None:
        if not self.confounded:
            return
        first, *others = self.confounded
        likewise = f" The same goes for {listed(others)}." if others else ""
        raise InputError(
            f"class and {first!r} cannot be told apart. {self.confounded[first]}{likewise} If it is no batch, but a "
            f"subtype or another name for the classes, say so with {term('annotations.drop(columns=NAME)')}. "
            f"{term('annotations=None')} skips the whole check."
        )


def checked_annotations(annotations: Any, name: str, abundances: Abundances) -> pd.DataFrame:
    """A row of text for each sample, in which a missing value is the empty string."""
    count = len(abundances.values)
    if annotations is None:
        return pd.DataFrame(index=range(count))
    if not isinstance(annotations, pd.DataFrame | pd.Series) or len(annotations) != count:
        raise InputError(f"{name} must be a DataFrame with a row for each of the {count:,} samples.")
    table = pd.DataFrame(aligned(annotations, abundances.samples, name, f"the samples of {abundances.name}"))
    table = table.rename(columns=str).reset_index(drop=True)
    if not table.columns.is_unique:
        raise InputError(f"{name} repeats a column's name. Rename or drop the repeats.")
    return table.astype(object).map(_as_text)


def levels_of(column: pd.Series) -> Integers:
    """A number for each value. A sample that has no value gets a number of its own."""
    missing = (column == "").to_numpy()
    codes = pd.factorize(column)[0]
    return pd.factorize(np.where(missing, -1 - np.arange(len(column)), codes))[0]


def find_grouping(
    values: Floats, cases: Flags, groups: Integers, annotations: pd.DataFrame, folds: int, classes: Sequence[str]
) -> Grouping:
    """Widen ``groups`` by each annotation whose samples are alike, and note those confounded with the class."""
    strata = np.zeros(len(cases), np.intp)
    candidates = [column for _, column in annotations.items() if _has_repeats(column)]
    if not candidates:
        return Grouping(groups, strata)
    confounded = {
        column.name: _ONE_BATCH_PER_CLASS
        for column in candidates
        if _may_be_one_batch_per_class(column, cases, classes)
    }

    profiles = sample_profiles(values)
    likeness = {column.name: _likeness(profiles, cases, groups, column) for column in candidates}
    alike = [name for name in likeness if likeness[name] > 0]
    grouped_by: list[str] = []
    # The strongest goes first: once a patient's samples are grouped, they no longer make age or sex look like a batch.
    for name in sorted(alike, key=likeness.__getitem__, reverse=True):
        column = annotations[name]
        if grouped_by and not _likeness(profiles, cases, groups, column):
            continue
        widened = joined(groups, levels_of(column))
        most_folds = groups_in_smaller_class(widened, cases)
        if most_folds >= folds:
            groups = widened
            grouped_by.append(name)
        elif _goes_with_class(column, cases, groups):
            confounded[name] = _too_few_batches(name, most_folds, folds)
        else:
            # Both classes are in each batch, so a model gains nothing by recognising it.
            strata = pd.MultiIndex.from_arrays([strata, column]).factorize()[0]
    return Grouping(groups, strata, tuple(grouped_by), confounded)


def _as_text(value: object) -> str:
    text = "" if pd.isna(value) else str(value).strip()
    return "" if _MISSING.fullmatch(text) else text


def _has_repeats(column: pd.Series) -> bool:
    return column[column != ""].duplicated().any() and column.nunique() > 1


def _independent_samples(column: pd.Series, cases: Flags, groups: Integers) -> Flags:
    """One sample for each group, class and value, since samples that are grouped already are known to be alike."""
    keys = pd.DataFrame({"group": groups, "case": cases, "value": column})
    return ~keys.duplicated().to_numpy()


def _likeness(profiles: Floats, cases: Flags, groups: Integers, column: pd.Series) -> float:
    levels = levels_of(column)
    if np.array_equal(joined(groups, levels), pd.factorize(groups)[0]):
        return 0.0  # the groups keep these samples together already
    chosen = _independent_samples(column, cases, groups) & (column != "").to_numpy()
    return excess_likeness(profiles[chosen], cases[chosen], levels[chosen])


def _goes_with_class(column: pd.Series, cases: Flags, groups: Integers) -> bool:
    chosen = _independent_samples(column, cases, groups)
    counts = stats.contingency.crosstab(cases[chosen], pd.factorize(column[chosen])[0]).count
    no_level_has_both = not counts.all(axis=0).any()
    return no_level_has_both or stats.chi2_contingency(counts, correction=False).pvalue < _ASSOCIATED


def _may_be_one_batch_per_class(column: pd.Series, cases: Flags, classes: Sequence[str]) -> bool:
    case_values, control_values = set(column[cases]), set(column[~cases])
    values = case_values | control_values
    if len(case_values) > 1 or len(control_values) > 1 or "" in values:
        return False
    name_words = _words(str(column.name))
    if any(map(_BATCH_WORDS.fullmatch, name_words)):
        return True
    words = name_words.union(*map(_words, values))
    class_words = _words(" ".join(classes))
    return not (any(map(_CLASS_WORDS.fullmatch, words)) or words & class_words)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


def _too_few_batches(name: str, most_folds: int, folds: int) -> str:
    fewer_folds = f", or test on unseen batches with {term('folds=')}{most_folds}" if most_folds > 2 else ""
    return (
        f"Samples with the same {name!r} are much more alike than others of their class, and it goes with the class, "
        "so a model could do well by recognising it alone. Keeping them together leaves one class in "
        f"{counted(most_folds, 'group')}, too few for {folds} folds. If it is a batch, measure both classes in "
        f"each{fewer_folds}."
    )
