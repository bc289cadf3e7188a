import copy
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest

from involbp import fit_head, fit_inv_olbp, olbp_codes, score_inv_olbp
from omicport_core.errors import InputError, OmicportWarning


def changed(X, value):
    X = X.copy()
    X.iloc[17, 3] = value
    return X


@pytest.mark.parametrize("layout", "CF")
@pytest.mark.parametrize("neighbors", [2, 4, 6, 8])
@pytest.mark.parametrize(("value", "cause"), [(-0.2, "negative"), (np.nan, "missing"), (np.inf, "missing")])
def test_a_bad_value_is_placed(X, y, layout, neighbors, value, cause):
    model = fit_inv_olbp(X, y, hp={"neighbors": neighbors})
    bad = pd.DataFrame(np.asarray(changed(X, value), order=layout), X.index, X.columns, copy=False)
    message = f"1 value is {cause}.*sample s17, feature miR-3, {value}"
    with pytest.raises(InputError, match=message):
        fit_inv_olbp(bad, y, hp={"neighbors": neighbors})
    for table in (bad, bad.iloc[:, 2:4], X.assign(other=bad["miR-3"])):
        with pytest.raises(InputError, match=message.replace("miR-3", "(miR-3|other)")):
            score_inv_olbp(model, table)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: fit_inv_olbp(X.to_numpy(), y), "feature_names="),
        (lambda X, y: fit_inv_olbp(X.to_numpy(), y, feature_names=["a"]), "1 name, but X_train has 30 columns"),
        (lambda X, y: fit_inv_olbp(X, y, feature_names=X.columns[::-1]), "names its own features"),
        (lambda X, y: fit_inv_olbp(X.assign(site="A"), y), "'site'"),
        (lambda X, y: fit_inv_olbp(X[:0], y[:0]), "empty"),
        (lambda X, y: fit_inv_olbp(X.rename(columns={"miR-1": "miR-2"}), y), "repeats.*'miR-2'"),
        (lambda X, y: fit_inv_olbp(X.rename(columns={"miR-1": None}), y), "without a name, at position 1"),
        (lambda X, y: fit_inv_olbp(X.iloc[:, :4], y, hp={"min_features": 1}), "4 features.*at least 5"),
        (lambda X, y: fit_inv_olbp(X, y, hp={"min_features": 31}), "at least 31"),
        (lambda X, y: fit_inv_olbp(X, y + 1), "30 labels are neither.*s1, 2"),
        (lambda X, y: fit_inv_olbp(X, y.astype(str)), "neither"),
        (lambda X, y: fit_inv_olbp(X, y.astype("Int64").mask(y.index == "s4")), "neither.*s4"),
        (lambda X, y: fit_inv_olbp(X, np.ma.masked_array(y, y.index == "s4")), "neither.*s4"),
        (lambda X, y: fit_inv_olbp(X, 0 * y), "Every label in y_train is 0"),
        (lambda X, y: fit_inv_olbp(X, list(y)[1:]), "each of the 60 samples"),
        (lambda X, y: fit_inv_olbp(X, None), "each of the 60 samples"),
        (lambda X, y: fit_inv_olbp(X, y.rename({"s5": "t5"})), "lacks 's5'"),
        (lambda X, y: fit_inv_olbp(X, y, X[:3]), "meta_train has 3 rows"),
        (lambda X, y: fit_inv_olbp(X, y, {"neighbors": 2}), "Settings go in hp="),
        (lambda X, y: fit_inv_olbp(X, y, hp={"neighbours": 2}), "no setting 'neighbours'"),
        (lambda X, y: fit_inv_olbp(X, y, hp=4), "must be a dict"),
        *[(lambda X, y, n=n: fit_inv_olbp(X, y, hp={"neighbors": n}), "neighbors") for n in (0, 3, 10, 4.5, "4", True)],
        (lambda X, y: fit_inv_olbp(X, y, hp={"min_features": 0}), "min_features"),
        *[(lambda X, y, eps=eps: fit_inv_olbp(X, y, hp={"eps": eps}), "eps") for eps in (0, -1, np.inf, np.nan)],
        (lambda X, y: fit_inv_olbp(X, y, hp={"eps": 10**400}), "eps must be a finite number"),
        (lambda X, y: score_inv_olbp(X, X), "model must come from"),
        (lambda X, y: score_inv_olbp(fit_inv_olbp(X, y), X, X[:1]), "meta has 1 row"),
        (lambda X, y: fit_head(changed(X, np.nan), y), "sample s17, column miR-3"),
        (lambda X, y: olbp_codes(X, ["miR-1", "let-7"]), "lacks 'let-7'"),
        (lambda X, y: olbp_codes([1, 2, 3, 4]), "more than 4 features"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, y, call, message):
    with pytest.raises(InputError, match=message):
        call(X, y)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype(int),
        lambda X: X.astype("float32"),
        lambda X: X.astype("Int64"),
        lambda X: X.astype({"miR-1": int}),
        lambda X: np.asfortranarray(X),
        lambda X: np.repeat(X.to_numpy(), 2, axis=1)[:, ::2],
        lambda X: np.asfortranarray(np.vstack([X, X + 0.5]))[:60],
        lambda X: X.to_numpy()[::-1].copy()[::-1],
        lambda X: X.to_numpy().astype(">f8"),
        lambda X: X.to_numpy().tolist(),
        lambda X: X.where(X > 0, -0.0),
    ],
)
def test_any_type_or_layout_gives_the_result_of_its_values(X, y, convert):
    X = (X - 1).abs().round()
    model, data = fit_inv_olbp(X, y), convert(X)
    before = copy.deepcopy(data)
    assert fit_inv_olbp(data, y.to_numpy(), feature_names=X.columns) == model
    np.testing.assert_array_equal(score_inv_olbp(model, data, feature_names=X.columns), score_inv_olbp(model, X))
    np.testing.assert_array_equal(data, before)


