"""Which samples of an external cohort are not external, because they or their patient trained the model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from involbp.inputs import evenly_spaced
from involbp.validation.baseline import centred_logs
from involbp.validation.splits import identical_sets
from omicport_core.labelled import Flags, Floats, Integers

_MOST_FEATURES = 500
_MOST_SAMPLES = 300  # for the usual distance between training samples
_COPY = 0.15  # of the distance within which only 1 in 20 training samples has a neighbour
_LEAST_RANK_DISTANCE = 4  # where samples are closer than this, two can have the same ranks by chance


def copies_of_training(training: Floats, external: Floats) -> Flags:
    """Flag each external sample that is a training sample, even if it was rounded, normalised or logged since."""
    identical = identical_sets(np.vstack([training, external]))
    training_sets, external_sets = np.split(identical, [len(training)])
    copies = np.isin(external_sets, training_sets)

    _, distinct = np.unique(training_sets, return_index=True)
    training, external = _some_features(training)[distinct], _some_features(external)
    copies |= _near_copies(centred_logs(training), centred_logs(external), least_distance=1e-6)
    copies |= _near_copies(stats.rankdata(training, axis=1), stats.rankdata(external, axis=1), _LEAST_RANK_DISTANCE)
    return copies


def relatives_of_training(
    training: Floats, cases: Flags, external: Floats, ids: Iterable[tuple[pd.Series, pd.Series]]
) -> tuple[Flags, Flags]:
    """Flag the external samples with the id of a training sample or patient: those the data bear out, and the rest.

    ``ids`` holds pairs of columns, the training set's and the external cohort's. Two studies may both number their
    samples from 1, so shared ids count only if they tend to join a sample to its nearest neighbour.
    """
    relatives, unconfirmed = np.zeros((2, len(external)), bool)
    for training_ids, external_ids in ids:
        shared = (external_ids.isin(training_ids) & (external_ids != "")).to_numpy()
        if not shared.any():
            continue
        nearest = _most_alike(training, external[shared])
        own_ids = external_ids[shared].to_numpy()
        hits = np.sum(training_ids.to_numpy()[nearest] == own_ids)
        # By chance, a sample's neighbour is any training sample of the class that it resembles.
        share_of_class = [training_ids[side].value_counts(normalize=True) for side in (cases, ~cases)]
        chance = pd.concat(share_of_class, axis=1).max(axis=1)[own_ids].mean()
        if stats.binom.sf(hits - 1, len(own_ids), chance) < 0.001:
            relatives |= shared
        else:
            unconfirmed |= shared
    return relatives, unconfirmed


def _some_features(values: Floats) -> Floats:
    return evenly_spaced(values.T, _MOST_FEATURES).T


def _near_copies(training: Floats, external: Floats, least_distance: float) -> Flags:
    from sklearn.neighbors import NearestNeighbors

    neighbors = NearestNeighbors(algorithm="brute").fit(training)
    to_itself_and_next, _ = neighbors.kneighbors(evenly_spaced(training, _MOST_SAMPLES), 2)
    usual_distance = np.quantile(to_itself_and_next[:, 1], 0.05)
    if usual_distance < least_distance:
        return np.zeros(len(external), bool)
    distances, _ = neighbors.kneighbors(external, 1)
    return distances[:, 0] < _COPY * usual_distance


def _most_alike(training: Floats, external: Floats) -> Integers:
    from sklearn.metrics import pairwise_distances_argmin

    training_ranks = stats.rankdata(_some_features(training), axis=1)
    external_ranks = stats.rankdata(_some_features(external), axis=1)
    center = training_ranks.mean(axis=0)
    return pairwise_distances_argmin(external_ranks - center, training_ranks - center, metric="cosine")
