"""Running commands in an empty folder, and small studies to run them on."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from io import StringIO
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from omicport.cli.app import app


@dataclass(frozen=True)
class Ending:
    status: int
    out: str
    err: str

    @property
    def table(self):
        return read_table(StringIO(self.out))


def read_table(source, **options):
    """As text in the first column, and as exact numbers in the rest."""
    exact = {"float_precision": "round_trip"} if pd.__version__ < "3" else {}
    return pd.read_csv(source, converters={0: str}, **exact, **options).pipe(lambda it: it.set_index(it.columns[0]))


@pytest.fixture(name="read_table")
def read_table_fixture():
    return read_table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (path := tmp_path / "work").mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture
def omicport(capsys):
    """Run a command in this process, which spares each test the imports, and require its status."""

    def run(*arguments, status=0):
        capsys.readouterr()
        with patch.dict(os.environ), pytest.raises(SystemExit) as ended:
            app(list(map(str, arguments)), prog_name="omicport")
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return Ending(status, out, re.sub("Compiling .*\n", "", err))

    return run


@pytest.fixture
def refused(omicport, folder):
    """Run a command that must end with one error and change nothing. Gives the error."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    def run(*arguments):
        before = contents()
        ending = omicport(*arguments, status=2)
        assert (ending.out, contents()) == ("", before)
        assert ending.err.count("Error: ") == 1
        return ending.err.partition("Error: ")[2]

    return run


@pytest.fixture
def start():
    """Start a command as a process of its own."""
    started = []

    def run(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
        started.append(subprocess.Popen([sys.executable, "-m", "omicport", *map(str, arguments)], **options))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def serum():
    """serum.csv: 40 samples of 24 miRNAs, and a diagnosis. The cases have more of six of them."""
    rng = np.random.default_rng(1)
    values = rng.gamma(20, np.linspace(12, 2, 24), size=(40, 24))
    values[20:, 10:16] += 120
    samples = pd.Index([f"{number:03}" for number in range(40)], name="sample")
    table = pd.DataFrame(values.round(2), samples, [f"hsa-miR-{number}" for number in range(1, 25)])
    table.assign(diagnosis=["healthy"] * 20 + ["cancer"] * 20).to_csv("serum.csv")
    return table


@pytest.fixture
def cohort():
    """Make genes × samples in which A0 … A14 rise together, and so do B0 … B14."""

    def make(seed, others=30, samples=60):
        rng = np.random.default_rng(seed)
        genes = [
            f"{letter}{number}" for letter, size in (("A", 15), ("B", 15), ("N", others)) for number in range(size)
        ]
        values = rng.normal(8, 1, size=(len(genes), samples))
        values[:30] += np.repeat(2.5 * rng.normal(size=(2, samples)), 15, axis=0)
        return pd.DataFrame(values.round(3), pd.Index(genes, name="gene"), [f"s{number}" for number in range(samples)])

    return make


@pytest.fixture
def tumours(cohort):
    """tumours.csv, made by ``cohort``."""
    (table := cohort(0)).to_csv("tumours.csv")
    return table
