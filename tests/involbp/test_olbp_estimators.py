import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from involbp import InvOLBPClassifier, OLBPTransformer, olbp_histograms, score_inv_olbp
from omicport_core.errors import InputError, OmicportWarning

# The only exceptions: these checks fit on two features, and the smallest circle has three.
ON_TWO_FEATURES = {
    "check_classifier_data_not_an_array",
    "check_classifiers_classes",
    "check_classifiers_train",
    "check_estimators_fit_returns_self",
    "check_estimators_overwrite_params",
    "check_fit_check_is_fitted",
    "check_fit_idempotent",
    "check_n_features_in",
    "check_readonly_memmap_input",
}


@parametrize_with_checks([InvOLBPClassifier(neighbors=2, min_features=3), OLBPTransformer(neighbors=2)])
def test_scikit_learns_checks(estimator, check):
    if check.func.__name__ in ON_TWO_FEATURES:
        with pytest.raises(InputError, match="X has 2 features"):
            check(estimator)
    else:
        check(estimator)


@pytest.mark.parametrize(
    "check", [check_transformer_get_feature_names_out, check_transformer_get_feature_names_out_pandas]
)
def test_the_names_that_go_in_are_checked(check):
    check("OLBPTransformer", OLBPTransformer(neighbors=2))


def test_the_classifier_is_the_two_functions_with_any_labels(X, y, model):
    words = y.map({0: "control", 1: "tumour"})
    classifier = InvOLBPClassifier().fit(X, words[::-1])
    assert classifier.model_ == model
    np.testing.assert_array_equal(classifier.decision_function(X), score_inv_olbp(model, X))
    assert classifier.score(X, words[::-1]) == np.mean(classifier.predict(X) == words) > 0.8
    assert not hasattr(classifier, "predict_proba")


def test_labels_must_be_two_classes_with_none_missing(X, y):
    with pytest.raises(InputError, match="3 classes"):
        InvOLBPClassifier().fit(X, np.arange(60) % 3)
    with pytest.raises(InputError, match="for 30 samples"):
        InvOLBPClassifier().fit(X, y.map({1: "tumour"}))


@pytest.mark.parametrize(("kind", "method"), [(InvOLBPClassifier, "decision_function"), (OLBPTransformer, "transform")])
def test_columns_are_matched_by_name(X, y, kind, method):
    estimator = kind().fit(X, y)
    apply = getattr(estimator, method)
    respelled = X.rename(columns=lambda name: name.replace("-", ".")).iloc[:, ::-1].assign(other=1)
    np.testing.assert_array_equal(apply(respelled), apply(X))
    with pytest.raises(InputError, match=r"lacks 1 .*'miR-0'.*partial_panel=True"):
        apply(X.iloc[:, 1:])
    estimator.set_params(partial_panel=True)
    with pytest.warns(OmicportWarning, match="lacks 1"):
        assert len(apply(X.iloc[:, 1:])) == 60
    with pytest.raises(InputError, match="leaves 4 features"):
        apply(X.iloc[:, :4])


def test_columns_numbered_from_zero_are_matched_by_number(X, y):
    numbered = X.set_axis(range(30), axis=1)
    for training, test in ((numbered, numbered.iloc[:, ::-1]), (numbered.iloc[:, ::-1], numbered)):
        classifier = InvOLBPClassifier().fit(training, y)
        np.testing.assert_array_equal(classifier.decision_function(test), classifier.decision_function(training))


def test_pipelines_searches_and_pandas_output(X, y, model):
    transformer = OLBPTransformer().set_output(transform="pandas")
    histograms = transformer.fit_transform(X)
    assert histograms.equals(olbp_histograms(X, model.order_perm).add_prefix("code_"))
    pipeline = make_pipeline(transformer, StandardScaler(), LogisticRegression())
    for estimator, name in ((pipeline, "olbptransformer__neighbors"), (InvOLBPClassifier(), "neighbors")):
        assert GridSearchCV(estimator, {name: [2, 4]}, scoring="roc_auc", cv=3).fit(X, y).best_score_ > 0.9
