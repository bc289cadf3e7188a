"""From a column of words or numbers to cases and controls, guessing nothing."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from omicport_core.errors import InputError, counted, listed
from omicport_core.names import match_names

# The only labels that say for themselves which is the case, as (control, case).
_SELF_EVIDENT = (("0", "1"), ("false", "true"))


@dataclass(frozen=True)
class Classes:
    """``labels`` is 1 for each case and 0 for each control, by sample. The rest tells what those were called."""

    labels: pd.Series
    case: list[str]
    control: list[str]
    left_out: pd.Series  # how many samples had each other label

    @property
    def description(self) -> str:
        cases = self.labels.sum()
        return (
            f"{counted(cases, 'case')} ({listed(self.case)}) and "
            f"{counted(len(self.labels) - cases, 'control')} ({listed(self.control)})"
            + (f"; left out: {_tally(self.left_out)}." if len(self.left_out) else ".")
        )


def annotation(annotations: pd.DataFrame, name: str) -> pd.Series:
    """The column called ``name``. A missing cell is the empty string."""
    [position] = match_names(pd.Index([name]), annotations.columns)
    if position < 0:
        raise InputError(f"no single column is called {name!r}. Choose one of {listed(annotations.columns, 20)}.")
    return annotations.iloc[:, position].map(_word)


def classes(words: pd.Series, case: Sequence[str], control: Sequence[str]) -> Classes:
    """Samples of neither class are left out, but only if both classes were named."""
    counts = words[words != ""].value_counts(sort=False)
    holds = f"{words.name!r} holds {_tally(counts)}"
    case, control = _as_spelled(case, counts.index), _as_spelled(control, counts.index)
    unknown = [word for word in (*case, *control) if word not in counts]
    if unknown:
        raise InputError(
            f"no sample is labelled {listed(unknown)}: {holds}. Give --case and --control as spelled there."
        )
    both = set(case) & set(control)
    if both:
        raise InputError(f"{listed(both)} is both --case and --control. Give each label to one of them.")
    if not (case and control):
        unlabelled = words.index[words == ""]
        if len(unlabelled):
            raise InputError(
                f"{counted(len(unlabelled), 'sample has', 'samples have')} no {words.name!r} ({listed(unlabelled)}). "
                "Fill the labels in, or name both --case and --control to leave all other samples out."
            )
        case, control = _complete(list(counts.index), case, control, holds)
    kept = words.isin([*case, *control])
    return Classes(words[kept].isin(case).astype(int), case, control, words[~kept].value_counts(sort=False))


def _as_spelled(typed: Sequence[str], labels: pd.Index) -> list[str]:
    """A label may be typed in another letter case, if only one label fits."""
    spelled = []
    for word in map(_word, typed):
        fitting = [label for label in labels if label.casefold() == word.casefold()]
        spelled.append(fitting[0] if len(fitting) == 1 else word)
    return spelled


def _tally(counts: pd.Series, most: int = 8) -> str:
    """
    >>> _tally(pd.Series({"T": 33, "B": 95}))
    "'T' (33), 'B' (95)"
    """
    shown = ", ".join(f"{word!r} ({count:,})" for word, count in counts.head(most).items()) or "no labels"
    return shown if len(counts) <= most else f"{shown} and {len(counts) - most:,} more"


def _complete(found: list[str], case: list[str], control: list[str], holds: str) -> tuple[list[str], list[str]]:
    """Fill in the class that was not named, where only one label is left for it."""
    rest = [word for word in found if word not in case + control]
    if len(found) < 2 or not rest:
        raise InputError(f"{holds}, which leaves one class empty. Both cases and controls are needed.")
    if len(rest) == 1:
        return case or rest, control or rest
    if len(found) > 2:
        raise InputError(
            f"{holds}: more than two classes. Name those to compare with --case and --control, "
            "each as often as needed; other samples are left out."
        )
    first, second = sorted(found, key=str.casefold)
    if (first.casefold(), second.casefold()) not in _SELF_EVIDENT:
        raise InputError(f"{holds}. Say which of them is the case with --case.")
    return [second], [first]


def _word(text: str) -> str:
    """Spreadsheets leave spaces around a label and save 1 as 1.0, and macOS may store an accent apart."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", unicodedata.normalize("NFC", text).strip())
