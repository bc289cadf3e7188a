"""AnnData goes in, and results are written back."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from metafeatures import (
    InputError,
    MetageneTransformer,
    annotate,
    find_attractor,
    metafeatures,
    mutual_information,
    project,
    scan_attractors,
)

anndata = pytest.importorskip("anndata")
pytestmark = pytest.mark.filterwarnings("ignore::metafeatures.discovery.advice.Advice")


@pytest.fixture
def seed(planted):
    return f"g{planted.programmes[0][0]}"


@pytest.mark.parametrize(
    "call",
    [
        lambda X, seed, **layer: mutual_information(X, np.arange(600), **layer),
        lambda X, seed, **layer: find_attractor(X, seed, **layer).mi,
        lambda X, seed, **layer: metafeatures(X, Start=[seed], **layer).M,
        lambda X, seed, **layer: scan_attractors(X, alpha="adaptive", **layer)[0].mi,
        lambda X, seed, **layer: project(X, [seed, "g0"], **layer).scores,
    ],
)
def test_functions_read_a_layer_with_cells_in_rows(adata, planted, seed, call):
    adata.layers["logs"] = adata.X
    adata.X = None
    assert_array_equal(call(adata, seed, layer="logs"), call(planted.labelled, seed))
    with pytest.raises(InputError, match=r"no values in X.*'logs'"):
        call(adata, seed)
    with pytest.raises(InputError, match=r"no layer named 'log'.*'logs'"):
        call(adata, seed, layer="log")
    with pytest.raises(InputError, match="only to an AnnData"):
        call(planted.labelled, seed, layer="logs")


def test_views_raw_dense_and_backed_objects(adata, tmp_path):
    vector = np.arange(600)
    expected = mutual_information(adata, vector)
    adata.raw = adata
    adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    dense = anndata.AnnData(adata.X.toarray(), var=adata.var)
    for other in (adata[:, ::-1], adata.raw, backed, dense):
        assert_allclose(mutual_information(other, vector)[expected.index], expected, rtol=0, atol=1e-10)
    backed.file.close()


def test_the_transformer_matches_genes_by_name(adata, seed):
    transformer = MetageneTransformer([seed], alpha="adaptive").fit(adata)
    expected = find_attractor(adata, seed, alpha="adaptive").metagene
    assert_allclose(transformer.transform(adata[:, ::-1])[:, 0], expected, rtol=0, atol=1e-10)
    with pytest.raises(InputError, match="lacks"):
        transformer.transform(adata[:, 1:])


def test_a_scan_is_matched_by_name_and_survives_a_file(adata, tmp_path):
    scan = scan_attractors(adata[:, 1:], alpha="adaptive")
    some = adata[::-2].copy()
    columns = annotate(some, scan)
    some.write_h5ad(tmp_path / "cells.h5ad")
    saved = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert columns == [f"attractors_{each.top_genes(1).index[0]}" for each in scan]
    assert_array_equal(saved.obsm["attractors"].T, [each.metagene[::-2] for each in scan])
    assert saved.obs[columns].equals(saved.obsm["attractors"])
    assert_array_equal(saved.varm["attractors"].T, [[np.nan, *each.mi] for each in scan])
    assert saved.uns["attractors"]["params"]["alpha"] == "adaptive"
    assert saved.uns["attractors"]["summary"]["alpha"].tolist() == [each.alpha for each in scan]


def test_a_new_result_replaces_the_old_one_and_nothing_else(adata, seed):
    annotate(adata, scan_attractors(adata, alpha="adaptive"))
    assert annotate(adata, metafeatures(adata, Start=[seed])) == [f"attractors_{seed}"]
    assert annotate(adata, project(adata, {"mine": [seed]})) == ["attractors_mine"]
    assert list(adata.obs) == ["patient", "attractors_mine"]
    assert "attractors" not in adata.varm

    adata.obs["other_mine"] = 1
    with pytest.raises(InputError, match="already has 'other_mine'"):
        annotate(adata, project(adata, {"mine": [seed]}), key="other")
    with pytest.raises(InputError, match="cells that the result lacks"):
        annotate(adata, find_attractor(adata[:500], seed))
    assert list(adata.obsm) == ["attractors"]
