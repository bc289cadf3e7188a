import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from metafeatures import InputError, find_attractor, scan_local_attractors
from omicport.parity.tolerances import CAFR_STOP


@pytest.fixture
def genome(two_modules):
    return pd.DataFrame({"chromosome": "chr1", "start": range(60)}, two_modules.index)


def test_one_seed_is_find_attractor_on_its_window_through_each_alpha(two_modules, genome):
    settings = {"max_iter": 300, "tolerance": 1e-8, "bins": 7, "order": 2}
    in_window, start, results = two_modules.iloc[25:46], "g35", []
    for alpha in (4, 1.5, 3):
        results.append(find_attractor(in_window, start, alpha=alpha, **settings))
        start = results[-1].metagene
    best = max(results, key=lambda each: each.top_genes(7).iloc[-1])

    options = {"window": 20, "alphas": [4, 1.5, 3], "score_position": 7, "top": 12}
    [region] = scan_local_attractors(two_modules, genome, seeds="g35", **options, **settings)
    assert (region.genes, region.alpha, region.score) == (tuple(best.top_genes(12).index), best.alpha, region.mi[6])
    assert_allclose(region.mi, best.top_genes(12), rtol=0, atol=CAFR_STOP)


def test_naming_every_seed_is_the_whole_scan(two_modules, genome):
    whole = scan_local_attractors(two_modules, genome, window=20, alphas=3)
    assert scan_local_attractors(two_modules, genome, window=20, alphas=3, seeds=genome.index[::-1]) == whole


def test_the_window_decides_which_results_are_one_region(two_modules, genome):
    assert len(scan_local_attractors(two_modules, genome, seeds=["g5", "g35"], window=16)) == 2
    assert len(scan_local_attractors(two_modules, genome, seeds=["g5", "g35"], window=50)) == 1


def test_a_seed_that_never_converges_gives_nothing(two_modules, genome):
    assert scan_local_attractors(two_modules, genome, seeds="g5", max_iter=1, tolerance=0) == []


def test_sparse_values_give_the_same_regions(two_modules, genome):
    X = two_modules.clip(lower=0)
    named = genome.set_axis([f"Var{row}" for row in range(1, 61)])
    regions = scan_local_attractors(sparse.csr_array(X), named, alphas=2)
    assert regions == scan_local_attractors(X.to_numpy(), named, alphas=2) != []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 4}, "window must be a whole number from 10"),
        ({"alphas": []}, "alphas is empty"),
        ({"alphas": [2, 0]}, "above 0"),
        ({"alphas": [np.nan]}, "finite number"),
        ({"score_position": 51}, "from 1 to 50"),
        ({"seeds": []}, "seeds is empty"),
        ({"seeds": "g100"}, "nearest spellings"),
        ({"seeds": "g0", "window": 10}, "'g0' cannot seed a local run"),
    ],
)
def test_a_bad_setting_is_explained(two_modules, genome, options, message):
    with pytest.raises(InputError, match=message):
        scan_local_attractors(two_modules, genome, **options)


@pytest.mark.parametrize("kept", [0, 7, 33, 60])
def test_a_local_scan_resumes_to_the_same_regions(two_modules, genome, kept):
    journal, steps, options = [], [], {"window": 20, "alphas": [2, 4]}
    whole = scan_local_attractors(two_modules, genome, **options, journal=journal)
    del journal[kept:]
    options |= {"journal": journal, "progress": lambda *step: steps.append(step)}
    assert scan_local_attractors(two_modules, genome, **options, n_jobs=2) == whole
    assert (steps[0], steps[-1], len(journal)) == ((kept, 60), (60, 60), 60)
    for other in ({"X": two_modules + 1}, {"genome": genome[::-1].assign(start=range(60))}, {"alphas": 2}):
        with pytest.raises(InputError, match="other data, or with other options"):
            scan_local_attractors(**{"X": two_modules, "genome": genome} | options | other)


def test_a_local_scan_runs_on_a_cluster(two_modules, genome):
    distributed = pytest.importorskip("distributed")
    expected = scan_local_attractors(two_modules, genome, alphas=3)
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=False, **on_loopback)
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert scan_local_attractors(two_modules, genome, alphas=3, n_jobs=-1) == expected
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 2
