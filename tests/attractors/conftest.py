from importlib.resources import files

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def leukemia():
    return pd.read_csv(files("omicport.fixtures") / "inputs" / "leukemia.csv.gz", index_col=0)


@pytest.fixture(scope="session")
def myoblasts():
    return pd.read_csv(files("omicport.fixtures") / "inputs" / "myoblasts.csv.gz", index_col=0)


@pytest.fixture
def two_modules():
    """60 genes × 100 samples, in which g0–g11 and g30–g44 are co-expressed."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 100))
    values[:12] += 3 * rng.normal(size=100)
    values[30:45] += 3 * rng.normal(size=100)
    return pd.DataFrame(values, [f"g{row}" for row in range(60)], [f"s{column}" for column in range(100)])
