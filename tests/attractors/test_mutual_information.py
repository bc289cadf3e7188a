import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.yardstick import StoredBasis
from metafeatures import mutual_information
from omicport.parity.tolerances import DIRECT, ITERATED


@given(
    seed=st.integers(0, 2**32),
    genes=st.integers(1, 40),
    samples=st.sampled_from([2, 3, 7, 159, 160, 161, 500]),
    splines=st.sampled_from([(6, 3), (2, 1), (5, 1), (6, 2), (4, 3), (8, 4), (25, 5), (12, 8), (100, 3)]),
    decimals=st.sampled_from([0, 1, 15]),
)
def test_agrees_with_scipys_splines(seed, genes, samples, splines, decimals):
    rng = np.random.default_rng(seed)
    vector, *rows = np.round(rng.gamma(2, size=(genes + 1, samples)), decimals)
    X = np.array([row for row in rows if np.ptp(row)])
    assume(len(X) and np.ptp(vector))
    bins, order = splines
    if order == 1:  # a value on a knot belongs to the bin above, and linspace misplaces some knots by a bit
        X, vector = X + rng.normal(0, 1e-6, X.shape), vector + rng.normal(0, 1e-6, samples)
    ours, theirs = mutual_information(X, vector, bins=bins, order=order), StoredBasis(X, *splines).information(vector)
    tolerance = DIRECT if splines == (6, 3) else ITERATED
    assert_allclose(np.abs(ours), np.abs(theirs), atol=tolerance, rtol=0)
    clear = np.abs(np.corrcoef(vector, X)[0, 1:]) > 1e-6
    assert_allclose(ours[clear], theirs[clear], atol=tolerance, rtol=0)


@pytest.mark.parametrize("normalize", [True, False])
def test_constant_vectors_have_exactly_no_information(normalize):
    X = np.array([[0.1] * 5, [1, 2, 3, 4, 6]])
    assert mutual_information(X, X[1], normalize=normalize)[0] == 0
    assert_array_equal(mutual_information(X, X[0], normalize=normalize), [0, 0])


@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e12, 1e140])
def test_scale_changes_nothing(two_modules, scale):
    expected = mutual_information(two_modules, two_modules.loc["g0"])
    assert_allclose(
        mutual_information(two_modules * scale, two_modules.loc["g0"] * scale), expected, atol=DIRECT, rtol=0
    )


def test_a_series_is_matched_by_sample_id(two_modules):
    vector = two_modules.loc["g0"]
    pd.testing.assert_series_equal(
        mutual_information(two_modules, vector[::-1]), mutual_information(two_modules, vector)
    )
    with pytest.raises(ValueError, match="lacks 's0'"):
        mutual_information(two_modules, vector[1:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vector": [1, 2]}, "one value for each of the 3 samples"),
        ({"vector": [1, np.nan, 2]}, "vector: 1 value is missing"),
        ({"bins": 3}, "must be less than bins"),
        ({"bins": 6.5}, "bins must be a whole number"),
        ({"bins": 40, "order": 6}, "Use at most 16"),
        ({"X": [[1, np.inf, 2]]}, r"infinite \(first: gene 0, sample 1\)"),
        ({"X": [[1, 1e300, 2]]}, "Rescale"),
        ({"X": [[1], [2]]}, "has 1 sample"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        mutual_information(**{"X": [[1, 2, 3]], "vector": [1, 2, 4]} | arguments)
