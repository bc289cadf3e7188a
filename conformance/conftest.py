"""R and Octave for the live checks, which are optional unless ``OMICPORT_REQUIRE_ORACLES=1``."""

import os
import shutil
import subprocess
from pathlib import Path
from unittest.mock import patch

import pytest
from scipy.io import loadmat, savemat

OCTAVE_ORACLE = Path(__file__).with_name("octave")
_FINISHED = "-- finished --"


@pytest.fixture(scope="session")
def r():
    """``rpy2.robjects``."""
    if shutil.which("R") is None and "R_HOME" not in os.environ:
        pytest.skip("R is not installed")
    # Starting R changes LD_LIBRARY_PATH, under which a child process can load another Python's library.
    with patch.dict(os.environ):
        return pytest.importorskip("rpy2.robjects")


@pytest.fixture(scope="session")
def octave(tmp_path_factory):
    """``octave("y = 2 * x;", "y", x=1.0)`` runs the code in a clean workspace and returns ``{"y": array([[2.0]])}``.

    Values cross in .mat files, so a vector is a row and an object array is a cell array. The oracle is on the path.
    An Octave error is raised as a RuntimeError. One process serves the session, since most checks are shorter than
    its start.
    """
    if (program := shutil.which("octave-cli")) is None:
        pytest.skip("Octave is not installed")
    folder = tmp_path_factory.mktemp("octave")
    command = [program, "--quiet", "--norc", "--no-history", "--no-line-editing", "--path", OCTAVE_ORACLE]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    def run(code, /, *outputs, **inputs):
        savemat(folder / "in.mat", inputs | {"ready": True})  # Octave cannot load an empty file
        (folder / "out.mat").unlink(missing_ok=True)
        names = " ".join(outputs)  # named once before saving, which would pass over one that is undefined
        save = f"{{{names}}}; save -v6 '{folder / 'out.mat'}' ready {names}"
        (folder / "job.m").write_text(f"load in.mat\n{code}\n{save}\n")
        job = f"cd('{folder}'); clear all; try, source job.m; catch fault, disp(fault.message); end"
        print(f"{job}; printf('\\n{_FINISHED}\\n'); fflush(stdout);", file=process.stdin, flush=True)
        printed = ""
        while (line := process.stdout.readline()) and line.strip() != _FINISHED:
            printed += line
        if not (folder / "out.mat").exists():
            raise RuntimeError(f"Octave: {printed.strip()}")
        saved = loadmat(folder / "out.mat")
        return {name: saved[name] for name in outputs}

    with subprocess.Popen(command, text=True, **pipes) as process:
        yield run
        process.kill()


def _without_skips(report):
    if report.skipped and os.environ.get("OMICPORT_REQUIRE_ORACLES") == "1":
        report.outcome = "failed"
        report.longrepr = f"OMICPORT_REQUIRE_ORACLES=1 allows no live check to be skipped: {report.longrepr}"
        vars(report).pop("wasxfail", None)  # pytest would not count the failure
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _without_skips((yield))
