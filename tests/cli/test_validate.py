import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from involbp import validate
from omicport import load_model

LABELS = np.repeat([0, 1], 20)
QUICK = ("--repeats", 2, "--permutations", 19)
CANCER = ("validate", "serum.csv", "--label", "diagnosis", "--case", "cancer", *QUICK)


def test_prints_the_librarys_result_and_writes_a_report(omicport, serum):
    patients = np.arange(40) // 2
    serum.assign(y=np.where(LABELS, "<b>ill", "well"), donor_no=patients).to_csv("paired.csv")
    ending = omicport(
        *["validate", "paired.csv", "--label", "y", "--control", "well", "--group", "donor_no", *QUICK],
        *["--folds", 4, "--random-seed", 3, "--neighbors", 2, "-o", "report.html"],
    )
    expected = validate(
        serum,
        LABELS,
        groups=patients.astype(str),
        folds=4,
        repeats=2,
        permutations=19,
        random_state=3,
        hp={"neighbors": 2},
    )
    assert ending.out == f"{expected}\n"
    report = Path("report.html").read_text(encoding="utf-8")
    assert all(recorded in report for recorded in ("paired.csv", "donor_no", "&lt;b&gt;ill"))
    assert "<b>ill" not in report


def test_an_external_cohort_has_its_own_scale_and_sheet(omicport, serum):
    other = (serum * np.random.default_rng(0).lognormal(0, 0.4, serum.shape)).add_prefix("e", axis=0)
    (30 - np.log2(other)).T.to_csv("ct.csv")
    pd.DataFrame({"diagnosis": np.where(LABELS, "cancer", "healthy")}, other.index)[::-1].to_csv("sheet.csv")
    ending = omicport(*CANCER, "--external", "ct.csv", "--external-scale", "ct", "--external-labels", "sheet.csv")
    assert ending.out == f"{validate(serum, LABELS, repeats=2, permutations=19, external=(other, LABELS))}\n"


def test_refusals(refused, serum, file_regression):
    diagnosis = np.where(LABELS, "cancer", "healthy")
    (30 - np.log2(serum + np.random.default_rng(0).gamma(2, 20, serum.shape))).add_prefix("e", axis=0).assign(
        diagnosis=diagnosis
    ).to_csv("ct.csv")
    serum.iloc[:, 1:].assign(diagnosis=diagnosis).to_csv("partial.csv")
    pd.DataFrame({"diagnosis": diagnosis, "clinic": ["", *"abc" * 13]}, serum.index).to_csv("sheet.csv")
    errors = [
        refused(*CANCER, *arguments.split())
        for arguments in (
            "--folds 30",
            "--labels sheet.csv --group clinic",
            "--external ct.csv",
            "--external partial.csv",
            "--external-scale ct",
            "-o report.pdf",
        )
    ]
    file_regression.check("".join(errors), encoding="utf-8")


@pytest.mark.parametrize("column", ["patient_id", "Donor", "participant", "Patient #"])
def test_a_patients_samples_stay_together_unless_the_user_objects(omicport, serum, column):
    patients = np.arange(40) // 2
    serum.assign(y=LABELS, **{column: patients}).to_csv("paired.csv")
    command = ("validate", "paired.csv", "--label", "y", *QUICK)
    together = validate(serum, LABELS, groups=patients.astype(str), repeats=2, permutations=19)
    assert omicport(*command).out == f"{together}\n"
    assert omicport(*command, "--group", "none").out == f"{validate(serum, LABELS, repeats=2, permutations=19)}\n"


def test_errors_about_the_external_cohort_name_its_own_options(omicport, refused, serum):
    new = (serum * np.random.default_rng(0).lognormal(0, 0.3, serum.shape)).add_prefix("e", axis=0)
    other = new.assign(diagnosis=np.where(LABELS, "cancer", "healthy"))
    other.iloc[3, 0] = np.nan
    with pd.ExcelWriter("book.xlsx") as book:
        other.to_excel(book, sheet_name="test")
        serum.to_excel(book, sheet_name="old")
    command = [*CANCER, "--external", "book.xlsx"]
    for option, value in (("--external-select", "test"), ("--external-exclude", "e003")):
        assert option in refused(*command)
        command += [option, value]
    external = (new.drop("e003"), np.delete(LABELS, 3))
    assert omicport(*command).out == f"{validate(serum, LABELS, repeats=2, permutations=19, external=external)}\n"


def with_effect(table, levels, sd):
    return table * np.random.default_rng(0).lognormal(0, sd, (levels.max() + 1, table.shape[1]))[levels]


@pytest.mark.parametrize("prefix", ["P", ""], ids=["text", "numeric codes"])
def test_alike_samples_stay_together_whatever_their_column_is_called(omicport, serum, prefix):
    people = np.arange(40) // 2
    values = with_effect(serum, people, 0.6)
    values.assign(y=LABELS, zq=[f"{prefix}{number}" for number in people], sex=["F", "M"] * 20).to_csv("paired.csv")
    ending = omicport("validate", "paired.csv", "--label", "y", *QUICK)
    expected = validate(values, LABELS, groups=people, repeats=2, permutations=19)
    assert ending.out.replace(" by 'zq'", "") == f"{expected}\n"
    assert "Samples with the same 'zq' are much more alike" in ending.err


def test_a_batch_that_decides_the_label_is_refused_unless_the_user_objects(omicport, refused, serum):
    batches = np.arange(40) // 10
    with_effect(serum, batches, 0.4).assign(y=LABELS, batch=batches).to_csv("batches.csv")
    command = ("validate", "batches.csv", "--label", "y", *QUICK)
    assert "class and 'batch' cannot be told apart" in refused(*command)
    assert omicport(*command, "--group", "none").out == omicport(*command, "--not-batch", "batch").out


def test_a_folder_gets_all_that_a_paper_needs(omicport, serum):
    omicport(*CANCER, "--threshold", "specificity=0.9", "--prevalence", 0.1, "--figures", "pdf", "-o", "paper")
    expected = validate(
        serum,
        LABELS,
        threshold="specificity=0.9",
        prevalence=0.1,
        classes=("healthy", "cancer"),
        repeats=2,
        permutations=19,
    )
    assert load_model("paper/model.json").training == expected.model.training
    assert Path("paper/methods.txt").read_text(encoding="utf-8") == expected.methods + "\n"
    summary = json.loads(Path("paper/summary.json").read_bytes())["cross_validation"]
    assert summary["inv_olbp"]["ppv"] == expected.metrics.loc["ppv"].to_dict()
    assert summary["inv_olbp"]["confusion"]["false_negatives"] == pytest.approx(20 * (1 - expected.sensitivity))
    metrics = pd.read_csv("paper/metrics.csv", index_col=["model", "metric"]).drop(columns="cohort")
    np.testing.assert_allclose(metrics.loc["baseline"], expected.baseline.metrics)
    scores = pd.read_csv("paper/scores.csv")
    assert (scores["call"][scores["class"] == "cancer"] == "cancer").mean() == expected.sensitivity
    assert [path.read_bytes()[:4] for path in Path("paper").glob("*.pdf")] == [b"%PDF"] * 5
