import numpy as np
import pandas as pd
import pytest

from benchmarks.single_cells import planted_cells


@pytest.fixture(scope="session")
def planted():
    return planted_cells(genes=400, cells=600, density=0.1, programmes=3, seed=3)


@pytest.fixture
def adata(planted):
    anndata = pytest.importorskip("anndata")
    names = planted.labelled
    patients = pd.DataFrame({"patient": np.repeat(["a", "b/c", "d"], [290, 300, 10])}, names.columns)
    return anndata.AnnData(planted.values.T.tocsr(), patients, pd.DataFrame(index=names.rows))
