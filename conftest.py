"""Settings that every test shares."""

import warnings

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

# Seeded, and without a deadline because a kernel's first call compiles it.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def matio():
    # The import would leave this option on. pandas 3 warns that it is deprecated.
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", True):
        return pytest.importorskip("matio")


@pytest.fixture
def extra_for(request):
    """Skip unless the extra that reads a path is installed."""

    def require(path):
        if path.suffix == ".mat":
            request.getfixturevalue("matio")
        elif module := {".h5ad": "anndata", ".parquet": "pyarrow"}.get(path.suffix):
            pytest.importorskip(module)

    return require
