"""Attractors that recur in several cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.cohorts.overlaps import TopGenes
from metafeatures.discovery.attractor import STRENGTH_RANK, Attractor, highest, top_rows
from metafeatures.discovery.scan import Scan
from metafeatures.interpretation.cores import Core, Programmes
from omicport_core.errors import InputError, counted, listed, term
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.names import match_names
from omicport_core.parameters import real_number, whole_number

_LEAST_SHARED = 0.1  # of the shorter list of names


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusAttractor:
    """One attractor as several cohorts found it.

    Attributes
    ----------
    mi : array of shape (genes,)
        The mean signed MI of each of ``genes``, over the members that measured it.
    genes : Index
        Those that at least two members measured.
    members : dict
        For each cohort that found it, its position in that cohort's scan.
    overlap : float
        The mean overlap between members, from 0 to 1.

    See Also
    --------
    consensus : Finds these.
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
    """A sequence of consensus attractors, with each programme once.

    Attributes
    ----------
    attractors : tuple of ConsensusAttractor
        Those of the most cohorts first, and then the strongest.
    cohorts : tuple
        The cohorts' names, or their positions if they came as a list.

    See Also
    --------
    consensus : Makes this.
    project : Measures these attractors in another cohort.
    """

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
            summary = (position, each.name, len(each.members), each.strength)
            for rank, (gene, mi) in enumerate(each.top_genes(top).items(), 1):
                rows.append((*summary, rank, gene, mi))
        return pd.DataFrame(rows, columns=["attractor", "name", "cohorts", "strength", "rank", "gene", "mi"])

    def __repr__(self) -> str:
        everywhere = sum(len(each.members) == len(self.cohorts) for each in self)
        return f"<Consensus of {len(self.cohorts)} cohorts: {counted(len(self), 'attractor')}, {everywhere:,} in all>"


def consensus(
    scans: Sequence[Any] | Mapping[Any, Any], *, top: int = 100, min_overlap: float = 0.6, min_cohorts: int = 2
) -> Consensus:
    """Find the attractors that several cohorts have in common.

    Parameters
    ----------
    scans : list, or dict by cohort
        For each cohort a Scan, a list of attractors from ``find_attractor``, or one attractor. Of an assessed scan,
        the credible attractors are used. Gene names may differ by letter case or by R's ``make.names``.
    top : int, default 100
        Attractors are compared by this many of their top genes.
    min_overlap : float, default 0.6
        The least mean overlap, from 0.01 to 1, between the attractors of a group.
    min_cohorts : int, default 2
        Leave out what fewer cohorts found.

    Returns
    -------
    Consensus
        Those found in the most cohorts first, and then the strongest.

    Raises
    ------
    InputError
        If there are under two cohorts, a cohort repeats a gene, or two share under a tenth of their gene names.

    See Also
    --------
    collapse_probes : Bring different platforms to the same gene names first.
    project : Measure the consensus in another cohort.

    Notes
    -----
    Two attractors' overlap is the cosine between their ``top`` genes, over those that both cohorts measured. Each gene
    counts by its squared MI, so that the noise that fills a small module's list neither hides a match nor makes one.
    The first gene counts no more than the second, since any two lists may share one gene by chance.

    Groups are merged, the closest first, while their mean overlap is at least ``min_overlap``, and take at most one
    attractor from each cohort. Their genes are ranked by mean MI. A group whose leading genes mostly belong to an
    earlier one is the same programme, and only lends it the cohorts that it lacks.

    This serves the purpose of cafr's ``clusterAttractors``, but is not its order of merging.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013), PLoS Computational Biology 9, e1002920.

    Examples
    --------
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> cohorts = rng.normal(size=(2, 60, 100))
    >>> cohorts[:, :12] += 3 * rng.normal(size=(2, 1, 100))
    >>> consensus([scan_attractors(X) for X in cohorts])
    <Consensus of 2 cohorts: 1 attractor, 1 in all>
    """
    cohorts = _checked_cohorts(scans)
    top = whole_number(top, "top", least=2)
    min_overlap = real_number(min_overlap, "min_overlap", 0.01, 1)
    min_cohorts = whole_number(min_cohorts, "min_cohorts", 2, len(cohorts))
    names = tuple(cohort.name for cohort in cohorts)

    pool = _Pool([cohort for cohort in cohorts if len(cohort.genes)])
    if sum(bool(cohort.attractors) for cohort in cohorts) < min_cohorts:
        return Consensus((), names)
    top_genes = TopGenes.of(pool.profiles, pool.cohort_of, pool.places, pool.measured, top)
    groups = [group for group in top_genes.groups(min_overlap) if len(group) >= 2]
    attractors = [
        pool.consensus_of(group, top_genes) for group in _each_programme_once(groups, pool) if len(group) >= min_cohorts
    ]
    attractors.sort(key=lambda each: (-len(each.members), -each.strength))
    return Consensus(tuple(attractors), names)


@dataclass(frozen=True)
class _Cohort:
    name: Any
    genes: pd.Index
    attractors: dict[int, Attractor]  # by position


