import numpy as np
import pandas as pd
import pytest

from metafeatures import assess, scan_attractors


@pytest.fixture(scope="package")
def traits():
    rng = np.random.default_rng(1)
    table = {
        "lineage": rng.permutation(np.repeat(["B", "T"], [50, 30])),
        "subtype": rng.permutation(np.repeat(["fusion", "other", "none"], [5, 35, 40])),
        "plate": np.tile([3, 7, 20, 21], 20),
        "age": rng.uniform(20, 80, 80).round(1),
    }
    return pd.DataFrame(table, [f"s{number}" for number in range(80)])


@pytest.fixture(scope="package")
def cohort(traits):
    """Genes are named for what they follow: a trait, one sample (spike), each other in twos (pair), or nothing."""
    rng = np.random.default_rng(0)
    signals = {
        "lineage": (15, 5.0 * (traits["lineage"] == "T")),
        "fusion": (12, 12.0 * (traits["subtype"] == "fusion")),
        "plate": (12, 6.0 * (traits["plate"] == 7)),
        "age": (20, traits["age"] / 6),
        "spike": (12, 30.0 * (traits.index == "s11")),
        "pair": (2, 5 * rng.normal(size=80)),
        "noise": (100, np.zeros(80)),
    }
    rows = {
        f"{name}{number}": np.asarray(signal) + rng.normal(size=80)
        for name, (genes, signal) in signals.items()
        for number in range(genes)
    }
    return pd.DataFrame(rows, traits.index).T


@pytest.fixture(scope="package")
def scan(cohort):
    return scan_attractors(cohort)


@pytest.fixture(scope="package")
def assessed(scan, cohort):
    return scan.with_assessment(assess(scan, cohort))
