import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat, savemat

from metafeatures import Reading, metafeatures
from omicport.parity.tolerances import DIRECT

SEEDS = ["g0", "g30"]


def test_every_syntax_gives_the_same_outputs(two_modules):
    X, G = two_modules.to_numpy(), list(two_modules.index)
    start = np.eye(60)[:, [0, 30]]
    M, W, GSorted, GSortedInd = metafeatures(X, G, Start=start)
    assert (M.shape, W.shape) == ((2, 100), (60, 2))
    assert_array_equal(np.array(G)[GSortedInd], GSorted)
    assert (np.diff(np.take_along_axis(W, GSortedInd, axis=0), axis=0) <= 0).all()
    assert set(GSorted[:12, 0]) == set(G[:12])
    for result in (
        metafeatures(two_modules, start=start),
        metafeatures(two_modules, START=SEEDS, options={"maxiter": 100.0}),
        metafeatures(X, np.array(G)[:, None], Start=pd.Index(SEEDS)),
        metafeatures(two_modules, Start=pd.DataFrame(7 * start, G)[::-1]),
    ):
        assert result.starts == SEEDS
        for ours, expected in zip(result[:3], (M, W, GSorted), strict=True):
            assert_array_equal(ours, expected)


def test_unnamed_genes_count_from_one_and_ties_keep_row_order(two_modules):
    result = metafeatures(two_modules.to_numpy(), Alpha=0)
    assert result.GSorted[:3, 0].tolist() == ["Var1", "Var2", "Var3"]
    assert_allclose(result.M[0], two_modules.mean(), atol=DIRECT, rtol=0)


@pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")
@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(1, 50), st.integers(2, 30), st.sampled_from([0, 0.5, 2.5, 5, 17, 2000]))
def test_results_are_weighted_means_and_never_nan(seed, genes, samples, alpha):
    X = np.random.default_rng(seed).poisson(1, (genes, samples))
    M, W = metafeatures(X, Alpha=alpha, Replicates=3, Options={"Streams": seed})[:2]
    assert (W >= 0).all()
    assert_allclose(W.sum(axis=0), 1, atol=DIRECT, rtol=0)
    assert_allclose(M, W.T @ X, atol=DIRECT, rtol=0)


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype(np.int16),
        lambda X: X.astype(np.float32),
        lambda X: X.astype(">f8"),
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        np.asfortranarray,
        np.ndarray.tolist,
        read_only,
    ],
)
def test_types_and_layouts_give_the_result_of_their_values(two_modules, convert):
    X = (10 * two_modules).round().to_numpy()
    data = convert(X.copy())
    assert_array_equal(metafeatures(data, Start="Var1").W, metafeatures(X, Start="Var1").W)
    assert_array_equal(np.asarray(data, dtype=float), X)


@pytest.mark.parametrize("size", [1e-320, 1e308])
def test_the_size_of_a_start_does_not_matter(two_modules, size):
    assert_array_equal(*(metafeatures(two_modules, Start=np.full(60, each)).W for each in (size, 1)))


def test_random_starts_follow_streams(two_modules):
    def weights(streams):
        return metafeatures(two_modules, Replicates=3, ReturnUnique=False, Options={"Streams": streams}).W

    assert_array_equal(weights(1), weights(np.random.default_rng(1)))
    assert not np.array_equal(weights(1), weights(2))


def test_a_dropped_start_is_reported_once(two_modules):
    with pytest.warns(UserWarning, match=r"2 runs of 4 \('g1', 'g2'\) repeated an earlier result") as caught:
        result = metafeatures(two_modules, Start=["g0", "g1", "g2", "g30"])
    assert len(caught) == 1
    assert result.starts == SEEDS
    assert result.runs["metafeature"].tolist() == [0, 0, 0, 1]
    assert len(metafeatures(two_modules, Start=["g0", "g1"], ReturnUnique=False).M) == 2


def test_the_highest_unique_tolerance_drops_only_equal_results(two_modules):
    with pytest.warns(UserWarning, match="1 run of 3"):
        result = metafeatures(two_modules, Start=["g0", "g0", "g30"], UniqueTolerance=1)
    assert result.starts == SEEDS


