"""Saving and loading models, and recording and replaying calls.

These are checks around a library call, which is their baseline.
"""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rdata

from benchmarks.cohorts import planted_cohort
from benchmarks.harness import OMICPORT, Cost, Row, call_cost, command_cost, seconds
from involbp import fit_inv_olbp
from metafeatures import metafeatures
from omicport import assert_matches, load_model, record, save_model
from omicport.stored.models import model_fields


def rows(quick):
    with TemporaryDirectory() as name:
        folder = Path(name)
        for features in (2_584,) if quick else (2_584, 17_814):
            yield from model_rows(folder, features, quick)
        if not quick:
            yield from start_up_rows(folder)
            yield from recording_rows(folder, 2_000, 200)
            yield from recording_rows(folder, 17_814, 590)


def study(features):
    X = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(10, features))).add_prefix("hsa-miR-")
    return X.rename(index="s{}".format), [0, 1] * 5


def model_rows(folder, features, quick):
    model = fit_inv_olbp(*study(features))
    fields, plain = model_fields(model), folder / "plain"
    baselines = {
        "json": {
            "json.dumps": lambda: plain.write_text(json.dumps(fields, default=np.ndarray.tolist)),
            "json.loads, pd.Index": lambda: indexed(json.loads(plain.read_text())),
        },
        "rds": {
            "rdata.write_rds": lambda: rdata.write_rds(plain, fields),
            "rdata.read_rds": lambda: rdata.read_rds(plain),
        },
    }
    for suffix in ("json",) if quick else baselines:
        path = folder / f"model.{suffix}"
        jobs = {"save_model": partial(save_model, model, path), "load_model": partial(load_model, path)}
        for (job, call), (name, baseline) in zip(jobs.items(), baselines[suffix].items(), strict=True):
            data = f"{features:,} features"
            yield Row(f"{job}, .{suffix}", data, call_cost(call), name, seconds(baseline), 128 * features)


def indexed(fields):
    """The least that makes a model usable: finding its order among its names."""
    return pd.Index(fields["feature_universe"]).get_indexer(fields["order_perm"])


def start_up_rows(folder):
    X, y = study(24)
    table, model = folder / "table.csv", folder / "model.rds"
    X.to_csv(table, index_label="sample")
    save_model(fit_inv_olbp(X, y), model)
    ours = Cost(command_cost(OMICPORT, "score", model, table).seconds)
    pandas = command_cost(sys.executable, "-c", "import pandas").seconds
    yield Row("omicport score, .rds model", "24 × 10", ours, "import pandas", pandas, 1, 1 / 3)


def recording_rows(folder, genes, samples):
    X, path, plain = planted_cohort(genes, samples, modules=genes // 300)[0], folder / "run.rds", folder / "plain.rds"
    call = partial(metafeatures, Start="Var1")
    jobs = {
        "record": (
            lambda: record(path, metafeatures, X, Start="Var1"),
            "the call, rdata.write_rds",
            lambda: rdata.write_rds(plain, [X, call(X).W]),
        ),
        "assert_matches": (
            lambda: assert_matches(path, metafeatures, X, Start="Var1"),
            "rdata.read_rds, np.allclose, the call",
            lambda: np.allclose(rdata.read_rds(plain)[0], X) and call(X),
        ),
    }
    for job, (ours, name, baseline) in jobs.items():
        yield Row(job, f"{genes:,} × {samples:,}", call_cost(ours), name, seconds(baseline), X.nbytes)
