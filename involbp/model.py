"""The frozen model, with R's fields."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from involbp.head import Frozen, Head
from involbp.hyperparameters import Hyperparameters, checked_hp
from involbp.inputs import checked_names
from involbp.texture import neighbor_offsets
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Integers, as_text


@dataclass(frozen=True, eq=False, repr=False)
class InvOLBPModel(Frozen):
    """What :func:`fit_inv_olbp` learns: R's ``inv_olbp_model``. Fields that contradict each other are refused.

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
    """

    feature_universe: pd.Index
    order_perm: pd.Index
    neighbor_offsets: tuple[int, ...]
    n_codes: int
    head: Head
    hp: Hyperparameters

    def __post_init__(self) -> None:
        hp = checked_hp(self.hp)
        universe = checked_names(self.feature_universe, "feature_universe")
        order = universe.get_indexer(as_text(self.order_perm))
        offsets, n_codes = neighbor_offsets(hp.neighbors), 2**hp.neighbors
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
        with np.errstate(all="ignore"):  # a bin's share lies between 0 and 1
            if not np.isfinite(abs(self.head.contributions([[0], [1]])).sum() + abs(self.head.intercept)):
                raise InputError("head has values so extreme that a score could be infinite.")
        vars(self).update(vars(self._from_order(universe, order, self.head, hp)))

    @classmethod
    def _from_order(cls, features: pd.Index, order: Integers, head: Head, hp: Hyperparameters) -> Self:
        """Assemble a fit's own results. They need no checking, which would take a fifth of the fit's time."""
        model = object.__new__(cls)
        vars(model).update(feature_universe=features, order_perm=features[order], _order=order, head=head, hp=hp)
        vars(model).update(neighbor_offsets=neighbor_offsets(hp.neighbors), n_codes=2**hp.neighbors)
        return model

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


def require_model(model: object) -> None:
    if not isinstance(model, InvOLBPModel):
        raise InputError(
            f"model must come from fit_inv_olbp or omicport.load_model, but it is a {type(model).__name__}."
        )
