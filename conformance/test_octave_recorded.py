"""The Octave oracle gives the recorded answers, which is its claim to judge other inputs."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omicport import read_matrix
from omicport.parity.tolerances import DIRECT, ITERATED

FOLDERS = [
    Path(__file__).parents[1] / "fixtures",
    *filter(None, os.environ.get("OMICPORT_CASES", "").split(os.pathsep)),
]


def cases(kind):
    paths = {path.stem: path for folder in FOLDERS for path in sorted(Path(folder, kind).glob("*.json"))}
    paths.pop("shapes_bits", None)  # MI that is not normalised, which metafeatures never takes
    return pytest.mark.parametrize("path", paths.values(), ids=paths)


def load(path):
    case = json.loads(path.read_text())
    return case, read_matrix(path.parents[1] / case["input"], samples_in="columns").by_feature


@cases("mutual_information")
def test_mutual_information(octave, path):
    case, X = load(path)
    code = "I = spline_information(X, bins, order)(y);"
    splines = {name: float(case[name]) for name in ("bins", "order")}
    mi = octave(code, "I", X=X.to_numpy(), y=X.loc[case["against"]].to_numpy(), **splines)["I"]
    tolerance = DIRECT if splines == {"bins": 6, "order": 3} else ITERATED
    assert_allclose(mi.ravel(), np.abs(case["signed_mi"]), rtol=0, atol=tolerance)


@cases("metafeatures")
def test_metafeatures(octave, path):
    case, X = load(path)
    start = case["start"]
    if start != "robust":
        start = np.column_stack([X.index.isin(genes) for genes in start]).astype(float)
    code = """
        [M, W, ~, ~, runs] = metafeatures(X, 'start', start, 'Alpha', Alpha, 'UniqueTolerance', UniqueTolerance, ...
                                          'Options', struct('MaxIter', MaxIter));
        iterations = runs.iterations; converged = runs.converged; kept_runs = find(runs.kept) - 1;
    """
    options = {name: float(case[name]) for name in ("Alpha", "UniqueTolerance", "MaxIter")}
    decisions = ("iterations", "converged", "kept_runs")
    answer = octave(code, "M", "W", *decisions, X=X.to_numpy(), start=start, **options)
    for name in decisions:
        assert_array_equal(answer[name].ravel(), case[name], name)
    assert_allclose(answer["M"], case["M"], rtol=0, atol=ITERATED)
    assert_allclose(answer["W"].T, case["W"], rtol=0, atol=ITERATED)


@cases("knnimpute")
def test_knnimpute(octave, path):
    case = json.loads(path.read_text())
    data = pd.read_csv(path.parents[1] / case["input"], index_col=0).to_numpy()
    options = {name: value if isinstance(value, str) else np.float64(value) for name, value in case["options"].items()}
    pairs = "".join(f", '{name}', {name}" for name in options)
    filled = octave(f"filled = knnimpute(data, k{pairs});", "filled", data=data, k=float(case["k"]), **options)
    assert_allclose(filled["filled"], np.array(case["imputed"], dtype=float), rtol=0, atol=DIRECT)


@pytest.mark.parametrize(
    ("data", "filled"),
    [("[1 2 5; 4 5 7; NaN -1 8; 7 6 0]", [-1]), ("[NaN 2 1; 3 NaN 1; 1 8 NaN; 1 1 1]", [1.5, 2, 4.5])],
)
def test_published_examples_of_knnimpute(octave, data, filled):
    assert octave(f"A = {data}; filled = knnimpute(A)(isnan(A));", "filled")["filled"].ravel().tolist() == filled
