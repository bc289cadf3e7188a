"""The frozen model, with R's fields."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from involbp.head import EqualByValue, Head
from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import checked_names
from involbp.texture import neighbor_offsets
from involbp.training import CLASSES, Training
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Integers, as_text


@dataclass(frozen=True, eq=False, repr=False)
class InvOLBPModel(EqualByValue):
    """What :func:`fit_inv_olbp` learns: R's ``inv_olbp_model``. Two models are equal if R's six fields are.

    Attributes
    ----------
    feature_universe : Index of str
        The training features, in the order of their columns.
    order_perm : Index of str
        The same names in the canonical order, from the highest training mean to the lowest.
    neighbor_offsets : tuple of int
        Where each bit of a code looks, from the lowest bit up.
    n_codes : int
        ``2 ** hp.neighbors``.
    head : Head
    hp : Hyperparameters
    training : Training or None, default None
        What :func:`fit_panel`, :func:`validate` and the classifier add. R's models have none.

    Raises
    ------
    InputError
        If the fields contradict each other.

    See Also
    --------
    omicport.save_model, omicport.load_model : Keep a model as JSON, or as R's ``.rds``.

    Examples
    --------
    >>> from involbp import fit_inv_olbp
    >>> model = fit_inv_olbp([[1, 2, 3, 4, 5], [1, 3, 2, 5, 9]], [0, 1], feature_names=list("abcde"))
    >>> model.order_perm.tolist(), model.threshold
    (['e', 'd', 'b', 'c', 'a'], 0.0)
    """

    feature_universe: pd.Index
    order_perm: pd.Index
    neighbor_offsets: tuple[int, ...]
    n_codes: int
    head: Head
    hp: Hyperparameters
    training: Training | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        hp = checked_hp(self.hp)
        universe = checked_names(self.feature_universe, "feature_universe")
        order_perm = as_text(self.order_perm)
        order = universe.get_indexer(order_perm)
        offsets = neighbor_offsets(hp.neighbors)
        n_codes = 2**hp.neighbors
        if not np.array_equal(np.sort(order), np.arange(len(universe))):
            raise InputError("order_perm must hold exactly the names in feature_universe.")
        if len(order) < hp.floor:
            raise InputError(f"order_perm has {counted(len(order), 'feature')}, but hp requires at least {hp.floor}.")
        if not np.array_equal(self.neighbor_offsets, offsets):
            raise InputError(f"neighbor_offsets must be {offsets}, since hp.neighbors is {hp.neighbors}.")
        if not np.array_equal(self.n_codes, n_codes):
            raise InputError(f"n_codes must be {n_codes}, since hp.neighbors is {hp.neighbors}.")
        if not isinstance(self.head, Head) or len(self.head.coef) != n_codes:
            raise InputError(f"head must be a Head with {n_codes} bins, since hp.neighbors is {hp.neighbors}.")
        if not _has_finite_scores(self.head):
            raise InputError("head has values so extreme that a score could be infinite.")
        if not isinstance(self.training, Training | None):
            raise InputError(f"training must be a Training or None, not a {type(self.training).__name__}.")

        # The fields may have come as lists or floats, as files hold them.
        vars(self).update(feature_universe=universe, order_perm=order_perm, _order=order)
        vars(self).update(neighbor_offsets=offsets, n_codes=n_codes, hp=hp)

    @property
    def threshold(self) -> float:
        """A sample that scores above this is called a case. It is 0 unless another was chosen in training."""
        return self.training.threshold if self.training else 0.0

    @property
    def classes(self) -> tuple[str, str]:
        """The names of the controls and the cases, which are "control" and "case" unless training gave others."""
        return self.training.classes if self.training else CLASSES

    def columns_in(self, features: pd.Index) -> Integers:
        """Where each feature of ``order_perm`` is among the unique names ``features``, or −1."""
        if features.equals(self.feature_universe):
            return vars(self)["_order"].copy()
        return features.get_indexer(self.order_perm)

    def __repr__(self) -> str:
        reason = f" ({self.head.fallback_reason})" if self.head.fallback_reason else ""
        return (
            f"<InvOLBPModel: {len(self.order_perm):,} features ({self.order_perm[0]} … {self.order_perm[-1]}), "
            f"{self.hp.neighbors} neighbors, {self.head.active.sum()} of {self.n_codes} bins active, "
            f"{self.head.type} head{reason}>"
        )


def new_model(
    features: pd.Index, order: Integers, head: Head, hp: Hyperparameters, training: Training | None = None
) -> InvOLBPModel:
    offsets = neighbor_offsets(hp.neighbors)
    return InvOLBPModel(features, features[order], offsets, 2**hp.neighbors, head, hp, training)


def require_model(model: object) -> None:
    if not isinstance(model, InvOLBPModel):
        raise InputError(
            f"model must come from fit_inv_olbp or omicport.load_model, but it is a {type(model).__name__}."
        )


def _has_finite_scores(head: Head) -> bool:
    extreme_shares = [[0], [1]]
    with np.errstate(all="ignore"):
        largest = abs(head.contributions(extreme_shares)).sum() + abs(head.intercept)
    return bool(np.isfinite(largest))
