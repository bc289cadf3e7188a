from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from involbp import fit_inv_olbp, olbp_codes, olbp_histograms, score_inv_olbp

SEEDS = st.integers(0, 2**32)
NEIGHBORS = st.sampled_from([2, 4, 6, 8])


@pytest.mark.parametrize("layout", "CF")
@settings(max_examples=40)
@given(
    seed=SEEDS,
    neighbors=NEIGHBORS,
    shape=st.sampled_from([(1, 9), (3, 1001), (16, 240), (17, 241), (40, 721), (1030, 11)]),
    levels=st.sampled_from([1, 3, 10**6]),
)
def test_codes_are_those_of_average_ranks(layout, seed, neighbors, shape, levels):
    rng = np.random.default_rng(seed)
    values, order = np.asarray(rng.integers(0, levels, shape) / 7, order=layout), rng.permutation(shape[1])
    ranks = rankdata(values[:, order], method="average", axis=1)
    offsets = np.r_[-neighbors // 2 : 0, 1 : neighbors // 2 + 1]
    codes = sum((ranks >= np.roll(ranks, -offset, axis=1)) << bit for bit, offset in enumerate(offsets))
    np.testing.assert_array_equal(olbp_codes(values, order, neighbors), codes)
    counts = np.array([np.bincount(sample, minlength=2**neighbors) for sample in codes])
    np.testing.assert_array_equal(olbp_histograms(values, order, neighbors), counts / shape[1])


def to_64_bits(number):
    unit = Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length() - 64)
    unit *= 2 if number / unit >= 2**64 else 1
    return round(number / unit) * unit


def extended_mean(column):
    total = Fraction(0)
    for value in column:
        total = to_64_bits(total + Fraction(value))
    return float(to_64_bits(total / len(column)))


@given(
    column=arrays(float, st.integers(2, 25), elements=st.floats(0, allow_infinity=False) | st.floats(0, 10)),
    seed=SEEDS,
    layout=st.sampled_from("CF"),
)
def test_near_ties_are_ordered_as_an_80_bit_accumulator_orders_them(column, seed, layout):
    rng = np.random.default_rng(seed)
    values = rng.permuted(np.tile(column[:, None], 20), axis=0)
    values = np.asarray(np.where(rng.random(values.shape) < 0.2, np.nextafter(values, 0), values), order=layout)
    model = fit_inv_olbp(values, np.arange(len(values)) % 2, feature_names=range(20))
    assert list(model.order_perm.astype(int)) == sorted(range(20), key=lambda j: -extended_mean(values[:, j]))


@given(seed=SEEDS, neighbors=NEIGHBORS)
@settings(max_examples=30)
def test_a_score_depends_only_on_the_order_within_its_sample(seed, neighbors):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 20, (40, 25))).add_prefix("f")
    model = fit_inv_olbp(X, np.arange(40) % 2, hp={"neighbors": neighbors})
    scores = score_inv_olbp(model, X)
    increasing = rng.uniform(0.01, 100, (40, 20)).cumsum(axis=1)  # another function for each sample
    transformed = pd.DataFrame(np.take_along_axis(increasing, X.to_numpy(), axis=1), columns=X.columns)
    assert score_inv_olbp(model, transformed).equals(scores)
    assert score_inv_olbp(model, X.assign(other=7).sample(frac=1, axis=1, random_state=rng)).equals(scores)
    batch = X.sample(rng.integers(1, 40), random_state=rng)
    assert score_inv_olbp(model, batch).equals(scores[batch.index])


def test_threads_change_nothing(X, y, model):
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda _: score_inv_olbp(fit_inv_olbp(X, y), X), range(16))
    assert all(scores.equals(score_inv_olbp(model, X)) for scores in results)
