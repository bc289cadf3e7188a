"""Find programmes with Hotspot or cNMF, as their tutorials do. This runs in their own environment.

Usage: python rival_tools.py hotspot|cnmf FOLDER PROGRAMMES. It reads FOLDER/counts.npz (cells × genes), and writes
FOLDER/found.json with the processor time on one core, and each programme's genes, best first.
"""

import json
import sys
import time
from pathlib import Path

import anndata
import numpy as np
import scanpy
from scipy import sparse


def hotspot_programmes(cells, folder, count):
    import hotspot

    cells.layers["counts"] = cells.X.tocsc(copy=True)
    cells.obs["depth"] = np.asarray(cells.X.sum(axis=1)).ravel()
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.scale(cells)
    scanpy.tl.pca(cells, n_comps=20)
    search = hotspot.Hotspot(cells, "counts", "danb", latent_obsm_key="X_pca", umi_counts_obs_key="depth")
    search.create_knn_graph(weighted_graph=False, n_neighbors=30)
    scores = search.compute_autocorrelations(jobs=1)
    informative = scores[scores["FDR"] < 0.05].sort_values("Z", ascending=False).index[:1000]
    search.compute_local_correlations(informative, jobs=1)
    modules = search.create_modules(min_gene_threshold=15, core_only=True, fdr_threshold=0.05).loc[informative]
    return [list(modules.index[modules == module]) for module in modules.unique() if module > 0]


def cnmf_programmes(cells, folder, count):
    """It is told how many there are, and one more for the background, which spares it a search over that number."""
    from cnmf import cNMF

    name, components = f"run{len(cells)}", count + 1
    cells.write_h5ad(folder / "counts.h5ad")
    search = cNMF(output_dir=str(folder), name=name)
    search.prepare(str(folder / "counts.h5ad"), [components], n_iter=20, seed=0, num_highvar_genes=2000)
    search.factorize(worker_i=0, total_workers=1)
    search.combine()
    search.consensus(components, density_threshold=2.0, show_clustering=False)
    scores = search.load_results(components, density_threshold=2.0)[1]
    return [list(scores[column].nlargest(200).index) for column in scores]


def as_cells(counts):
    cells = anndata.AnnData(counts.copy())
    cells.var_names = [f"g{row}" for row in range(counts.shape[1])]
    cells.obs_names = [f"c{row}" for row in range(counts.shape[0])]
    scanpy.pp.filter_genes(cells, min_cells=3)
    return cells


def main(tool, folder, count):
    find = {"hotspot": hotspot_programmes, "cnmf": cnmf_programmes}[tool]
    counts = sparse.csr_matrix(sparse.load_npz(folder / "counts.npz"))
    find(as_cells(counts[:300]), folder, count)  # imports and compilation are not timed
    start = time.process_time()
    programmes = find(as_cells(counts), folder, count)
    seconds = time.process_time() - start
    rankings = [[int(gene[1:]) for gene in genes] for genes in programmes]
    (folder / "found.json").write_text(json.dumps({"seconds": seconds, "rankings": rankings}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
