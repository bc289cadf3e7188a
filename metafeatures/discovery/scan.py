"""Every attractor of a cohort, by cafr's scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import cafr_iteration
from metafeatures.discovery.scanning import Scanning, ScanRule
from metafeatures.engine.cluster import workers_for
from metafeatures.engine.outcomes import Journal
from metafeatures.engine.search import carry_out
from metafeatures.expression import checked_expression, gene_names, sample_names
from omicport_core.errors import counted
from omicport_core.parameters import real_number
from omicport_core.threads import Progress, thread_count


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Sequence[Attractor]):
    """A sequence of attractors, in the order found.

    Attributes
    ----------
    attractors : tuple of Attractor
    genes, samples : Index
    alpha : float
    seeds : DataFrame
        What became of each gene as a seed. ``outcome`` is ``found``, ``duplicate``, ``dominated`` (by one gene),
        ``unsettled``, ``skipped`` (an earlier run covered it) or ``constant``. ``attractor`` is the position of the
        attractor that its run gave, or -1, and ``iterations`` is 0 where there was no run.
    """

    attractors: tuple[Attractor, ...]
    genes: pd.Index
    samples: pd.Index
    alpha: float
    seeds: pd.DataFrame

    def __len__(self) -> int:
        return len(self.attractors)

    def __getitem__(self, position: Any) -> Any:
        return self.attractors[position]

    def to_frame(self, top: int = 10) -> pd.DataFrame:
        """A tidy table, with a row for each of the ``top`` genes of each attractor."""
        rows = []
        for position, attractor in enumerate(self):
            about = (position, attractor.seed, len(attractor.seeds), attractor.strength)
            weights = np.sort(attractor.weights)[::-1]
            for rank, (gene, mi) in enumerate(attractor.top_genes(top).items()):
                rows.append((*about, rank + 1, gene, mi, weights[rank]))
        return pd.DataFrame(rows, columns=["attractor", "seed", "seeds", "strength", "rank", "gene", "mi", "weight"])

    def __repr__(self) -> str:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in self.seeds["outcome"].value_counts().items())
        shape = f"{counted(len(self.genes), 'gene')} × {len(self.samples):,} samples"
        return f"<Scan of {shape} at α = {self.alpha:g}: {counted(len(self), 'attractor')}; seeds: {outcomes}>"


def scan_attractors(
    X: Any,
    *,
    alpha: float = 5,
    rank_based: bool = False,
    n_jobs: int | None = 1,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> Scan:
    """Find every attractor, as cafr's scan does.

    Genes are tried as seeds in row order. Once a run settles, later genes whose MI is at least that of its seed are
    skipped. A result is left out if it did not settle, if one gene dominates it, or if it was found before.

    Parameters
    ----------
    X : array or DataFrame, genes × samples
    alpha : float
        A higher power gives more, and smaller, attractors.
    rank_based : bool
        Take MI between ranks.
    n_jobs : int
        Threads to use, or -1 for all. Under ``joblib.parallel_config(backend="dask")``, the cluster's workers.
        The result is the same.
    progress : callable, optional
        Called with the number of seeds accounted for, and their total.
    journal : list, optional
        Receives each run's outcome. Pass it again, with the same data and options, to resume.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(60, 100))
    >>> X[:12] += 3 * rng.normal(size=100)
    >>> X[30:45] += 3 * rng.normal(size=100)
    >>> [attractor.seed for attractor in scan_attractors(X)]
    ['Var1', 'Var31']
    """
    matrix = checked_expression(X)
    alpha = real_number(alpha, "alpha", least=0)
    iteration = cafr_iteration(matrix.values, "mi", rank_based, thread_count(n_jobs))
    if not rank_based:  # the slightest move can break ties between ranks
        iteration = replace(iteration, rule=ScanRule())
    search = Scanning(iteration.genes, alpha, varying=np.ptp(matrix.values, axis=1) > 0)
    carry_out(search, workers_for(iteration, n_jobs), progress, journal, [search.total, alpha, rank_based])

    genes, samples = gene_names(matrix), sample_names(matrix)
    attractors = tuple(
        Attractor(
            found.profile,
            found.metagene,
            genes,
            samples,
            tuple(genes[search.results == position]),
            alpha,
            True,
            found.changes,
        )
        for position, found in enumerate(search.found)
    )
    account = {"outcome": search.verdicts, "attractor": search.results, "iterations": search.iterations}
    return Scan(attractors, genes, samples, alpha, pd.DataFrame(account, index=genes))
