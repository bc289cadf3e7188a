import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from metafeatures import find_attractor, scan_attractors, scan_local_attractors
from omicport.parity.tolerances import DIRECT, ITERATED


@pytest.mark.parametrize("options", [{}, {"rank_based": True}, {"similarity": "correlation"}])
def test_an_attractor_describes_itself(two_modules, options):
    attractor = find_attractor(two_modules, "g3", **options)
    assert set(attractor.top_genes(12).index) == set(two_modules.index[:12])
    assert (attractor.seed, attractor.converged, attractor.dominated) == ("g3", True, False)
    assert attractor.strength == np.sort(attractor.mi)[-10]
    assert np.abs(attractor.weights).sum() == pytest.approx(1)
    assert_allclose(attractor.weights @ two_modules, attractor.metagene, atol=DIRECT, rtol=0)
    assert attractor.top_genes(1).index[0] in repr(attractor)
    assert_array_equal(find_attractor(two_modules, two_modules.loc["g3"][::-1], n_jobs=2, **options).mi, attractor.mi)


def test_a_lone_gene_dominates(two_modules):
    assert find_attractor(two_modules, "g20").dominated


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": "g100"}, "nearest spellings are 'g10'"),
        ({"seed": np.ones(100)}, "same value in every sample"),
        ({"seed": np.arange(100), "alpha": "adaptive"}, "must be a gene's name"),
        ({"alpha": "auto"}, "alpha must be a finite number"),
        ({"similarity": "spearman"}, "'mi' or 'correlation'"),
        ({"similarity": "correlation", "rank_based": True}, "mutual information only"),
        ({"n_jobs": 0}, "must not be 0"),
    ],
)
def test_bad_input_is_explained(two_modules, arguments, message):
    with pytest.raises(ValueError, match=message):
        find_attractor(two_modules, **{"seed": "g0"} | arguments)


def test_cafrs_scan_accounts_for_every_seed(two_modules):
    steps = []
    scan = scan_attractors(two_modules, method="cafr", progress=lambda *step: steps.append(step))
    assert [attractor.seed for attractor in scan] == ["g0", "g30"]
    assert scan.seeds.index.equals(two_modules.index)
    assert set(scan.seeds["outcome"][12:30]) == {"dominated"}
    assert set(scan.seeds["outcome"][1:12]) <= {"skipped", "duplicate"}
    assert steps == sorted(steps)
    assert steps[-1] == (60, 60)
    table = scan.to_frame(top=3)
    assert table["gene"].tolist() == [gene for attractor in scan for gene in attractor.top_genes(3).index]
    assert table["weight"][0] == scan[0].weights.max()


def test_a_constant_row_changes_nothing(leukemia):
    X = leukemia[:150]
    with_flat = pd.concat([pd.DataFrame(0.1, ["flat"], X.columns), X])
    plain, padded = scan_attractors(X), scan_attractors(with_flat)
    assert padded.seeds["outcome"].tolist() == ["constant", *plain.seeds["outcome"]]
    assert_allclose([each.mi[1:] for each in padded], [each.mi for each in plain], atol=ITERATED, rtol=0)


def test_a_scan_of_nothing_but_constants_is_empty():
    scan = scan_attractors(np.ones((4, 5)))
    assert (len(scan), len(scan.to_frame())) == (0, 0)


@pytest.fixture
def genome(two_modules):
    return pd.DataFrame({"Chromosome": np.repeat(["chr1", "chr2"], 30), "Start": np.arange(60) % 30}, two_modules.index)


def test_local_attractors_stay_on_their_chromosome_whatever_the_table_order(two_modules, genome):
    regions = scan_local_attractors(two_modules, genome)
    assert {region.chromosome for region in regions} == {"chr1", "chr2"}
    for region in regions:
        assert set(genome.loc[list(region.genes), "Chromosome"]) == {region.chromosome}
        assert region.score == region.mi[4]
    assert scan_local_attractors(two_modules[::-1], genome.sort_values("Start"), n_jobs=2) == regions


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda genome: genome.drop(columns="Start"), "columns chromosome and start"),
        (lambda genome: genome.rename(index={"g1": "g0"}), "more than once: 'g0'"),
        (lambda genome: genome.rename(index="other {}".format), "Only 0 genes"),
        (lambda genome: genome.assign(Start=np.nan), "no position for 'g0'"),
    ],
)
def test_a_bad_genome_is_explained(two_modules, genome, damage, message):
    with pytest.raises(ValueError, match=message):
        scan_local_attractors(two_modules, damage(genome))
