"""Saved scans, checkpoints, tables and MAT-files, each against the bare library call."""

import pickle
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import scipy.io

from benchmarks.cohorts import planted_cohort
from benchmarks.harness import Row, call_cost, seconds
from metafeatures import scan_attractors
from metafeatures.engine.outcomes import Outcome
from omicport import load_scan, save_scan
from omicport.stored.checkpoints import checkpoint
from omicport.writers.mat_file import cells, doubles, mat_writer
from omicport.writers.tables import table_writer

RESULTS = 20
# These baselines take no checksum, check nothing and do not wait for the disk.
BARE = 0.1


def rows(quick):
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as name:
        for genes in (2_000,) if quick else (2_000, 17_814, 178_140):
            yield from output_rows(Path(name), genes)
            yield from scan_rows(Path(name), genes)
            yield from checkpoint_rows(Path(name), genes)


def output_rows(folder, genes):
    names = [f"gene{number}" for number in range(genes)]
    weights = pd.DataFrame(np.random.default_rng(0).random((genes, RESULTS)), pd.Index(names, name="gene"))
    data, size = f"{genes:,} × {RESULTS}", 8 * weights.size
    ours = call_cost(partial(table_writer(weights), folder / "W.csv"))
    yield Row("a table, as CSV", data, ours, "DataFrame.to_csv", seconds(partial(weights.to_csv, folder / "b")), size)

    W = weights.to_numpy()
    order = np.argsort(-W, axis=0)
    ours = call_cost(lambda: mat_writer({"W": doubles(W), "GSorted": cells(names, order)})(folder / "W.mat"))
    one_column = {"W": W[:, :1], "GSorted": np.array(names, dtype=object)[order[:, :1]]}
    plain = RESULTS * seconds(partial(scipy.io.savemat, folder / "b.mat", one_column))
    yield Row("`W` and `GSorted`, as .mat", data, ours, "savemat, scaled", plain, size)


def scan_rows(folder, genes):
    X, modules = planted_cohort(genes, 100, seed=3)
    scan = scan_attractors(X, seeds=[f"Var{members[0] + 1}" for members in modules[:RESULTS]], n_jobs=2)
    arrays = {"mi": np.array([found.mi for found in scan]), "genes": scan.genes.to_numpy(dtype=str)}
    data, size = f"{len(scan)} attractors × {genes:,}", arrays["mi"].nbytes
    path, plain = folder / "a.scan", folder / "b.npz"
    ours = call_cost(partial(save_scan, scan, path))
    yield Row("`save_scan`", data, ours, "np.savez", seconds(partial(np.savez, plain, **arrays)), size, BARE)
    ours = call_cost(partial(load_scan, path))
    yield Row("`load_scan`", data, ours, "np.load", seconds(lambda: dict(np.load(plain))), size, BARE)


def checkpoint_rows(folder, genes):
    rng = np.random.default_rng(0)
    outcomes = [Outcome(number, "repeated", True, 0, rng.random(20)) for number in range(genes)]

    def store_and_resume():
        with suppress(KeyboardInterrupt), checkpoint(folder / "progress", np.eye(2), {}) as journal:
            for outcome in outcomes:
                journal.append(outcome)
            raise KeyboardInterrupt
        with checkpoint(folder / "progress", np.eye(2), {}) as journal:
            return list(journal)

    plain = seconds(lambda: [pickle.loads(pickle.dumps(outcome)) for outcome in outcomes])
    ours = call_cost(store_and_resume)
    yield Row("a checkpoint, kept and resumed", f"{genes:,} runs", ours, "pickle in memory", plain, 160 * genes, BARE)
