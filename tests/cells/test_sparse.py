"""Sparse input gives the dense results, and is never made dense."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from benchmarks.single_cells import planted_cells
from metafeatures import (
    InputError,
    MetageneTransformer,
    find_attractor,
    metafeatures,
    mutual_information,
    project,
    scan_attractors,
)
from omicport.parity.tolerances import CAFR_STOP, DIRECT, ITERATED

pytestmark = pytest.mark.filterwarnings("ignore::metafeatures.discovery.advice.Advice")

# MI ignores a shift, and a matrix without zeros is sure to take the dense path.
SHIFT = 0.5**10


def close(actual, expected, tolerance):
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def awkward():
    """A programme in rows 0 to 14, and genes that are empty, constant, negative, of both signs, and never 0."""
    rng = np.random.default_rng(0)
    X = rng.poisson(0.1, (45, 300)).astype(float)
    X[:15] += rng.poisson(3 * (rng.random(300) < 0.3), (15, 300))
    X = np.log1p(X).astype(np.float32).astype(float)
    X[20], X[21], X[22] = 0, 2, -X[3]
    X[23, ::2] *= -1
    X[24] = 1000 + X[4].round()
    return X


@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array", "lil_matrix", "dok_array", "bsr_array"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_format_gives_the_dense_information(awkward, kind, dtype):
    mi = mutual_information(getattr(sparse, kind)(awkward.astype(dtype)), awkward[0])
    close(mi, mutual_information(awkward + SHIFT, awkward[0]), DIRECT)
    assert mi[20] == mi[21] == 0


@pytest.mark.parametrize(("bins", "order"), [(4, 1), (3, 2), (8, 4), (13, 3)])
@pytest.mark.parametrize("normalize", [True, False])
def test_other_splines(awkward, bins, order, normalize):
    options = {"bins": bins, "order": order, "normalize": normalize}
    expected = mutual_information(awkward + SHIFT, awkward[1], **options)
    close(mutual_information(sparse.csr_array(awkward), awkward[1], **options), expected, ITERATED)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(float, st.tuples(st.integers(1, 20), st.integers(2, 40)), elements=st.integers(-4, 4), fill=st.just(0.0)))
def test_any_small_matrix(X):
    vector = np.sin(np.arange(X.shape[1]))
    close(mutual_information(sparse.csr_array(X), vector), mutual_information(X + SHIFT, vector), DIRECT)


def test_duplicates_and_explicit_zeros_count_as_scipy_says_and_stay_in_place():
    values, columns = np.array([1.0, 2, 0, 3, 0, 5, -5]), np.array([3, 1, 0, 3, 2, 1, 1])
    X = sparse.csr_array((values.copy(), columns.copy(), [0, 4, 7]), shape=(2, 5))
    expected = mutual_information([[0, 2, 0, 4, 0], [0, 0, 0, 0, 0]], [1, 2, 3, 9, 4])
    close(mutual_information(X, [1, 2, 3, 9, 4]), expected, DIRECT)
    assert_array_equal(X.data, values)
    assert_array_equal(X.indices, columns)


def test_indices_outside_the_shape_are_refused():
    X = sparse.csr_array(([1.0, 2.0], [0, 7], [0, 1, 2]), shape=(2, 3))
    with pytest.raises(InputError, match="damaged sparse matrix"):
        mutual_information(X, [1, 2, 3])


def test_counts_and_sparse_tables(awkward):
    counts = np.expm1(awkward[:15]).round().astype(np.uint8)
    table = pd.DataFrame.sparse.from_spmatrix(sparse.csr_matrix(counts), index=list("abcdefghijklmno"))
    mi = mutual_information(table, counts[0])
    assert list(mi.index) == list(table.index)
    close(mi, mutual_information(counts + SHIFT, counts[0]), DIRECT)


@pytest.mark.parametrize(("value", "fault"), [(np.nan, "missing"), (np.inf, "infinite")])
def test_a_faulty_value_is_placed(value, fault):
    X = sparse.csc_array(np.array([[1, 0, 0], [0, 0, 0], [0, value, 2]], dtype=np.float32))
    with pytest.raises(InputError, match=f"1 value is {fault}.*gene 2, sample 1"):
        mutual_information(X, [1, 2, 3])


@pytest.mark.parametrize("options", [{}, {"rank_based": True}, {"similarity": "correlation"}, {"alpha": "adaptive"}])
def test_find_attractor(awkward, options):
    found = find_attractor(sparse.csr_array(awkward), "Var1", **options)
    expected = find_attractor(awkward + SHIFT, "Var1", **options)
    assert found.converged == expected.converged
    close(found.mi, expected.mi, CAFR_STOP)


def test_metafeatures(awkward):
    options = {"Start": ["Var1", "Var31"], "ReturnUnique": False}
    found, expected = metafeatures(sparse.csr_array(awkward), **options), metafeatures(awkward + SHIFT, **options)
    close(found.W, expected.W, ITERATED)
    close(found.M, expected.M - SHIFT, ITERATED)


@pytest.mark.parametrize("options", [{}, {"method": "cafr"}, {"alpha": "adaptive"}])
def test_scans(awkward, options):
    found, expected = scan_attractors(sparse.csr_array(awkward), **options), scan_attractors(awkward + SHIFT, **options)
    assert len(found) == len(expected) > 0
    close([each.mi for each in found], [each.mi for each in expected], CAFR_STOP)


def test_scouts_that_read_only_a_seeds_own_cells_find_the_dense_attractors():
    X = planted_cells(genes=1100, cells=300, density=0.1, programmes=3, seed=2).values
    found, expected = scan_attractors(X), scan_attractors(X.astype(float).toarray() + SHIFT)
    assert len(found) == len(expected) >= 3
    close([each.mi for each in found], [each.mi for each in expected], CAFR_STOP)
    assert (found.seeds["attractor"] == expected.seeds["attractor"]).mean() >= 0.99


def test_transformer_and_projection(awkward):
    cells = sparse.csr_array(awkward.T)
    scores = MetageneTransformer(seeds=["Var1"]).fit(cells[:200]).transform(cells[200:])
    expected = MetageneTransformer(seeds=["Var1"]).fit(awkward.T[:200] + SHIFT).transform(awkward.T[200:])
    close(scores, expected, CAFR_STOP)
    close(project(cells.T, ["Var1", "Var23"]).scores, [awkward[[0, 22]].mean(axis=0)], DIRECT)


@pytest.fixture(scope="module")
def many_cells():
    """Enough for several tiles of cells, and for threads to share the work."""
    return planted_cells(genes=600, cells=21_000, density=0.03, programmes=2, seed=1)


def test_results_do_not_depend_on_threads_or_on_other_runs(many_cells):
    seeds = [f"Var{row + 1}" for rows in many_cells.programmes for row in rows[:6]]

    def run(starts, parallel):
        options = {"MaxIter": 2, "UseParallel": parallel}
        with pytest.warns(match="did not converge"):
            return metafeatures(many_cells.values, Start=starts, ReturnUnique=False, Options=options).M

    together = run(seeds, False)
    assert_array_equal(run(seeds, True), together)
    assert_array_equal(run(seeds[7:8], True), together[7:8])
    assert_array_equal(run(seeds[2:5], False), together[2:5])


def test_many_cells_give_the_dense_information(many_cells):
    X, vector = many_cells.values[:64], many_cells.activities[0]
    close(mutual_information(X, vector), mutual_information(X.astype(float).toarray() + SHIFT, vector), DIRECT)


def test_a_search_takes_less_than_twice_the_memory_of_its_input(many_cells):
    X, seed = many_cells.values.tocsc(), f"Var{many_cells.programmes[0][0] + 1}"
    find_attractor(X[:, :500], seed)  # compiles
    tracemalloc.start()
    find_attractor(X, seed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * (X.data.nbytes + X.indices.nbytes)
