"""Draw attractor.png, the README's picture: ``python docs/images/attractor.py``."""

from importlib.resources import files
from pathlib import Path

from matplotlib.figure import Figure

from metafeatures import find_attractor
from omicport import plots, read_matrix

cells = read_matrix(files("omicport.fixtures") / "inputs" / "myoblasts.csv.gz", samples_in="columns").by_feature
attractor = find_attractor(cells, "CDK1")

figure = Figure(figsize=(8.5, 3.1), layout="constrained")
left, right = figure.subplots(ncols=2, width_ratios=(2, 3))
plots.top_genes(attractor, 12, ax=left)
plots.heat_map(attractor, cells, 12, ax=right)
figure.suptitle("The cell-cycle attractor of human myoblasts, from the seed CDK1")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110, metadata={"Software": None})
