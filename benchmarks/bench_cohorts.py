"""Work across cohorts, the transformer and the reports, each against the plain library calls."""

from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import zscore

from benchmarks.cohorts import planted_cohort, real_table
from benchmarks.harness import Row, call_cost, seconds
from benchmarks.yardstick import StoredBasis
from involbp import validate
from metafeatures import (
    Attractor,
    MetageneTransformer,
    Scan,
    assess,
    collapse_probes,
    consensus,
    mutual_information,
    project,
    scan_attractors,
)
from omicport.reports import scan_report, validation_report

_SAMPLED = 100  # a baseline that loops over more genes or lists than this is timed on so many, and scaled up


def rows(quick):
    genes, samples = (2_000, 100) if quick else (17_814, 590)
    values, modules = planted_cohort(genes, samples, modules=20 if quick else 60, seed=11)
    X = pd.DataFrame(values, [f"gene{row}" for row in range(genes)], copy=False)
    yield from _probes(X.iloc[:500] if quick else X.iloc[:, :200])
    yield from _across_cohorts(X, modules, 2 if quick else 12)
    yield from _transformer(X, [X.index[module[0]] for module in modules[:3]])
    if not quick:
        yield from _reports()


def _row(job, data, ours, baseline_name, baseline_seconds, note=""):
    shape = f"{data.shape[0]:,} × {data.shape[1]:,}{note}"
    return Row(job, shape, call_cost(ours), baseline_name, baseline_seconds, 8 * data.size)


def _scaled_up(function, items):
    sample = items[:: max(len(items) // _SAMPLED, 1)]
    return seconds(lambda: [function(item) for item in sample]) * len(items) / len(sample)


def _probes(X):
    rng = np.random.default_rng(0)
    codes = rng.integers(len(X), size=3 * len(X))
    values = X.to_numpy()[codes] + rng.normal(0, 0.5, (len(codes), X.shape[1]))
    genes, groups = X.index[codes], list(pd.Series(codes).groupby(codes).indices.values())

    def one_gene(agreement, probes):
        block = values[probes]
        return block[0] if len(block) == 1 else block[agreement(block, block.sum(axis=0)) >= 0.5].sum(axis=0)

    for method, agreement in {"corr": lambda a, b: np.corrcoef(a, b)[-1, :-1], "mi": mutual_information}.items():
        plain = _scaled_up(partial(one_gene, agreement), groups)
        for note, probes in {"": values, ", column-major": np.asfortranarray(values)}.items():
            ours = partial(collapse_probes, probes, genes, method=method)
            yield _row(f"`collapse_probes`, {method}", probes, ours, "a loop over genes", plain, note)


def _simulated_scan(X, modules, seed):
    """What a scan of a planted cohort gives, without the minutes that it takes."""
    rng, attractors = np.random.default_rng(seed), []
    for module in modules:
        mi = rng.normal(0, 0.02, len(X))
        mi[module] += np.linspace(0.8, 0.2, len(module))
        attractors.append(Attractor(mi, np.zeros(X.shape[1]), X.index, X.columns, (), 5, True, np.zeros(1)))
    return Scan(tuple(attractors), X.index, X.columns, 5, pd.DataFrame())


def _plain_consensus(scans):
    groups = []
    for attractor in (each for scan in scans for each in scan):
        mi = pd.Series(attractor.mi, attractor.genes)
        top = set(mi.nlargest(100).index)
        group = next((members for genes, members in groups if len(genes & top) >= 8), None)
        if group is None:
            group = []
            groups.append((top, group))
        group.append(mi)
    return [pd.concat(members, axis=1).mean(axis=1).nlargest(10) for _, members in groups]


def _across_cohorts(X, modules, cohorts):
    scans = [_simulated_scan(X, modules, seed) for seed in range(cohorts)]
    profiles = np.array([each.mi for scan in scans for each in scan])
    plain = seconds(lambda: _plain_consensus(scans))
    yield _row("`consensus`", profiles, lambda: consensus(scans), "sets and pandas", plain, f", {cohorts} scans")

    # The scans are shared, so that ten times the cohorts need no more memory.
    ours, once = partial(consensus, 10 * scans), seconds(lambda: consensus(scans))
    yield _row("`consensus`", profiles, ours, f"10 × {cohorts} scans", 10 * once, f", {10 * cohorts} scans")

    for count in (len(modules), 50 * len(modules)):
        rng = np.random.default_rng(count)
        lists = {number: list(X.index[rng.choice(len(X), 50, replace=False)]) for number in range(count)}
        plain = _scaled_up(lambda genes: X.loc[X.index.intersection(genes)].mean(), list(lists.values()))
        yield _row("`project`", X, partial(project, X, lists), "`X.loc[genes].mean()`", plain, f", {count:,} lists")

    lists = {number: list(X.index[module[:10]]) for number, module in enumerate(modules)}
    in_units = {
        "z-score": (
            "`zscore` of each list",
            lambda: [zscore(X.loc[genes], axis=1).mean(0) for genes in lists.values()],
        ),
        "rank": ("`X.rank()`", X.rank),
    }
    for units, (name, plain) in in_units.items():
        yield _row(f"`project`, {units}", X, partial(project, X, lists, units=units), name, seconds(plain))


def _transformer(X, seeds):
    def plain_fit():
        basis = StoredBasis(X.to_numpy())
        return [basis.cafr_run(X.loc[seed].to_numpy()) for seed in seeds]

    by_sample, transformer = X.T, MetageneTransformer(seeds)
    fit = partial(transformer.fit, by_sample)
    yield _row("`MetageneTransformer.fit`, 3 seeds", by_sample, fit, "the yardstick", seconds(plain_fit))
    weights = pd.DataFrame(transformer.components_.T, X.index)
    for table in (by_sample, by_sample[:1]):
        plain = seconds(lambda table=table: table.notna().all(axis=None) and table[weights.index] @ weights)
        yield _row(
            "`MetageneTransformer.transform`",
            table,
            partial(transformer.transform, table),
            "pandas' `notna` and `@`",
            plain,
        )


def _plain_pictures(charts, heat_maps):
    for number in range(charts + heat_maps):
        figure = Figure(figsize=(4.8, 2.4), layout="constrained")
        ax = figure.add_subplot(xlabel="value")
        if number < charts:
            ax.barh(list("abcdefghij"), range(10))
        else:
            figure.colorbar(ax.imshow(np.eye(10, 128), aspect="auto"), label="value")
        figure.savefig(BytesIO(), format="svg", dpi=200)


def _reports():
    X, cohort = real_table("leukemia"), real_table("leukemia_lineage")
    labels, scan = cohort.pop("label"), scan_attractors(X)
    scan = scan.with_assessment(assess(scan, X))
    for job, data, report, charts, heat_maps in (
        ("`scan_report`", X, partial(scan_report, scan, X), 1, min(len(scan.credible), 6)),
        ("`validation_report`", cohort, partial(validation_report, validate(cohort, labels)), 4, 0),
    ):
        plain = seconds(partial(_plain_pictures, charts, heat_maps))
        yield _row(job, data, report, "as many bare matplotlib charts", plain)
