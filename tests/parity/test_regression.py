"""``record`` and ``assert_matches``, as a user's test suite calls them."""

import json
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

import involbp.method
from involbp import fit_inv_olbp, score_inv_olbp
from metafeatures import Reading, find_attractor, knnimpute, metafeatures, scan_attractors
from omicport import assert_matches, read_matrix, record
from omicport.parity import SHIPPED_CASES, check, recorder_source
from omicport_core.errors import InputError, OmicportWarning

STORED = Path(__file__).with_name("stored")

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.gamma(5, size=(20, 12)), [f"s{row}" for row in range(20)], [f"miR-{n}" for n in range(12)])
y = pd.Series([0, 1] * 10, X.index)
GENES = pd.DataFrame(rng.normal(size=(30, 40)), [f"g{row}" for row in range(30)])
GENES.iloc[:12] += 3 * rng.normal(size=40)
GAPS = GENES.mask(np.eye(30, 40, 20, dtype=bool))


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("run.rds")


@pytest.mark.parametrize(
    ("function", "args", "kwargs"),
    [
        (fit_inv_olbp, (X, y), {}),
        (fit_inv_olbp, (X.to_numpy(), y.to_numpy() == 1), {"feature_names": X.columns, "hp": {"neighbors": 2}}),
        (fit_inv_olbp, (X.set_axis(range(12), axis=1).reset_index(drop=True), list(y)), {}),
        (score_inv_olbp, (fit_inv_olbp(X, y), X), {}),
        (score_inv_olbp, (fit_inv_olbp(X, y), X.iloc[3]), {}),
        (metafeatures, (GENES,), {}),
        (metafeatures, (GENES, None, 3, "random", 3, False), {}),
        (metafeatures, (GENES.to_numpy(), GENES.index), {"start": ["g1", "g20"], "Options": {"maxiter": 200}}),
        (metafeatures, (GENES.to_numpy(),), {"Start": "robust", "reading": Reading(8, 2, "max", "M"), "Alpha": 7}),
        (knnimpute, (GAPS, 3), {"Distance": "minkowski", "DistArgs": 3, "Weights": [3, 2, 1]}),
        (knnimpute, (GAPS.to_numpy(),), {"median": True}),
        (find_attractor, (GENES, "g2"), {"alpha": "adaptive"}),
        (find_attractor, (GENES, GENES.iloc[2]), {"similarity": "correlation"}),
        (scan_attractors, (GENES,), {"n_jobs": 2, "progress": max}),
        (scan_attractors, (GENES.iloc[12:],), {}),
    ],
)
def test_a_recorded_call_matches_itself(path, function, args, kwargs):
    result = record(path, function, *args, **kwargs)
    assert type(result) is type(function(*args, **kwargs))
    assert_matches(path)
    assert_matches(path, function, *args, **kwargs)
    assert [(result.status, result.difference) for result in check(path).results] == [("matches", 0)]


def test_a_seeded_call_returns_what_it_does_unrecorded(path):
    options = {"Replicates": 3, "ReturnUnique": False, "Options": {"Streams": 7}}
    np.testing.assert_array_equal(record(path, metafeatures, GENES, **options).W, metafeatures(GENES, **options).W)


def test_another_spelling_of_the_same_call_matches(path):
    record(path, fit_inv_olbp, X, y)
    assert_matches(path, fit_inv_olbp, X_train=np.nextafter(X, 0), y_train=y[::-1] == 1, hp={"neighbors": 4.0})
    record(path, metafeatures, GENES.to_numpy(), Start=np.eye(30, 1))
    assert_matches(path, metafeatures, GENES, start="g0", Alpha=5.0, Options={"UseParallel": True})


