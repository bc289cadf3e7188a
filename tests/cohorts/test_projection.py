import numpy as np
import pandas as pd
import pytest

from metafeatures import find_attractor, project
from omicport_core.errors import InputError, OmicportWarning

X = pd.DataFrame({"a": [1, 3, 8, np.nan], "b": [2, 6, 1, 0]}, index=["HLA.DRA", "cd3d", "7157", "unused"])


def test_the_score_is_the_mean_of_the_genes_found():
    projection = project(X, {"immune": ["HLA-DRA", "CD3D", "CD3D", "CD2"], "p53": {7157}})
    assert projection.scores.T.to_dict("list") == {"immune": [2, 4], "p53": [8, 1]}
    assert projection.coverage.to_numpy().tolist() == [[3, 2, ("CD2",)], [1, 1, ()]]
    assert repr(projection) == "<Projection of 2 signatures × 2 samples: 3 of 4 genes found>"


def test_lists_in_a_series_keep_their_names():
    assert project(X, pd.Series({"T": ["cd3d"], "p53": ["7157"]})).scores["a"].to_dict() == {"T": 3, "p53": 8}


def test_one_sample_and_one_list():
    assert project(X["b"], ["CD3D", "7157"]).scores.to_dict("list") == {"b": [3.5]}


def test_an_attractor_stands_for_its_top_genes():
    rng = np.random.default_rng(0)
    cohort = rng.normal(size=(30, 50)) + rng.normal(size=50)
    attractor = find_attractor(cohort, "Var1")
    expected = cohort[np.argsort(-attractor.mi)[:4]].mean(axis=0).tolist()
    for form in (attractor, [attractor], {"x": attractor}, attractor.top_genes(4).index):
        assert project(cohort, form, top=4).scores.to_numpy().tolist() == [expected]


def test_signatures_that_are_mostly_missing_are_named():
    with pytest.warns(OmicportWarning, match=r"2 signatures \('thin', 'absent'\)"):
        projection = project(X, {"whole": ["cd3d"], "thin": ["cd3d", "x", "y"], "absent": ["x"]})
    assert projection.scores.isna().all(axis=1).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("data", "signatures", "message"),
    [
        (X.T, ["cd3d"], "none of the signatures' genes.*Genes go in rows"),
        (X, ["unused"], "gene unused, sample a.*knnimpute"),
        (pd.concat([X, X[1:2]]), ["CD3D"], "several rows named 'cd3d'"),
        (X, [], "empty"),
        (X, None, "Signature 0"),
        (X, X, "Signature 0"),
        (X, {"x": []}, "Signature x"),
        (X, {"x": "cd3d"}, "Signature x"),
        (X, pd.Series([0.9], ["cd3d"]), "pass its index"),
    ],
)
def test_bad_input(data, signatures, message):
    with pytest.raises(InputError, match=message):
        project(data, signatures)


def test_a_signature_owes_nothing_to_the_others():
    projection = project(X, {"human": ["cd3d"], "mouse": ["Cd3d", "7157"], "both": ["cd3d", "Cd3d", "7157"]})
    assert projection.scores["a"].to_dict() == {"human": 3, "mouse": 5.5, "both": 5.5}


def test_a_matrix_of_names_could_be_read_either_way():
    GSorted = np.array([["cd3d", "7157"], ["HLA.DRA", "cd3d"]], dtype=object)
    with pytest.raises(InputError, match="rows or columns"):
        project(X, GSorted)
    assert project(X, list(GSorted.T)).scores["a"].tolist() == [2, 5.5]
