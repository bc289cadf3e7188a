"""One small study, and ways to save it."""

import gzip

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def study():
    """Samples in rows, with ids that a careless reader turns into numbers or loses."""
    values = np.random.default_rng(0).lognormal(6, 1, (4, 5)).round(2)
    return pd.DataFrame(values, ["007", "NA", "010", "120"], ["miR-1", "miR-2", "let-7a", "miR-21-5p", "miR-9"])


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        content = content.encode() if isinstance(content, str) else content
        path = tmp_path / name
        path.write_bytes(gzip.compress(content, 1) if name.endswith(".gz") else content)
        return path

    return save