def test_a_broken_loader_is_caught_at_its_inputs(path, file_regression):
    model, messages = fit_inv_olbp(X, y), []
    for recorded, today in [
        ((fit_inv_olbp, X, y), (fit_inv_olbp, 2 * X, y)),  # its model and scores are the same
        ((fit_inv_olbp, X * 2.0**-40, y), (fit_inv_olbp, X * 2.0**-39, y)),
        ((fit_inv_olbp, X, y), (fit_inv_olbp, X[1:], y[1:])),
        ((fit_inv_olbp, X, y), (fit_inv_olbp, X.rename(columns={"miR-3": "miR.3"}), y)),
        ((fit_inv_olbp, X, y), (fit_inv_olbp, X, 1 - y)),
        ((fit_inv_olbp, X, y), (fit_inv_olbp, X, y, None, {"neighbors": 6})),
        ((fit_inv_olbp, X, y), (knnimpute, X)),
        ((score_inv_olbp, model, X), (score_inv_olbp, fit_inv_olbp(X, y, hp={"eps": 1}), X)),
        ((metafeatures, GENES), (metafeatures, GENES.to_numpy())),
        ((metafeatures, GENES), (metafeatures, GENES, None, 4)),
        ((metafeatures, GENES), (metafeatures, GENES, None, 5, "robust")),
        ((metafeatures, GENES), (metafeatures, GENES, None, 5, "random", 2)),
        ((knnimpute, GAPS), (knnimpute, GAPS.fillna(0))),
        ((find_attractor, GENES, "g1"), (find_attractor, GENES, "g2")),
    ]:
        record(path, *recorded)
        with pytest.raises(AssertionError) as failure:
            assert_matches(path, *today)
        messages.append(str(failure.value))
    file_regression.check("\n".join(messages) + "\n", encoding="utf-8")


def test_a_changed_method_is_caught_at_its_stage(path, monkeypatch):
    record(path, fit_inv_olbp, X, y)
    monkeypatch.setattr(involbp.method, "canonical_order", lambda values: np.argsort(values.mean(axis=0)))
    for today in ((), (fit_inv_olbp, X, y)):
        with pytest.raises(AssertionError, match=r"run\.rds first differs at order: order_perm"):
            assert_matches(path, *today)
    assert check(path).exit_code == 1


def test_an_option_that_was_not_recorded_shows_in_the_outputs(path):
    record(path, find_attractor, GENES, "g1")
    with pytest.raises(AssertionError, match="first differs at MI"):
        assert_matches(path, find_attractor, GENES, "g1", alpha=2)


def test_refusals(path, file_regression):
    record(path, knnimpute, GAPS)
    sound = rdata.read_rds(path)
    for name, change in {
        "newer": {"version": 3},
        "edited": {"recorded_by": "me"},
        "unsealed": {"checksum": None},
    }.items():
        rdata.write_rds(f"{name}.rds", sound | change)
    from_r = rdata.read_rds(STORED / "r_score_v1.rds", default_encoding="utf8")
    for name, change in {"other": {"method": "pca"}, "blank": {"outputs": {"x": 1}}}.items():
        rdata.write_rds(f"{name}.rds", from_r | change)
    names = ("missing", "newer", "edited", "unsealed", "other", "blank", "model")
    Path("model.rds").write_bytes((SHIPPED_CASES / "inv_olbp/help_page_p4.rds").read_bytes())

    messages = []
    for call in [
        *(lambda name=name: assert_matches(f"{name}.rds") for name in names),
        lambda: assert_matches(path, k=2),
        lambda: record("new.json", knnimpute, GAPS),
        lambda: record("new.rds", np.mean, GAPS),
        lambda: record("new.rds", knnimpute, GAPS, Distance=lambda one, others: abs(others - one).sum(axis=1)),
        lambda: record("new.rds", metafeatures, GAPS),
        lambda: recorder_source("julia"),
    ]:
        with pytest.raises(InputError) as refusal:
            call()
        messages.append(str(refusal.value))
    assert not list(Path().glob("new.*"))
    file_regression.check("\n".join(messages) + "\n", encoding="utf-8")


