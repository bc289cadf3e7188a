"""Resuming, and running on a cluster."""

import time

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from benchmarks.cohorts import planted_cohort
from metafeatures import metafeatures, scan_attractors
from omicport.stored.checkpoints import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore:.*did not converge")


def scan(X, parallel=False, **options):
    result = scan_attractors(X, n_jobs=-1 if parallel else 1, **options)
    return [attractor.mi for attractor in result], result.seeds


def cafr(X, parallel=False, **options):
    return scan(X, parallel, method="cafr", **options)


def robust(X, parallel=False, **options):
    result = metafeatures(X, Start="robust", Options={"UseParallel": parallel}, **options)
    return result.W, result.runs


def random(X, parallel=False, **options):
    result = metafeatures(
        X, Replicates=80, ReturnUnique=False, Options={"UseParallel": parallel, "Streams": 1}, **options
    )
    return result.W, result.runs


def assert_same(ours, expected):
    assert_array_equal(ours[0], expected[0])
    pd.testing.assert_frame_equal(ours[1], expected[1])


def stop_halfway(done, total):
    if done > total / 2:
        raise KeyboardInterrupt


@pytest.mark.parametrize("search", [scan, cafr, robust, random])
def test_an_interrupted_search_resumes_to_the_same_result(leukemia, tmp_path, search):
    X, folder, steps = leukemia[:200], tmp_path / "progress", []
    with pytest.raises(KeyboardInterrupt), checkpoint(folder, X, {}) as journal:
        search(X, journal=journal, progress=stop_halfway)
    with checkpoint(folder, X, {}) as journal:
        resumed = search(X, journal=journal, progress=lambda done, total: steps.append(done / total))
    assert steps[0] > 0.5
    assert_same(resumed, search(X))
    assert not folder.exists()


@pytest.mark.parametrize(
    ("change", "options"),
    [(np.negative, {}), (lambda X: X.rename(index=str.upper), {}), (lambda X: X, {"alpha": 3})],
)
def test_other_data_or_options_start_afresh(two_modules, tmp_path, change, options):
    with pytest.raises(KeyboardInterrupt), checkpoint(tmp_path, two_modules, {}) as journal:
        scan(two_modules, journal=journal, progress=stop_halfway)
    with checkpoint(tmp_path, change(two_modules), options) as journal:
        assert len(journal) == 0


@pytest.mark.parametrize(
    ("search", "first", "second"),
    [
        (scan_attractors, {}, {"X": np.eye(60, 100)}),
        (scan_attractors, {}, {"alpha": 2}),
        (scan_attractors, {}, {"rank_based": True}),
        (scan_attractors, {}, {"method": "cafr"}),
        (scan_attractors, {}, {"max_iter": 3000}),
        (scan_attractors, {"seeds": ["g0"]}, {"seeds": ["g1"]}),
        (metafeatures, {"Start": "g0"}, {"Start": "g30"}),
        (metafeatures, {"Start": np.eye(60, 1)}, {"Start": np.ones(60)}),
        (metafeatures, {"Options": {"Streams": 1}}, {"Options": {"Streams": 2}}),
        (metafeatures, {"Start": "g0"}, {"Options": {"MaxIter": 50}}),
        (metafeatures, {"Start": "g0"}, {"ReturnUnique": False}),
    ],
)
def test_a_journal_is_refused_by_any_other_search(two_modules, search, first, second):
    arguments = {"X": two_modules, "journal": [], **first}
    search(**arguments)
    search(**arguments)
    with pytest.raises(ValueError, match="other data, or with other options"):
        search(**arguments | second)


def test_two_commands_never_share_a_journal(two_modules, tmp_path):
    second = checkpoint(tmp_path, two_modules, {})
    with checkpoint(tmp_path, two_modules, {}), pytest.raises(ValueError, match="same command is running"):
        second.__enter__()


@pytest.mark.parametrize("kept", [0, 1, 2, 20, -1])
def test_a_scan_resumes_from_any_stage(kept):
    X, journal = planted_cohort(300, 200, modules=1)[0], []
    whole = scan(X, journal=journal)
    assert [outcome.verdict for outcome in (*journal[:3], journal[-1])] == ["sifted"] * 3 + ["found"]
    assert_same(scan(X, parallel=True, journal=journal[:kept]), whole)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_a_cluster_with_no_worker_left_says_so(two_modules, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("metafeatures.engine.cluster._SECONDS_WITHOUT_WORKERS", 0.2)
    cluster = distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )

    def lose_the_worker(done, total):
        while done and cluster.scheduler.workers:
            cluster.scale(0)
            time.sleep(0.05)

    X = pd.concat([two_modules] * 20, ignore_index=True)
    with cluster, distributed.Client(cluster), joblib.parallel_config(backend="dask"):  # noqa: SIM117
        with pytest.warns(UserWarning, match="no worker left"), pytest.raises(ValueError, match="has had no worker"):
            scan(X, parallel=True, progress=lose_the_worker)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("search", "holder"), [(scan, "Plan"), (robust, "Iteration")])
def test_a_cluster_that_loses_a_worker_gives_the_local_result(leukemia, search, holder):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        victims, holders = [psutil.Process(cluster.workers[0].pid)], []

        def kill_one_midway(done, total):
            if victims and done > total / 10:
                holders.extend(workers for key, workers in client.who_has().items() if key.startswith(holder))
                victims.pop().kill()

        remote = search(leukemia, parallel=True, progress=kill_one_midway)
    assert len(holders) == len({worker for [worker] in holders}) == 2  # one copy of the matrix on each worker
    assert_same(remote, search(leukemia))
