"""inv-olbp as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from involbp.decisions import checked_threshold
from involbp.hyperparameters import Hyperparameters
from involbp.inputs import Abundances, as_abundances, checked_categories
from involbp.matching import matched_panel
from involbp.method import order_and_histograms
from involbp.panel import checked_plate, locked_model
from involbp.quality import usual_range
from involbp.texture import code_histograms
from involbp.training import UsualRange
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Floats, Integers, aligned, has_column_names
from omicport_core.parameters import flag


class _OLBPEstimator(BaseEstimator):
    """The frozen order, the matching of columns to it, and the check of each plate."""

    partial_panel: bool
    accept_unusual: bool
    _features: pd.Index
    _order: Integers
    _hp: Hyperparameters
    _usual_range: UsualRange | None

    def _training_set(self, X: Any) -> Abundances:
        self._by_name = isinstance(X, pd.DataFrame)
        if not has_column_names(X):
            return self._by_position(X, reset=True, ensure_min_features=2)
        abundances = as_abundances(X, "X")
        self.feature_names_in_ = abundances.features.to_numpy(dtype=object)
        self.n_features_in_ = X.shape[1]
        return abundances

    def _by_position(self, X: Any, **options: Any) -> Abundances:
        values = validate_data(self, X, ensure_all_finite=False, **options)
        return as_abundances(X if isinstance(X, pd.DataFrame) else values, "X", named=False)

    def _histograms(self, X: Any) -> Floats:
        check_is_fitted(self, "order_perm_")
        partial_panel = flag(self.partial_panel, "partial_panel")
        columns = self._order
        if not (self._by_name and isinstance(X, pd.DataFrame)):
            abundances = self._by_position(X, reset=False)
        elif X.columns.equals(self._features):
            abundances = as_abundances(X, "X")
        else:
            abundances, columns = matched_panel(X, "X", self.order_perm_, self._hp.floor, partial_panel)
        histograms = code_histograms(abundances, columns[columns >= 0], self._hp.neighbors)
        checked_plate(abundances, columns, self._usual_range, self.accept_unusual)
        return histograms

    def _freeze(self, features: pd.Index, order: Integers, hp: Hyperparameters, usual: UsualRange | None) -> None:
        self._features = features
        self._order = order
        self._hp = hp
        self._usual_range = usual
        self.order_perm_ = features[order]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


class InvOLBPClassifier(ClassifierMixin, _OLBPEstimator):
    """:func:`fit_panel` and :func:`score_panel` for any two class labels.

    The columns of a DataFrame are matched by name, which may differ by letter case or by R's ``make.names``. Other
    columns are ignored. There is no ``predict_proba``, because the score is not a probability: for one, use
    ``model_.training.probability`` or ``CalibratedClassifierCV``.

    Parameters
    ----------
    neighbors : {2, 4, 6, 8}, default 4
        How many positions each feature is compared with.
    min_features : int, optional
        The fewest features that are scored. By default, ``max(neighbors + 1, 4)``.
    eps : float, default 1e-8
        The floor on a bin's standard deviation.
    threshold : float or str, default 0
        A number, ``"youden"``, or a target such as ``"sensitivity=0.9"`` or ``"specificity=0.95"``.
    partial_panel : bool, default False
        Score a table that lacks some training features, with a warning, rather than refuse it.
    accept_unusual : bool, default False
        Score a table whose features come in another order than in training, rather than refuse it.

    Attributes
    ----------
    model_ : InvOLBPModel
        Give it to :func:`score_panel` for each sample's flag.
    classes_ : array of two labels
        Sorted. The second is the case.
    order_perm_ : Index of str
    n_features_in_ : int
    feature_names_in_ : array of str

    See Also
    --------
    OLBPTransformer : The histograms alone, for another head.
    validate : Cross-validation, with intervals and a baseline.

    Notes
    -----
    ``decision_function`` is ``intercept + sum(coef * (h - center) / scale) - threshold`` for a histogram ``h``.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> X = pd.DataFrame([[5, 4, 3, 2, 1], [9, 1, 8, 2, 3]], columns=list("abcde"))
    >>> InvOLBPClassifier().fit(X, ["healthy", "cancer"]).predict(X.rename(columns=str.upper)).tolist()
    ['healthy', 'cancer']
    """

    def __init__(
        self,
        neighbors: int = 4,
        min_features: int | None = None,
        eps: float = 1e-8,
        *,
        threshold: float | str = 0,
        partial_panel: bool = False,
        accept_unusual: bool = False,
    ) -> None:
        self.neighbors = neighbors
        self.min_features = min_features
        self.eps = eps
        self.threshold = threshold
        self.partial_panel = partial_panel
        self.accept_unusual = accept_unusual

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the feature order, the head and the threshold.

        Parameters
        ----------
        X : DataFrame or array, samples × features
        y : one of two labels for each sample

        Returns
        -------
        self

        Raises
        ------
        InputError
            For what :func:`fit_panel` refuses, and unless there are exactly two classes.
        """
        hp = Hyperparameters(self.neighbors, self.min_features, self.eps)
        rule = checked_threshold(self.threshold)
        abundances = self._training_set(X)
        y = column_or_1d(aligned(y, abundances.samples, "y", "the samples of X"), warn=True)
        checked_categories(y, "y", abundances)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {counted(len(classes), 'class', 'classes')}: "
                f"{listed(classes)}. Give samples of exactly two."
            )
        model, _ = locked_model(abundances, y == classes[1], np.arange(len(y)), hp, rule, classes)
        usual = model.training.usual_range if model.training else None
        self._freeze(abundances.features, model.columns_in(abundances.features), hp, usual)
        self.model_ = model
        self.classes_ = classes
        return self

    def decision_function(self, X: Any) -> Floats:
        """Each sample's score less the threshold. Larger is more like ``classes_[1]``."""
        histograms = self._histograms(X)
        return self.model_.head.score(histograms) - self.model_.threshold

    def predict(self, X: Any) -> NDArray[Any]:
        """``classes_[1]`` where the score is above the threshold."""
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
    neighbors : {2, 4, 6, 8}, default 4
        How many positions each feature is compared with.
    partial_panel, accept_unusual : bool, default False
        As in :class:`InvOLBPClassifier`.

    Attributes
    ----------
    order_perm_ : Index of str
    n_features_in_ : int
    feature_names_in_ : array of str

    See Also
    --------
    olbp_histograms : The same histograms, for an order that you give.

    Notes
    -----
    Each row adds up to 1, so one column is redundant. A head that needs full rank must drop one.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> X = pd.DataFrame([[4, 3, 2, 1]], index=["s1"], columns=list("abcd"))
    >>> OLBPTransformer(neighbors=2).set_output(transform="pandas").fit_transform(X)
        code_0  code_1  code_2  code_3
    s1    0.25     0.0     0.5    0.25
    """

    def __init__(self, neighbors: int = 4, *, partial_panel: bool = False, accept_unusual: bool = False) -> None:
        self.neighbors = neighbors
        self.partial_panel = partial_panel
        self.accept_unusual = accept_unusual

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the feature order from ``X`` (samples × features). ``y`` is ignored."""
        self._learn(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Learn the order, and return the histograms of the same samples."""
        return self._learn(X)

    def _learn(self, X: Any) -> Floats:
        hp = Hyperparameters(self.neighbors, min_features=1)
        abundances = self._training_set(X)
        order, histograms = order_and_histograms(abundances, hp)
        one_class = np.zeros(len(histograms), bool)
        self._freeze(abundances.features, order, hp, usual_range(abundances.values, order, one_class))
        return histograms

    def transform(self, X: Any) -> Floats:
        """The histograms, as samples × ``2 ** neighbors``."""
        return self._histograms(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """``code_0``, ``code_1``, …"""
        check_is_fitted(self, "order_perm_")
        OneToOneFeatureMixin.get_feature_names_out(self, input_features)  # checks them against the training features
        return np.array([f"code_{code}" for code in range(2**self._hp.neighbors)], dtype=object)
