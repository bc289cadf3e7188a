"""Attractors that recur in several cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import STRENGTH_RANK, highest, top_rows
from metafeatures.discovery.scan import Scan
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.memory import require_memory
from omicport_core.names import match_names
from omicport_core.parameters import real_number, whole_number

_LEAST_SHARED = 0.1  # of the shorter list of names


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusAttractor:
    """One attractor as several cohorts found it.

    Attributes
    ----------
    mi : array
        The mean signed MI of each of ``genes``, over the members that measured it.
    genes : Index
        Those that at least two members measured.
    members : dict
        For each cohort that found it, its position in that cohort's scan.
    overlap : float
        The mean overlap between members, from 0 to 1.
    """

    mi: Floats
    genes: pd.Index
    members: dict[Any, int]
    overlap: float

    @property
    def name(self) -> str:
        """The top gene."""
        return self.genes[self.mi.argmax()]

    @property
    def strength(self) -> float:
        """The 10th highest mean MI."""
        return float(highest(self.mi, STRENGTH_RANK)[-1])

    def top_genes(self, n: int = 10) -> pd.Series:
        """The ``n`` highest values of ``mi``, by gene."""
        rows = top_rows(self.mi, whole_number(n, "n", least=1))
        return pd.Series(self.mi[rows], index=self.genes[rows], name="mi")

    def __repr__(self) -> str:
        top = ", ".join(self.top_genes(5).index)
        return f"<ConsensusAttractor of {top}, …: strength {self.strength:.3f}, in {listed(self.members)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Consensus(Sequence[ConsensusAttractor]):
    """A sequence of consensus attractors: those of the most ``cohorts`` first, and then the strongest."""

    attractors: tuple[ConsensusAttractor, ...]
    cohorts: tuple[Any, ...]

    def __len__(self) -> int:
        return len(self.attractors)

    def __getitem__(self, position: Any) -> Any:
        return self.attractors[position]

    def gene_lists(self, top: int = 10) -> dict[str, list[str]]:
        """Each attractor's ``top`` genes, under its position and name."""
        return {f"{position}_{each.name}": list(each.top_genes(top).index) for position, each in enumerate(self)}

    def to_frame(self, top: int = 10) -> pd.DataFrame:
        """A tidy table, with a row for each of the ``top`` genes of each attractor."""
        rows = []
        for position, each in enumerate(self):
            about = (position, each.name, len(each.members), each.strength)
            rows += [(*about, rank, *pair) for rank, pair in enumerate(each.top_genes(top).items(), 1)]
        return pd.DataFrame(rows, columns=["attractor", "name", "cohorts", "strength", "rank", "gene", "mi"])

    def __repr__(self) -> str:
        everywhere = sum(len(each.members) == len(self.cohorts) for each in self)
        return f"<Consensus of {len(self.cohorts)} cohorts: {counted(len(self), 'attractor')}, {everywhere:,} in all>"


def consensus(
    scans: Sequence[Scan] | Mapping[Any, Scan], *, top: int = 100, min_overlap: float = 0.6, min_cohorts: int = 2
) -> Consensus:
    """Group the attractors of several cohorts by their top genes, at most one from each cohort.

    Two attractors' overlap is the cosine between their ``top`` genes, over those that both cohorts measured. Each gene
    counts by its squared MI, so that the noise that fills a small module's list neither hides a match nor makes one.
    The first gene counts no more than the second, since any two lists may share one gene by chance. Groups are merged,
    the closest first, while their mean overlap is at least ``min_overlap``.

    Parameters
    ----------
    scans : list of Scan, or dict of Scan by cohort
        Gene names may differ by letter case or by R's ``make.names``.
    top : int
    min_overlap : float
    min_cohorts : int
        Leave out what fewer cohorts found.

    Examples
    --------
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> cohorts = rng.normal(size=(2, 60, 100))
    >>> cohorts[:, :12] += 3 * rng.normal(size=(2, 1, 100))
    >>> consensus([scan_attractors(X) for X in cohorts])
    <Consensus of 2 cohorts: 1 attractor, 1 in all>
    """
    by_cohort = _checked_scans(scans)
    top, min_overlap = whole_number(top, "top", least=2), real_number(min_overlap, "min_overlap", 0.01, 1)
    min_cohorts = whole_number(min_cohorts, "min_cohorts", 2, len(by_cohort))
    genes, places, measured = _pooled_genes(by_cohort)

    labels = list(by_cohort)
    found = [(cohort, *each) for cohort, scan in enumerate(by_cohort.values()) for each in enumerate(scan)]
    cohort_of = np.array([cohort for cohort, _, _ in found], dtype=np.intp)
    if len(set(cohort_of)) < min_cohorts:
        return Consensus((), tuple(labels))
    require_memory(40 * len(found) ** 2, f"Comparing {len(found):,} attractors", "Use fewer scans.")
    overlaps = _overlaps([(each.mi, places[cohort]) for cohort, _, each in found], cohort_of, measured, top)

    attractors = []
    for group in _groups(overlaps, cohort_of, min_overlap):
        if len(group) >= min_cohorts:
            total, members = np.zeros(len(genes)), {}
            for cohort, position, attractor in (found[member] for member in group):
                total[places[cohort]] += attractor.mi
                members[labels[cohort]] = position
            counts = measured[cohort_of[group]].sum(axis=0)
            shared = counts >= 2  # one cohort's word is no consensus
            overlap = overlaps[np.ix_(group, group)][np.triu_indices(len(group), 1)].mean()
            attractors.append(
                ConsensusAttractor(total[shared] / counts[shared], genes[shared], members, float(overlap))
            )
    attractors.sort(key=lambda each: (-len(each.members), -each.strength))
    return Consensus(tuple(attractors), tuple(labels))


