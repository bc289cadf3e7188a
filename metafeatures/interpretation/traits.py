"""Annotations of samples, read as numbers, groups or survival."""

import re
from typing import Any

import numpy as np
import pandas as pd

from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import aligned, as_text, is_labelled
from omicport_core.names import match_names

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "-", "--", ".", "?", "unknown", "[not available]", "[unknown]"}
_BATCH_WORDS = {"batch", "plate", "lane", "run", "flowcell", "chip", "slide", "centre", "center", "platform"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_EVENTS = {"1", "true", "yes", "dead", "deceased", "died", "event"}
_CENSORED = {"0", "false", "no", "alive", "living", "censored"}
_MOSTLY_NUMBERS = 0.9  # the rest, such as ">89" among ages, count as missing
_MOST_CODES = 50


def matched_traits(traits: Any, samples: pd.Index) -> pd.DataFrame:
    """A row for each of ``samples``. Other rows are dropped, and a sample without one has missing values."""
    if isinstance(traits, pd.Series):
        traits = traits.to_frame("trait" if traits.name is None else traits.name)
    if not isinstance(traits, pd.DataFrame):
        raise InputError(f"traits must be a DataFrame with a row for each sample, not a {type(traits).__name__}.")
    if not traits.columns.is_unique:
        repeated = traits.columns[traits.columns.duplicated()]
        raise InputError(f"{term('traits')} has several columns named {listed(repeated)}. Rename or drop them.")

    ids, wanted = as_text(traits.index), as_text(samples)
    if ids.equals(wanted):
        return traits.set_axis(samples)
    if not (is_labelled(samples) and is_labelled(traits.index)):
        if len(traits) != len(samples):
            raise InputError(
                f"traits has {counted(len(traits), 'row')} for {counted(len(samples), 'sample')}. "
                "Give it a row for each, or index both by sample id."
            )
        return aligned(traits, samples, "traits", "the samples").set_axis(samples)

    repeated = ids[ids.duplicated() & ids.isin(wanted)]
    if len(repeated):
        raise InputError(f"{term('traits')} has several rows for {listed(repeated.unique())}. Keep one a sample.")
    rows = match_names(wanted, ids)
    if (rows < 0).all():
        raise InputError(
            f"{term('traits')} has none of the samples ({listed(samples, 3)}): its rows are {listed(ids, 3)}. "
            "Give both the same ids."
        )
    return traits.reset_index(drop=True).reindex(rows).set_axis(samples)


def typed_traits(traits: pd.DataFrame, batches: list[Any]) -> pd.DataFrame:
    """Each trait as floats or as categories. One that is constant, or that names single samples, is left out."""
    typed = {name: _typed(traits[name], is_batch=name in batches) for name in traits}
    testable = {name: trait for name, trait in typed.items() if _is_testable(trait)}
    return pd.DataFrame(testable, index=traits.index)


def has_groups(trait: pd.Series) -> bool:
    """Whether a typed trait is a set of groups with no order."""
    return isinstance(trait.dtype, pd.CategoricalDtype) and not trait.dtype.ordered


def _has_batch_word(name: Any) -> bool:
    words = _WORD.findall(str(name))
    return any(word.lower() in _BATCH_WORDS for word in words)


def batch_columns(traits: pd.DataFrame, batch: Any) -> list[Any]:
    """The columns that ``batch`` names, or else those with a word such as batch or plate in their name."""
    if batch is None:
        return [name for name in traits if _has_batch_word(name)]
    names = list(batch) if pd.api.types.is_list_like(batch) else [batch]
    return [column_named(traits, name, "batch") for name in names]


def column_named(traits: pd.DataFrame, name: object, option: str) -> Any:
    [position] = match_names(pd.Index([str(name)]), as_text(traits.columns))
    if position < 0:
        choices = f"They are {listed(traits.columns, 30)}." if len(traits.columns) else f"Give {term('traits')}."
        raise InputError(f"{term(option)}: no annotation is named {str(name)!r}. {choices}")
    return traits.columns[position]


def survival_of(traits: pd.DataFrame, survival: Any) -> pd.DataFrame:
    """The columns of time and event as floats, under their own names. The event is 1, and censoring is 0."""
    if not isinstance(survival, tuple | list) or len(survival) not in (2, 3):
        raise InputError("survival must name two columns of traits, as in ('months', 'died').")
    time_name, event_name = (column_named(traits, name, "survival") for name in survival[:2])
    written = _text(traits[time_name])
    times = _numbers(written)
    unusable = written.notna() & ~(times >= 0)
    if unusable.any():
        raise InputError(
            f"{term('survival')}: {time_name!r} must hold times of 0 or more, and has {listed(written[unusable], 3)}. "
            "Name the time first and the event second."
        )
    events = _events(_text(traits[event_name]), event_name, *survival[2:])
    if time_name == event_name or not (times.notna() & (events == 1)).any():
        raise InputError(f"{term('survival')}: no sample has both a time in {time_name!r} and an event. Check both.")
    return pd.DataFrame({time_name: times, event_name: events})


def _events(written: pd.Series, name: object, event_value: object = None) -> pd.Series:
    # cBioPortal writes 1:DECEASED, and a column with gaps writes 1.0.
    words = written.str.lower().str.replace(r"(?<=^\d)(:.*|\.0)$", "", regex=True)
    found = set(words.dropna())
    if event_value is not None:
        wanted = str(event_value).lower()
        happened = (words == wanted) | (written.str.lower() == wanted)
    elif found == {"1", "2"}:  # as R's Surv reads them
        happened = words == "2"
    elif found <= _EVENTS | _CENSORED:
        happened = words.isin(_EVENTS)
    else:
        example = term("survival=(TIME, EVENT, VALUE)")
        raise InputError(
            f"{term('survival')}: {name!r} holds {listed(written.dropna().unique())}. "
            f"Say which value is the event, with {example}."
        )
    return happened.astype(float).where(written.notna())


def _typed(column: pd.Series, is_batch: bool) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    if pd.api.types.is_datetime64_any_dtype(column) and not is_batch:
        return (column - column.min()).dt.total_seconds()
    is_numeric = column.dtype.kind in "iuf"
    written = column.astype(float) if is_numeric else _text(column)
    numbers = written.where(np.isfinite(written)) if is_numeric else _numbers(written)
    if numbers.count() < _MOSTLY_NUMBERS * written.count():
        return written.astype("category")
    names_batches = is_batch and numbers.nunique() <= numbers.count() / 2  # unlike a run's order, which is a scale
    if not (names_batches or _are_codes(numbers)):
        return numbers
    if numbers.count() < written.count():
        return written.astype("category")
    return numbers.astype("category").cat.rename_categories(lambda code: str(code).removesuffix(".0"))


def _text(column: pd.Series) -> pd.Series:
    text = column.astype(object).astype(str).str.strip().astype(object)
    return text.where(column.notna() & ~text.str.lower().isin(_MISSING))


def _numbers(text: pd.Series) -> pd.Series:
    """The finite numbers that ``text`` spells, and NaN elsewhere."""
    written = text.astype(str)
    if written.str.contains(",", regex=False).any():
        # A comma that sets off thousands has exactly three digits after it.
        has_decimal_commas = written.str.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})").any()
        comma, meaning = (",", ".") if has_decimal_commas else (r",(?=\d{3})", "")
        written = written.str.replace(comma, meaning, regex=True)
    numbers = pd.to_numeric(written, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _are_codes(numbers: pd.Series) -> bool:
    """Two values, or 0, 1, 2 … used over and over, as for clusters or stages."""
    levels = np.unique(numbers.dropna())
    if len(levels) <= 2:
        return True
    counts_up = levels[0] in (0, 1) and bool((np.diff(levels) == 1).all())
    return counts_up and len(levels) <= min(_MOST_CODES, numbers.count() / 3)


def _is_testable(trait: pd.Series) -> bool:
    levels, samples = trait.nunique(), trait.count()
    if has_groups(trait):
        return 2 <= levels <= samples / 2
    return levels >= 2 and samples >= 4
