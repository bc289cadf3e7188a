"""Draw single_cells.png from the cells.h5ad of the page on single cells, in the current folder."""

from pathlib import Path

import scanpy as sc

adata = sc.read_h5ad("cells.h5ad")
sc.pp.highly_variable_genes(adata, n_top_genes=2000)
sc.pp.pca(adata, n_comps=30)
sc.pp.neighbors(adata)
sc.tl.umap(adata)
figure = sc.pl.umap(adata, color=list(adata.obsm["attractors"]), return_fig=True)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=50, bbox_inches="tight")
