"""Stopping, resuming and clusters, with each command in a process of its own."""

import signal
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from unittest.mock import patch

import joblib
import pytest

from metafeatures.engine.pools import Threads

posix = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
SEARCHES = {
    "scan": ["scan", "long.csv", "-o", "out.scan"],
    "robust": ["metafeatures", "long.csv", "--start", "robust", "-o", "out.mat"],
}


@pytest.fixture
def long(cohort):
    """long.csv, on which a search takes a few tenths of a second."""
    (table := cohort(0, others=500)).to_csv("long.csv")
    return table


def wait_until_searching(process):
    assert any("Progress is kept" in line for line in process.stderr)


def stored_runs():
    """Counted in a copy, since the command holds the journal's lock."""
    with TemporaryDirectory() as scratch:
        try:
            [journal] = Path(copytree(next(Path().glob("*.checkpoint")), scratch, dirs_exist_ok=True)).glob("*.journal")
            with closing(sqlite3.connect(journal)) as database:
                return database.execute("SELECT count(*) FROM outcomes").fetchone()[0]
        except (OSError, sqlite3.Error, StopIteration, ValueError):
            return 0


@posix
@pytest.mark.parametrize("search", SEARCHES)
def test_a_killed_search_resumes_to_the_same_result_and_only_on_the_same_terms(start, omicport, long, search):
    command, output = SEARCHES[search], Path(SEARCHES[search][-1])
    process = start(*command)
    wait_until_searching(process)
    # Progress is stored every two seconds, so a pause makes a short search as good as a long one.
    process.send_signal(signal.SIGSTOP)
    time.sleep(2.1)
    process.send_signal(signal.SIGCONT)
    while not stored_runs():
        assert process.poll() is None
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert not output.exists()
    assert stored_runs() < len(long)
    checkpoint = next(Path().glob("*.checkpoint"))
    copytree(checkpoint, "kept")

    assert "Resuming" in omicport(*command).err
    resumed = output.read_bytes()
    assert not checkpoint.exists()
    assert "Resuming" not in omicport(*command).err
    assert output.read_bytes() == resumed

    copytree("kept", checkpoint)
    assert "Resuming" not in omicport(*command, "--alpha", 6).err
    assert "Resuming" in omicport(*command).err  # another search that finished has left this one's progress alone
    copytree("kept", checkpoint)
    long.iloc[-1, -1] += 0.001
    long.to_csv("long.csv")
    assert "Resuming" not in omicport(*command).err


def test_progress_is_kept_in_the_outputs_folder_even_before_that_exists(omicport, long):
    with patch("omicport.cli.output.write_all", side_effect=MemoryError):
        omicport("scan", "long.csv", "-o", "results/long.csv", status=2)
    omicport("scan", "long.csv", "--alpha", 6, "-o", "results/other.csv")
    assert "Resuming" in omicport("scan", "long.csv", "-o", "results/long.csv").err


@posix
def test_ctrl_c_ends_a_search_quietly_and_at_once(start, cohort):
    cohort(0, others=6000, samples=100).to_csv("long.csv")
    process = start(*SEARCHES["robust"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until_searching(process)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=2) == -signal.SIGINT
    assert "Traceback" not in process.stderr.read()
    assert not Path("out.mat").exists()


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as local:
        yield local


@pytest.mark.parametrize("search", SEARCHES)
def test_a_cluster_gives_the_local_result(omicport, cluster, tumours, search):
    command, output = SEARCHES[search], Path(SEARCHES[search][-1])
    tumours.to_csv("long.csv")
    omicport(*command)
    local, tasks = output.read_bytes(), cluster.scheduler.n_tasks
    output.unlink()
    assert "2 workers" in omicport(*command, "--scheduler", cluster.scheduler_address).err
    assert output.read_bytes() == local
    assert cluster.scheduler.n_tasks > tasks


def test_a_scheduler_needs_the_extra(refused, tumours, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster]" in refused("scan", "tumours.csv", "--scheduler", "not an address")


@pytest.mark.parametrize("command", SEARCHES.values(), ids=SEARCHES)
def test_jobs_caps_the_threads(omicport, tumours, monkeypatch, command):
    tumours.to_csv("long.csv")
    counts, start = [], Threads.__init__
    monkeypatch.setattr(Threads, "__init__", lambda self, slots: counts.append(slots) or start(self, slots))
    omicport(*command, "--jobs", 1)
    assert set(counts) == {1}
    omicport(*command)
    assert counts[-1] == joblib.cpu_count()


def test_a_cluster_that_fails_gets_one_line(omicport, cluster, tumours, monkeypatch):
    def lose_the_scheduler(*_, **__):
        raise ConnectionResetError("it hung up")

    monkeypatch.setattr("distributed.Client.scatter", lose_the_scheduler)
    ending = omicport("scan", "tumours.csv", "--scheduler", cluster.scheduler_address, status=2)
    assert "it hung up" in ending.err.splitlines()[-1]
