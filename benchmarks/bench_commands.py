"""Whole commands, from the start of the interpreter to the last byte written.

A command's baseline is reading its table with pandas or, where the method takes the time, the script that one would
write instead: pandas around the same library call.
Peak memory is beyond what the command takes on a tiny file.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.cohorts import planted_cohort
from benchmarks.harness import OMICPORT, Row, command_cost
from metafeatures import scan_attractors
from omicport import save_scan
from omicport.parity import SHIPPED_CASES

# pandas 3 rounds correctly without being asked.
EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3" else {}
SAVEMAT = "scipy.io.savemat(out + '.mat', dict(M=r.M, W=r.W, GSorted=r.GSorted, GSortedInd=r.GSortedInd + 1.0))"
ROBUST = "r = mf.metafeatures(X, Start='robust', Options=dict(UseParallel=True))"
LIBRARY = "import involbp, metafeatures as mf, omicport"


def cohort(genes, samples, seed=0):
    values = planted_cohort(genes, samples, modules=max(genes // 300, 2))[0]
    values += np.random.default_rng(seed).normal(0, 0.1, values.shape)
    return pd.DataFrame(values.clip(min=0).round(6), [f"g{row}" for row in range(genes)]).add_prefix("s")


class Bench:
    """Files in a scratch folder, and the rows that are measured on them."""

    def __init__(self, folder):
        self.folder, self.out, self.model = folder, str(folder / "out"), str(folder / "model.json")
        tiny = self.save(cohort(24, 10), labelled=True)
        command_cost(OMICPORT, "fit", tiny, "--label", "y", "-o", self.model)
        self.least = command_cost(OMICPORT, "score", self.model, tiny)

    def save(self, table, labelled=False):
        """Genes in rows or, with labels, samples in rows."""
        self.shape, self.path = table.shape, str(self.folder / "table.csv")
        (table.T.assign(y=np.arange(table.shape[1]) % 2) if labelled else table).to_csv(self.path)
        return self.path

    def script(self, code=""):
        """The seconds that a script takes to read the table last saved as ``X``, and run ``code``."""
        read = f"import pandas as pd; out = {self.out!r}; X = pd.read_csv({self.path!r}, index_col=0, **{EXACT})"
        return command_cost(sys.executable, "-c", f"{read}; {code}").seconds

    def row(self, job, arguments, baseline_name, baseline, target=1):
        cost = command_cost(OMICPORT, *arguments)
        cost = replace(cost, peak_bytes=max(cost.peak_bytes - self.least.peak_bytes, 0))
        genes, samples = self.shape
        return Row(job, f"{genes:,} × {samples:,}", cost, baseline_name, baseline, 8 * genes * samples, target)

    def against_script(self, job, arguments, code):
        return self.row(job, arguments, "pandas script", self.script(f"{LIBRARY}; {code}"))


def rows(quick):
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        pandas = command_cost(sys.executable, "-c", "import pandas").seconds
        yield replace(bench.row("--help", ["--help"], "import pandas", pandas), data="none")
        yield Row("score", "24 × 10", replace(bench.least, peak_bytes=0), "import pandas", pandas, 1, target=1 / 3)
        if not quick:
            yield from classifying(bench)
            yield from searching(bench)
            yield from replaying(bench)


def classifying(bench):
    large, reading = cohort(17_814, 590), "read_csv alone"
    table, read = bench.save(large, labelled=True), bench.script()
    yield bench.row("fit", ["fit", table, "--label", "y", "-o", bench.model], reading, read, 1 / 1.5)
    yield bench.row("score, samples in rows", ["score", bench.model, table], reading, read, 1 / 1.5)
    table, read = bench.save(large), bench.script()
    yield bench.row("score, samples in columns", ["score", bench.model, table], reading, read, 1 / 1.5)
    seeded = ["metafeatures", table, "--seeds", "g1,g2,g3", "-o", bench.out]
    yield bench.row("metafeatures --seeds", seeded, reading, read, 1 / 1.5)
    genes = bench.folder / "genes.txt"
    genes.write_text("\n".join(large.index[:10]))
    yield bench.row("project", ["project", genes, table], reading, read, 1 / 1.5)

    table = bench.save(cohort(2_584, 356), labelled=True)
    code = "involbp.validate(X.drop(columns='y'), X['y'], n_jobs=-1)"
    yield bench.against_script("validate", ["validate", table, "--label", "y"], code)


def searching(bench):
    table = bench.save(cohort(600, 200))
    robust = ["metafeatures", table, "--start", "robust", "-o"]
    code = f"{ROBUST}; pd.DataFrame(r.M).to_csv(out + '.csv'); pd.DataFrame(r.W).to_csv(out + '.csv')"
    yield bench.against_script("metafeatures --start robust, tables", [*robust, bench.out], code)
    code = f"import scipy.io; {ROBUST}; {SAVEMAT}"
    yield bench.against_script("metafeatures --start robust, .mat", [*robust, f"{bench.out}.mat"], code)

    scans = [str(bench.folder / f"{seed}.scan") for seed in range(2)]
    save_scan(scan_attractors(cohort(3_000, 200, seed=1), n_jobs=-1), scans[1])
    table = bench.save(cohort(3_000, 200))
    code = f"omicport.save_scan(mf.scan_attractors(X, n_jobs=-1), {scans[0]!r})"
    yield bench.against_script("scan", ["scan", table, "-o", scans[0]], code)
    code = f"{LIBRARY}; print(mf.consensus([omicport.load_scan(path) for path in {scans}]).to_frame().to_csv())"
    yield bench.row("consensus", ["consensus", *scans], "script", command_cost(sys.executable, "-c", code).seconds)


def replaying(bench):
    """These two have no obvious script, so they are set against the library's own runner."""
    baseline = command_cost(sys.executable, "-c", "from omicport.parity import check; print(check())").seconds
    size = sum(file.stat().st_size for file in SHIPPED_CASES.glob("*/*") if file.is_file())
    for job, arguments, target in (("check", ["check"], 1), ("demo", ["demo", "--out", bench.out], 1 / 2)):
        yield replace(
            bench.row(job, arguments, "parity.check()", baseline, target), data="shipped cases", input_bytes=size
        )