def test_labels_are_paired_by_id_unless_they_have_none(X, y, model):
    for labels in (y[::-1], y == 1, y.reset_index(drop=True), y[::-1].to_frame(), y.astype("category"), list(y * 1.0)):
        assert fit_inv_olbp(X, labels) == model
    assert fit_inv_olbp(X, 1 - y) != model


def test_a_default_index_in_another_order_is_ambiguous(X, y):
    shuffled = y.reset_index(drop=True).sample(frac=1, random_state=0)
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    for one_shuffled in ((X, shuffled), (X.loc[shuffled.index], y)):
        with pytest.raises(InputError, match=r"by number.*to_numpy.*by position"):
            fit_inv_olbp(*one_shuffled)


def test_settings_take_whole_floats_and_none(X, y, model):
    assert fit_inv_olbp(X, y, X, {"neighbors": 4.0, "eps": None}) == model
    assert [fit_inv_olbp(X, y, hp={"neighbors": n}).hp.min_features for n in (2, 4, 8)] == [4, 5, 9]


def test_a_series_is_one_sample(X, model):
    pd.testing.assert_series_equal(score_inv_olbp(model, X.loc["s7"]), score_inv_olbp(model, X)[["s7"]])


def test_column_labels_are_matched_by_their_text(X, y, model):
    numbered = fit_inv_olbp(X.set_axis(range(100, 130), axis=1), y)
    texts = X.set_axis([str(n) for n in range(100, 130)], axis=1)
    assert score_inv_olbp(numbered, texts).equals(score_inv_olbp(model, X))


def test_missing_features_are_counted_and_respelling_is_noticed(X, model):
    with pytest.warns(OmicportWarning, match="2 of the model's 30 features are missing.*Refit"):
        assert score_inv_olbp(model, X.iloc[:, 2:]).all()
    with pytest.warns(OmicportWarning, match=r"every score is 0.*Spelling.*'miR\.29' for 'miR-29'"):
        assert not score_inv_olbp(model, X.rename(columns=lambda name: name.replace("-", "."))).any()


def test_the_model_is_frozen_and_describes_itself(model):
    with pytest.raises(FrozenInstanceError):
        model.n_codes = 4
    with pytest.raises(ValueError, match="read-only"):
        model.head.coef[0] = 1
    assert "30 features" in repr(model)
    assert "diag_lda head (aliased)" in repr(model)


@pytest.mark.parametrize(
    "fields",
    [
        {"order_perm": ["miR-1"] * 30},
        {"order_perm": []},
        {"feature_universe": ["a", "b"]},
        {"neighbor_offsets": (2, 1, -1, -2)},
        {"n_codes": 4},
        {"hp": {"min_features": 31}},
        {"head": fit_head([[1], [2]], [0, 1], 1.0)},
        {"head": replace(fit_head(np.eye(16), [0, 1] * 8), coef=np.full(16, 1e308))},
    ],
)
def test_a_model_with_inconsistent_fields_is_refused(model, fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        replace(model, **fields)


@pytest.mark.parametrize(
    "fields",
    [{"type": "svm"}, {"coef": [1]}, {"scale": np.zeros(16)}, {"active": np.full(16, 2)}, {"intercept": np.nan}],
)
def test_a_head_with_inconsistent_fields_is_refused(model, fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        replace(model.head, **fields)


def test_a_logistic_fit_that_fails_or_runs_on_falls_back(monkeypatch):
    from statsmodels.genmod.generalized_linear_model import GLM

    H, y, fit = [[1], [2], [3], [4]], [0, 1, 0, 1], GLM.fit
    monkeypatch.setattr(GLM, "fit", lambda self, **options: fit(self, **options | {"maxiter": 1}))
    assert fit_head(H, y).fallback_reason == "not converged"
    monkeypatch.setattr(GLM, "fit", lambda self, **options: np.linalg.inv([[0.0]]))
    head = fit_head(H, y)
    assert (head.type, head.fallback_reason) == ("diag_lda", "error")
    assert head.coef == pytest.approx([1 / np.std(H, ddof=1)])


def test_fitting_and_scoring_import_nothing_heavy():
    script = """
import sys, pandas, involbp
X = pandas.DataFrame([[5, 4, 3, 2, 1], [9, 1, 8, 2, 3]])
involbp.score_panel(model := involbp.fit_inv_olbp(X, [0, 1]), X), involbp.score_inv_olbp(model, X)
print({"scipy.stats", "sklearn", "statsmodels"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
