"""The check must be able to fail, and say where."""

import json
import re
import shutil
from functools import partial, reduce
from operator import getitem, not_

import pytest

from metafeatures.information.mutual import SplineInformation
from omicport.parity import SHIPPED_CASES, Report, check
from omicport_core.errors import InputError

OLBP, SEEDS, ROBUST = "inv_olbp/help_page_p4", "metafeatures/leukemia_seeds", "metafeatures/leukemia_robust"
ATTRACTOR, SCAN = "find_attractor/leukemia_cd3d", "scan/leukemia_unsettled"


def altering(place, alter):
    """``place`` is a path such as ``"model head coef 3"``."""
    *parents, last = (int(key) if key.lstrip("-").isdigit() else key for key in place.split())

    def change(content):
        holder = reduce(getitem, parents, content)
        holder[last] = alter(holder[last])

    return change


def plus(amount):
    return lambda value: value + amount


def swapped(items):
    return [*items[:-2], items[-1], items[-2]]


def shortened(items):
    return items[:-1]


@pytest.mark.parametrize(
    ("name", "place", "alter", "stage"),
    [
        (OLBP, "model hp min_features", plus(1), "settings"),
        (OLBP, "model hp eps", plus(1e-20), "settings"),
        (OLBP, "model n_codes", plus(1), "settings"),
        (OLBP, "model neighbor_offsets", swapped, "settings"),
        (OLBP, "model feature_universe", swapped, "order"),
        (OLBP, "model order_perm", swapped, "order"),
        (OLBP, "model order_perm", shortened, "order"),
        (OLBP, "first_row_codes -1", plus(1), "codes"),
        (OLBP, "model head center 3", plus(2e-10), "centre and scale"),
        (OLBP, "model head scale 3", plus(2e-10), "centre and scale"),
        (OLBP, "model head active 3", not_, "centre and scale"),
        (OLBP, "model head type", lambda _: "glm", "head"),
        (OLBP, "model head coef 3", plus(2e-10), "head"),
        (OLBP, "model head intercept", plus(2e-10), "head"),
        (OLBP, "scores all score -1", plus(2e-10), "scores"),
        (OLBP, "scores most score 0", plus(float("nan")), "scores"),
        (OLBP, "scores just_enough score", shortened, "scores"),
        (OLBP, "scores too_few score 5", plus(2e-10), "scores"),
        ("head/full_rank", "head coef 0", plus(2e-8), "head"),
        ("head/separated", "head type", lambda _: "glm", "head"),
        ("mutual_information/shapes", "signed_mi 1", plus(2e-10), "MI"),
        ("mutual_information/shapes", "signed_mi -1", abs, "MI"),
        ("mutual_information/shapes", "signed_mi", lambda _: [], "MI"),
        ("mutual_information/shapes_bins8_order4", "signed_mi 4", plus(2e-8), "MI"),
        (SEEDS, "W -1 7", plus(2e-8), "weights"),
        (SEEDS, "W", shortened, "weights"),
        (SEEDS, "M -1 7", plus(2e-8), "metagenes"),
        (SEEDS, "kept_runs", shortened, "uniqueness"),
        (SEEDS, "kept_runs", lambda runs: runs[1:], "uniqueness"),
        (SEEDS, "converged -1", not_, "convergence"),
        (ROBUST, "UniqueTolerance", lambda _: 0.8, "uniqueness"),
        (ROBUST, "iterations", lambda counts: [count + (count == max(counts)) for count in counts], "convergence"),
        (ATTRACTOR, "signed_mi -1", plus(2e-6), "MI"),
        (ATTRACTOR, "converged", not_, "convergence"),
        ("correlation_attractor/leukemia_cd3d", "correlation 0", plus(float("inf")), "correlation"),
        (SCAN, "signed_mi -1 0", plus(2e-6), "MI"),
        (SCAN, "signed_mi", shortened, "uniqueness"),
        (SCAN, "last_seed", swapped, "seeds"),
        ("collapse_probes/mi", "genes", swapped, "genes"),
        ("collapse_probes/corr", "values -1 -1", plus(2e-10), "values"),
    ],
)
def test_an_altered_answer_fails_at_its_stage(copied_case, name, place, alter, stage):
    report = check(copied_case(name, altering(place, alter)))
    assert (report.exit_code, report.results[0].stage) == (1, stage)
    assert f"{name} first differs at {stage}: " in str(report)
    assert json.loads(report.to_json(), parse_constant=pytest.fail)["cases"][0]["stage"] == stage


def test_the_earliest_of_two_altered_stages_is_named(copied_case):
    def change(content):
        content["scores"]["all"]["score"][0] += 1
        content["first_row_codes"][0] += 1

    assert check(copied_case(OLBP, change)).results[0].stage == "codes"


