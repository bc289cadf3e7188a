"""Which comparisons between two features drive a model's score.

A score is a constant plus the mean, over positions, of a weight for the code there. Shapley's rule shares each weight
among the code's bits, counting from the commonest code at that position. So the shares add up exactly, and a comparison
that never changes gets none.
"""

import numpy as np
import pandas as pd
from scipy.special import comb

from involbp.inputs import Abundances
from involbp.model import InvOLBPModel
from involbp.texture import code_histograms
from omicport_core.labelled import Flags, Floats

_SAMPLES_AT_ONCE = 64


def driving_comparisons(model: InvOLBPModel, abundances: Abundances, cases: Flags) -> pd.DataFrame:
    """A row for each pair of neighbours. The contributions add up to the gap between the classes' mean scores."""
    neighbors = model.hp.neighbors
    order = model.columns_in(abundances.features)
    codes = np.empty((len(cases), len(order)), np.uint8)
    code_histograms(abundances, order, neighbors, codes)
    in_cases = _code_shares(codes[cases], model.n_codes)
    in_controls = _code_shares(codes[~cases], model.n_codes)

    weights = np.where(model.head.active, model.head.coef / model.head.scale, 0) / len(order)
    commonest = (in_cases + in_controls).argmax(axis=1)
    by_bit = np.empty((len(order), neighbors))
    for reference in np.unique(commonest):
        positions = commonest == reference
        by_bit[positions] = (in_cases - in_controls)[positions] @ _shapley_values(weights, reference, neighbors)

    names = model.order_perm.to_numpy()
    tables = []
    for offset in range(1, neighbors // 2 + 1):
        # A pair is compared twice, once from each end.
        forward, backward = model.neighbor_offsets.index(offset), model.neighbor_offsets.index(-offset)
        bit_is_set = np.arange(model.n_codes) >> forward & 1
        columns = {
            "feature": names,
            "neighbor": np.roll(names, -offset),
            "share_of_cases": in_cases @ bit_is_set,
            "share_of_controls": in_controls @ bit_is_set,
            "contribution": by_bit[:, forward] + np.roll(by_bit[:, backward], -offset),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


def _code_shares(codes: np.ndarray, n_codes: int) -> Floats:
    """The share of samples with each code, as positions × codes."""
    positions = codes.shape[1]
    starts = np.arange(positions) * n_codes
    counts = np.zeros(positions * n_codes)
    for first in range(0, len(codes), _SAMPLES_AT_ONCE):
        cells = codes[first : first + _SAMPLES_AT_ONCE] + starts
        counts += np.bincount(cells.ravel(), minlength=len(counts))
    return counts.reshape(positions, n_codes) / len(codes)


def _shapley_values(weights: Floats, reference: int, neighbors: int) -> Floats:
    """Each bit's share of ``weights[code] - weights[reference]``, as codes × bits."""
    changes = np.arange(len(weights))  # a change is the set of bits in which a code differs from the reference
    value = weights[changes ^ reference]
    sizes = np.bitwise_count(changes).astype(int)
    whole, part = np.nonzero(changes[:, None] & changes == changes)
    shares = np.zeros((len(weights), neighbors))
    for bit in range(neighbors):
        with_bit = part >> bit & 1 == 1
        wholes, parts = whole[with_bit], part[with_bit]
        gain = value[parts] - value[parts ^ (1 << bit)]
        orderings = sizes[parts] * comb(sizes[wholes], sizes[parts])
        shares[:, bit] = np.bincount(wholes, gain / orderings, minlength=len(weights))
    return shares[changes ^ reference]
