"""Which samples must stay together, and the folds and permutations that respect that."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from omicport_core.errors import InputError, counted
from omicport_core.labelled import Flags, Floats, Integers


def identical_sets(samples: Iterable[Floats]) -> Integers:
    """A number for each sample, shared by those with the same values."""
    digests = [sha256((row + 0.0).data).hexdigest() for row in samples]  # + 0.0 makes −0 into 0
    return pd.factorize(pd.Series(digests))[0]


def joined(first: Integers, second: Integers) -> Integers:
    """The finest grouping of the samples that splits no group of either."""
    count = len(first)
    links = coo_array((np.ones(count), (first, count + second)), shape=(2 * count, 2 * count))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def deal_folds(groups: Integers, cases: Flags, folds: int, repeats: int, rng: np.random.Generator) -> Integers:
    """Each sample's fold, as repeats × samples. Every fold has both classes, and no group is split."""
    has_cases, has_controls = (np.bincount(groups, side) > 0 for side in (cases, ~cases))
    for noun, side, present in (("case", cases, has_cases), ("control", ~cases, has_controls)):
        if (count := int(present.sum())) < folds:
            together = f" in {counted(count, 'group')} that cannot be split" if count < side.sum() else ""
            advice = f"Use at most {count} folds, or add {noun}s" if count > 1 else f"Add independent {noun}s"
            raise InputError(
                f"Too few {noun}s for {folds} folds: there {'is' if side.sum() == 1 else 'are'} "
                f"{counted(int(side.sum()), noun)}{together}, and every fold needs one. {advice}."
            )
    # Dealt round the table in the order controls, mixed, cases, each class comes in one unbroken run.
    kinds = has_cases.astype(int) - has_controls
    turns = [np.lexsort((rng.random(len(kinds)), kinds)).argsort() for _ in range(repeats)]
    return np.array(turns)[:, groups] % folds


def permuted_labels(groups: Integers, copies: Integers, cases: Flags, count: int, rng: np.random.Generator) -> Flags:
    """Labellings that chance could have given, as count × samples.

    Groups of one class, such as a patient's samples, swap labels as wholes. In a group of both, such as a batch, the
    labels are shuffled within it, and ``copies`` of a sample move together.
    """
    mixed = pd.Series(cases).groupby(groups).transform("nunique").to_numpy() > 1
    strata = np.where(mixed, groups, -1)
    keys = np.column_stack([strata, np.where(mixed, copies, groups), cases])
    units, unit_of_sample = np.unique(keys, axis=0, return_inverse=True)
    labels = np.tile(units[:, 2] == 1, (count, 1))
    for stratum in np.split(labels, np.flatnonzero(np.diff(units[:, 0])) + 1, axis=1):
        rng.permuted(stratum, axis=1, out=stratum)
    return labels[:, unit_of_sample.ravel()]
