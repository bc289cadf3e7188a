"""The live checks can neither pass on an error nor be skipped in silence."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKS = {
    "test_absent.py": "def test_r(r): pass\ndef test_octave(octave): pass",
    "test_marked.py": "import pytest\n@pytest.mark.skip\ndef test_marked(): pass",
    "test_module.py": "import pytest\npytest.importorskip('no_such_oracle')",
}


def test_octave_errors_are_raised_and_leave_nothing_behind(octave):
    assert octave("y = 2 * x;", "y", x=[1.0, 2.0])["y"].tolist() == [[2, 4]]
    for code in ("y = x;", "y = (;", "error('no')", ""):
        with pytest.raises(RuntimeError, match="Octave: "):
            octave(code, "y")


@pytest.mark.parametrize(("required", "code", "summary"), [("0", 0, "4 skipped"), ("1", 1, "4 errors")])
def test_a_skip_fails_the_run_when_oracles_are_required(tmp_path, required, code, summary):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    for name, source in CHECKS.items():
        (tmp_path / name).write_text(source)
    environment = os.environ | {"PATH": "", "OMICPORT_REQUIRE_ORACLES": required, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    for name in ("R_HOME", "PYTEST_ADDOPTS"):
        environment.pop(name, None)
    command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == code
    assert summary in run.stdout
