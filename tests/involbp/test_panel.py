import numpy as np
import pandas as pd
import pytest

from involbp import InvOLBPClassifier, fit_inv_olbp, score_inv_olbp, score_panel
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
