"""inv-olbp as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances, as_abundances, checked_categories
from involbp.method import fitted_model, order_and_histograms
from involbp.panel import matched_panel
from involbp.texture import code_histograms
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Floats, Integers, aligned, has_column_names
from omicport_core.parameters import flag


class _OLBPEstimator(BaseEstimator):
    """The frozen order, and the matching of columns to it."""

    partial_panel: bool
    _features: pd.Index
    _order: Integers
    _hp: Hyperparameters

    def _training_set(self, X: Any) -> Abundances:
        self._by_name = isinstance(X, pd.DataFrame)
        if not has_column_names(X):
            return self._by_position(X, reset=True, ensure_min_features=2)
        abundances = as_abundances(X, "X")
        self.feature_names_in_, self.n_features_in_ = abundances.features.to_numpy(dtype=object), X.shape[1]
        return abundances

    def _by_position(self, X: Any, **options: Any) -> Abundances:
        values = validate_data(self, X, ensure_all_finite=False, **options)
        return as_abundances(X if isinstance(X, pd.DataFrame) else values, "X", named=False)

    def _histograms(self, X: Any) -> Floats:
        check_is_fitted(self, "order_perm_")
        partial_panel, order = flag(self.partial_panel, "partial_panel"), self._order
        if not (self._by_name and isinstance(X, pd.DataFrame)):
            abundances = self._by_position(X, reset=False)
        elif X.columns.equals(self._features):
            abundances = as_abundances(X, "X")
        else:
            abundances, order = matched_panel(X, "X", self.order_perm_, self._hp.floor, partial_panel)
        return code_histograms(abundances, order, self._hp.neighbors)

    def _freeze(self, features: pd.Index, order: Integers, hp: Hyperparameters) -> None:
        self._features, self._order, self._hp, self.order_perm_ = features, order, hp, features[order]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class InvOLBPClassifier(ClassifierMixin, _OLBPEstimator):
    """:func:`fit_inv_olbp` and :func:`score_inv_olbp` for any two class labels.

    The columns of a DataFrame are matched by name, which may differ by letter case or by R's ``make.names``. Other
    columns are ignored. There is no ``predict_proba``, because the score is not a probability: wrap the classifier in
    ``CalibratedClassifierCV`` if you need one.

    Parameters
    ----------
    neighbors, min_features, eps
        See :class:`Hyperparameters`.
    partial_panel : bool
        Score a table that lacks some training features, with a warning, rather than refuse it.

    Attributes
    ----------
    model_ : InvOLBPModel
    classes_ : array of two labels
        Sorted. A positive score means the second.
    order_perm_, n_features_in_, feature_names_in_

    Examples
    --------
    >>> X = pd.DataFrame([[5, 4, 3, 2, 1], [9, 1, 8, 2, 3]], columns=list("abcde"))
    >>> InvOLBPClassifier().fit(X, ["healthy", "cancer"]).predict(X.rename(columns=str.upper)).tolist()
    ['healthy', 'cancer']
    """

    def __init__(
        self, neighbors: int = 4, min_features: int | None = None, eps: float = 1e-8, *, partial_panel: bool = False
    ) -> None:
        self.neighbors = neighbors
        self.min_features = min_features
        self.eps = eps
        self.partial_panel = partial_panel

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the feature order and the head from ``X`` (samples × features)."""
        hp, abundances = Hyperparameters(self.neighbors, self.min_features, self.eps), self._training_set(X)
        y = column_or_1d(aligned(y, abundances.samples, "y", "the samples of X"), warn=True)
        checked_categories(y, "y", abundances)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        if len(classes := np.unique(y)) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {counted(len(classes), 'class', 'classes')}: "
                f"{listed(classes)}. Give samples of exactly two."
            )
        self.model_, self.classes_ = fitted_model(abundances, y == classes[1], hp)[0], classes
        self._freeze(abundances.features, self.model_.columns_in(abundances.features), hp)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The scores. Larger is more like ``classes_[1]``."""
        histograms = self._histograms(X)
        return self.model_.head.score(histograms)

    def predict(self, X: Any) -> NDArray[Any]:
        """``classes_[1]`` where the score is above 0."""
        above = self.decision_function(X) > 0
        return self.classes_[above.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples called correctly. Labels with ids are paired by id, as in ``fit``."""
        samples = X.index if isinstance(X, pd.DataFrame) else None
        weights = aligned(sample_weight, samples, "sample_weight", "the samples of X")
        return super().score(X, aligned(y, samples, "y", "the samples of X"), weights)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = ClassifierTags(multi_class=False, poor_score=True)
        return tags


class OLBPTransformer(TransformerMixin, _OLBPEstimator):
    """Learn the feature order, and turn each sample into its code histogram, for any other head.

    Columns are matched as in :class:`InvOLBPClassifier`.

    Parameters
    ----------
    neighbors : {2, 4, 6, 8}
    partial_panel : bool

    Attributes
    ----------
    order_perm_ : Index of str
    n_features_in_, feature_names_in_

    Examples
    --------
    >>> X = pd.DataFrame([[4, 3, 2, 1]], index=["s1"], columns=list("abcd"))
    >>> OLBPTransformer(neighbors=2).set_output(transform="pandas").fit_transform(X)
        code_0  code_1  code_2  code_3
    s1    0.25     0.0     0.5    0.25
    """

    def __init__(self, neighbors: int = 4, *, partial_panel: bool = False) -> None:
        self.neighbors = neighbors
        self.partial_panel = partial_panel

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the feature order from ``X`` (samples × features). ``y`` is ignored."""
        self._learn(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Learn the order, and return the histograms of the same samples."""
        return self._learn(X)

    def _learn(self, X: Any) -> Floats:
        hp, abundances = Hyperparameters(self.neighbors, min_features=1), self._training_set(X)
        order, histograms = order_and_histograms(abundances, hp)
        self._freeze(abundances.features, order, hp)
        return histograms

    def transform(self, X: Any) -> Floats:
        """The histograms, as samples × ``2 ** neighbors``."""
        return self._histograms(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """``code_0``, ``code_1``, …"""
        check_is_fitted(self, "order_perm_")
        return np.array([f"code_{code}" for code in range(2**self._hp.neighbors)], dtype=object)
