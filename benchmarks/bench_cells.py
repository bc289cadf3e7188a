"""Single cells: sparse against dense passes, growth with the stored values, and other tools for programmes.

Set OMICPORT_RIVALS to a Python that has hotspotsc and cnmf to compare with those. Set OMICPORT_ATLAS=1 to grow the
atlas of 100,000 cells tenfold, which needs 10 GB, instead of one of 10,000.
"""

import json
import os
import subprocess
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

import metafeatures
from benchmarks.harness import Cost, Row, call_cost, seconds
from benchmarks.single_cells import planted_cells, recovery
from metafeatures.discovery.rule import CafrRule
from metafeatures.engine.iteration import Iteration, Run
from metafeatures.engine.similarities import Information
from metafeatures.genes import genes_of
from metafeatures.simd.blocks import Blocks
from omicport.prepare.log_scale import log_values
from omicport_core.errors import OmicportWarning

_ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")


def rows(quick):
    warnings.simplefilter("ignore", OmicportWarning)
    yield from pass_rows(*((500, 2_000) if quick else (4_000, 20_000)))
    if quick:
        yield from growth_rows(1_000, 1_000)
    else:
        yield from growth_rows(20_000, 100_000 if os.environ.get("OMICPORT_ATLAS") else 10_000)
    if "OMICPORT_RIVALS" in os.environ and not quick:
        yield from rival_rows(os.environ["OMICPORT_RIVALS"])


def _size(values):
    return values.data.nbytes + values.indices.nbytes + values.indptr.nbytes


def _described(values):
    genes, cells = values.shape
    return f"{genes:,} × {cells:,}, {values.nnz / genes / cells:.1%} stored"


def _one_pass(genes, seeds):
    iteration = Iteration(genes, Information(genes), CafrRule())
    metagenes = [genes.row(seed) for seed in seeds]
    return lambda: iteration.advance([Run(0, 5.0, start, np.zeros(genes.padded_rows)) for start in metagenes], 1)


def pass_rows(genes, cells):
    planted = planted_cells(genes, cells, density=0.045, programmes=3, seed=21)  # the programmes bring it to 5%
    values = planted.values
    both = genes_of(values), Blocks.of(values.astype(np.float64).toarray())
    seeds = np.concatenate(planted.programmes)[::7]
    for job, count in (("A sparse pass of one run", 1), ("A sparse pass of eight runs", 8)):
        ours, dense = (_one_pass(kind, seeds[:count]) for kind in both)
        yield Row(job, _described(values), call_cost(ours), "our dense pass", seconds(dense), _size(values), 10)


def _jobs(planted):
    X, seed = planted.labelled, f"g{planted.programmes[0][0]}"
    signatures = [[f"g{row}" for row in rows[:10]] for rows in planted.programmes]
    yield "`mutual_information`", partial(metafeatures.mutual_information, X, planted.activities[0])
    yield "`find_attractor`", partial(metafeatures.find_attractor, X, seed, n_jobs=-1)
    yield "`metafeatures`, one seed", partial(metafeatures.metafeatures, X, Start=[seed])
    yield "`scan_attractors`, adaptive", partial(metafeatures.scan_attractors, X, alpha="adaptive", n_jobs=-1)
    yield "`project`", partial(metafeatures.project, X, signatures)


def growth_rows(genes, cells):
    usual = {job: seconds(call) for job, call in _jobs(planted_cells(genes, cells, seed=22))}
    planted = planted_cells(genes, 10 * cells, seed=22)
    for job, call in _jobs(planted):
        baseline = f"10 × its time on {cells:,} cells"
        yield Row(
            job, _described(planted.values), call_cost(call), baseline, 10 * usual[job], _size(planted.values), 0.5
        )


def rival_rows(python, genes=3_000, cells=5_000):
    """Processor time on one core, from counts to programmes. Recovery is the mean share of a programme's genes."""
    for effect, kind in ((1.0, "clear"), (0.2, "faint")):
        planted = planted_cells(genes, cells, density=0.08, seed=23, effect=effect, as_counts=True)
        _programmes(planted.values[:, :300])  # loads the kernels
        start = time.process_time()
        rankings = _programmes(planted.values)
        ours = Cost(time.process_time() - start)
        job = f"Adaptive scan, {kind} programmes, {recovery(planted, rankings).mean():.0%} recovered"
        for tool in ("hotspot", "cnmf"):
            found = _run_rival(python, tool, planted)
            name = f"{tool}, {recovery(planted, found['rankings']).mean():.0%} recovered"
            yield Row(job, _described(planted.values), ours, name, found["seconds"], _size(planted.values), 10)


def _programmes(counts):
    scan = metafeatures.scan_attractors(log_values(counts, True, []), alpha="adaptive")
    return [np.argsort(-attractor.mi) for attractor in scan]


def _run_rival(python, tool, planted):
    with TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "counts.npz"), planted.values.T.tocsr(), compressed=False)
        command = [python, Path(__file__).with_name("rival_tools.py"), tool, folder, str(len(planted.programmes))]
        subprocess.run(command, env=os.environ | _ONE_CORE, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "found.json").read_text())
