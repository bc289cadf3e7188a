"""``fit``, and the choice of labels and features that it shares with ``validate``."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from involbp import fit_inv_olbp, score_inv_olbp
from omicport import load_model

LABELS = np.repeat([0, 1], 20)


@pytest.fixture
def fits(omicport, serum):
    """Require that ``fit`` gives the model that the library fits to ``values`` and ``labels``. Gives the messages."""

    def run(*arguments, values=serum, labels=LABELS, hp=None, out="model.json"):
        said = omicport("fit", *arguments, "-o", out).err
        model, expected = load_model(out), fit_inv_olbp(values, labels, hp=hp)
        assert (list(model.order_perm), model.hp) == (list(expected.order_perm), expected.hp)
        np.testing.assert_array_equal(score_inv_olbp(model, values), score_inv_olbp(expected, values))
        return said

    return run


def test_a_label_may_be_typed_in_another_letter_case(fits, refused, serum):
    assert "20 cases ('cancer')" in fits("serum.csv", "--label", "diagnosis", "--case", "Cancer")
    serum.assign(diagnosis=["aa"] * 20 + ["AA"] * 20).to_csv("both.csv")
    assert "20 cases ('AA')" in fits("both.csv", "--label", "diagnosis", "--case", "AA")
    assert "as spelled there" in refused("fit", "both.csv", "--label", "diagnosis", "--case", "Aa", "-o", "m.json")


def test_says_what_it_used(fits, file_regression):
    file_regression.check(fits("serum.csv", "--label", "diagnosis", "--case", "cancer"), encoding="utf-8")


def test_hyperparameters_and_an_r_model(fits):
    options = ("--neighbors", 6, "--min-features", 12, "--eps", 0.01, "--label", "Diagnosis", "--control", "healthy")
    fits("serum.csv", *options, hp={"neighbors": 6, "min_features": 12, "eps": 0.01}, out="model.rds")


@pytest.mark.parametrize(
    ("control", "case", "options"),
    [
        ("0", "1", []),
        ("0.0", "1.0", []),
        ("FALSE", "TRUE", []),
        ("sain", "le\u0301sion", ["--case", "l\u00e9sion"]),
        (2, 1, ["--case", 1]),
        ("no ", " yes", ["--case", "yes"]),
    ],
)
def test_spellings_of_labels(fits, serum, control, case, options):
    serum.assign(y=np.where(LABELS, case, control)).to_csv("labelled.csv")
    fits("labelled.csv", "--label", "y", *options)


def test_a_third_class_and_unlabelled_samples_are_left_out_once_both_classes_are_named(fits, serum):
    serum.assign(y=["benign", ""] + ["healthy"] * 18 + ["I"] * 10 + ["II"] * 10).to_csv("three.csv")
    options = ("--label", "y", "--case", "I", "--case", "II", "--control", "healthy")
    assert "left out: 'benign' (1), '' (1)" in fits("three.csv", *options, values=serum[2:], labels=LABELS[2:])


def test_a_sample_sheet_is_matched_by_id_even_as_r_respells_it(fits, serum):
    serum.add_prefix("X", axis=0).T.to_csv("by_feature.tsv", sep="\t")
    sheet = pd.DataFrame({"age": 50, "id": [*serum.index, "999"], "state": [*np.where(LABELS, "ill", "well"), "other"]})
    sheet.sample(frac=1, random_state=0).to_csv("sheet.csv", index=False)
    fits("by_feature.tsv", "--labels", "sheet.csv", "--label", "state", "--case", "ill")


def test_geo_characteristics_are_found_by_key(fits, serum):
    facts = [[f"disease state: {'ill' if label else 'well'}", "age: 61"] for label in LABELS]
    facts[3].reverse()
    lines = [
        ["!Sample_geo_accession", *serum.index],
        *(["!Sample_characteristics_ch1", *row] for row in np.array(facts).T),
    ]
    table = serum.T.rename_axis("ID_REF").to_csv(sep="\t", lineterminator="\n")
    head = "".join("\t".join(line) + "\n" for line in lines)
    Path("GSE1.txt").write_text(
        f"!Series_title\tSerum\n{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    )
    fits("GSE1.txt", "--label", "disease state", "--case", "ill")


@pytest.mark.parametrize(
    ("scale", "convert"), [("log2", np.log2), ("log10", np.log10), ("ct", lambda x: 30 - np.log2(x))]
)
def test_values_are_made_linear_before_the_order_is_learned(omicport, serum, scale, convert):
    serum.iloc[0, -1] = 1e4  # first by its linear mean, and nearly last by its mean logarithm
    convert(serum).assign(y=LABELS).to_csv("scaled.csv")
    omicport("fit", "scaled.csv", "--label", "y", "--scale", scale, "-o", "model.json")
    assert list(load_model("model.json").order_perm) == list(fit_inv_olbp(serum, LABELS).order_perm)


def test_numeric_facts_about_the_samples_do_not_slip_in(fits, serum):
    wider = serum.assign(Age=np.arange(40) + 30, ca19_9=np.linspace(1, 99, 40).round(1))
    wider.assign(y=LABELS).to_csv("wider.csv")
    said = fits("wider.csv", "--label", "y", values=wider.drop(columns="Age"))
    assert "set aside: 'Age'" in said
    assert "yet used: 'ca19_9'" in said
    fits("wider.csv", "--label", "y", "--features", "*", values=wider)
    assert "Warning" not in fits("wider.csv", "--label", "y", "--exclude", "Age,ca19_9")
    fits("wider.csv", "--label", "y", "--features", "hsa-*")


def test_features_from_a_list_or_from_another_table(fits, serum):
    panel = serum.iloc[:, 5:20]
    Path("panel.txt").write_text("\n".join(panel.columns))
    panel.T.rename(index=str.lower).astype(object).mask(panel.T.rename(index=str.lower) < 90, "Undetermined").to_csv(
        "plate.csv"
    )
    for choice in (["--features", "panel.txt"], ["--features", ",".join(panel)], ["--shared-with", "plate.csv"]):
        fits("serum.csv", "--label", "diagnosis", "--case", "cancer", *choice, values=panel)


def test_refusals(refused, serum, file_regression):
    columns = {
        "three": list("abc") * 13 + ["a"],
        "gap": [""] + ["a"] * 19 + ["b"] * 20,
        "same": "a",
        "code": LABELS + 1,
    }
    serum.assign(**columns).to_csv("odd.csv")
    serum.sub(100).assign(y=LABELS).to_csv("logs.csv")
    pd.DataFrame({"y": LABELS}, serum.index)[2:].to_csv("sheet.csv")
    Path("panel.txt").write_text("hsa-miR-1\nhsa-miR-99\n")
    errors = [
        refused("fit", "-o", "model.json", *arguments.split())
        for arguments in (
            "serum.csv --label diagnosis",
            "serum.csv --label diagnosis --case tumour",
            "serum.csv --label diagnosis --case cancer --control cancer",
            "serum.csv --label diagnosis --case cancer --case healthy",
            "serum.csv --label diagnoses --case cancer",
            "odd.csv --label three --case a",
            "odd.csv --label gap --case a",
            "odd.csv --label same --case a",
            "odd.csv --label code",
            "logs.csv --label y",
            "serum.csv --labels sheet.csv --label y",
            "serum.csv --labels serum.csv --label y",
            "serum.csv --label diagnosis --case cancer --features panel.txt",
            "serum.csv --label diagnosis --case cancer --features panle.txt",
            "serum.csv --label diagnosis --case cancer --features hsa-miR-1,hsa-miR-2",
            "serum.csv --label diagnosis --case cancer --neighbors 3",
            "serum.csv --label diagnosis --case cancer -o model.pkl",
        )
    ]
    file_regression.check("".join(errors), encoding="utf-8")


@pytest.mark.parametrize("spelling", ["Has Cancer", "has cancer", "Has.Cancer"])
def test_the_tables_own_labels_are_no_feature_beside_a_sheet(fits, serum, spelling):
    serum.assign(**{spelling: LABELS}).to_csv("both.csv")
    pd.DataFrame({"Has Cancer": LABELS}, serum.index).to_csv("sheet.csv")
    fits("both.csv", "--labels", "sheet.csv", "--label", "Has Cancer", "--features", "*")


def test_a_copy_of_the_label_is_no_feature(fits, serum):
    serum.assign(dx=LABELS, is_case=LABELS, arm=2 - LABELS).to_csv("copies.csv")
    assert "set aside: 'is_case', 'arm'" in fits("copies.csv", "--label", "dx")


def test_one_workbook_holds_the_table_and_the_sheet(fits, refused, serum):
    with pd.ExcelWriter("book.xlsx") as book:
        serum.to_excel(book, sheet_name="values")
        pd.DataFrame({"dx": LABELS}, serum.index)[::-1].to_excel(book, sheet_name="clinic")
    arguments = ("book.xlsx", "--select", "values", "--labels", "book.xlsx", "--label", "dx")
    fits(*arguments)
    assert "a file of its own" in refused("fit", *arguments, "--shared-with", "book.xlsx", "-o", "other.json")


@pytest.mark.parametrize("sheet", [(), ("--labels", "sheet.csv")])
def test_a_gene_may_have_the_labels_name(fits, serum, sheet):
    values = serum.rename(columns={"hsa-miR-3": "KRAS"})
    (values if sheet else values.assign(kras=LABELS)).to_csv("genes.csv")
    pd.DataFrame({"kras": LABELS}, serum.index).to_csv("sheet.csv")
    fits("genes.csv", "--label", "kras", *sheet, values=values)
