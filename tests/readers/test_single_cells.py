"""h5ad and 10x files, which stay sparse."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from omicport import read_matrix
from omicport.prepare.gene_matrix import read_expression
from omicport.readers.formats import single_cell
from omicport_core.errors import InputError

COUNTS = sparse.csc_array(np.random.default_rng(0).poisson(0.7, (5, 7)))
GENES = {"id": list("12345"), "name": list("ABCAE"), "feature_type": ["Gene Expression"] * 4 + ["Antibody Capture"]}
CELLS = [f"AAAC{number}-1" for number in range(7)]


@pytest.fixture
def folder(tmp_path):
    io.mmwrite(tmp_path / "GSM1_matrix.mtx", COUNTS)
    pd.DataFrame(GENES).to_csv(tmp_path / "GSM1_features.tsv.gz", sep="\t", header=False, index=False)
    (tmp_path / "GSM1_barcodes.tsv").write_text("\n".join(CELLS))
    return tmp_path


@pytest.fixture
def hdf5(tmp_path):
    pytest.importorskip("anndata")
    import h5py

    with h5py.File(tmp_path / "cells.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(COUNTS, name)
        for name, cells in GENES.items():
            file[f"matrix/features/{name}"] = np.array(cells, "S")
        file["matrix/barcodes"] = np.array(CELLS, "S")
    return tmp_path / "cells.h5"


@pytest.mark.parametrize("form", ["folder", "hdf5"])
def test_10x_genes_are_read_sparse_under_unique_symbols(request, form):
    matrix = read_matrix(request.getfixturevalue(form)).matrix
    assert (matrix.rows.tolist(), matrix.columns.tolist()) == (["A", "B", "C", "A-1"], CELLS)
    np.testing.assert_array_equal(matrix.values.toarray(), COUNTS.toarray()[:4])


def test_raw_counts_are_refused_or_normalised_sparse(folder):
    with pytest.raises(InputError, match=r"--normalise.*--as-is"):
        read_expression(folder, {}, need_logs=True)
    counts = COUNTS.toarray()[:4]
    expected = np.log1p(counts / counts.sum(axis=0) * np.median(counts.sum(axis=0)))
    prepared = read_expression(folder, {}, need_logs=True, normalise=True)
    assert prepared.single_cell
    np.testing.assert_allclose(prepared.values.values.toarray(), expected, rtol=1e-14)
    np.testing.assert_array_equal(
        read_expression(folder, {}, need_logs=True, as_is=True).values.values.toarray(), counts
    )


@pytest.mark.parametrize("form", ["tocsr", "tocsc", "toarray"])
def test_only_the_wanted_genes_of_an_h5ad_are_held(tmp_path, monkeypatch, form):
    anndata = pytest.importorskip("anndata")
    values = sparse.random_array((2000, 2000), density=0.5, rng=0, format="csr")
    anndata.AnnData(getattr(values, form)()).write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.setattr(single_cell, "_BLOCK", 2**15)
    tracemalloc.start()
    study = read_matrix(tmp_path / "cells.h5ad", features=["7", "1500"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.data.nbytes / 3
    np.testing.assert_array_equal(study.by_sample, values[:, [7, 1500]].toarray())
