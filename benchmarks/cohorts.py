"""Inputs for the benchmarks."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parents[1] / "fixtures"


def planted_cohort(genes=17_814, samples=590, modules=60, seed=0):
    """Log expression, genes × samples, and the rows of each planted module, strongest first.

    Every gene loads weakly on eight shared factors. A module adds a factor of its own to a random set of genes.
    """
    rng = np.random.default_rng(seed)
    shared_factors = rng.normal(size=(8, samples))
    expression = rng.normal(size=(genes, samples))
    expression += 0.15 * rng.normal(size=(genes, 8)) @ shared_factors
    sizes = (8 + rng.lognormal(3.6, 0.8, modules).astype(int)).clip(max=genes // modules)
    shuffled = rng.permutation(genes)
    planted = [shuffled[end - size : end] for size, end in zip(sizes, sizes.cumsum(), strict=True)]
    for rows in planted:
        loadings = -np.sort(-rng.gamma(3.0, 0.6, len(rows)))
        expression[rows] += loadings[:, None] * rng.normal(size=samples)
    expression *= rng.lognormal(-0.5, 0.4, (genes, 1))
    expression += rng.uniform(4, 12, (genes, 1))
    return expression, planted


def case_file(name):
    """A file among the recorded cases, from the fixtures or else the folders in ``OMICPORT_CASES``, or None."""
    folders = [FIXTURES, *map(Path, filter(None, os.environ.get("OMICPORT_CASES", "").split(os.pathsep)))]
    return next((folder / name for folder in folders if (folder / name).exists()), None)


def real_table(name):
    """A recorded input, or None."""
    path = case_file(f"inputs/{name}.csv.gz")
    return None if path is None else pd.read_csv(path, index_col=0)