def _checked_scans(scans: Any) -> dict[Any, Scan]:
    by_cohort = dict(scans if isinstance(scans, Mapping) else enumerate(scans if np.iterable(scans) else ()))
    if len(by_cohort) < 2 or not all(isinstance(scan, Scan) for scan in by_cohort.values()):
        raise InputError("scans must be a list or dict of at least 2 results of scan_attractors, one for each cohort.")
    for cohort, scan in by_cohort.items():
        if not scan.genes.is_unique:
            raise InputError(
                f"Scan {cohort} has several rows named {listed(scan.genes[scan.genes.duplicated()].unique())}, so its "
                "genes cannot be matched. Scan it again with one row a gene, for example after collapse_probes."
            )
    return by_cohort


def _pooled_genes(scans: dict[Any, Scan]) -> tuple[pd.Index, list[Integers], Flags]:
    """Every gene once, the place among them of each cohort's rows, and which cohort measured which."""
    first, *others = scans.values()
    genes, places = first.genes, [np.arange(len(first.genes))]
    for scan in others:
        place = match_names(scan.genes, genes)
        new = place < 0
        place[new] = len(genes) + np.arange(np.count_nonzero(new))
        genes = genes.append(scan.genes[new]) if new.any() else genes
        places.append(place)
    measured = np.array([np.bincount(place, minlength=len(genes)) > 0 for place in places])

    for (one, these), (other, those) in combinations(zip(scans, measured, strict=True), 2):
        if (shared := np.count_nonzero(these & those)) < _LEAST_SHARED * min(these.sum(), those.sum()):
            raise InputError(
                f"Scans {one} and {other} share only {counted(shared, 'name')}: one has {listed(scans[one].genes, 3)}, "
                f"and the other {listed(scans[other].genes, 3)}. Scan both with the same kind of names: collapse "
                f"probes to genes with {term('collapse_probes')}."
            )
    return genes, places, measured


def _overlaps(profiles: list[tuple[Floats, Integers]], cohort_of: Integers, measured: Flags, top: int) -> Floats:
    from scipy.sparse import csr_array

    tops = [top_rows(mi, top) for mi, _ in profiles]
    values = np.concatenate(
        [mi[rows].clip(0, abs(mi[rows[1]])) ** 2 for (mi, _), rows in zip(profiles, tops, strict=True)]
    )
    columns = np.concatenate([place[rows] for (_, place), rows in zip(profiles, tops, strict=True)])
    weights = csr_array((values, columns, np.cumsum([0, *map(len, tops)])), (len(tops), measured.shape[1]))
    lengths = np.sqrt(weights.power(2) @ measured.T)[:, cohort_of]  # of each, over the genes of the other's cohort
    return ((weights @ weights.T).toarray() / np.maximum(lengths * lengths.T, 1e-300)).clip(max=1)


def _groups(overlaps: Floats, cohort_of: Integers, min_overlap: float) -> list[Integers]:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    # Two of one cohort are put so far apart that no mean which includes them is near enough.
    distances = np.where(cohort_of[:, None] == cohort_of, overlaps.size, 1 - overlaps)
    labels = fcluster(linkage(squareform(distances, checks=False), "average"), 1 - min_overlap, "distance")
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