class _Pool:
    """The attractors of all the cohorts, numbered in one series, and their genes in one list."""

    def __init__(self, cohorts: list[_Cohort]) -> None:
        self.names = [cohort.name for cohort in cohorts]
        self.genes, self.places, self.measured = _pooled_genes(cohorts)
        self.cohort_of = np.repeat(np.arange(len(cohorts)), [len(cohort.attractors) for cohort in cohorts])
        self.positions = [position for cohort in cohorts for position in cohort.attractors]
        self.profiles = [attractor.mi for cohort in cohorts for attractor in cohort.attractors.values()]

    def mean_mi(self, group: Integers) -> tuple[Floats, Flags]:
        """Each gene's mean MI over the group, and whether two members measured it. If not, its mean is 0."""
        total = np.zeros(len(self.genes))
        for member in group:
            total[self.places[self.cohort_of[member]]] += self.profiles[member]
        counts = self.measured[self.cohort_of[group]].sum(axis=0)
        shared = counts >= 2
        return np.divide(total, counts, out=np.zeros(len(total)), where=shared), shared

    def consensus_of(self, group: Integers, top_genes: TopGenes) -> ConsensusAttractor:
        mi, shared = self.mean_mi(group)
        members = {self.names[self.cohort_of[member]]: self.positions[member] for member in group}
        pairs = np.triu_indices(len(group), 1)
        overlap = float(top_genes.overlaps(group)[pairs].mean())
        return ConsensusAttractor(mi[shared], self.genes[shared], members, overlap)


def _each_programme_once(groups: list[Integers], pool: _Pool) -> list[Integers]:
    """Cohorts that each hold two forms of a programme give two groups. The one of more cohorts, or stronger, stays."""
    cores = [Core.of(pool.mean_mi(group)[0]) for group in groups]
    strengths = [highest(core.mi, STRENGTH_RANK)[-1] for core in cores]
    best_first = sorted(range(len(groups)), key=lambda number: (-len(groups[number]), -strengths[number]))

    programmes = Programmes()
    kept: dict[int, Integers] = {}
    for number in best_first:
        group = groups[number]
        original = programmes.echoed_by(cores[number])
        if original is None:
            programmes.add(number, cores[number])
            kept[number] = group
        else:
            from_new_cohorts = group[~np.isin(pool.cohort_of[group], pool.cohort_of[kept[original]])]
            kept[original] = np.union1d(kept[original], from_new_cohorts)
    return list(kept.values())


def _checked_cohorts(scans: Any) -> list[_Cohort]:
    if isinstance(scans, Scan) or not np.iterable(scans):
        scans = ()
    by_name = dict(scans) if isinstance(scans, Mapping) else dict(enumerate(scans))
    if len(by_name) < 2:
        raise InputError("scans must be a list or dict of at least 2 results of scan_attractors, one for each cohort.")
    cohorts = [_checked_cohort(name, found) for name, found in by_name.items()]
    for cohort in cohorts:
        if not cohort.genes.is_unique:
            repeated = cohort.genes[cohort.genes.duplicated()].unique()
            raise InputError(
                f"Scan {cohort.name} has several rows named {listed(repeated)}, so its genes cannot be matched. "
                "Scan it again with one row a gene, for example after collapse_probes."
            )
    return cohorts


def _checked_cohort(name: Any, found: Any) -> _Cohort:
    if isinstance(found, Scan):
        return _Cohort(name, found.genes, found.credible)
    if isinstance(found, Mapping):
        found = list(found.values())
    attractors = list(found) if isinstance(found, list | tuple) else [found]
    if not all(isinstance(each, Attractor) for each in attractors):
        raise InputError(f"Cohort {name} must be a result of scan_attractors, or a list of results of find_attractor.")
    genes = attractors[0].genes if attractors else pd.Index([])
    if not all(each.genes.equals(genes) for each in attractors):
        raise InputError(f"The attractors of cohort {name} have different genes. Give each cohort a list of its own.")
    return _Cohort(name, genes, dict(enumerate(attractors)))


def _pooled_genes(cohorts: list[_Cohort]) -> tuple[pd.Index, list[Integers], Flags]:
    """Every gene once, the place among them of each cohort's rows, and which cohort measured which."""
    genes = cohorts[0].genes if cohorts else pd.Index([])
    places = []
    for cohort in cohorts:
        place = match_names(cohort.genes, genes)
        is_new = place < 0
        if is_new.any():
            place[is_new] = len(genes) + np.arange(np.count_nonzero(is_new))
            genes = genes.append(cohort.genes[is_new])
        places.append(place)
    measured = np.zeros((len(cohorts), len(genes)), dtype=bool)
    for row, place in zip(measured, places, strict=True):
        row[place] = True
    _require_common_names(cohorts, measured)
    return genes, places, measured


def _require_common_names(cohorts: list[_Cohort], measured: Flags) -> None:
    as_numbers = measured.astype(np.float32)
    shared = as_numbers @ as_numbers.T
    sizes = shared.diagonal()
    strangers = np.argwhere(shared < _LEAST_SHARED * np.minimum.outer(sizes, sizes))
    if len(strangers):
        first, second = strangers[0]
        one, other = cohorts[first], cohorts[second]
        raise InputError(
            f"Scans {one.name} and {other.name} share only {counted(shared[first, second], 'name')}: one has "
            f"{listed(one.genes, 3)}, and the other {listed(other.genes, 3)}. Scan both with the same kind of names: "
            f"collapse probes to genes with {term('collapse_probes')}."
        )
