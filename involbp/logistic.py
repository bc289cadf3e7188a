"""Logistic regression under the rules by which R accepts or rejects ``glm.fit``'s answer."""

import warnings

import numpy as np

from omicport_core.labelled import Flags, Floats

_ALIASED = 1e-11  # glm.fit's tolerance on what is left of a column once the earlier ones are projected out
_PINNED = np.finfo(float).eps ** 0.5


class RejectedFit(Exception):
    """R would fall back to diagonal LDA. The message is the reason."""


def logistic_coefficients(predictors: Floats, cases: Flags) -> tuple[Floats, float]:
    """The slopes and the intercept."""
    design = np.column_stack([np.ones(len(predictors)), predictors])
    # R gives an aliased column NA, which rejects the fit. statsmodels uses a pseudo-inverse, and would accept it.
    if _is_aliased(design):
        raise RejectedFit("aliased")

    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of separation, which is checked below
            # R stops at |change| / (|deviance| + 0.1) < 1e-8.
            fit = GLM(cases.astype(float), design, Binomial()).fit(maxiter=25, atol=1e-9, rtol=1e-8, wls_method="qr")
            nearest_edge = min(fit.mu.min(), 1 - fit.mu.max())
    except (ValueError, np.linalg.LinAlgError) as error:
        raise RejectedFit("error") from error
    if not np.isfinite(fit.params).all():
        raise RejectedFit("error")
    if nearest_edge <= _PINNED:
        raise RejectedFit("separation")
    if not fit.converged:
        raise RejectedFit("not converged")
    return fit.params[1:], fit.params[0]


def _is_aliased(design: Floats) -> bool:
    if design.shape[1] > design.shape[0]:
        return True
    remainders = abs(np.diagonal(np.linalg.qr(design, mode="r")))
    return bool((remainders <= _ALIASED * np.linalg.norm(design, axis=0)).any())
