import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from metafeatures import MetageneTransformer, find_attractor, metafeatures, mutual_information
from omicport.parity.tolerances import CAFR_STOP
from omicport_core.errors import InputError, OmicportWarning


def test_max_iter_counts_the_iterations_after_the_seeds_own_pass(leukemia):
    needed = find_attractor(leukemia, "38319_at").iterations
    assert find_attractor(leukemia, "38319_at", max_iter=needed).converged
    cut_short = find_attractor(leukemia, "38319_at", max_iter=needed - 1)
    assert (cut_short.converged, cut_short.iterations) == (False, needed - 1)


def test_a_run_stops_at_the_first_change_below_the_tolerance(leukemia):
    changes = find_attractor(leukemia, "38319_at", tolerance=1e-3).changes
    assert changes[-1] < 1e-3 <= changes[:-1].min()


@pytest.mark.parametrize("rank_based", [False, True])
def test_the_splines_are_those_asked_for(two_modules, rank_based):
    attractor = find_attractor(two_modules, "g3", bins=8, order=2, rank_based=rank_based)
    X, metagene = two_modules, attractor.metagene
    if rank_based:
        X, metagene = X.rank(axis=1), metagene.argsort().argsort()
    assert_allclose(attractor.mi, mutual_information(X, metagene, bins=8, order=2), atol=CAFR_STOP, rtol=0)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"max_iter": 0}, "max_iter must be a whole number of at least 1"),
        ({"tolerance": -1}, "tolerance must be a finite number of at least 0"),
        ({"bins": 3}, "must be less than bins"),
    ],
)
def test_a_bad_setting_is_explained(two_modules, setting, message):
    with pytest.raises(InputError, match=message):
        find_attractor(two_modules, "g3", **setting)


def test_adaptive_alpha_returns_the_ordinary_run_at_that_alpha(leukemia):
    best = find_attractor(leukemia, "38319_at", alpha="adaptive", tolerance=1e-7)
    assert "38319_at" in best.top_genes(100).index
    assert_array_equal(best.mi, find_attractor(leukemia, "38319_at", alpha=best.alpha).mi)


def test_adaptive_alpha_has_no_result_where_the_seed_is_lost():
    rng = np.random.default_rng(0)
    module = rng.normal(size=80)
    X = module + 0.3 * rng.normal(size=(150, 80))
    X[0] = module + 0.8 * rng.normal(size=80)
    with pytest.warns(OmicportWarning, match="adaptive α has no result"):
        attractor = find_attractor(X, "Var1", alpha="adaptive")
    assert (attractor.alpha, attractor.converged) == (5, False)


@pytest.mark.parametrize(
    "options", [[], {}, np.empty((0, 0)), {"MaxIter": []}, {"Display": "", "TolFun": [], "Streams": (), "tolx": None}]
)
def test_empty_options_are_matlabs_defaults(two_modules, options):
    expected = metafeatures(two_modules, Start=["g3"]).W
    assert_array_equal(metafeatures(two_modules, Start=["g3"], Options=options).W, expected)


@pytest.mark.parametrize("options", [{"TolFun": 1e-3}, {"MaxIters": []}])
def test_an_option_that_would_have_no_effect_is_refused(two_modules, options):
    with pytest.raises(InputError, match="Options has no option"):
        metafeatures(two_modules, Options=options)


@pytest.mark.parametrize("seeds", [None, ["Var4", "Var36"]])
def test_the_transformer_names_its_outputs_by_input_features(two_modules, seeds):
    values, names = two_modules.T.to_numpy(), two_modules.index
    named = MetageneTransformer(seeds=seeds and ["g3", "g35"]).fit(two_modules.T)
    unnamed = MetageneTransformer(seeds=seeds).fit(values)
    assert_array_equal(unnamed.get_feature_names_out(names), named.get_feature_names_out())
    with pytest.raises(ValueError, match="input_features should have length equal"):
        unnamed.get_feature_names_out(names[1:])
    with pytest.raises(ValueError, match="input_features is not equal to feature_names_in_"):
        named.get_feature_names_out(names[::-1])
