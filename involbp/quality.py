"""Whether samples are like the training set: the usual range, the flags, and the plates that are refused."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from involbp.head import Head
from involbp.inputs import Abundances, evenly_spaced
from involbp.training import Pair, UsualRange
from omicport_core.errors import InputError, term
from omicport_core.labelled import Flags, Floats, Integers

_PROBES = 128  # evenly spaced positions are enough to estimate a rank correlation
_REVERSED = -0.3  # sound samples have a rank correlation of about +0.5 or more
_CHANCE = 3.0  # standard errors of that correlation, which a small panel can reach by luck
_FAR = 4.0  # times the training histograms' root-mean-square distance from their center
_SAMPLE_TAIL = 0.002  # of a normal distribution; real cohorts have heavier tails
_PLATE_TAIL = 0.25
_SMALLEST_PLATE = 3  # fewer samples are flagged one by one, and never refused
_SAMPLES_TO_SHIFT = 15
_MOST_MISSING = 0.1  # the usual range does not describe a panel that lacks a larger share of the features


@dataclass(frozen=True)
class Plate:
    """The measures by which samples are compared with the training set."""

    name: str
    ranks: Floats  # samples × probes, centred and of length 1
    agreement: Floats
    zeros: Floats
    usual: UsualRange | None

    @property
    def readable(self) -> Flags:
        """The samples whose values are not all equal."""
        return self.zeros < 1


def measure_plate(abundances: Abundances, columns: Integers, usual: UsualRange | None) -> Plate:
    """``columns`` has the column of each feature of the frozen order, or −1 if it is missing."""
    probes = _probes(columns)
    probes = probes[probes >= 0]
    if np.mean(columns < 0) > _MOST_MISSING:
        probes = _probes(columns[columns >= 0])
        usual = None
    ranks = _unit_ranks(abundances.values[:, probes])
    return Plate(abundances.name, ranks, _agreement(ranks), _share_of_zeros(abundances.values), usual)


def usual_range(values: Floats, order: Integers, cases: Flags) -> UsualRange:
    """Prediction intervals for new samples, wide enough for either class."""
    zeros = _share_of_zeros(values)
    readable = zeros < 1
    if readable.sum() < 3:
        return UsualRange(agreement=(-1, 1), zeros=(0, 1), plate_zeros=(0, 1))
    zeros, cases = zeros[readable], cases[readable]

    # A sample agrees too well with an order that it helped to set, so it is also compared with the others' order.
    probed = values[:, _probes(order)][readable]
    shares = probed / len(probed)
    ranks = _unit_ranks(probed)
    with_others = (ranks * _unit_ranks(shares.sum(axis=0) - shares)).sum(axis=1)
    shrinkage = 1 - 1 / probed.shape[1]  # keeps Fisher's transform finite at a correlation of 1
    fisher_limits = [
        _prediction_limits(np.arctanh(agreement * shrinkage), cases, _SAMPLE_TAIL, least_sd=0.05)
        for agreement in (with_others, _agreement(ranks))
    ]
    limits = np.clip(np.tanh(fisher_limits) / shrinkage, -1, 1)

    least_sd = max(1 / len(order), 0.005)  # one failed well is no fault, even if training had none
    sample_limits = np.clip(_prediction_limits(zeros, cases, _SAMPLE_TAIL, least_sd), 0, 1)
    plate_limits = np.clip(_prediction_limits(zeros, cases, _PLATE_TAIL, least_sd), 0, 1)
    return UsualRange((limits.min(), limits.max()), tuple(sample_limits), tuple(plate_limits))


def refuse_reversed_plate(plate: Plate) -> None:
    agreement = plate.agreement[plate.readable]
    if len(agreement) and np.median(agreement) < _reversal_limit(plate, len(agreement)):
        raise InputError(
            f"{plate.name} runs against the model's feature order: its most abundant features have the lowest "
            f"values (median rank correlation {np.median(agreement):+.2f}). Raw qPCR Ct values do that; if so, use "
            f"{term('2 ** -Ct')}. If the model was fitted on raw Ct values, refit it in that way."
        )


def refuse_shifted_plate(abundances: Abundances, columns: Integers) -> None:
    """Refuse values that fit the frozen order far better under their neighbours' names. This needs no usual range."""
    probes = _probes(columns[columns >= 0])
    values = abundances.values[:_SAMPLES_TO_SHIFT]
    if len(values) < _SMALLEST_PLATE:
        return
    shifted_probes = (probes + np.array([[0], [-1], [1]])) % values.shape[1]
    ranks = _unit_ranks(values[:, shifted_probes].reshape(-1, len(probes)))
    as_named, *shifted = np.median(_agreement(ranks).reshape(len(values), -1), axis=0)
    gain = np.arctanh(0.99 * max(shifted)) - np.arctanh(0.99 * as_named)
    if max(shifted) > 0.4 and gain > _CHANCE * np.sqrt(2 / len(probes)):
        side = "previous" if shifted[0] > shifted[1] else "next"
        raise InputError(
            f"{abundances.name} has its values one place off their names: each feature's values seem to be under the "
            f"{side} name. Its rank correlation with the model's feature order is {as_named:+.2f} as it stands, and "
            f"{max(shifted):+.2f} when moved back. Look for a cell too many or too few in the header."
        )


