"""What to tell a user whose α is too high for the data."""

import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import Attractor
from omicport_core.errors import OmicportWarning, counted, listed, term
from omicport_core.labelled import Matrix

_NEARLY_ALL = 0.9
_MOST_OF_THE_WEIGHT = 0.5
_ROWS_INSPECTED = 200


class Advice(OmicportWarning):
    """The result is right for its α, but another α may show more."""


def advice_on_seeds(outcomes: pd.Series, adaptive: bool) -> list[str]:
    """``outcomes`` says what became of each gene as a seed."""
    tried = int(outcomes.isin(["found", "duplicate", "dominated", "unsettled"]).sum())
    alone = int((outcomes == "dominated").sum())
    if adaptive and not (outcomes == "found").any():
        return ["No seed gave a programme at any α. Check that the values are logs, and that genes are not in columns."]
    if adaptive or not alone or alone < _NEARLY_ALL * tried:
        return []
    return [
        f"{alone:,} of {counted(tried, 'seed')} stayed alone, dominated by one gene. Weaker programmes, such as most "
        f"in single cells, need a lower α: try {_adaptive()}."
    ]


def is_mostly_one_gene(attractor: Attractor) -> bool:
    return bool(attractor.weights.max() > _MOST_OF_THE_WEIGHT)


def advice_on_weights(attractors: Sequence[Attractor], adaptive: bool) -> list[str]:
    heavy = [each.top_genes(1).index[0] for each in attractors if is_mostly_one_gene(each)]
    if not heavy:
        return []
    which = "the attractor" if len(attractors) == 1 else counted(len(heavy), "attractor")
    lower = "" if adaptive else f"Try a lower α or {_adaptive()}. "
    return [
        f"One gene holds most of the weight in {which} ({listed(heavy)}), so the metagene is mostly that gene. "
        f"{lower}To give the top genes equal weight, try {term('project')}."
    ]


def _adaptive() -> str:
    return term("alpha='adaptive'")


def resembles_single_cells(matrix: Matrix) -> bool:
    """Whether it is sparse or mostly zeros. Only then is advice a warning, since in bulk data both signs are usual."""
    if matrix.is_sparse:
        return True
    inspected = matrix.values[:: -(-len(matrix.values) // _ROWS_INSPECTED)]
    return bool(2 * np.count_nonzero(inspected) < inspected.size)


def warn_of(advice: Sequence[str]) -> None:
    for message in advice:
        warnings.warn(message, Advice, stacklevel=3)


def without_advice() -> AbstractContextManager[object]:
    """For a caller that shows ``Scan.advice`` itself."""
    return warnings.catch_warnings(action="ignore", category=Advice)
