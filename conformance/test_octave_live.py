"""``metafeatures`` and ``knnimpute`` against the Octave oracle, on inputs that no recording holds."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from metafeatures import Reading, knnimpute, metafeatures
from omicport.parity.tolerances import DIRECT, ITERATED

pytestmark = pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")

STYLES = {
    "continuous": lambda values: values,
    "rounded": lambda values: values.round(1),
    "tied": lambda values: values.round(),
    "zeros": lambda values: values.round(2).clip(min=0),
}
SEEDS = st.integers(0, 2**32)
READINGS = st.builds(
    lambda splines, scaling, stop_on: Reading(*splines, scaling, stop_on),
    st.sampled_from([(6, 3), (6, 2), (10, 3), (8, 4), (4, 1)]),
    st.sampled_from(["sum", "none", "norm", "max"]),
    st.sampled_from("WM"),
)


@st.composite
def matrices(draw, genes, samples):
    """Genes that follow one of three factors, of which one may be constant and one a copy."""
    rng, genes, samples = np.random.default_rng(draw(SEEDS)), draw(genes), draw(samples)
    values = rng.normal(size=(genes, samples)) + 2 * rng.normal(size=(3, samples))[rng.integers(3, size=genes)]
    if draw(st.booleans()):
        values[rng.integers(genes)] = 1
    if draw(st.booleans()):
        values[rng.integers(genes)] = values[0]
    return STYLES[draw(st.sampled_from(list(STYLES)))](values)


def is_stable(X, result, **options):
    """Whether ``result`` survives a nudge to X. If not, rounding decides it, and no two implementations need agree.

    That happens where a covariance is 0 on paper, and in a run that never settles, which can be chaotic.
    """
    nudge = 1e-13 * np.random.default_rng(0).normal(size=X.shape) * np.ptp(X, axis=1, keepdims=True)
    others = (metafeatures(nudged, **options) for nudged in (X + nudge, X - nudge))
    return all(other.runs.equals(result.runs) and np.allclose(other.M, result.M, 0, ITERATED) for other in others)


def compare_metafeatures(octave, X, start, reading, alpha=5, unique=True, most=100):
    options = {"Start": start, "Alpha": float(alpha), "ReturnUnique": unique, "Options": {"MaxIter": float(most)}}
    result = metafeatures(X, reading=reading, **options)
    assume(is_stable(X, result, reading=reading, **options))
    code = """
        global READING; READING = reading;
        [M, W, ~, order, runs] = metafeatures(X, 'Start', Start, 'Alpha', Alpha, 'ReturnUnique', ReturnUnique, ...
                                              'Options', Options);
        kept = runs.kept; iterations = runs.iterations;
    """
    fields = vars(reading) | {"bins": float(reading.bins), "order": float(reading.order)}
    expected = octave(code, "M", "W", "order", "kept", "iterations", X=X, reading=fields, **options)

    kept = expected["kept"].ravel() == 1
    assert_array_equal(result.runs["outcome"] == "kept", kept)
    assert_array_equal(result.runs["iterations"][kept], expected["iterations"].ravel()[kept])
    assert_allclose(result.M, expected["M"], rtol=0, atol=ITERATED)
    assert_allclose(result.W, expected["W"], rtol=0, atol=ITERATED)
    # Weights that are equal on paper may be sorted either way.
    ours, theirs = (
        np.take_along_axis(result.W, rows, 0) for rows in (result.GSortedInd, expected["order"].astype(int) - 1)
    )
    assert_allclose(ours, theirs, rtol=0, atol=ITERATED)


@settings(max_examples=40)
@given(
    X=matrices(st.integers(1, 12), st.integers(2, 30)),
    alpha=st.sampled_from([0, 1, 2.5, 5, 10]),
    unique=st.booleans(),
    most=st.sampled_from([1, 3, 100]),
)
def test_a_start_from_every_gene(octave, X, alpha, unique, most):
    compare_metafeatures(octave, X, "robust", Reading(), alpha, unique, most)


@settings(max_examples=3)
@given(X=matrices(st.integers(35, 45), st.integers(20, 60)))
def test_runs_stopped_early_change_no_result(octave, X):
    compare_metafeatures(octave, X, "robust", Reading())


@settings(max_examples=40)
@given(X=matrices(st.integers(1, 30), st.integers(2, 40)), seed=SEEDS, reading=READINGS)
def test_weighted_starts_under_every_reading(octave, X, seed, reading):
    compare_metafeatures(octave, X, np.random.default_rng(seed).random((len(X), 2)) ** 8, reading)


def compare_knnimpute(octave, X, seed, k, **options):
    rng = np.random.default_rng(seed)
    gappy = rng.normal(size=(6, X.shape[1]))
    gappy[rng.random(gappy.shape).argsort(axis=1) <= rng.integers(X.shape[1], size=(6, 1))] = np.nan  # one to all
    data = np.insert(X, rng.integers(len(X) + 1, size=6), gappy, axis=0)
    pairs = "".join(f", '{name}', {name}" for name in options)
    expected = octave(f"filled = knnimpute(data, k{pairs});", "filled", data=data, k=float(k), **options)["filled"]
    assert_allclose(knnimpute(data, k, **options), expected, rtol=0, atol=DIRECT)


@settings(max_examples=100)
@given(
    X=matrices(st.integers(1, 9), st.integers(2, 12)),
    seed=SEEDS,
    k=st.integers(1, 5),
    distance=st.sampled_from(["euclidean", "squaredeuclidean", "cityblock", "chebychev", "hamming", "jaccard"]),
    average=st.sampled_from(["distances", "weights", "median"]),
)
def test_knnimpute_with_ties(octave, X, seed, k, distance, average):
    options = {"distances": {}, "weights": {"Weights": np.arange(k, 0.0, -1)}, "median": {"Median": True}}[average]
    compare_knnimpute(octave, X, seed, k, Distance=distance, **options)


@pytest.mark.parametrize(
    ("distance", "argument"),
    [
        ("seuclidean", None),
        ("seuclidean", np.arange(1.0, 7)),
        ("mahalanobis", None),
        ("mahalanobis", np.eye(6) + 0.5),
        ("minkowski", None),
        ("minkowski", 3.0),
        ("cosine", None),
        ("correlation", None),
        ("spearman", None),
    ],
)
@settings(max_examples=8)
@given(seed=SEEDS, k=st.integers(1, 4))
def test_knnimpute_by_other_distances(octave, distance, argument, seed, k):
    # No ties: these formulas are equal on paper only, so each would break a tie by its own rounding.
    X = np.random.default_rng(seed).normal(size=(6, 12))
    options = {} if argument is None else {"DistArgs": argument}
    compare_knnimpute(octave, X, seed, k, Distance=distance, **options)
