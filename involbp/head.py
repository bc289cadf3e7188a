"""The frozen linear head: a logistic fit where R accepts one, and diagonal LDA otherwise."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from involbp.hyperparameters import checked_eps
from involbp.inputs import checked_labels, require_finite
from involbp.logistic import RejectedFit, logistic_coefficients
from omicport_core.errors import InputError
from omicport_core.labelled import Flags, Floats, as_floats, as_matrix
from omicport_core.parameters import real_number


class EqualByValue:
    """Equality by value, for dataclasses that hold arrays."""

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False
        names = [each.name for each in fields(self) if each.compare]  # type: ignore[arg-type]
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)


@dataclass(frozen=True, eq=False)
class Head(EqualByValue):
    """A linear score on standardised bins: ``intercept + sum(coef * (h - center) / scale)`` over the active ones.

    Attributes
    ----------
    type : {"glm", "diag_lda"}
    center, scale : array, one per bin
        The training mean, and the standard deviation floored at ``eps``.
    active : boolean array, one per bin
        Whether the bin varied in training.
    coef : array, one per bin
    intercept : float
    fallback_reason : {"no active bin", "aliased", "error", "not converged", "separation"} or None
        Why the logistic fit was rejected. R does not record this, so it is None in a head read from a file.

    See Also
    --------
    fit_head : Fit one.

    Examples
    --------
    >>> head = Head("diag_lda", center=[0.5], scale=[0.25], active=[True], coef=[3], intercept=1)
    >>> head.score([[0.75]]).tolist()
    [4.0]
    """

    type: str
    center: Floats = field(repr=False)
    scale: Floats = field(repr=False)
    active: Flags = field(repr=False)
    coef: Floats = field(repr=False)
    intercept: float
    fallback_reason: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.type not in ("glm", "diag_lda"):
            raise InputError(f"head.type must be 'glm' or 'diag_lda', not {self.type!r}.")
        for name in ("center", "scale", "active", "coef"):
            values = as_floats(getattr(self, name), f"head.{name}")
            if values.shape != (np.size(self.center),) or not np.isfinite(values).all():
                raise InputError(f"head.{name} must hold one finite value for each bin of head.center.")
            if name == "active" and (values != values.astype(bool)).any():
                raise InputError("head.active must be true or false for each bin.")
            frozen = values.astype(bool if name == "active" else float)
            frozen.flags.writeable = False
            object.__setattr__(self, name, frozen)
        if (self.scale <= 0).any():
            raise InputError("head.scale must be greater than 0 for every bin.")
        object.__setattr__(self, "intercept", real_number(self.intercept, "head.intercept"))

    def standardised(self, H: Floats) -> Floats:
        """The active bins of ``H`` (samples × bins), centred and scaled as in training."""
        return ((H - self.center) / self.scale)[:, self.active]

    def contributions(self, H: Any) -> Floats:
        """What each bin adds to each sample's score, as samples × bins."""
        standardised = (np.ascontiguousarray(H) - self.center) / self.scale
        return np.where(self.active, standardised * self.coef, 0.0)

    def score(self, H: Any) -> Floats:
        """The score of each row of ``H``. Larger is more case-like."""
        # Not a matrix product, whose last bits would depend on the other rows.
        return self.intercept + self.contributions(H).sum(axis=-1)


def fit_head(H: Any, y: Any, eps: float = 1e-8) -> Head:
    """Fit inv-olbp's head to any descriptor.

    The logistic fit is kept unless R's rules reject it. A histogram's bins add up to 1, which makes one of them
    redundant, so histograms always get diagonal LDA.

    Parameters
    ----------
    H : array or DataFrame, samples × bins
        Finite values.
    y : 0/1 or boolean labels, one per sample
        1 is a case.
    eps : float, default 1e-8
        The floor on each bin's standard deviation.

    Returns
    -------
    Head
        Its ``fallback_reason`` says why the logistic fit was rejected, if it was.

    Raises
    ------
    InputError
        If a value is not finite, or the labels are not 0 and 1 with both present.

    See Also
    --------
    olbp_histograms : The descriptor that inv-olbp uses.

    Notes
    -----
    On the standardised active bins, with class means ``m1`` and ``m0``, diagonal LDA has ``coef = m1 - m0`` and
    ``intercept = -sum(coef * (m1 + m0)) / 2``.

    References
    ----------
    Dudoit S, Fridlyand J, Speed TP (2002). Comparison of discrimination methods for the classification of tumors using
    gene expression data. Journal of the American Statistical Association 97(457), 77–87.

    Examples
    --------
    >>> fit_head([[1], [2], [3], [4]], [0, 1, 0, 1]).type
    'glm'
    >>> fit_head([[1], [2], [3], [4]], [0, 0, 1, 1]).fallback_reason
    'separation'
    """
    descriptors = as_matrix(H, "H")
    require_finite(descriptors, "H", "column")
    cases = checked_labels(y, "y", descriptors.rows, len(descriptors.values), "H")
    return fitted_head(descriptors.values, cases, checked_eps(eps))


def fitted_head(H: Floats, cases: Flags, eps: float) -> Head:
    center, scale, active = standardisation(H, eps)
    standardised = ((H - center) / scale)[:, active]
    coef = np.zeros(len(center))
    reason = None
    try:
        if not active.any():
            raise RejectedFit("no active bin")
        if _adds_up_to_one(H):
            raise RejectedFit("aliased")
        coef[active], intercept = logistic_coefficients(standardised, cases)
    except RejectedFit as rejection:
        coef[active], intercept = diagonal_lda(standardised, cases)
        reason = str(rejection)
    return Head("diag_lda" if reason else "glm", center, scale, active, coef, float(intercept), reason)


def _adds_up_to_one(H: Floats) -> bool:
    """If every row adds up to 1, one bin is aliased. Rounding can hide that from a QR factorisation."""
    return bool(abs(H.sum(axis=1) - 1).max() < 1e-13)


def standardisation(H: Floats, eps: float) -> tuple[Floats, Floats, Flags]:
    """Each bin's center and scale, and whether it is active."""
    active = (H[0] != H).any(axis=0)  # the sd of equal values need not round to 0
    center = np.where(active, H.mean(axis=0), H[0])
    sd = np.where(active, H.std(axis=0, ddof=1), 0)
    return center, np.maximum(sd, eps), active


def diagonal_lda(standardised: Floats, cases: Flags) -> tuple[Floats, Any]:
    """The case-minus-control direction, and the intercept that puts 0 midway. ``cases`` may stack labellings."""
    controls = ~cases
    case_mean = cases @ standardised / cases.sum(axis=-1, keepdims=True)
    control_mean = controls @ standardised / controls.sum(axis=-1, keepdims=True)
    coef = case_mean - control_mean
    midpoint_score = (coef * (case_mean + control_mean) / 2).sum(axis=-1)
    return coef, 0.0 - midpoint_score  # negating would turn 0 into −0
