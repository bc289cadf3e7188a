import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from metafeatures import collapse_probes, mutual_information
from omicport import read_matrix
from omicport.parity.tolerances import DIRECT
from omicport_core.errors import InputError

FIXTURES = files("omicport.fixtures")
PROBES = pd.DataFrame([[1, 2, 4], [3, 4, 8], [5, 5, 5], [3, 1, 2], [9, 1, 1]], index=[11, 12, 13, 14, 15])


@pytest.mark.parametrize("method", ["corr", "mi"])
def test_recorded_cases(method):
    case = json.loads((FIXTURES / "collapse_probes" / f"{method}.json").read_text())
    X = read_matrix(FIXTURES / case["input"], samples_in="columns").by_feature
    genes = collapse_probes(X, case["gene_of_probe"], method=method, threshold=case["threshold"])
    assert genes.index.tolist() == case["genes"]
    assert genes.columns.equals(X.columns)
    assert_allclose(genes, case["values"], rtol=0, atol=DIRECT)


@pytest.mark.parametrize(("method", "threshold"), [("corr", 0.8), ("mi", 0.6)])
def test_batches_give_what_one_gene_at_a_time_does(method, threshold):
    rng = np.random.default_rng(1)
    codes = rng.integers(200, size=600)
    X = pd.DataFrame(rng.normal(size=(200, 700))[codes] * rng.uniform(0, 2, (600, 1)) + rng.normal(size=(600, 700)))
    names, expected = np.array([f"g{code}" for code in codes]), {}
    for gene, probes in X.groupby(names):
        total = probes.sum()
        agreement = mutual_information(probes, total) if method == "mi" else probes.T.corrwith(total)
        if (agreement >= threshold).any():
            expected[gene] = probes[agreement >= threshold].mean()
    genes = collapse_probes(X, names, method=method, threshold=threshold)
    assert 50 < len(genes) < len(set(names))
    assert genes.index.tolist() == list(expected)
    assert_allclose(genes, list(expected.values()), rtol=0, atol=DIRECT)


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_a_map_is_matched_by_probe_and_what_has_no_gene_is_left_out(form):
    genes = collapse_probes(PROBES, form({"99": "Z", "14": None, "13": "FLAT", "12": "A ", "11": "A"}))
    assert genes.T.to_dict("list") == {"A": [2, 3, 6]}


def test_gene_ids_that_a_blank_turned_into_floats_keep_their_spelling():
    genes = pd.Series([7157, 7157, None, None, 672], PROBES.index)
    for form in (genes, genes.to_numpy(), genes.to_dict()):
        assert collapse_probes(PROBES, form).index.tolist() == ["672", "7157"]


@pytest.mark.parametrize(
    ("genes", "options", "message"),
    [
        (["A", "B"], {}, "each of its 5 rows"),
        ({"x": "A"}, {}, "none of the probes"),
        (pd.Series(["A", "B"], [11, 11]), {}, "several genes for '11'"),
        ([None, "", " ", np.nan, pd.NA], {}, "blank"),
        ({13: "FLAT"}, {}, "No gene is left"),
        (list("AAAAA"), {"method": "mean"}, "method"),
        (list("AAAAA"), {"threshold": 2}, "threshold"),
    ],
)
def test_bad_input(genes, options, message):
    with pytest.raises(InputError, match=message):
        collapse_probes(PROBES, genes, **options)


def test_probes_numbered_from_zero_are_never_taken_by_position():
    numbered, genes = PROBES.reset_index(drop=True), dict(enumerate("abcde"))
    assert collapse_probes(numbered[::-1], genes).sort_index().equals(collapse_probes(numbered, genes))
    with pytest.raises(InputError, match="different orders"):
        collapse_probes(numbered[::-1], pd.Series(genes))
