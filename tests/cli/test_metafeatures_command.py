from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from metafeatures import knnimpute, metafeatures


def texts(cells):
    return np.vectorize(lambda cell: cell.item())(cells)


def test_prints_the_metagenes_exactly(omicport, tumours, file_regression):
    ending = omicport("metafeatures", "tumours.csv", "--seeds", "A1,B2", "--seeds", "A3")
    with pytest.warns(UserWarning, match="repeated"):
        expected = metafeatures(tumours, Start=["A1", "B2", "A3"])
    assert (list(ending.table.index), list(ending.table.columns)) == (["A1", "B2"], list(tumours.columns))
    np.testing.assert_array_equal(ending.table, expected.M)
    file_regression.check(ending.err, encoding="utf-8")


@pytest.mark.parametrize(
    ("out", "pattern"), [("new/result", "new/result/{}.csv"), ("result.tsv", "result.{}.tsv")], ids=["folder", "file"]
)
def test_tables(omicport, tumours, read_table, out, pattern):
    omicport("metafeatures", "tumours.csv", "--seeds", "A1,B2,A3", "-o", out)
    M, W, top, runs = (
        read_table(pattern.format(name).replace(".M.", "."), sep="\t" if out.endswith("tsv") else ",")
        for name in ("M", "W", "top_genes", "runs")
    )
    expected = metafeatures(tumours, Start=["A1", "B2"])
    np.testing.assert_array_equal(M, expected.M)
    np.testing.assert_array_equal(W.loc[tumours.index, ["A1", "B2"]], expected.W)
    assert top.loc["B2", "gene"].tolist() == expected.GSorted[:, 1].tolist()
    assert runs["metafeature"].to_dict() == {"A1": "A1", "B2": "B2", "A3": "A1"}


def test_mat_file_has_matlabs_outputs_counted_from_one(omicport, tumours):
    omicport("metafeatures", "tumours.csv", "--seeds", "A1,B2", "-o", "result.mat")
    saved, expected = loadmat("result.mat"), metafeatures(tumours, Start=["A1", "B2"])
    np.testing.assert_array_equal(saved["M"], expected.M)
    np.testing.assert_array_equal(saved["W"], expected.W)
    np.testing.assert_array_equal(texts(saved["GSorted"]), expected.GSorted)
    np.testing.assert_array_equal(saved["GSortedInd"], expected.GSortedInd + 1)
    assert texts(saved["Samples"]).ravel().tolist() == list(tumours.columns)


def test_results_too_large_for_a_mat_file_are_not_lost(omicport, tumours, monkeypatch):
    robust = ("metafeatures", "tumours.csv", "--start", "robust", "--no-return-unique")
    monkeypatch.setattr("omicport.writers.metagene_files.LARGEST_VARIABLE", 40_000)
    assert "G(GSortedInd)" in omicport(*robust, "-o", "large.mat").err
    assert {"W", "G", "GSortedInd", "GSorted"} - set(loadmat("large.mat")) == {"GSorted"}

    monkeypatch.setattr("omicport.writers.metagene_files.LARGEST_VARIABLE", 1_000)
    assert "-o huge for tables" in omicport(*robust, "-o", "huge.mat", status=2).err
    assert "holds 60 finished runs" in omicport(*robust, "-o", "huge").err
    assert not list(Path().glob("*.checkpoint"))


def test_matlabs_options_reach_the_method(omicport, tumours):
    ending = omicport(
        *["metafeatures", "tumours.csv", "--replicates", 4, "--random-seed", 7, "--alpha", 3, "--no-return-unique"],
        *["--max-iter", 2, "--tolerance", 1e-3, "--display", "iter", "--jobs", 1],
    )
    options = {"Streams": 7, "MaxIter": 2, "Tolerance": 1e-3}
    with pytest.warns(UserWarning, match="converge"):
        expected = metafeatures(tumours, Alpha=3, Replicates=4, ReturnUnique=False, Options=options)
    np.testing.assert_array_equal(ending.table, expected.M)
    assert all(said in ending.err for said in ("--random-seed 7", "iteration   2", "Warning: ", "--max-iter"))


def test_random_starts_repeat_without_being_asked(omicport, tumours):
    first, second = (omicport("metafeatures", "tumours.csv") for _ in range(2))
    assert first == second
    assert "--random-seed 0" in first.err


def test_starting_weights_are_matched_by_gene(omicport, tumours):
    Path("start.csv").write_text("gene,mixed,b\nB4,1,1\nA2,3,0\n")
    start = pd.DataFrame({"mixed": {"B4": 1, "A2": 3}, "b": {"B4": 1, "A2": 0}}).reindex(tumours.index, fill_value=0)
    table = omicport("metafeatures", "tumours.csv", "--start", "start.csv").table
    np.testing.assert_array_equal(table.loc[["mixed", "b"]], metafeatures(tumours, Start=start).M)


def test_seeds_tell_which_way_round_the_table_is(omicport, tumours):
    tumours.T.to_csv("by_sample.csv")
    by_gene, by_sample = (
        omicport("metafeatures", name, "--seeds", "A1").out for name in ("tumours.csv", "by_sample.csv")
    )
    assert by_gene == by_sample


def test_missing_values_are_imputed_only_on_request(omicport, refused, tumours):
    tumours.iloc[3, 5] = tumours.iloc[-1] = np.nan
    tumours.to_csv("gaps.csv")
    assert "--impute" in refused("metafeatures", "gaps.csv")
    ending = omicport("metafeatures", "gaps.csv", "--seeds", "A1", "--impute", 3)
    np.testing.assert_array_equal(ending.table, metafeatures(knnimpute(tumours[:-1], 3), Start=["A1"]).M)
    assert "Dropped 1 feature with no value at all: 'N29'.\nImputed 1 missing value" in ending.err


def test_refusals(refused, tumours, file_regression):
    tumours.mul(0).to_csv("flat.csv")
    Path("start.csv").write_text("gene,weight\nA1,1\nZ9,1\n")
    errors = [
        refused("metafeatures", *arguments.split())
        for arguments in (
            "tumours.csv --seeds a1 -o out",
            "tumours.csv --seeds A1 --start robust",
            "tumours.csv --seeds A1 --replicates 3",
            "tumours.csv --start A1",
            "tumours.csv --start start.csv",
            "tumours.csv -o out.xlsx",
            "tumours.csv --alpha inf",
            "flat.csv --seeds A1",
        )
    ]
    file_regression.check("".join(errors), encoding="utf-8")


@pytest.mark.usefixtures("matio")
def test_matlabs_own_start_matrix_goes_by_position(omicport, tumours):
    savemat("start.mat", {"start": np.eye(60)[:, [1, 17]]})
    ending = omicport("metafeatures", "tumours.csv", "--start", "start.mat")
    np.testing.assert_array_equal(ending.table, metafeatures(tumours, Start=["A1", "B2"]).M)
