"""What ``omicport demo`` does: two of the recorded calls, on the data that they were recorded with."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

import involbp
import metafeatures
from omicport import parity, read_matrix, reports, save_model
from omicport.cli.summaries import metagene_summaries
from omicport.writers import metagene_files
from omicport.writers.outputs import Writer, text_writer
from omicport.writers.tables import table_writer
from omicport_core.errors import counted

FILES = (
    "leukemia.csv",
    "model.json",
    "scores.csv",
    "validation.html",
    "myoblasts.csv",
    "metagenes.csv",
    "scan.html",
)
_LEUKEMIA = parity.SHIPPED_CASES / "inv_olbp" / "leukemia_lineage.json"
_MYOBLASTS = parity.SHIPPED_CASES / "metafeatures" / "myoblasts_seeds.json"


@dataclass(frozen=True)
class Part:
    """One half of the demonstration: what it prints, what it writes, and whether it matches the recorded answers."""

    summary: str
    files: dict[str, Writer]
    matches: bool


def classify_leukemia() -> Part:
    case = json.loads(_LEUKEMIA.read_bytes())
    study = read_matrix(parity.SHIPPED_CASES / case["input"], annotations=["label"])
    values = study.by_sample
    labels = study.annotations["label"].astype(float)
    train = case["train_rows"]
    model = involbp.fit_inv_olbp(values.loc[train], labels[train])
    scores = involbp.score_panel(model, values)
    correct = ((scores["score"] > 0) == (labels == 1)).drop(train)
    validation = involbp.validate(values, labels)
    lines = [
        f"inv-olbp: T-cell against B-cell leukemia, {len(values)} patients × {values.shape[1]} probes",
        f"Fitted on {len(train)} patients, it calls {correct.sum()} of the other {len(correct)} correctly.",
        validation.finding,
    ]
    report = reports.validation_report(validation, inputs={"Table": "leukemia.csv"}, classes=("B-cell", "T-cell"))
    lineage = pd.DataFrame({"lineage": labels.map({0: "B", 1: "T"})})
    files: dict[str, Writer] = {
        "leukemia.csv": table_writer(lineage.join(values).rename_axis("sample")),
        "model.json": partial(save_model, model),
        "scores.csv": table_writer(scores.rename_axis("sample")),
        "validation.html": text_writer(report),
    }
    return _compared(_LEUKEMIA, "OmicSelector's answers in R", lines, files)


def find_myoblast_metagenes() -> Part:
    case = json.loads(_MYOBLASTS.read_bytes())
    expression = read_matrix(parity.SHIPPED_CASES / case["input"]).by_feature.rename_axis("gene")
    seeds = [case["start"][run][0] for run in case["kept_runs"]]
    result = metafeatures.metafeatures(expression, Alpha=case["Alpha"], Start=seeds)
    scan = metafeatures.scan_attractors(expression, alpha=case["Alpha"], n_jobs=-1)
    lines = [
        f"Attractor metagenes: differentiating myoblasts, {len(expression)} genes × {expression.shape[1]} cells",
        *(f"Metagene {line}" for line in metagene_summaries(result)),
        f"A scan of every gene finds {counted(len(scan), 'attractor')}.",
    ]
    files: dict[str, Writer] = {
        "myoblasts.csv": table_writer(expression),
        "metagenes.csv": table_writer(metagene_files.metagenes(result)),
        "scan.html": text_writer(reports.scan_report(scan, expression, inputs={"Table": "myoblasts.csv"})),
    }
    return _compared(_MYOBLASTS, "MATLAB's documented loop, run in R", lines, files)


def _compared(case: Path, original: str, lines: list[str], files: dict[str, Writer]) -> Part:
    """Close a summary with the distance from the recorded answers."""
    report = parity.check(case)
    [result] = report.results
    matches = report.exit_code == 0
    verdict = f"Largest difference from {original}: {result.difference:.1e} (tolerance {result.tolerance:.0e})."
    return Part("\n  ".join([*lines, verdict if matches else str(report)]), files, matches)
