import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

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


def test_z_scores_and_ranks_ignore_what_platforms_change():
    rng = np.random.default_rng(0)
    cohort = pd.DataFrame(rng.normal(size=(30, 20))).add_prefix("g", axis=0)
    genes = ["g1", "g2", "g3"]
    other_probes = cohort * rng.uniform(1, 3, (30, 1)) + rng.normal(size=(30, 1))
    other_scanners = np.exp(cohort * rng.uniform(1, 3, 20))
    for units, other in (("z-score", other_probes), ("rank", other_scanners)):
        assert_frame_equal(project(other, genes, units=units).scores, project(cohort, genes, units=units).scores)
    assert project(X["a"], ["cd3d", "7157"], units="rank").scores.iloc[0, 0] == pytest.approx((1.5 + 2.5) / 2 / 3)
    with pytest.raises(InputError, match="z-score compares samples"):
        project(X["a"], ["cd3d"], units="z-score")
    with pytest.raises(InputError, match="units must be"):
        project(X, ["cd3d"], units="z")


def test_coherence_tells_whether_the_genes_still_move_together():
    rng = np.random.default_rng(0)
    cohort = pd.DataFrame(rng.normal(size=(21, 60))).add_prefix("g", axis=0)
    cohort.iloc[:10] += rng.normal(size=60)
    cohort.iloc[20] = 0.1
    lists = {"kept": [*cohort.index[:10], "g20"], "lost": cohort.index[10:20], "one": ["g0", "g20"]}
    coherence = project(cohort, lists).coherence
    assert coherence["coherent"].tolist() == [True, False, False]
    assert coherence["correlation"].isna().tolist() == [False, False, True]
    expected = np.corrcoef(cohort[:10])[np.triu_indices(10, 1)].mean()
    assert coherence.loc["kept", "correlation"] == pytest.approx(expected)


@pytest.mark.parametrize("units", ["expression", "z-score", "rank"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "AnnData"])
def test_sparse_values_give_the_dense_result(form, units):
    rng = np.random.default_rng(0)
    dense = (rng.poisson(0.4, (40, 30)) * rng.choice([-1, 1, 2], (40, 30))).astype(np.float32)
    dense[2] = 0
    lists, options = {"a": ["Var3", "Var1", "Var8"], "b": ["Var8", "Var40"]}, {"units": units}
    expected = project(dense, lists, **options)
    if form == "AnnData":
        genes = pd.DataFrame(index=[f"Var{row}" for row in range(1, 41)])
        cells = pytest.importorskip("anndata").AnnData(var=genes, layers={"logs": sparse.csr_matrix(dense.T)})
        result = project(cells, lists, layer="logs", **options)
    else:
        result = project(sparse.coo_array(dense).asformat(form), lists, **options)
    assert_frame_equal(result.scores.set_axis(expected.scores.columns, axis=1), expected.scores, rtol=0, atol=1e-12)
    assert_frame_equal(result.coherence, expected.coherence, rtol=0, atol=1e-12)


def test_attractors_are_named_by_position_and_top_gene():
    rng = np.random.default_rng(0)
    cohort = rng.normal(size=(30, 50)) + rng.normal(size=50)
    attractor = find_attractor(cohort, "Var1")
    assert project(cohort, [["Var2"], attractor]).scores.index.tolist() == [0, f"1_{attractor.top_genes(1).index[0]}"]
