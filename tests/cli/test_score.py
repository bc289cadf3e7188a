import os
import re
from pathlib import Path

import numpy as np
import pytest

from involbp import fit_inv_olbp, fit_panel, score_inv_olbp
from omicport import load_model, save_model
from omicport.parity.tolerances import DIRECT

STUDY = Path(os.environ.get("OMICPORT_FILES", "unset")).absolute()
CAUSES = {
    "another_panel": "another panel",
    "cut_off": "cut off|ends|Line",
    "duplicate_feature": "duplicate",
    "empty": "empty",
    "geo_without_table": "table",
    "missing_value": r"missing \(first: row .*, column ",
    "negative_value": r"negative \(first: row .*, column .*--scale",
    "text_in_a_cell": r"text .*\(first: row .*, column ",
}


def saved(kind):
    return pytest.mark.parametrize("path", sorted(STUDY.glob(f"{kind}/*")), ids=lambda path: path.name)


@pytest.fixture
def model(serum):
    save_model(fitted := fit_inv_olbp(serum, np.repeat([0, 1], 20)), "model.json")
    return fitted


@saved("same")
def test_a_study_gets_rs_scores_however_it_was_saved(omicport, read_table, path, extra_for):
    extra_for(path)
    scores, expected = omicport("score", STUDY / "model.rds", path).table, read_table(STUDY / "expected.csv")
    assert scores.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(scores["score"], expected["score"], rtol=0, atol=DIRECT)


@saved("refused")
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(refused, path):
    error = refused("score", STUDY / "model.rds", path, "-o", "scores.csv")
    assert error.startswith(str(path))
    assert re.search(CAUSES.get(path.name.partition(".")[0], ""), error.removeprefix(str(path)))


def test_scores_are_printed_or_written_in_full(omicport, serum, model):
    ending = omicport("score", "model.json", "serum.csv")
    assert ending.out.startswith("sample,score,flag,call\n000,")
    np.testing.assert_array_equal(ending.table["score"], score_inv_olbp(model, serum))
    assert omicport("score", "model.json", "serum.csv", "-o", "scores.csv").out == ""
    assert Path("scores.csv").read_text() == ending.out


def test_one_sample_in_a_column(omicport, serum, model):
    serum[7:8].T.to_csv("one.csv")
    assert (
        omicport("score", "model.json", "one.csv").table["score"].to_dict()
        == score_inv_olbp(model, serum[7:8]).to_dict()
    )


def test_ct_values_with_undetermined_wells(omicport, serum, model):
    serum.iloc[3, 20] = 0
    (30 - np.log2(serum[serum > 0])).to_csv("ct.csv", na_rep="Undetermined")
    scores = omicport("score", "model.json", "ct.csv", "--scale", "ct").table["score"]
    np.testing.assert_array_equal(scores, score_inv_olbp(model, serum))


@pytest.mark.parametrize("suffix", [".json", ".rds"])
def test_a_model_remembers_its_scale_classes_and_threshold(omicport, refused, serum, suffix):
    (30 - np.log2(serum)).assign(dx=["well"] * 20 + ["ill"] * 20).to_csv("ct.csv")
    omicport(
        "fit", "ct.csv", "--label", "dx", "--case", "ill", "--scale", "ct", "--threshold", "youden", "-o", f"m{suffix}"
    )
    locked = load_model(f"m{suffix}")
    expected = fit_panel(
        2.0 ** (np.log2(serum) - 30), [0] * 20 + [1] * 20, threshold="youden", classes=("well", "ill"), scale="ct"
    )
    assert locked.training == expected.training
    scored = omicport("score", f"m{suffix}", "ct.csv").table
    assert scored["call"].tolist() == np.where(scored["score"] > locked.threshold, "ill", "well").tolist()
    assert "--scale linear" in refused("score", f"m{suffix}", "serum.csv")
    assert omicport("score", f"m{suffix}", "serum.csv", "--scale", "linear").table.equals(scored)


def test_a_model_of_logs_scores_logs_and_linear_values_alike(omicport, serum):
    (np.log2(serum) - 7).assign(y=[0] * 20 + [1] * 20).to_csv("logs.csv")
    omicport("fit", "logs.csv", "--label", "y", "--scale", "log2", "-o", "model.json")
    assert omicport("score", "model.json", "logs.csv").out == omicport("score", "model.json", "serum.csv").out


def test_a_partial_panel_is_scored_as_r_does_on_request(omicport, serum, model):
    serum.iloc[:, 2:].to_csv("partial.csv")
    ending = omicport("score", "model.json", "partial.csv", "--partial-panel")
    with pytest.warns(UserWarning, match="2"):
        np.testing.assert_array_equal(ending.table["score"], score_inv_olbp(model, serum.iloc[:, 2:]))
    assert "Warning: the table lacks 2" in ending.err


def test_samples_that_cannot_be_trusted_are_flagged(omicport, serum, model, file_regression):
    serum.iloc[1], serum.iloc[2] = 0.0, 1 / serum.iloc[2]
    serum[:4].to_csv("plate.csv")
    ending = omicport("score", "model.json", "plate.csv")
    file_regression.check(ending.err + ending.table.fillna("").round(9).to_csv(lineterminator="\n"), encoding="utf-8")


def test_refusals(refused, serum, model, file_regression):
    serum.iloc[:, 2:].to_csv("partial.csv")
    serum.iloc[:, :4].to_csv("few.csv")
    (30 - np.log2(serum)).to_csv("ct.csv")
    errors = [
        refused("score", *arguments.split())
        for arguments in (
            "model.json partial.csv",
            "model.json few.csv --partial-panel",
            "model.json ct.csv",
            "model.json absent.csv",
            "serum.csv model.json",
            "model.json serum.csv -o scores.xlsx",
        )
    ]
    file_regression.check("".join(errors), encoding="utf-8")
