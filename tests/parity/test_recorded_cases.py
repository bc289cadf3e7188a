"""Every recorded answer, through the runner that ``omicport check`` uses."""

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
