"""An attractor, and the measures that cafr judges it by."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.engine.iteration import weigh
from metafeatures.simd.lanes import WIDTH
from omicport_core.errors import counted
from omicport_core.labelled import Floats
from omicport_core.parameters import whole_number

STRENGTH_RANK = 10
DOMINANT_LEAD = 0.5
TWIN_CORRELATION = 0.9999  # attractors whose metagenes correlate above this are one


@dataclass(frozen=True, eq=False, repr=False)
class Attractor:
    """A set of co-expressed genes, found as a fixed point of the iteration.

    Attributes
    ----------
    mi : array
        Each gene's signed mutual information with the metagene (or its correlation), in row order.
    metagene : array
        The weighted mean of the genes, per sample.
    genes, samples : Index
    seeds : tuple of str
        The genes whose runs ended here. Empty for a run that started from a vector.
    alpha : float
    converged : bool
    changes : array
        How far ``mi`` moved in each iteration.
    similarity : {"mi", "correlation"}

    See Also
    --------
    find_attractor : Find the attractor of one seed.
    scan_attractors : Find all of them.
    """

    mi: Floats
    metagene: Floats
    genes: pd.Index
    samples: pd.Index
    seeds: tuple[str, ...]
    alpha: float
    converged: bool
    changes: Floats
    similarity: str = "mi"

    @property
    def seed(self) -> str | None:
        """The first of ``seeds``."""
        return self.seeds[0] if self.seeds else None

    @property
    def iterations(self) -> int:
        return len(self.changes)

    @property
    def weights(self) -> Floats:
        """Each gene's share of the metagene, in row order."""
        genes = len(self.mi)
        padded = np.pad(self.mi, (0, -genes % WIDTH))[None]
        return weigh(padded, np.array([self.alpha], dtype=float), genes, self.similarity == "correlation")[0, :genes]

    @property
    def strength(self) -> float:
        """The 10th highest MI."""
        return strength_of(self.mi)

    @property
    def dominated(self) -> bool:
        """Whether the top gene leads the second by more than 0.5, so that this is one gene and not a set."""
        return is_dominated(self.mi)

    def top_genes(self, n: int = 10) -> pd.Series:
        """The ``n`` highest values of ``mi``, by gene."""
        rows = top_rows(self.mi, whole_number(n, "n", least=1))
        return pd.Series(self.mi[rows], index=self.genes[rows], name=self.similarity)

    def __repr__(self) -> str:
        ending = "converged in" if self.converged else "unsettled after"
        top = ", ".join(self.top_genes(5).index)
        about = f"strength {self.strength:.3f}, α = {self.alpha:g}, {ending} {counted(self.iterations, 'iteration')}"
        return f"<Attractor of {top}, …: {about}>"


def metagene_names(genes: Iterable[object], prefix: str) -> list[str]:
    """Name metagenes after one gene each. A name that repeats gets a number."""
    counts: Counter[object] = Counter()
    names = []
    for gene in genes:
        counts[gene] += 1
        names.append(f"{prefix}_{gene}" if counts[gene] == 1 else f"{prefix}_{gene}_{counts[gene]}")
    return names


def top_rows(mi: Floats, count: int) -> Any:
    """The rows of the ``count`` highest values, highest first and ties in row order."""
    rank = min(count, len(mi))
    rows = np.flatnonzero(mi >= np.partition(mi, -rank)[-rank])
    return rows[np.argsort(-mi[rows], kind="stable")[:count]]


def highest(mi: Floats, count: int) -> Floats:
    """The ``count`` highest values. Those of exactly 0 belong to constant genes, which must change nothing."""
    measured = mi[mi != 0] if mi.any() else mi
    return measured[top_rows(measured, count)]


def strength_of(mi: Floats) -> float:
    return float(highest(mi, STRENGTH_RANK)[-1])


def lead_of(mi: Floats) -> float:
    """How far the top gene is ahead of the second. A gene that has no second is infinitely far ahead."""
    top = highest(mi, 2)
    return float(top[0] - top[1]) if len(top) == 2 else np.inf


def is_dominated(mi: Floats) -> bool:
    return lead_of(mi) > DOMINANT_LEAD
