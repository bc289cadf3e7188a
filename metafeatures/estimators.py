"""Attractor metagenes as a scikit-learn transformer."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.scan import scan_attractors
from metafeatures.discovery.seeded import Finder, Seed
from metafeatures.expression import checked_expression
from omicport_core.errors import InputError, OmicportWarning, counted, listed
from omicport_core.labelled import Floats, Matrix, as_matrix, as_text, has_column_names
from omicport_core.names import match_names
from omicport_core.parameters import whole_number


class MetageneTransformer(TransformerMixin, BaseEstimator):
    """Learn attractors on training samples, and give any sample their metagenes by the frozen weights.

    As everywhere in scikit-learn, and unlike the rest of this package, samples are in rows. The columns of a DataFrame
    are matched by name, which may differ by letter case or by R's ``make.names``. Other columns are ignored, and a
    table that lacks a training gene is refused.

    Parameters
    ----------
    seeds : list of str, optional
        One metagene from each of these genes, named after it. By default a scan finds every attractor, and each
        metagene is named after its top gene, the strongest first.
    n_components : int, optional
        Keep only this many of the first.
    alpha, method, rank_based, n_jobs
        As in :func:`scan_attractors`.

    Attributes
    ----------
    attractors_ : list of Attractor
    components_ : array, metagenes × genes
        The weights. Each row sums to 1.
    n_features_in_, feature_names_in_

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(100, 40))).add_prefix("g")
    >>> X.iloc[:, :12] += 3 * rng.normal(size=(100, 1))
    >>> transformer = MetageneTransformer(seeds=["g3"]).set_output(transform="pandas").fit(X[:80])
    >>> transformer.transform(X[80:]).columns.tolist()
    ['metagene_g3']
    """

    def __init__(
        self,
        seeds: Sequence[str] | None = None,
        *,
        n_components: int | None = None,
        alpha: float = 5,
        method: Literal["complete", "cafr"] = "complete",
        rank_based: bool = False,
        n_jobs: int | None = 1,
    ) -> None:
        self.seeds = seeds
        self.n_components = n_components
        self.alpha = alpha
        self.method = method
        self.rank_based = rank_based
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the attractors of ``X`` (samples × genes). ``y`` is ignored."""
        most = None if self.n_components is None else whole_number(self.n_components, "n_components", least=1)
        if has_column_names(X):
            names = as_text(X.columns)
            if not names.is_unique:
                raise InputError(
                    f"X has several columns named {listed(names[names.duplicated()].unique())}. Keep one a gene."
                )
            self.feature_names_in_, self.n_features_in_ = names.to_numpy(dtype=object), len(names)
            expression = _by_gene(X, names)
        else:
            expression = _by_gene(validate_data(self, X, ensure_all_finite=False))
        if expression.values.shape[1] < 2:
            raise InputError(
                "X has 1 sample, and at least 2 are needed. Samples go in rows here, and genes in columns."
            )
        found = self._scanned(expression) if self.seeds is None else self._seeded(expression, self.seeds)
        self.attractors_ = found[:most]
        self.components_ = np.reshape([each.weights for each in self.attractors_], (-1, self.n_features_in_))
        return self

    def _scanned(self, expression: Matrix) -> list[Attractor]:
        scan = scan_attractors(
            expression, alpha=self.alpha, method=self.method, rank_based=self.rank_based, n_jobs=self.n_jobs
        )
        if not scan:
            message = "No attractor was found, so the output has no columns. Try a lower alpha, or give seeds."
            warnings.warn(message, OmicportWarning, stacklevel=3)
        return sorted(scan, key=lambda attractor: -attractor.strength)

    def _seeded(self, expression: Matrix, seeds: Sequence[str]) -> list[Attractor]:
        if np.ndim(seeds) != 1 or not len(seeds):
            raise InputError(f"seeds must be a list of gene names, or None for a scan, not {seeds!r}.")
        checked = checked_expression(expression)
        starts = [Seed.checked(seed, checked) for seed in seeds]
        attractors = Finder(checked, "mi", self.rank_based, self.n_jobs).settle(starts, [self.alpha])
        if unsettled := [each.seed for each in attractors if not each.converged]:
            message = (
                f"{counted(len(unsettled), 'run')} ({listed(unsettled)}) did not settle; the last iterate is used."
            )
            warnings.warn(message, OmicportWarning, stacklevel=3)
        return attractors

    def transform(self, X: Any) -> Floats:
        """The metagenes, as samples × metagenes."""
        check_is_fitted(self, "components_")
        if has_column_names(X) and hasattr(self, "feature_names_in_"):
            genes = pd.Index(self.feature_names_in_, dtype=object)
            expression = _by_gene(_in_order(X, genes), genes)
        else:
            expression = _by_gene(validate_data(self, X, reset=False, ensure_all_finite=False))
        return checked_expression(expression, fewest_samples=1).values.T @ self.components_.T

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """``metagene_`` and the seed or top gene. A name that repeats gets a number."""
        check_is_fitted(self, "components_")
        genes = pd.Series(
            [each.top_genes(1).index[0] if self.seeds is None else each.seed for each in self.attractors_], dtype=object
        )
        repeats = genes.groupby(genes).cumcount()
        names = [f"metagene_{gene}" + (f"_{n + 1}" if n else "") for gene, n in zip(genes, repeats, strict=True)]
        return np.array(names, dtype=object)


def _by_gene(X: Any, genes: pd.Index | None = None) -> Matrix:
    matrix = as_matrix(X, "X")
    return Matrix(matrix.values.T, genes, matrix.rows)


def _in_order(X: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    if (columns := as_text(X.columns)).equals(genes):
        return X
    positions = match_names(genes, columns)
    if len(lacking := genes[positions < 0]):
        raise InputError(
            f"X lacks, or repeats, {len(lacking):,} of the {len(genes):,} training genes ({listed(lacking)}). "
            "Fit again on the genes that both tables have, or use project."
        )
    return X.iloc[:, positions]