def test_max_iter_returns_the_last_iterate_with_one_warning(two_modules, capsys):
    with pytest.warns(UserWarning, match=r"did not converge within MaxIter \(2\)") as caught:
        result = metafeatures(two_modules, Start=SEEDS, Options={"MaxIter": 2, "Display": "iter"})
    assert len(caught) == 1
    assert result.runs[["iterations", "converged"]].to_numpy().tolist() == [[2, False]] * 2
    assert capsys.readouterr().out.count("iteration") == 4


def test_a_constant_seed_gives_nothing_and_the_rest_go_on(two_modules):
    two_modules.loc["flat"] = 0.1
    with pytest.warns(UserWarning, match=r"\('flat'\) gave no result"):
        result = metafeatures(two_modules, Start=["flat", "g0"])
    assert result.runs["outcome"].tolist() == ["constant", "kept"]
    assert result.W[-1, 0] == 0
    with pytest.warns(UserWarning, match="gave no result"):
        assert [output.shape for output in metafeatures(np.ones((3, 4)))] == [(0, 4), (3, 0), (3, 0), (3, 0)]


@pytest.mark.parametrize(("scaling", "measure"), [("norm", np.linalg.norm), ("max", np.max)])
def test_another_scaling_rescales_both_outputs(two_modules, scaling, measure):
    M, W = metafeatures(two_modules, Start="g0", reading=Reading(scaling=scaling))[:2]
    assert measure(W) == pytest.approx(1)
    assert_allclose(M, W.T @ two_modules.to_numpy(), atol=DIRECT, rtol=0)


def test_many_starts_give_the_same_result_on_any_number_of_threads(leukemia):
    with warnings.catch_warnings(action="ignore"):
        one, many = (metafeatures(leukemia, Start="robust", Options={"UseParallel": each}) for each in (False, True))
    assert_array_equal(one.W, many.W)
    pd.testing.assert_frame_equal(one.runs, many.runs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"Alpha": -1}, "Alpha must be a finite number of at least 0"),
        ({"Alpha": 3, "alpha": 4}, "Alpha is given twice"),
        ({"MaxIter": 3}, "go in Options="),
        ({"Options": {"Iterations": 3}}, "Options has no option 'Iterations'"),
        ({"Options": {"Display": "final"}}, "Display must be"),
        ({"Options": {"Streams": "mt19937"}}, "Streams must be"),
        ({"Options": 3}, "Options must be a dict"),
        ({"ReturnUnique": "false"}, "ReturnUnique must be True or False"),
        ({"UniqueTolerance": 1.5}, "from 0 to 1"),
        ({"Replicates": 2, "Start": "robust"}, "Replicates applies only"),
        ({"Replicates": 10**12}, "GB of memory"),
        ({"Start": "G0"}, "nearest spellings are 'g0'"),
        ({"Start": np.ones((100, 2))}, "one row for each of the 60 genes"),
        ({"Start": {"g0", "g30"}}, "a list of gene names.*It is a set"),
        ({"Start": np.zeros(60)}, "all zeros"),
        ({"Start": -np.eye(60)}, "negative, infinite or missing weight for 'g0'"),
        ({"Start": pd.Series({"g0": 1.0})}, "lacks 'g1'"),
        ({"G": ["a", "b"]}, "one name for each of the 60 rows"),
        ({"G": list(range(1, 61))}, "G differs from the names"),
    ],
)
def test_bad_options_are_explained(two_modules, arguments, message):
    with pytest.raises(ValueError, match=message):
        metafeatures(two_modules, **arguments)


@pytest.mark.parametrize("names", [(), (None,)])
def test_matlabs_name_value_pairs_are_shown_their_python_form(two_modules, names):
    with pytest.raises(ValueError, match="write start="):
        metafeatures(two_modules, *names, "start", np.ones(60))


def test_missing_values_are_counted_and_knnimpute_is_named(two_modules):
    two_modules.iloc[3:5, 7] = np.nan
    with pytest.raises(ValueError, match=r"2 values are missing.*gene g3, sample s7.*knnimpute"):
        metafeatures(two_modules)


@pytest.mark.parametrize("kind", [object, str, bytes])
def test_names_as_scipy_loads_them(two_modules, tmp_path, kind):
    names = np.array(list(two_modules.index), dtype=kind)
    savemat(tmp_path / "names.mat", {"G": names})
    G = names if kind is bytes else loadmat(tmp_path / "names.mat")["G"]
    result = metafeatures(two_modules.to_numpy(), G, Start=SEEDS)
    assert_array_equal(result.GSorted, metafeatures(two_modules, Start=SEEDS).GSorted)
