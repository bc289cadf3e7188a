"""The direction of imports, and what importing costs."""

import ast
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

LAYERS = {"omicport_core": 0, "involbp": 1, "metafeatures": 1, "omicport": 2, "benchmarks": 3, "conformance": 3}
PACKAGES = ["omicport_core", "involbp", "metafeatures", "omicport"]


def imported_by(package):
    for path in Path(str(files(package))).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_go_only_down(package):
    ours = set(imported_by(package)) & LAYERS.keys() - {package}
    assert {other for other in ours if LAYERS[other] >= LAYERS[package]} == set()


@pytest.mark.parametrize("package", ["involbp", "metafeatures"])
def test_the_methods_touch_no_files(package):
    assert set(imported_by(package)) & {"pathlib", "shutil", "tempfile", "gzip", "sqlite3", "pickle"} == set()


@pytest.mark.parametrize("package", ["omicport.stored", "omicport.writers"])
def test_only_the_command_line_prints(package):
    for path in Path(str(files(package))).rglob("*.py"):
        code = re.sub(r">>> .*", "", path.read_text(encoding="utf-8"))
        assert not re.search(r"omicport\.cli|\bprint\(|sys\.std(out|err)", code), path


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_every_public_name_exists(package):
    module = __import__(package)
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import involbp, metafeatures, omicport", {"numpy"}),
        ("from involbp import fit_inv_olbp, score_inv_olbp", {"sklearn", "statsmodels", "matplotlib", "scipy.stats"}),
        ("from metafeatures import metafeatures, scan_attractors", {"sklearn", "matplotlib", "scipy.stats", "joblib"}),
    ],
)
def test_heavy_libraries_wait_for_their_first_use(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert unwanted & set(loaded.split()) == set()
