"""The stages between abundances and scores, for those who check or port an analysis."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from involbp.hyperparameters import checked_neighbors
from involbp.inputs import Abundances, as_abundances, checked_names
from involbp.texture import Codes, code_histograms
from omicport_core.errors import InputError, counted, listed
from omicport_core.labelled import Floats, Integers

Names = Iterable[object] | None


def olbp_codes(
    X: Any, order_perm: Names = None, neighbors: int = 4, *, feature_names: Names = None
) -> pd.DataFrame | Codes:
    """The code of every feature in every sample, as samples × positions on the circle.

    Bit k is set where the feature is at least as abundant as the one ``neighbor_offsets[k]`` positions along.

    Parameters
    ----------
    X : DataFrame or array, samples × features
        Finite, non-negative abundances.
    order_perm : list of str, optional
        The features on the circle, such as a model's ``order_perm``. By default, the columns as they stand.
        An array without names takes column positions.
    neighbors : {2, 4, 6, 8}, default 4
        How many positions each feature is compared with.
    feature_names : list of str, optional
        The names of an array's columns.

    Returns
    -------
    DataFrame or array of uint8, samples × positions
        A DataFrame for a DataFrame or a Series.

    Raises
    ------
    InputError
        If a value is negative or not finite, ``X`` lacks a feature of ``order_perm``, or the circle is too short.

    See Also
    --------
    olbp_histograms : The share of each code.

    Notes
    -----
    The code at position ``j`` is ``sum(2**k * (x[j] >= x[j + offsets[k]]))``, with positions wrapping round.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> olbp_codes([10, 60, 20, 50, 30, 40]).tolist()
    [[0, 15, 1, 14, 9, 6]]
    """
    abundances, order, neighbors = _circle(X, order_perm, neighbors, feature_names)
    codes = np.empty((len(abundances.values), len(order)), np.uint8)
    code_histograms(abundances, order, neighbors, codes)
    if abundances.samples is None:
        return codes
    return pd.DataFrame(codes, abundances.samples, abundances.features[order], copy=False)


def olbp_histograms(
    X: Any, order_perm: Names = None, neighbors: int = 4, *, feature_names: Names = None
) -> pd.DataFrame | Floats:
    """Each sample's share of every code.

    Parameters
    ----------
    X : DataFrame or array, samples × features
        Finite, non-negative abundances.
    order_perm : list of str, optional
        The features on the circle, such as a model's ``order_perm``. By default, the columns as they stand.
        An array without names takes column positions.
    neighbors : {2, 4, 6, 8}, default 4
        How many positions each feature is compared with.
    feature_names : list of str, optional
        The names of an array's columns.

    Returns
    -------
    DataFrame or array, samples × ``2 ** neighbors``
        Each row adds up to 1. A DataFrame for a DataFrame or a Series.

    Raises
    ------
    InputError
        If a value is negative or not finite, ``X`` lacks a feature of ``order_perm``, or the circle is too short.

    See Also
    --------
    olbp_codes : The codes that are counted.
    fit_head : The next stage.

    Notes
    -----
    ``h[code]`` is the number of positions with that code, over the number of positions.

    References
    ----------
    Ojala T, Pietikäinen M, Mäenpää T (2002). Multiresolution gray-scale and rotation invariant texture classification
    with local binary patterns. IEEE Transactions on Pattern Analysis and Machine Intelligence 24(7), 971–987.

    Examples
    --------
    >>> olbp_histograms([4, 3, 2, 1], neighbors=2).tolist()
    [[0.25, 0.0, 0.5, 0.25]]
    """
    abundances, order, neighbors = _circle(X, order_perm, neighbors, feature_names)
    histograms = code_histograms(abundances, order, neighbors)
    return histograms if abundances.samples is None else pd.DataFrame(histograms, abundances.samples, copy=False)


def _circle(X: Any, order_perm: Names, neighbors: object, feature_names: Names) -> tuple[Abundances, Integers, int]:
    abundances = as_abundances(X, "X", feature_names, named=False)
    neighbors = checked_neighbors(neighbors)
    names = abundances.features if order_perm is None else checked_names(order_perm, "order_perm")
    order = abundances.features.get_indexer(names)
    missing = names[order < 0]
    if len(missing):
        raise InputError(f"X lacks {listed(missing)}. Pass the part of order_perm that it has.")
    if len(order) <= neighbors:
        raise InputError(f"{neighbors} neighbors need a circle of more than {counted(len(order), 'feature')}.")
    return abundances, order, neighbors