def refuse_unusual_plate(plate: Plate) -> None:
    agreement = plate.agreement[plate.readable]
    unusual = _unlike_the_order(plate)[plate.readable].sum()
    if unusual < _SMALLEST_PLATE or 2 * unusual <= len(agreement):
        return
    expected = "although its samples agree well with each other"
    if plate.usual:
        low, high = plate.usual.agreement
        expected = f"where sound samples have {low:+.2f} to {high:+.2f}"
    raise InputError(
        f"{plate.name} is unlike the model's training set: in {unusual:,} of {len(agreement):,} samples the features "
        f"come in another order (median rank correlation with the frozen order {np.median(agreement):+.2f}, "
        f"{expected}). Check that each value is under its own name, and that the assay and the tissue are the same. "
        f"To score it anyway, use {term('accept_unusual=True')}."
    )


def sample_flags(plate: Plate, head: Head, histograms: Floats) -> NDArray[np.str_]:
    """The first fault of each sample, or the empty string."""
    # Pooled over the bins, because a rare code's own standard deviation says little.
    distances = np.linalg.norm(histograms - head.center, axis=1)
    more_zeros, fewer_zeros = _unusual_zeros(plate)
    faults = {
        "all values equal": ~plate.readable,
        "against the order": plate.agreement < _reversal_limit(plate, samples=1),
        "more zeros than in training": more_zeros,
        "fewer zeros than in training": fewer_zeros,
        "order unlike training": _unlike_the_order(plate),
        "far from training": distances > _FAR * np.linalg.norm(head.scale),
    }
    return np.select(list(faults.values()), list(faults), "")


def _plate_zero_shift(plate: Plate) -> int:
    """+1 if the plate as a whole has more zeros than the training set, −1 if it has fewer, and otherwise 0.

    A change of sequencing depth that moves many calls can leave each sample, taken alone, within the usual range.
    """
    if plate.usual is None:
        return 0
    zeros = plate.zeros[plate.readable]
    low, high = plate.usual.plate_zeros
    for direction, beyond in ((1, np.sum(zeros > high)), (-1, np.sum(zeros < low))):
        if 2 * beyond > len(zeros):
            from scipy.special import bdtrc

            # The tail is widened, because the limit is itself an estimate.
            by_chance = bdtrc(beyond - 1, len(zeros), 1.3 * _PLATE_TAIL)
            return direction if by_chance < 0.001 else 0
    return 0


def zero_shift_warning(plate: Plate) -> str | None:
    direction = _plate_zero_shift(plate)
    if plate.usual is None or direction == 0:
        return None
    low, high = plate.usual.plate_zeros
    amount, depth = ("more", "lower") if direction > 0 else ("fewer", "higher")
    return (
        f"{plate.name} has {amount} zeros than the training set: {np.median(plate.zeros[plate.readable]):.0%} in its "
        f"median sample, against {low:.0%} to {high:.0%}. A {depth} sequencing depth does that. Zeros tie with each "
        "other, which moves scores and calls, so measure it as the training set was measured, or refit at its depth."
    )


def _unusual_zeros(plate: Plate) -> tuple[Flags, Flags]:
    low, high = plate.usual.zeros if plate.usual else (0, 1)
    shift = _plate_zero_shift(plate)
    return (plate.zeros > high) | (shift > 0), (plate.zeros < low) | (shift < 0)


def _unlike_the_order(plate: Plate) -> Flags:
    agreement = plate.agreement.clip(-1, 1)  # rounding can pass 1
    if plate.usual:
        low, high = plate.usual.agreement
        return (agreement < low) | (agreement > high)
    # Without a training range: if the samples agree with each other, they should agree with the frozen order.
    samples, probes = plate.ranks[plate.readable].shape
    if samples < _SMALLEST_PLATE or probes < 20:
        return np.zeros(len(agreement), bool)
    rank_sums = plate.ranks.sum(axis=0)
    mean_correlation = (rank_sums @ rank_sums - samples) / (samples * (samples - 1))
    return (agreement < mean_correlation / 3) & (mean_correlation > 0.5)


def _reversal_limit(plate: Plate, samples: int) -> float:
    probes = plate.ranks.shape[1]
    if probes < 5:  # so few features run backwards as soon as two of them swap places
        return -np.inf
    return min(_REVERSED, -_CHANCE / np.sqrt((probes - 1) * samples))


def _prediction_limits(measure: Floats, cases: Flags, tail: float, least_sd: float) -> Pair:
    from scipy.special import stdtrit

    classes = [measure[side] for side in (cases, ~cases) if side.any()]
    means = [each.mean() for each in classes]
    sd = max(least_sd, *(each.std(ddof=1) for each in classes if len(each) > 1))
    count = len(measure)
    t_quantile = stdtrit(count - len(classes), 1 - tail)
    margin = t_quantile * sd * np.sqrt(1 + len(classes) / count)
    return min(means) - margin, max(means) + margin


def _probes(order: Integers) -> Integers:
    return evenly_spaced(order, _PROBES)


def _agreement(ranks: Floats) -> Floats:
    """Each row's rank correlation with the frozen order, in which the first is highest."""
    frozen_ranks = (ranks.shape[1] - 1) / 2 - np.arange(ranks.shape[1])
    return ranks @ frozen_ranks / np.linalg.norm(frozen_ranks)


def _unit_ranks(values: Floats) -> Floats:
    """Each row's average ranks, scaled so that the product of two rows is Spearman's correlation."""
    ranks = pd.DataFrame(values).rank(axis=1).to_numpy() - (values.shape[1] + 1) / 2
    lengths = np.linalg.norm(ranks, axis=1, keepdims=True)
    return ranks / np.where(lengths > 0, lengths, 1)


def _share_of_zeros(values: Floats) -> Floats:
    """The share of a sample's other features that tie with its lowest. So log2(0 + 1) and a Ct of 40 count too."""
    at_lowest = values == values.min(axis=1, keepdims=True)
    return (at_lowest.sum(axis=1, dtype=np.int32) - 1) / (values.shape[1] - 1)
