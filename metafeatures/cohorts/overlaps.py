"""How alike the attractors of different cohorts are, and which of them belong together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metafeatures.discovery.attractor import top_rows
from metafeatures.interpretation.cores import CORE_SHARE
from omicport_core.labelled import Flags, Floats, Integers
from omicport_core.memory import require_memory


@dataclass(frozen=True)
class TopGenes:
    """The attractors of all the cohorts, as weights on one pooled list of genes."""

    weights: Any  # sparse, attractors × genes: the squared MI of each attractor's top genes
    cohort_of: Integers  # for each attractor
    measured: Flags  # cohorts × genes

    @classmethod
    def of(cls, profiles: list[Floats], cohort_of: Integers, places: list[Integers], measured: Flags, top: int) -> Any:
        """``places`` gives, for each cohort, the position of each of its rows in the pooled list."""
        from scipy.sparse import csr_array

        values, columns = [], []
        for mi, cohort in zip(profiles, cohort_of, strict=True):
            rows = top_rows(mi, top)
            # Any two lists may share one gene by chance, so the first counts no more than the second.
            second_highest = abs(mi[rows[:2][-1]])
            values.append(mi[rows].clip(0, second_highest) ** 2)
            columns.append(places[cohort][rows])
        starts = np.cumsum([0, *map(len, values)])
        shape = (len(profiles), measured.shape[1])
        return cls(csr_array((np.concatenate(values), np.concatenate(columns), starts), shape), cohort_of, measured)

    def overlaps(self, members: Integers) -> Floats:
        """The cosine between each two of ``members``, over the genes that both their cohorts measured."""
        weights = self.weights[members]
        genes = np.unique(weights.indices)
        require_memory(8 * len(members) * (5 * len(members) + 3 * len(genes)), "The comparison", "Use fewer scans.")
        weights = weights[:, genes]
        measured = self.measured[np.ix_(self.cohort_of[members], genes)]
        lengths = np.sqrt(weights.power(2) @ measured.T.astype(float))  # of each, over the other's genes
        products = (weights @ weights.T).toarray()
        return (products / np.maximum(lengths * lengths.T, np.finfo(float).tiny)).clip(max=1)

    def groups(self, min_overlap: float) -> list[Integers]:
        """Average linkage, cut at ``min_overlap``, with at most one attractor from each cohort in a group."""
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.spatial.distance import squareform

        groups = []
        for family in self._families(min_overlap):
            cohorts = self.cohort_of[family]
            distances = 1 - self.overlaps(family)
            # Two attractors of the same cohort get a huge distance, so that they never end in one cluster.
            distances[cohorts[:, None] == cohorts] = distances.size
            tree = linkage(squareform(distances, checks=False), "average")
            labels = fcluster(tree, 1 - min_overlap, "distance")
            groups += [family[labels == label] for label in np.unique(labels)]
        return groups

    def _families(self, min_overlap: float) -> list[Integers]:
        """Sets of two or more attractors that are linked by their heavy genes. Only these are compared in full.

        Most pairs share a few light genes by chance, so comparing all of them would take quadratic time.
        """
        from scipy.sparse.csgraph import connected_components

        heavy = self.weights.copy()
        heaviest = np.repeat(heavy.max(axis=1).toarray().ravel(), np.diff(heavy.indptr))
        heavy.data[heavy.data < CORE_SHARE**2 * heaviest] = 0
        heavy.eliminate_zeros()
        lengths = np.sqrt(heavy.power(2).sum(axis=1))
        heavy.data /= np.repeat(lengths, np.diff(heavy.indptr))

        # The bar is low, because this cosine also counts the genes that the other cohort did not measure.
        _, labels = connected_components(heavy @ heavy.T >= min_overlap / 6, directed=False)
        in_order = np.argsort(labels, kind="stable")
        families = np.split(in_order, np.cumsum(np.bincount(labels))[:-1])
        return [family for family in families if len(family) >= 2]
