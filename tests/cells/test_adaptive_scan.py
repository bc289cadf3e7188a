"""The scan at an adaptive α, and the advice on a fixed one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from benchmarks.single_cells import planted_cells, recovery
from metafeatures import InputError, OmicportWarning, find_attractor, scan_attractors
from omicport import load_scan, save_scan

pytestmark = pytest.mark.filterwarnings("ignore::metafeatures.discovery.advice.Advice")


def recovered(planted, scan):
    return recovery(planted, [np.argsort(-attractor.mi) for attractor in scan])


@pytest.fixture(scope="module")
def faint():
    return planted_cells(genes=600, cells=1500, density=0.1, programmes=3, seed=4, effect=0.25)


def test_faint_programmes_are_each_listed_once_where_alpha_5_finds_none(faint):
    with pytest.warns(OmicportWarning, match="stayed alone.*adaptive"):
        assert not scan_attractors(faint.values)
    scan = scan_attractors(faint.values, alpha="adaptive")
    assert len(scan) == 3
    assert recovered(faint, scan).min() >= 0.9
    assert [each.strength for each in scan] == sorted((each.strength for each in scan), reverse=True)


@pytest.mark.parametrize("seed", [1, 2])
def test_programmes_of_under_ten_genes_are_all_found(seed):
    """Their strength, the 10th highest MI, is that of a gene outside them."""
    rng = np.random.default_rng(seed)
    rates = np.tile(rng.gamma(1, 1, (100, 1)), 1000)
    rates[:48] = 0.05
    for module in range(6):
        rates[8 * module : 8 * (module + 1), 150 * module : 150 * (module + 1)] = 1
    scan = scan_attractors(sparse.csr_array(np.log1p(rng.poisson(rates))), alpha="adaptive")
    assert sorted(each.mi.argmax() // 8 for each in scan) == list(range(6))


def test_noise_and_a_single_odd_cell_give_nothing():
    X = np.log1p(np.random.default_rng(0).poisson(0.05, (500, 400)))
    X[:20] = 0
    X[:20, 7] = 2
    with pytest.warns(OmicportWarning, match="No seed gave a programme"):
        assert not scan_attractors(sparse.csr_array(X), alpha="adaptive")
    assert not scan_attractors(sparse.csr_array(X), alpha="adaptive", seeds=["Var1"])


def test_seeds_give_the_attractors_of_find_attractor(planted):
    seeds = [f"g{row}" for rows in planted.programmes[:2] for row in rows[:2]]
    scan = scan_attractors(planted.labelled, alpha="adaptive", seeds=seeds)
    assert sorted(sorted(each.seeds) for each in scan) == sorted([sorted(seeds[:2]), sorted(seeds[2:])])
    assert scan.seeds["outcome"].value_counts().to_dict() == {"untried": 396, "found": 2, "duplicate": 2}
    for attractor in scan:
        alone = find_attractor(planted.labelled, attractor.seed, alpha="adaptive")
        assert attractor.alpha == alone.alpha
        assert_array_equal(attractor.mi, alone.mi)


def test_a_subset_scouts_and_all_the_cells_confirm():
    planted = planted_cells(genes=300, cells=24_000, density=0.03, programmes=2, seed=5)
    scan = scan_attractors(planted.values, alpha="adaptive")
    assert len(scan) == 2
    assert recovered(planted, scan).min() >= 0.95
    for attractor in scan:
        assert_allclose(
            find_attractor(planted.values, attractor.metagene, alpha=attractor.alpha).mi, attractor.mi, 0, 2e-3
        )


def test_threads_resuming_and_saving_change_nothing(faint, tmp_path):
    journal = []
    scan = scan_attractors(faint.values, alpha="adaptive", journal=journal)
    save_scan(scan, tmp_path / "cells.scan")
    resumed = scan_attractors(faint.values, alpha="adaptive", journal=journal[:2], n_jobs=2)
    for other in (resumed, load_scan(tmp_path / "cells.scan")):
        assert other.alpha == "adaptive"
        assert other.to_frame().equals(scan.to_frame())
        assert_array_equal([each.metagene for each in other], [each.metagene for each in scan])


def test_a_gene_that_holds_most_of_the_weight_is_named(faint):
    seed = f"g{faint.programmes[0][0]}"
    with pytest.warns(OmicportWarning, match=f"most of the weight.*'{seed}'.*lower α"):
        find_attractor(faint.labelled, seed)


def test_cafrs_scan_has_one_alpha(planted):
    with pytest.raises(InputError, match="one α"):
        scan_attractors(planted.values, alpha="adaptive", method="cafr")


@pytest.mark.filterwarnings("ignore")
def test_each_blood_cell_type_has_an_attractor():
    from sklearn.metrics import roc_auc_score

    cells = pytest.importorskip("scanpy").datasets.pbmc68k_reduced()
    scan = scan_attractors(cells.raw, alpha="adaptive")
    for pattern in ("CD4|CD8", r"CD19\+ B", r"CD56\+ NK", r"CD14\+ Monocyte", "Dendritic"):
        of_type = cells.obs["bulk_labels"].str.match(pattern)
        assert max(roc_auc_score(of_type, attractor.metagene) for attractor in scan) >= 0.9, pattern
