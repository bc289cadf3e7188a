"""Which samples must stay together, and the folds and permutations that respect that."""

from hashlib import sha256

import numpy as np
import pandas as pd

from involbp.inputs import evenly_spaced
from omicport_core.errors import InputError, counted
from omicport_core.labelled import Flags, Floats, Integers

DEFAULT_FOLDS = 5


def identical_sets(values: Floats) -> Integers:
    """A number for each sample, shared by those with the same values."""
    # A few features tell nearly all samples apart, so only the others are read in full.
    digests = pd.Series(map(_digest, evenly_spaced(values.T, 32).T))
    undecided = np.flatnonzero(digests.duplicated(keep=False))
    digests.iloc[undecided] = [_digest(values[sample]) for sample in undecided]
    return pd.factorize(digests)[0]


def _digest(sample: Floats) -> str:
    return sha256((sample + 0.0).data).hexdigest()  # + 0.0 makes −0 into 0


def joined(first: Integers, second: Integers) -> Integers:
    """The finest grouping of the samples that splits no group of either."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = len(first)
    links = coo_array((np.ones(count), (first, count + second)), shape=(2 * count, 2 * count))
    _, component = connected_components(links, directed=False)
    return pd.factorize(component[first])[0]


def deal_folds(groups: Integers, cases: Flags, folds: int, repeats: int, rng: np.random.Generator) -> Integers:
    """Each sample's fold, as repeats × samples. Every fold has both classes, and no group is split."""
    has_cases, has_controls = (np.bincount(groups, side) > 0 for side in (cases, ~cases))
    for noun, side, present in (("case", cases, has_cases), ("control", ~cases, has_controls)):
        count = int(present.sum())
        if count < folds:
            together = f" in {counted(count, 'group')} that cannot be split" if count < side.sum() else ""
            advice = f"Use at most {count} folds, or add {noun}s" if count > 1 else f"Add independent {noun}s"
            raise InputError(
                f"Too few {noun}s for {folds} folds: there {'is' if side.sum() == 1 else 'are'} "
                f"{counted(int(side.sum()), noun)}{together}, and every fold needs one. {advice}."
            )
    # The groups are sorted as controls, mixed, cases, and dealt out in turn. The groups that hold a class are then
    # consecutive, so every fold gets one.
    kinds = has_cases.astype(int) - has_controls
    turns = [np.lexsort((rng.random(len(kinds)), kinds)).argsort() for _ in range(repeats)]
    return np.array(turns)[:, groups] % folds


def permuted_labels(
    groups: Integers, copies: Integers, cases: Flags, strata: Integers, count: int, rng: np.random.Generator
) -> Flags:
    """Labellings that chance could have given, as count × samples.

    Groups of one class, such as a patient's samples, swap labels as wholes. In a group of both, such as a batch, the
    labels are shuffled within it, and ``copies`` of a sample move together. No label leaves its stratum.
    """
    in_mixed_group = pd.Series(cases).groupby(groups).transform("nunique").to_numpy() > 1
    block = np.where(in_mixed_group, groups, -1)
    unit = np.where(in_mixed_group, copies, groups)
    stratum_of_unit = pd.Series(strata).groupby([block, unit]).transform("first").to_numpy()
    units, unit_of_sample = np.unique(
        np.column_stack([block, stratum_of_unit, unit, cases]), axis=0, return_inverse=True
    )
    labels = np.tile(units[:, -1] == 1, (count, 1))
    starts_anew = np.diff(units[:, :2], axis=0).any(axis=1)
    for exchangeable in np.split(labels, np.flatnonzero(starts_anew) + 1, axis=1):
        rng.permuted(exchangeable, axis=1, out=exchangeable)
    return labels[:, unit_of_sample.ravel()]


def groups_in_smaller_class(groups: Integers, cases: Flags) -> int:
    """The most folds that these groups allow."""
    return min(len(np.unique(groups[cases])), len(np.unique(groups[~cases])))
