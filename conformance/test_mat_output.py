"""Octave loads what ``omicport metafeatures`` writes."""

import numpy as np
import pandas as pd

from omicport.cli.app import app


def test_octave_loads_matlabs_four_outputs(octave, tmp_path):
    rng = np.random.default_rng(0)
    genes = ["007", "NA", "=1+1", "TNF-α", "a😀b", *(f"g{row}" for row in range(1, 16))]
    X = rng.normal(size=(20, 30)) + np.repeat(3 * rng.normal(size=(2, 30)), 10, axis=0)
    pd.DataFrame(X, genes).add_prefix("s").to_csv(table := tmp_path / "X.csv")
    result = tmp_path / "result.mat"
    app(["metafeatures", str(table), "--seeds", "007,g12", "-o", str(result)], standalone_mode=False)

    checks = """
        sizes = [size(M), size(W), size(GSorted), size(GSortedInd)];
        holds = [norm(M - W' * X) < 1e-10, iscellstr(GSorted), isequal(GSorted, G(GSortedInd)), ...
                 issorted(-W(GSortedInd(:, 2), 2)), isequal(G(1:5), {'007'; 'NA'; '=1+1'; 'TNF-α'; 'a😀b'})];
    """
    loaded = octave(f"load('{result}');{checks}", "sizes", "holds", X=X)
    assert loaded["sizes"].tolist() == [[2, 30, 20, 2, 20, 2, 20, 2]]
    assert loaded["holds"].tolist() == [[1] * 5]
