"""Compiled kernels after an upgrade, and when their cache is damaged or cannot be written."""

import os
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "helpers.py": """
from omicport_core.compiled import inlined
from sample.constants import FACTOR

@inlined
def scaled(value):
    return value * FACTOR
""",
    "kernels.py": """
from omicport_core.compiled import kernel
from sample.helpers import scaled

@kernel
def answer(value):
    return scaled(value) + 1
""",
}
SCRIPT = "from sample.kernels import answer; print(answer(10), 'cached' if answer.stats.cache_hits else 'compiled')"


def run(package):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-W", "error", "-c", SCRIPT]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "sample"
    folder.mkdir()
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
    assert run(folder) == "21 compiled"
    return folder


def test_a_change_two_imports_away_is_compiled_in(package):
    assert run(package) == "21 cached"
    (package / "constants.py").write_text("FACTOR = 3\n")
    assert run(package) == "31 compiled"


def test_a_damaged_kernel_is_compiled_again(package):
    [file] = package.parent.rglob("*.nbc")
    content = bytearray(file.read_bytes())
    content[len(content) // 3] ^= 1
    for damaged in (content, content[:10]):
        file.write_bytes(damaged)
        assert run(package) == "21 compiled"
    assert run(package) == "21 cached"


def test_a_kernel_that_can_be_neither_read_nor_written_is_compiled(package):
    # A folder in the file's place stops root too, which permissions do not.
    [file] = package.parent.rglob("*.nbc")
    file.unlink()
    file.mkdir()
    assert run(package) == "21 compiled"
    assert list(file.parent.iterdir()) == [file]
