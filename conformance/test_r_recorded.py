"""The R oracle gives the answers recorded from OmicSelector. Only then is it fit to judge."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from conformance.r_oracle import ROracle
from omicport.parity.tolerances import DIRECT

FOLDERS = [
    Path(__file__).parents[1] / "fixtures",
    *filter(None, os.environ.get("OMICPORT_CASES", "").split(os.pathsep)),
]


def cases(kind):
    paths = {path.stem: path for folder in reversed(FOLDERS) for path in Path(folder, kind).glob("*.json")}
    return pytest.mark.parametrize("path", paths.values(), ids=paths)


def read(path):
    case = json.loads(path.read_text())
    X = pd.read_csv(path.parents[1] / case["input"], index_col=0, dtype=object).astype(float)
    return case, X, X.pop("label")


def assert_same(given, recorded):
    if isinstance(recorded, dict):
        assert list(given) == list(recorded)
        for name in recorded:
            assert_same(given[name], recorded[name])
    elif given.dtype.kind == "U":
        np.testing.assert_array_equal(given, recorded)
    else:
        np.testing.assert_allclose(given, recorded, rtol=0, atol=DIRECT)


@pytest.fixture(scope="module")
def oracle(r):
    return ROracle(r)


@cases("inv_olbp")
def test_models_codes_and_scores(oracle, path):
    case, X, y = read(path)
    model = oracle.fit_inv_olbp(X.loc[case["train_rows"]], y[case["train_rows"]], None, case["hp"] or {})
    assert_same(oracle.from_r(model), case["model"])
    codes = oracle.olbp_codes(X.iloc[0][case["model"]["order_perm"]], case["model"]["neighbor_offsets"])
    assert list(codes) == case["first_row_codes"]
    for panel in case["scores"].values():
        measured = X if panel["features"] is None else X[np.atleast_1d(panel["features"])]
        assert_same(oracle.from_r(oracle.score_inv_olbp(model, measured)), panel["score"])


@cases("head")
def test_heads(oracle, path):
    case, H, y = read(path)
    assert_same(oracle.from_r(oracle.fit_head(H, y, case["eps"])), case["head"])


def test_the_model_is_laid_out_as_omicselector_saved_it(oracle, r):
    path = FOLDERS[0] / "inv_olbp" / "help_page_p4.json"
    case, X, y = read(path)
    model = oracle.fit_inv_olbp(X.loc[case["train_rows"]], y[case["train_rows"]])
    saved = r.r["readRDS"](str(path.with_suffix(".rds")))
    same = r.r("function(a, b) isTRUE(all.equal(a, b)) && identical(rapply(a, typeof), rapply(b, typeof))")
    assert same(model, saved)[0]
