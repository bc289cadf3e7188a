"""What every command promises about the files that it writes."""

import csv
import errno
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from omicport.cli.output import show_or_write, write_all
from omicport.writers.outputs import text_writer

COMMANDS = {
    "fit": "fit {} --label diagnosis --case cancer -o {}",
    "fit's labels": "fit serum.csv --labels {} --label y -o {}",
    "score": "score model.json {} -o {}",
    "score's model": "score {} serum.csv -o {}",
    "validate": "validate {} --label y -o {}",
    "metafeatures": "metafeatures {} -o {}",
    "scan": "scan {} -o {}",
    "scan's probes": "scan tumours.csv --probes {} -o {}",
    "consensus": "consensus a.scan {} -o {}",
    "project": "project a.gmt {} -o {}",
    "check": "check {} --json {}",
}


@pytest.mark.parametrize("link", [None, os.symlink, os.link], ids=["same name", "symbolic link", "hard link"])
@pytest.mark.parametrize("command", COMMANDS)
def test_no_input_is_overwritten(refused, command, link):
    suffix = {"fit": ".json", "val": ".html"}.get(command[:3], ".csv")
    source, output = f"input{suffix}", f"{'link' if link else 'input'}{suffix}"
    Path(source).write_text("precious")
    if link:
        link(source, output)
    assert f"would overwrite the input {source}" in refused(*COMMANDS[command].format(source, output).split())


def test_files_that_an_output_implies_are_checked_too(refused):
    Path("out.W.csv").write_text("precious")
    assert "would overwrite" in refused("metafeatures", "out.W.csv", "-o", "out.csv")


def test_outputs_are_checked_before_anything_is_read(refused):
    Path("file").touch()
    Path("taken", "report.html").mkdir(parents=True)
    assert "cannot be written" in refused("scan", "absent.csv", "-o", "file/out.scan")
    assert "not an ordinary file" in refused("scan", "absent.csv", "-o", "taken")


def test_a_full_disk_leaves_every_earlier_file_as_it_was(start, omicport, cohort):
    resource = pytest.importorskip("resource")
    cohort(0, others=900, samples=30).to_csv("tall.csv")
    omicport("metafeatures", "tall.csv", "--seeds", "A1", "-o", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}

    def fill_the_disk():  # M fits, and W does not
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would keep its own files cut short
    process = start("metafeatures", "tall.csv", "--seeds", "B1", "-o", "out", preexec_fn=fill_the_disk, env=environment)
    assert process.communicate()[1].splitlines()[-1].startswith("Error: out/W.csv could not be written")
    assert process.returncode == 2
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_writing_leaves_nothing(folder, name):
    number = getattr(signal, name, None) or pytest.skip(f"needs {name}")
    previous = signal.signal(number, signal.SIG_DFL)
    writers = {Path("new/a.txt"): text_writer("a"), Path("new/b.txt"): lambda _: signal.raise_signal(number)}
    try:
        with pytest.raises(SystemExit) as ended:
            write_all(writers)
        assert signal.getsignal(number) is signal.SIG_DFL
    finally:
        signal.signal(number, previous)
    assert (ended.value.code, list(folder.iterdir())) == (128 + number, [])


def test_a_scan_to_standard_output_needs_no_writable_folder(omicport, tumours, monkeypatch):
    def read_only(path, *_, **__):
        if not path.exists():
            raise OSError(errno.EROFS, "Read-only file system")

    expected = omicport("scan", "tumours.csv").out
    monkeypatch.setattr(Path, "mkdir", read_only)  # permissions would not stop root
    ending = omicport("scan", "tumours.csv")
    assert ending.out == expected
    assert "Progress is not kept" in ending.err


def test_any_name_reads_back_from_a_mat_file(omicport, tumours):
    names = ["😀", "a😀b𝛼", "TNF-α", "基因", *tumours.index[4:]]  # noqa: RUF001
    tumours.set_axis(names).to_csv("names.csv")
    omicport("metafeatures", "names.csv", "--seeds", "A5", "-o", "out.mat")
    saved = scipy.io.loadmat("out.mat", simplify_cells=True)
    assert saved["G"].tolist() == names
    assert sorted(saved["GSorted"]) == sorted(names)


def test_names_stay_text_in_a_spreadsheet(omicport, tumours):
    formulas, ordinary = ["=1+1", "+A1", "-2+3", "@SUM(A1)"], ["007", "NA", "-1", "a-b", "a;=1", 'x "y", z', "Łódź"]
    names = [*formulas, *ordinary]
    tumours.iloc[: len(names), : len(names)].set_axis(names).set_axis(names, axis=1).to_csv("names.csv")
    omicport("metafeatures", "names.csv", "--seeds", "=1+1", "-o", "out")
    M, W = (list(csv.reader(Path("out", name).read_text("utf-8").splitlines())) for name in ("M.csv", "W.csv"))
    assert M[0][1:] == [row[0] for row in W[1:]] == [*(f"'{name}" for name in formulas), *ordinary]
    assert '"a;=1"' in Path("out/M.csv").read_text("utf-8")
    assert not any(
        row.startswith("=") or ",=" in row
        for path in Path("out").iterdir()
        for row in path.read_text("utf-8").splitlines()
    )


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(allow_infinity=False), min_size=1), st.booleans())
def test_numbers_read_back_bit_for_bit(numbers, beside_text):
    table = pd.DataFrame({"value": numbers}).rename_axis("row")
    show_or_write(table.assign(note="a") if beside_text else table, Path("out.csv"))
    cells = [row[1] for row in csv.reader(Path("out.csv").read_text().splitlines()[1:])]
    np.testing.assert_array_equal([float(cell or "nan") for cell in cells], numbers)
    assert "nan" not in cells
