import numpy as np
import pandas as pd
import pytest

from involbp import validate
from metafeatures import scan_attractors


@pytest.fixture(scope="package")
def expression():
    """Three modules, the last the strongest, under names that are long and look like markup or formulas."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(36, 80)) + np.repeat(rng.normal(size=(3, 80)) * [[2], [3], [5]], 12, axis=0)
    return pd.DataFrame(values, [f"<script>$^$ ENSG00000141736.14|GENE{row}" for row in range(36)])


@pytest.fixture(scope="package")
def scan(expression):
    return scan_attractors(expression)


@pytest.fixture(scope="package", params=[4, 8])
def validation(request):
    X = pd.DataFrame(np.random.default_rng(0).gamma(20, 5, (80, 30)) * np.linspace(1, 8, 30)).add_prefix("miR-")
    X.iloc[40:, ::3] *= 1.3
    y = np.repeat([0, 1], 40)
    if request.param == 8:
        return validate(X, y, hp={"neighbors": 8}, repeats=1, permutations=0, baseline=False, random_state=4711)
    return validate(X[::2], y[::2], external=(X[1::2], y[1::2]), repeats=2, permutations=20, random_state=4711)
