"""Patients, batches and training samples must never pass for a signal."""

import numpy as np
import pandas as pd
import pytest

from involbp import fit_panel, validate
from omicport_core.errors import InputError, OmicportWarning

QUICK = {"repeats": 1, "permutations": 39, "baseline": False}
Y = np.repeat([0, 1], 40)
PATIENTS = np.arange(80) // 4


def noise(*effects, seed=0):
    """80 samples with no class signal. Each effect is a level for every sample, and the levels' standard deviation."""
    rng = np.random.default_rng(seed)
    logs = np.linspace(0, 4, 60) + rng.normal(0, 0.2, (80, 60))
    for levels, sd in effects:
        logs += rng.normal(0, sd, (levels.max() + 1, 60))[levels]
    return pd.DataFrame(np.exp(logs), [f"s{number}" for number in range(80)])


def annotated(X, y=Y, **columns):
    return validate(X, y, annotations=pd.DataFrame(columns, X.index), **QUICK)


@pytest.mark.parametrize("codes", [PATIENTS, PATIENTS * 0.5 + 1000, [f"P{number}" for number in PATIENTS]])
def test_alike_samples_are_grouped_whatever_the_column_is_called(codes):
    X = noise((PATIENTS, 0.5))
    result = annotated(X, sex=PATIENTS % 2, age=30 + PATIENTS % 7, zq=codes)
    assert result.grouped_by == ("zq",)
    assert result.scores.equals(validate(X, Y, groups=PATIENTS, **QUICK).scores)
    assert "in 20 groups by 'zq'" in repr(result)


def test_stated_groups_do_not_hide_others():
    X = noise((PATIENTS, 0.5))
    result = validate(X, Y, groups=np.arange(80) // 2, annotations=pd.DataFrame({"zq": PATIENTS}), **QUICK)
    assert result.groups.nunique() == 20


def test_missing_values_are_no_group():
    codes = np.where(PATIENTS % 2, PATIENTS.astype(str), ["", "NA", "-", None] * 20)
    assert annotated(noise((PATIENTS, 0.5)), zq=codes).groups.nunique() == 10 + 40


def test_pairs_of_a_case_and_a_control_are_grouped():
    pairs = np.arange(80) % 40
    assert annotated(noise((pairs, 0.4)), pair=pairs).groups.nunique() == 40


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_annotations_change_nothing(seed):
    rng = np.random.default_rng(seed)
    site = np.arange(80) % 3
    X = noise((site, 0.3), seed=seed)
    result = annotated(
        X, sex=rng.choice(["F", "M"], 80), site=site, age=rng.integers(40, 70, 80), stage=Y * rng.integers(1, 4, 80)
    )
    assert result.scores.equals(validate(X, Y, **QUICK).scores)


@pytest.mark.parametrize(
    "batches",
    [np.arange(80) // 20, np.where(np.arange(80) % 20, Y, 1 - Y), Y],
    ids=["two batches a class", "nearly one a class", "one a class"],
)
def test_a_batch_that_goes_with_the_class_is_refused(batches):
    X = noise((batches, 0.2))
    with pytest.raises(InputError, match="class and 'zq' cannot be told apart"):
        annotated(X, zq=batches)
    with pytest.warns(OmicportWarning, match="class and 'zq' cannot be told apart"):
        fit_panel(X, Y, annotations=pd.DataFrame({"zq": batches}))


def test_another_name_for_the_classes_is_no_batch():
    assert annotated(noise(), diagnosis=np.where(Y, "PDAC", "well"), sample_kind=np.where(Y, "tumor", "n")).auc < 0.7


@pytest.mark.parametrize(
    "resaved",
    [lambda X: X, lambda X: (1e6 * X.div(X.sum(axis=1), axis=0)).round(1), lambda X: np.log2(X + 1).round(3)],
    ids=["identical", "normalised", "logged"],
)
def test_training_samples_never_count_as_external(resaved):
    X, y = noise(), np.arange(80) % 2
    other = resaved(X[30:]).rename(index=str.upper)
    with pytest.warns(OmicportWarning, match="20 of the 50 samples of the external cohort trained the model"):
        result = validate(X[:50], y[:50], external=(other, y[30:]), **QUICK)
    assert result.external.left_out.equals(other.index[:20])
    assert result.external.metrics.equals(
        validate(X[:50], y[:50], external=(other[20:], y[50:]), **QUICK).external.metrics
    )
    assert "20 seen in training are left out" in repr(result)
    with pytest.raises(InputError, match="20 of the 20 samples"):
        validate(X[:50], y[:50], external=(other[:20], y[30:50]), **QUICK)


def test_a_training_patient_is_not_external_but_a_reused_number_is():
    X = noise((PATIENTS, 0.5))
    people = pd.DataFrame({"zq": PATIENTS}, X.index)
    new = (PATIENTS % 5 == 0) | ((PATIENTS % 5 == 1) & (np.arange(80) % 4 < 2))
    training = {"X": X[~new], "y": Y[~new], "annotations": people[~new], **QUICK}
    with pytest.warns(OmicportWarning, match="8 of the 24"):
        assert len(validate(**training, external=(X[new], Y[new], people[new])).external.labels) == 16
    strangers = noise((PATIENTS, 0.5), seed=1)
    assert validate(**training, external=(strangers, Y, people)).external.in_training == 0
    lone = people.assign(zq=np.where(np.arange(80) == 0, 2, 100 + PATIENTS))
    with pytest.warns(OmicportWarning, match="shares an id, patient or batch with the training set in 'S0'"):
        validate(**training, external=(strangers.rename(index=str.upper), Y, lone.rename(index=str.upper)))