def test_the_saved_model_beside_a_case_is_checked(copied_case):
    folder = copied_case("inv_olbp/help_page_p2")
    shutil.copyfile(SHIPPED_CASES / f"{OLBP}.rds", folder / "inv_olbp/help_page_p2.rds")
    assert [result.stage for result in check(folder).results] == ["saved model"]


def test_unnormalised_mutual_information_is_caught(monkeypatch):
    normalised = SplineInformation.__init__

    def unnormalised(self, *args, normalize=True):
        normalised(self, *args, normalize=False)

    monkeypatch.setattr(SplineInformation, "__init__", unnormalised)
    names = ["mutual_information/shapes", "mutual_information/shapes_bits", SEEDS, ATTRACTOR]
    report = check(*(SHIPPED_CASES / f"{name}.json" for name in names))
    assert [result.stage for result in report.results] == ["MI", None, "weights", "MI"]


def test_only_the_sign_of_an_uncorrelated_row_is_free(copied_case):
    name, negated = "mutual_information/shapes_two_values", partial(float.__mul__, -1.0)
    assert check(copied_case(name, altering("signed_mi 3", negated))).exit_code == 0
    assert check(copied_case(name, altering("signed_mi 4", negated))).exit_code == 1


def test_an_unknown_kind_is_listed_and_never_passes(copied_case, tmp_path):
    (tmp_path / "wavelets").mkdir()
    (tmp_path / "wavelets/haar.json").write_text("{}")
    alone = check(tmp_path)
    assert (alone.exit_code, alone.summary) == (2, "1 case: 1 was not checked. Nothing was compared.")
    beside = check(copied_case("head/wide"))
    assert (beside.exit_code, beside.summary) == (0, "2 cases: 1 matches, 1 was not checked.")


def test_an_empty_report_does_not_pass():
    assert Report(()).exit_code == 2


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        (OLBP, "scores", {}, "scores is empty"),
        (OLBP, "scores all score", None, "scores.all.score is missing"),
        (OLBP, "model head coef 0", "0.5", "model.head.coef must hold only numbers"),
        (OLBP, "model", [], "model must hold named fields"),
        (OLBP, "train_rows 0", "nobody", "lacks 'nobody'"),
        (OLBP, "input", "inputs/gone.csv", "gone.csv: It cannot be opened"),
        (OLBP, "recorded_by", None, "recorded_by is missing"),
        (ATTRACTOR, "signed_mi", None, "signed_mi is missing"),
        (SEEDS, "Alpha", -1, "Alpha must be"),
    ],
)
def test_a_damaged_case_is_bad_input_and_the_others_still_run(copied_case, name, place, value, cause):
    copied_case("head/wide")
    report = check(copied_case(name, altering(place, lambda _: value)))
    assert report.exit_code == 2
    assert sorted(result.status for result in report.results) == ["matches", "unreadable"]
    assert cause in str(report)


def test_a_path_with_nothing_to_check_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    for name, cause in {"": "holds no cases", "gone": "no such file", "notes.txt": "neither a case"}.items():
        with pytest.raises(InputError, match=cause):
            check(tmp_path / name)


def test_a_case_is_found_from_any_level(copied_case, monkeypatch):
    folder = copied_case("head/wide")
    monkeypatch.chdir(folder / "head")
    for path in (".", "..", "wide.json", folder):
        assert [(result.case, result.status) for result in check(path).results] == [("head/wide", "matches")]


def test_cases_of_several_sets_are_told_apart(tmp_path):
    for name in ("ours", "theirs"):
        shutil.copytree(SHIPPED_CASES / "head", tmp_path / name / "head")
        shutil.copytree(SHIPPED_CASES / "inputs", tmp_path / name / "inputs")
    seen = []
    report = check(tmp_path, progress=lambda *state: seen.append(state))
    assert {result.case for result in report.results} >= {"ours/head/wide", "theirs/head/wide"}
    assert seen == [(done, 14) for done in range(1, 15)]


@pytest.fixture
def mixed_report(copied_case, monkeypatch):
    """One case of each status. Its figures are free of rounding noise."""
    copied_case("inv_olbp/constant", altering("scores all score 2", plus(0.25)))
    copied_case("inv_olbp/two_samples", altering("model order_perm", swapped))
    copied_case("find_attractor/leukemia_cd3d", altering("seed", lambda _: "38319_a"))
    folder = copied_case("mutual_information/shapes", altering("against", lambda _: "flat"))
    flat = folder / "mutual_information/shapes.json"
    flat.write_text(json.dumps(json.loads(flat.read_text()) | {"signed_mi": [0] * 11, "recorded_by": "cafr\x1b[2J"}))
    (folder / "wavelets").mkdir()
    (folder / "wavelets/haar.json").write_text("{}")
    return check(folder)


def test_the_table(mixed_report, file_regression):
    file_regression.check(f"{mixed_report}\n", encoding="utf-8")


def test_the_json(mixed_report, file_regression):
    file_regression.check(re.sub(r'"omicport": ".*"', '"omicport": "…"', mixed_report.to_json()), encoding="utf-8")
