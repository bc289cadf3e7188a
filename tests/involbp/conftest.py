import numpy as np
import pandas as pd
import pytest

import involbp


@pytest.fixture
def y():
    return pd.Series(np.tile([0, 1], 30), index=[f"s{i}" for i in range(60)])


@pytest.fixture
def X(y):
    """A panel with a clear order, in which cases raise every third feature."""
    logs = np.linspace(0, 6, 30) + np.random.default_rng(0).normal(0, 0.15, (60, 30))
    logs[y == 1, ::3] += 0.5
    return pd.DataFrame(np.exp(logs), y.index, [f"miR-{i}" for i in range(30)])


@pytest.fixture
def model(X, y):
    return involbp.fit_inv_olbp(X, y)