def test_other_files_in_a_folder_of_recordings_are_not_checked(path):
    record(path, knnimpute, GAPS)
    rdata.write_rds("matrix.rds", np.eye(2))
    report = check(".")
    assert [case["status"] for case in json.loads(report.to_json())["cases"]] == ["not checked", "matches"]
    assert (report.exit_code, check("matrix.rds").exit_code) == (0, 2)


@pytest.mark.parametrize(
    "name", sorted(file.name for start in ("python", "r", "octave") for file in STORED.glob(f"{start}_*"))
)
def test_stored_recordings_still_replay(name):
    if name.endswith(".mat") and not find_spec("matio"):
        pytest.skip("needs the matlab extra")
    assert_matches(STORED / name)


@pytest.mark.parametrize("name", ["knnimpute", "adaptive"])
def test_an_answer_from_a_rule_that_was_mended_opens_and_is_explained(name):
    [result] = check(STORED / f"old_rule_{name}_v1.rds").results
    assert result.status == "differs"
    assert result.note.startswith("It was recorded under omicport 0.1.0")


@pytest.mark.parametrize("start", [["s1"], np.ones(20), rng.dirichlet(np.ones(20)), "robust"], ids=range(4))
def test_a_chosen_start_does_not_stand_in_for_a_random_one(path, start):
    with warnings.catch_warnings(action="ignore", category=OmicportWarning):
        record(path, metafeatures, X, Start=start)
    with pytest.raises(AssertionError, match="Start is 'random' here, and was chosen in the recording"):
        assert_matches(path, metafeatures, X)


def test_a_scan_from_version_1_is_cafrs():
    genes = rdata.read_rds(STORED / "python_scan_v1.rds")["inputs"]["X"]
    genes = pd.DataFrame(genes["values"], genes["rows"])
    assert_matches(STORED / "python_scan_v1.rds", scan_attractors, genes, method="cafr")
    with pytest.raises(AssertionError, match="method is 'complete' here, and 'cafr' in the recording"):
        assert_matches(STORED / "python_scan_v1.rds", scan_attractors, genes)


def test_the_starts_of_version_1_are_told_apart():
    genes = rdata.read_rds(STORED / "python_chosen_start_v1.rds")["inputs"]["X"]
    genes = pd.DataFrame(genes["values"], genes["rows"])
    assert_matches(STORED / "python_random_start_v1.rds", metafeatures, genes, Replicates=2)
    with pytest.raises(AssertionError, match="Start is 'random' here"):
        assert_matches(STORED / "python_chosen_start_v1.rds", metafeatures, genes)


@pytest.mark.parametrize(("distance", "argument"), [("minkowski", 3), ("mahalanobis", np.eye(19))], ids=["p", "C"])
def test_a_distances_argument_in_a_tuple(tmp_path, distance, argument):
    gappy = X.mask(X.iloc[0, 0] == X)
    record(path := tmp_path / "impute.rds", knnimpute, gappy, 3, Distance=distance, DistArgs=(argument,))
    assert_matches(path, knnimpute, gappy, 3, Distance=distance, DistArgs=(argument,))
    with pytest.raises(AssertionError, match="distargs"):
        assert_matches(path, knnimpute, gappy, 3, Distance=distance, DistArgs=(2 * argument,))


def test_record_makes_missing_folders(tmp_path):
    path = tmp_path / "tests" / "pins" / "fit.rds"
    record(path, fit_inv_olbp, X, y)
    assert_matches(path, fit_inv_olbp, X, y)


def test_a_study_in_place_of_its_table_is_named(tmp_path):
    X.rename_axis("sample").to_csv(tmp_path / "study.csv")
    study = read_matrix(tmp_path / "study.csv")
    with pytest.raises(InputError, match=r"\.by_sample"):
        record(tmp_path / "fit.rds", fit_inv_olbp, study, y)
    with pytest.raises(InputError, match=r"\.by_feature"):
        scan_attractors(study)
