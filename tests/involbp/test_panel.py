import numpy as np
import pandas as pd
import pytest

from involbp import InvOLBPClassifier, OLBPTransformer, fit_inv_olbp, fit_panel, score_inv_olbp, score_panel
from omicport_core.errors import InputError, OmicportWarning


def test_respelled_names_give_the_same_scores_and_no_flags(X, model):
    scored = score_panel(model, X.rename(columns=lambda name: name.replace("-", ".").lower()).iloc[:, ::-1])
    assert scored["score"].equals(score_inv_olbp(model, X))
    assert set(scored["flag"]) == {""}


def test_a_partial_panel_is_scored_only_on_request(X, model):
    partial = X.drop(columns="miR-4")
    with pytest.raises(InputError, match=r"X lacks 1 of the model's 30 features: 'miR-4'.*refit.*partial_panel=True"):
        score_panel(model, partial)
    with pytest.warns(OmicportWarning):
        assert score_panel(model, partial, partial_panel=True)["score"].equals(score_inv_olbp(model, partial))


def test_a_panel_below_the_floor_is_always_refused(X, model):
    with pytest.raises(InputError, match="leaves 4 features"):
        score_panel(model, X.iloc[:, :4], partial_panel=True)


@pytest.mark.parametrize("samples", [1, 60])
def test_raw_ct_values_are_refused(X, model, samples):
    with pytest.raises(InputError, match=r"runs against.*Ct"):
        score_panel(model, 35 - np.log2(X[:samples]))


def test_a_panel_with_no_clear_order_is_not_mistaken_for_ct_values(y):
    noise = pd.DataFrame(np.random.default_rng(0).random((60, 6)))
    model = fit_inv_olbp(noise, y.to_numpy())
    assert all(score_panel(model, sample)["flag"].item() != "against the order" for _, sample in noise.iterrows())


def test_single_samples_are_flagged(X, model):
    X.iloc[0] = 0
    X.iloc[1] = 35 - np.log2(X.iloc[1])
    X.iloc[2, :26] = 0
    flags = score_panel(model, X)["flag"]
    assert flags[flags != ""].to_dict() == {
        "s0": "all values equal",
        "s1": "against the order",
        "s2": "far from training",
    }
    assert score_panel(model, X[:1])["flag"].item() == "all values equal"


def test_other_columns_may_hold_anything(X, y, model):
    wider, classifier = X.assign(dx="a", age=np.nan, change=-1.0).iloc[:, ::-1], InvOLBPClassifier().fit(X, y)
    assert score_panel(model, wider).equals(score_panel(model, X))
    np.testing.assert_array_equal(classifier.decision_function(wider), score_inv_olbp(model, X))


def sequenced(samples, depth, seed):
    """Counts of 400 features, about half of them 0, at depths that vary by a third."""
    rng = np.random.default_rng(seed)
    abundances = np.exp(np.random.default_rng(0).normal(0, 3, 400) + rng.normal(0, 0.5, (samples, 400)))
    return pd.DataFrame(rng.poisson(depth * abundances * rng.lognormal(0, 0.3, (samples, 1))))


@pytest.fixture(scope="module")
def remembering():
    return fit_panel(sequenced(100, 1, seed=1), np.arange(100) % 2)


def test_a_model_that_remembers_is_rs_model_and_calls_by_name(X, y, model):
    locked = fit_panel(X, y, threshold=1.5, classes=("healthy", "cancer"), scale="ct")
    assert (locked, locked.training.scale, model.training) == (model, "ct", None)
    scored = score_panel(locked, X)
    assert scored["call"].tolist() == np.where(score_inv_olbp(model, X) > 1.5, "cancer", "healthy").tolist()
    assert score_panel(model, X)["call"].tolist() == np.where(scored["score"] > 0, "case", "control").tolist()
    classifier = InvOLBPClassifier(threshold=1.5).fit(X, y.map({0: "benign", 1: "cancer"}))
    assert ((classifier.predict(X) == "cancer") == (scored["call"] == "cancer")).all()


def test_few_sound_samples_are_flagged(remembering):
    assert (score_panel(remembering, sequenced(1000, 1, seed=2))["flag"] != "").mean() < 0.02


@pytest.mark.parametrize("shift", [1, -1])
def test_values_one_column_off_are_refused_with_or_without_a_usual_range(shift):
    X, y = sequenced(60, 20, seed=1), np.arange(60) % 2
    shifted = pd.DataFrame(np.roll(sequenced(12, 20, seed=2), shift, axis=1))
    scorers = [
        lambda plate: score_panel(fit_panel(X, y), plate),
        lambda plate: score_panel(fit_inv_olbp(X, y), plate),
        InvOLBPClassifier().fit(X, y).predict,
        OLBPTransformer().fit(X).transform,
    ]
    for score in scorers:
        with pytest.raises(InputError, match=f"one place off.*under the {'next' if shift > 0 else 'previous'} name"):
            score(shifted)


def test_a_scrambled_plate_is_refused_and_a_scrambled_sample_flagged(remembering):
    plate = sequenced(10, 1, seed=2)
    scrambled = plate.sample(frac=1, axis=1, random_state=0).set_axis(plate.columns, axis=1)
    with pytest.raises(InputError, match="in 10 of 10 samples the features come in another order"):
        score_panel(remembering, scrambled)
    assert set(score_panel(remembering, scrambled, accept_unusual=True)["flag"]) == {"order unlike training"}
    assert score_panel(remembering, scrambled[:1])["flag"].item() == "order unlike training"
    plate.iloc[3] = scrambled.iloc[3]
    assert np.flatnonzero(score_panel(remembering, plate)["flag"] != "").tolist() == [3]


@pytest.mark.parametrize(("depth", "amount"), [(0.6, "more"), (1.7, "fewer")])
def test_another_sequencing_depth_flags_the_whole_plate_on_any_scale(remembering, depth, amount):
    plate = sequenced(30, depth, seed=2)
    for values in (plate, np.log2(plate + 2)):
        with pytest.warns(OmicportWarning, match=f"{amount} zeros than the training set"):
            assert set(score_panel(remembering, values)["flag"]) == {f"{amount} zeros than in training"}


def test_one_failed_well_is_no_fault(X, y):
    plate = X.copy()
    plate.iloc[:, 0] = 0
    assert set(score_panel(fit_panel(X, y), plate)["flag"]) == {""}


def test_a_model_with_no_active_bin_is_neither_fitted_nor_scored(y):
    ladder = pd.DataFrame(np.random.default_rng(0).random((60, 6)) + 2 * np.arange(6), y.index)
    for attempt in (fit_panel, InvOLBPClassifier().fit, lambda X, y: score_panel(fit_inv_olbp(X, y), X)):
        with pytest.raises(InputError, match=r"no active bin.*same order"):
            attempt(ladder, y)
