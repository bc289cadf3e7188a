"""From a 10x folder or an h5ad to an h5ad, and scans by group."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.single_cells import planted_cells
from omicport import load_scan

anndata = pytest.importorskip("anndata")


def planted(**options):
    return planted_cells(genes=400, cells=700, density=0.1, programmes=3, seed=3, **options)


def programme_of(cells, gene):
    return next(number for number, rows in enumerate(cells.programmes) if int(gene[1:]) in rows)


@pytest.fixture
def cells():
    """cells.h5ad: logs, an embedding, and two patients beside one with too few cells."""
    cells = planted(effect=0.5)
    names = cells.labelled
    obs = pd.DataFrame({"patient": np.repeat(["a", "b", "c"], [340, 350, 10])}, names.columns)
    embedding = {"X_umap": np.arange(1400.0).reshape(700, 2)}
    anndata.AnnData(cells.values.T.tocsr(), obs, pd.DataFrame(index=names.rows), obsm=embedding).write_h5ad(
        "cells.h5ad"
    )
    return cells


def test_from_a_10x_folder_to_an_h5ad(omicport, refused):
    counts = planted(as_counts=True)
    Path("10x").mkdir()
    scipy.io.mmwrite("10x/matrix.mtx", counts.values.astype(int))
    Path("10x/features.tsv").write_text("".join(f"id{gene}\t{gene}\n" for gene in counts.labelled.rows))
    Path("10x/barcodes.tsv").write_text("\n".join(counts.labelled.columns))
    assert "--normalise" in refused("scan", "10x", "-o", "found.h5ad")

    omicport("scan", "10x", "--normalise", "-o", "found.h5ad", "-o", "found.scan")
    scan, found = load_scan("found.scan"), anndata.read_h5ad("found.h5ad")
    assert scan.alpha == "adaptive"
    assert sorted(programme_of(counts, name.removeprefix("attractors_")) for name in found.obs) == [0, 1, 2]
    assert_array_equal(found.obsm["attractors"].T, [each.metagene for each in scan.credible.values()])
    assert_allclose(found.X @ scan[0].weights, scan[0].metagene, rtol=0, atol=1e-10)


def test_each_command_keeps_what_an_h5ad_holds(omicport, cells):
    seed = f"g{cells.programmes[0][0]}"
    Path("mine.gmt").write_text(f"mine\t\t{seed}\tg0\n")
    omicport("scan", "cells.h5ad", "--exclude", "c0", "--no-assess", "-o", "1.h5ad")
    omicport("metafeatures", "1.h5ad", "--seeds", seed, "-o", "2.h5ad")
    omicport("project", "mine.gmt", "2.h5ad", "-o", "3.h5ad")
    last, first = anndata.read_h5ad("3.h5ad"), anndata.read_h5ad("cells.h5ad")[1:]
    assert set(last.obsm) == {"X_umap", "attractors", "metafeatures", "signatures"}
    assert_array_equal(last.obsm["X_umap"], first.obsm["X_umap"])
    assert_array_equal(last.X.toarray(), first.X.toarray())
    assert_allclose(last.obs["signatures_mine"], first[:, [seed, "g0"]].X.toarray().mean(axis=1), rtol=0, atol=1e-6)


def test_a_fixed_alpha_that_leaves_the_seeds_alone_is_pointed_out_once(omicport, refused, cells):
    said = omicport("scan", "cells.h5ad", "--alpha", 8, "--no-assess").err
    assert said.count("stayed alone") == 1
    assert "try --alpha adaptive" in said
    assert "--alpha must be a number" in refused("scan", "cells.h5ad", "--alpha", "auto")


def test_by_patient_gives_the_consensus(omicport, refused, cells, read_table):
    said = omicport("scan", "cells.h5ad", "--by", "patient", "-o", "shared", "-o", "shared.h5ad").err
    assert "Left out 1 group of under 30 samples: 'c'" in said
    table = read_table("shared/consensus.csv")
    assert set(table["cohorts"]) == {2}
    assert sorted(programme_of(cells, name) for name in table["name"].unique()) == [0, 1, 2]
    assert anndata.read_h5ad("shared.h5ad").obsm["attractors"].shape == (700, 3)
    assert "Choose one of 'patient'" in refused("scan", "cells.h5ad", "--by", "donor")
    assert ".gmt" in refused("scan", "cells.h5ad", "--by", "patient", "-o", "shared.scan")
