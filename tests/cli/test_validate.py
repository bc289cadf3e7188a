from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from involbp import validate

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
    (30 - np.log2(serum)).assign(diagnosis=diagnosis).to_csv("ct.csv")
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
    other = (2 * serum).assign(diagnosis=np.where(LABELS, "cancer", "healthy"))
    other.iloc[3, 0] = np.nan
    with pd.ExcelWriter("book.xlsx") as book:
        other.to_excel(book, sheet_name="test")
        serum.to_excel(book, sheet_name="old")
    command = [*CANCER, "--external", "book.xlsx"]
    for option, value in (("--external-select", "test"), ("--external-exclude", "003")):
        assert option in refused(*command)
        command += [option, value]
    external = (2 * serum.drop("003"), np.delete(LABELS, 3))
    assert omicport(*command).out == f"{validate(serum, LABELS, repeats=2, permutations=19, external=external)}\n"
