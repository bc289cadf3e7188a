"""Every recorded answer, through the runner that ``omicport check`` uses."""

import json
import os
from pathlib import Path

import pytest

from omicport.parity import SHIPPED_CASES, check

FOLDERS = [SHIPPED_CASES, *(Path(name) for name in os.environ.get("OMICPORT_CASES", "").split(os.pathsep) if name)]
KINDS = sorted({file.parent for folder in FOLDERS for file in folder.glob("*/*.json")})


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: f"{kind.parent.name}/{kind.name}")
def test_every_case_matches(kind):
    report = check(kind)
    assert [result.status for result in report.results] == ["matches"] * len(list(kind.glob("*.json"))), str(report)
    assert report.exit_code == 0


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_folder_has_cases(folder):
    assert any(kind.parent == folder for kind in KINDS)


@pytest.mark.parametrize(
    ("field", "value", "stage"), [("score", 0.5, "MI"), ("genes", ["MYC"], "regions"), ("cytoband", "chr1", "regions")]
)
def test_an_altered_local_scan_fails(tmp_path, field, value, stage):
    if (case := next((file for folder in FOLDERS for file in folder.glob("local_scan/*.json")), None)) is None:
        pytest.skip("no folder in OMICPORT_CASES has a local scan")
    content = json.loads(case.read_text())
    content["regions"][-1][field] = value
    content |= {name: str(case.absolute().parents[1] / content[name]) for name in ("input", "genome")}
    (tmp_path / "local_scan").mkdir()
    (tmp_path / "local_scan/altered.json").write_text(json.dumps(content))
    assert check(tmp_path).results[0].stage == stage


def shift_an_mi(case):
    case["attractors"][-1]["mi"][9] += 2e-6


@pytest.mark.parametrize(
    ("name", "change", "stage"),
    [
        ("complete_scan/leukemia", shift_an_mi, "twins"),
        ("complete_scan/leukemia", lambda case: case["attractors"].pop(), "twins"),
        ("complete_scan/leukemia", lambda case: case["attractors"][0].update(seeds=55), "seeds"),
        ("complete_scan/leukemia", lambda case: case.update(unsettled=1), "convergence"),
        ("adaptive_attractor/leukemia", lambda case: case["runs"][0].update(alpha=3.8), "alpha"),
        ("adaptive_attractor/leukemia", lambda case: case["runs"][0]["genes"].reverse(), "genes"),
        ("adaptive_attractor/leukemia", lambda case: case["runs"][0].update(alpha=None), "convergence"),
        ("attractor_settings/leukemia_loose", lambda case: case.update(tolerance=1e-7), "MI"),
        ("knnimpute/k3", lambda case: case.update(k=2), "imputed values"),
    ],
)
def test_an_altered_case_fails(copied_case, name, change, stage):
    assert check(copied_case(name, change)).results[0].stage == stage
