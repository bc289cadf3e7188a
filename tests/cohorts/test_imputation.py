import warnings

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from metafeatures import knnimpute
from omicport.parity.tolerances import DIRECT
from omicport_core.errors import InputError, OmicportWarning

# The other columns are 1, 2, 4 and 4 away from the first.
LINE = np.array([[0, 1, 2, 4, -4], [nan, 10, 20, 40, 80], [nan, nan, 2, 4, 6]])


def gappy(shape, seed=0):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=shape).round(2)
    data[5:][rng.random(data[5:].shape) < 0.2] = nan
    return data


def test_published_examples():
    assert knnimpute([[1, 2, 5], [4, 5, 7], [nan, -1, 8], [7, 6, 0]])[2, 0] == -1
    assert knnimpute([[nan, 2, 1], [3, nan, 1], [1, 8, nan], [1, 1, 1]]).diagonal().tolist() == [1.5, 2, 4.5]


@pytest.mark.parametrize(
    ("k", "options", "expected"),
    [
        (1, {}, [10, 2]),
        (2, {}, [20 / 1.5, 2]),
        (2.5, {}, [25, 3.5]),
        (0, {}, [10, 2]),
        (2, {"Weights": [], "DistArgs": [], "Distance": ""}, [20 / 1.5, 2]),
        (3, {"Weights": [2, 1, 1]}, [25, 3.5]),
        (3, {}, [25, 3.5]),
        (10**30, {}, [25, 3.5]),
        (2, {"Weights": [1, 3]}, [17.5, 2]),
        (3, {"median": True}, [30, 4]),
        (2, {"DISTANCE": "SquaredEuclidean"}, [12, 2]),
        (1, {"Distance": lambda one, every, sign: 5 + sign * every[:, 0], "DistArgs": (-1,)}, [40, 4]),
    ],
)
def test_neighbours_and_their_weights(k, options, expected):
    assert_allclose(knnimpute(LINE, k, **options)[1:, 0], expected, rtol=0, atol=DIRECT)


def test_a_window_that_slides_keeps_the_weights_of_the_nearest_columns():
    data = [[0, 1, 2, 4, -4], [nan, nan, nan, 10, 40]]
    # The window is the columns at 2, 4 and 4, and its weights are 1/1, 1/2 and 1/4.
    assert knnimpute(data, 2)[1, 0] == pytest.approx((10 / 2 + 40 / 4) / (1 / 2 + 1 / 4), abs=DIRECT)


def test_weights_are_ignored_for_a_median():
    with pytest.warns(OmicportWarning, match="Weights do not apply to a median"):
        assert_array_equal(knnimpute(LINE, 3, Weights=[9, 1, 1], Median=True), knnimpute(LINE, 3, Median=True))


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("k", [1, 4])
def test_the_quick_euclidean_search_finds_the_same_neighbours_and_ties(k, offset):
    rng = np.random.default_rng(1)
    data = rng.integers(4, size=(30, 150)) / 10 + offset
    data[4:][rng.random((26, 150)) < np.linspace(0, 0.98, 26)[:, None]] = nan
    data[4:, 0] = nan

    def plainly(one, every):
        return np.sqrt(sum((column - value) ** 2 for value, column in zip(one, every.T, strict=True)))

    with warnings.catch_warnings(action="ignore", category=OmicportWarning):
        assert_array_equal(knnimpute(data, k), knnimpute(data, k, Distance=plainly))


def test_columns_at_distance_zero_share_all_the_weight():
    assert knnimpute([[1e8, 1e8, 1e8, 1e8 + 1e-7], [nan, 1, 3, 100]], 3)[1, 0] == 2


def test_a_constant_column_has_no_correlation_and_is_no_neighbour():
    data = [[1, 0.1, 3], [2, 0.1, 2], [3, 0.1, 1], [nan, 5, 7]]
    assert knnimpute(data, Distance="correlation")[3, 0] == 7


def test_a_value_that_no_neighbour_has_stays_missing():
    data = pd.DataFrame([[1, 2], [nan, nan], [nan, 3]], ["a", "b", "c"], ["x", "y"])
    with pytest.warns(OmicportWarning, match="2 values stay NaN.*row b, column x"):
        pd.testing.assert_frame_equal(knnimpute(data), data.fillna({"x": pd.Series({"c": 3.0})}).astype(float))


def test_many_columns_are_filled_as_a_few_are():
    data = gappy((8, 1100))
    filled = knnimpute(data)
    for row, column in np.argwhere(np.isnan(data)):
        distances = np.sqrt(((data[:5] - data[:5, [column]]) ** 2).sum(axis=0)) + 0 * data[row]
        nearest = data[row, distances == np.nanmin(distances)]
        assert nearest.min() - DIRECT <= filled[row, column] <= nearest.max() + DIRECT


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ma.masked_invalid,
        lambda data: np.repeat(data, 2, axis=1)[:, ::2],
        lambda data: pd.DataFrame(data).astype("Float64"),
    ],
)
def test_any_form_gives_the_same_values_and_is_left_alone(form):
    data = gappy((20, 9))
    given = form(data.copy())
    assert_array_equal(knnimpute(given, 3), knnimpute(data, 3))
    assert_array_equal(pd.DataFrame(given).isna(), np.isnan(data))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[nan, 1, 1], [nan, 2, 2], [1, nan, 3]], {}, "Every row.*column 0 lacks 2 of 3"),
        ([[1, 2], [nan, np.inf]], {}, "1 value is infinite"),
        (LINE, {"k": "3"}, "k must be"),
        (LINE, {"neighbors": 2}, "no option 'neighbors'"),
        (LINE, {"Median": True, "median": False}, "twice"),
        (LINE, {"Weights": [1, 2]}, "1 finite number"),
        (LINE, {"Weights": [-1]}, "none negative"),
        (LINE, {"Distance": "manhattan"}, "cityblock"),
        (LINE, {"DistArgs": 3}, "minkowski"),
        (LINE, {"Distance": "seuclidean", "DistArgs": [1, 2]}, "1 rows without NaN"),
        (np.vstack([np.eye(5), LINE]), {"Distance": "mahalanobis"}, "positive definite"),
        (LINE, {"Distance": "mahalanobis", "DistArgs": np.eye(2)}, "1 × 1"),
        (LINE, {"Distance": lambda one, every: 1}, "5 distances"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        knnimpute(data, **options)
