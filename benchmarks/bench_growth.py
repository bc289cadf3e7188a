"""Each job on ten times the genes, and on ten times the samples, against its own usual time scaled up by its work."""

import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import involbp
import metafeatures
import omicport
from benchmarks.bench_attractors import described
from benchmarks.cohorts import planted_cohort
from benchmarks.harness import Row, call_cost

TIMES = 10
OUT_OF_CACHE = 0.5  # the larger matrix fits no cache, which may halve the speed of linear work


def table(genes, samples):
    """Genes × samples, to three decimals, and the names in each planted module."""
    values, modules = planted_cohort(genes, samples, seed=13)
    X = pd.DataFrame(np.abs(values, out=values).round(3), copy=False).add_prefix("s").add_prefix("g", axis=0)
    return X, [list(X.index[rows]) for rows in modules]


def olbp_jobs(X):
    samples, labels = X.T, np.arange(X.shape[1]) % 2
    model = involbp.fit_inv_olbp(samples, labels)
    yield "`fit_inv_olbp`", partial(involbp.fit_inv_olbp, samples, labels)
    yield "`score_panel`", partial(involbp.score_panel, model, samples)
    yield "`InvOLBPClassifier.fit`", partial(involbp.InvOLBPClassifier().fit, samples, labels)
    yield "`validate`, one repeat", partial(involbp.validate, samples, labels, repeats=1, baseline=False)


def attractor_jobs(X, modules):
    three_passes = {"Start": [genes[0] for genes in modules[:3]], "Options": {"MaxIter": 3, "Tolerance": 0}}
    probes = pd.Series(np.arange(len(X)) // 3, X.index).astype(str)
    yield "`mutual_information`", partial(metafeatures.mutual_information, X, X.iloc[0])
    yield "`metafeatures`, three passes of three seeds", partial(metafeatures.metafeatures, X, **three_passes)
    yield "`collapse_probes`", partial(metafeatures.collapse_probes, X, probes)
    yield "`project`", partial(metafeatures.project, X, modules)


def file_jobs(X, folder):
    rows = X.iloc[:100].to_csv(header=False, index=False).splitlines()  # pandas would take minutes over them all
    with (folder / "X.csv").open("w") as text:
        print("gene", *X.columns, sep=",", file=text)
        text.writelines(f"{gene},{rows[row % 100]}\n" for row, gene in enumerate(X.index))
    yield "`read_matrix`, CSV", partial(omicport.read_matrix, folder / "X.csv")


def jobs(X, modules, folder):
    yield from olbp_jobs(X)
    yield from attractor_jobs(X, modules)
    yield from file_jobs(X, folder)


def rows(quick):
    warnings.simplefilter("ignore")
    genes, samples = (2_000, 100) if quick else (17_814, 590)
    with TemporaryDirectory() as folder:
        usual = {name: call_cost(call).seconds for name, call in jobs(*table(genes, samples), Path(folder))}
        for shape in ((TIMES * genes, samples), (genes, TIMES * samples)):
            X, modules = table(*shape)
            for name, call in jobs(X, modules, Path(folder)):
                baseline = f"{TIMES} × {genes:,} × {samples}", TIMES * usual[name]
                yield Row(name, described("planted", X), call_cost(call), *baseline, 8 * X.size, OUT_OF_CACHE)
