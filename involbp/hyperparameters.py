"""R's ``hp``."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from omicport_core.errors import InputError, listed
from omicport_core.parameters import real_number, whole_number


@dataclass(frozen=True, init=False)
class Hyperparameters:
    """The settings of a fit, with their defaults filled in. As with R's ``NULL``, None asks for the default.

    Attributes
    ----------
    neighbors : {2, 4, 6, 8}
        How many positions each feature is compared with. 4 by default.
    min_features : int
        The fewest features that are scored. ``max(neighbors + 1, 4)`` by default.
    eps : float
        The floor on a bin's standard deviation. 1e-8 by default.

    Raises
    ------
    InputError
        If a setting is outside its range.

    See Also
    --------
    fit_inv_olbp : Takes these as ``hp``, or as a dict.

    Examples
    --------
    >>> Hyperparameters(neighbors=6)
    Hyperparameters(neighbors=6, min_features=7, eps=1e-08)
    """

    neighbors: int
    min_features: int
    eps: float

    def __init__(self, neighbors: Any = None, min_features: Any = None, eps: Any = None) -> None:
        neighbors = checked_neighbors(4 if neighbors is None else neighbors)
        min_features = max(neighbors + 1, 4) if min_features is None else min_features
        vars(self).update(
            neighbors=neighbors,
            min_features=whole_number(min_features, "min_features", least=1),
            eps=checked_eps(1e-8 if eps is None else eps),
        )

    @property
    def floor(self) -> int:
        """The smallest panel that can be fitted or scored."""
        return max(self.min_features, self.neighbors + 1)


def checked_hp(hp: Mapping[str, Any] | Hyperparameters | None) -> Hyperparameters:
    if isinstance(hp, Hyperparameters):
        return hp
    if hp is None:
        return Hyperparameters()
    if not isinstance(hp, Mapping):
        raise InputError(f"hp must be a dict, such as {{'neighbors': 4}}, not {hp!r}.")
    names = [field.name for field in fields(Hyperparameters)]
    unknown = [key for key in hp if key not in names]
    if unknown:
        raise InputError(f"hp has no setting {listed(unknown)}. It takes {listed(names)}.")
    return Hyperparameters(**hp)


def checked_neighbors(value: object) -> int:
    neighbors = whole_number(value, "neighbors")
    if neighbors not in (2, 4, 6, 8):
        raise InputError(f"neighbors must be 2, 4, 6 or 8, not {value!r}.")
    return neighbors


def checked_eps(value: object) -> float:
    eps = real_number(value, "eps")
    if eps <= 0:
        raise InputError(f"eps must be greater than 0, not {value!r}.")
    return eps
