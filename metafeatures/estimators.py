"""Attractor metagenes as a scikit-learn transformer."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from metafeatures.discovery.adaptive import ADAPTIVE_TOLERANCE
from metafeatures.discovery.attractor import Attractor, metagene_names
from metafeatures.discovery.rule import Settings
from metafeatures.discovery.scan import scan_attractors
from metafeatures.discovery.seeded import Finder, Seed
from metafeatures.expression import as_expression, checked_expression, is_anndata
from omicport_core.errors import InputError, OmicportWarning, counted, listed
from omicport_core.labelled import Floats, Matrix, as_text, has_column_names
from omicport_core.names import match_names
from omicport_core.parameters import whole_number


class MetageneTransformer(TransformerMixin, BaseEstimator):
    """Learn attractors on training samples, and give any sample their metagenes by the frozen weights.

    As everywhere in scikit-learn, and unlike the rest of this package, samples are in rows. ``X`` may be sparse, or an
    AnnData. The genes of a DataFrame or an AnnData are matched by name, which may differ by letter case or by R's
    ``make.names``. Other genes are ignored, and a table that lacks a training gene is refused.

    Parameters
    ----------
    seeds : list of str, optional
        One metagene from each of these genes, named after it. By default a scan finds every attractor, and each
        metagene is named after its top gene, the strongest first.
    n_components : int, optional
        Keep only this many of the first.
    alpha : float or "adaptive", default 5
        The power that turns MI into weights. Use ``"adaptive"`` for single cells.
    method : {"complete", "cafr"}, default "complete"
        How a scan searches, as in :func:`scan_attractors`.
    rank_based : bool, default False
        Take MI between ranks.
    layer : str, optional
        The layer of an AnnData to use, instead of its ``X``.
    n_jobs : int, default 1
        Threads to use, or -1 for all.

    Attributes
    ----------
    attractors_ : list of Attractor
        The attractors of the training set.
    components_ : array of shape (n_metagenes, n_genes)
        The weights. Each row sums to 1.
    n_features_in_ : int
        The number of training genes.
    feature_names_in_ : array of str
        Their names, if they had any.

    See Also
    --------
    scan_attractors : Find the attractors alone.
    project : Score a cohort that has only some of the genes.

    Notes
    -----
    A sample's metagene is Σᵢ wᵢ xᵢ, where wᵢ is proportional to gene i's MI in the training set, to the power α.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013). Biomolecular events in cancer revealed by attractor metagenes.
    PLoS Computational Biology 9, e1002920.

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
        alpha: float | Literal["adaptive"] = 5,
        method: Literal["complete", "cafr"] = "complete",
        rank_based: bool = False,
        layer: str | None = None,
        n_jobs: int | None = 1,
    ) -> None:
        self.seeds = seeds
        self.n_components = n_components
        self.alpha = alpha
        self.method = method
        self.rank_based = rank_based
        self.layer = layer
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the attractors of ``X`` (samples × genes: dense, sparse or an AnnData). ``y`` is ignored."""
        most = None if self.n_components is None else whole_number(self.n_components, "n_components", least=1)
        expression = self._by_gene(X, reset=True)
        names = expression.rows
        if names is not None:
            if not names.is_unique:
                raise InputError(
                    f"X has several columns named {listed(names[names.duplicated()].unique())}. Keep one a gene."
                )
            self.feature_names_in_, self.n_features_in_ = names.to_numpy(dtype=object), len(names)
        if expression.values.shape[1] < 2:
            raise InputError(
                "X has 1 sample, and at least 2 are needed. Samples go in rows here, and genes in columns."
            )
        found = self._scanned(expression) if self.seeds is None else self._seeded(expression, self.seeds)
        self.attractors_ = found[:most]
        self.components_ = np.reshape([each.weights for each in self.attractors_], (-1, self.n_features_in_))
        return self

    def _by_gene(self, X: Any, reset: bool) -> Matrix:
        """``X`` as genes × samples. The genes are named only if they can be matched by name."""
        by_name = reset or hasattr(self, "feature_names_in_")
        if is_anndata(X):
            matrix = as_expression(X, "X", self.layer)
            if by_name:
                names = as_text(X.var_names)
                rows = slice(None) if reset else self._training_genes_among(names)
                values = matrix.values if isinstance(rows, slice) else matrix.values[rows]
                return Matrix(values, names[rows], matrix.columns)
            X = matrix.values.T
        elif has_column_names(X) and by_name:
            table = X if reset else X.iloc[:, self._training_genes_among(as_text(X.columns))]
            return Matrix(as_expression(table).values.T, as_text(table.columns), table.index)
        values = validate_data(self, X, reset=reset, accept_sparse=("csr", "csc"), ensure_all_finite=False)
        return Matrix(as_expression(values).values.T)

    def _training_genes_among(self, names: pd.Index) -> Any:
        """Their positions, in the order of training."""
        genes = pd.Index(self.feature_names_in_, dtype=object)
        if names.equals(genes):
            return slice(None)
        positions = match_names(genes, names)
        lacking = genes[positions < 0]
        if len(lacking):
            raise InputError(
                f"X lacks, or repeats, {len(lacking):,} of the {len(genes):,} training genes ({listed(lacking)}). "
                "Fit again on the genes that both tables have, or use project."
            )
        return positions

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
        if self.alpha == "adaptive":
            finder = Finder(checked, "mi", self.rank_based, self.n_jobs, Settings(tolerance=ADAPTIVE_TOLERANCE))
            attractors = [finder.adapt(start) for start in starts]
        else:
            attractors = Finder(checked, "mi", self.rank_based, self.n_jobs).settle(starts, [self.alpha])
        unsettled = [each.seed for each in attractors if not each.converged]
        if unsettled:
            message = (
                f"{counted(len(unsettled), 'run')} ({listed(unsettled)}) did not settle; the last iterate is used."
            )
            warnings.warn(message, OmicportWarning, stacklevel=3)
        return attractors

    def transform(self, X: Any) -> Floats:
        """The metagenes, as samples × metagenes."""
        check_is_fitted(self, "components_")
        expression = self._by_gene(X, reset=False)
        return checked_expression(expression, fewest_samples=1).values.T @ self.components_.T

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """``metagene_`` and the seed or top gene. A name that repeats gets a number.

        ``input_features`` names the genes of a model that was fitted without names. Otherwise it must equal them.
        """
        check_is_fitted(self, "components_")
        checked_names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        genes = [each.top_genes(1).index[0] if self.seeds is None else each.seed for each in self.attractors_]
        if input_features is not None and genes:
            genes = checked_names[self.attractors_[0].genes.get_indexer(genes)].tolist()
        return np.array(metagene_names(genes, "metagene"), dtype=object)
