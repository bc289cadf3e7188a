"""Reading each file format, against the library call that a user would write."""

import gzip
import shutil
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Row, call_cost, seconds
from omicport import read_matrix

# pandas 3.1 rounds correctly by default, and deprecates the option.
_ROUNDING = {"float_precision": "round_trip"} if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1) else {}
read_csv = partial(pd.read_csv, index_col=0, **_ROUNDING)

Case = tuple[str, pd.DataFrame, Path, str, Callable[[Path], object]]  # format, content, file, baseline and its call


def rows(quick: bool) -> Iterator[Row]:
    usual, small = (study(600, 80), study(100, 12)) if quick else (study(17_814, 590), study(5000, 200))
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder, "study")
        for cases in (tables(usual, small, file), binaries(small if quick else usual, small, file)):
            for form, content, path, baseline, call in cases:
                data = "{:,} × {:,}".format(*content.shape)
                cost = call_cost(partial(read_matrix, path))
                yield Row(f"read_matrix, {form}", data, cost, baseline, seconds(partial(call, path)), 8 * content.size)


def study(features: int, samples: int) -> pd.DataFrame:
    values = np.random.default_rng(features).lognormal(5, 2, (features, samples))
    return pd.DataFrame(values).add_prefix("gene", axis=0).add_prefix("sample", axis=1)


def write_text(content: pd.DataFrame, path: Path, separator: str = ",", before: str = "", after: str = "") -> Path:
    """Several times faster than ``to_csv``."""
    with path.open("w") as file:
        print(before + "id", *content.columns, sep=separator, file=file)
        for name, cells in zip(content.index, content.to_numpy(), strict=True):
            print(name, separator.join(map(str, cells.tolist())), sep=separator, file=file)
        file.write(after)
    return path


def tables(usual: pd.DataFrame, small: pd.DataFrame, file: Path) -> Iterator[Case]:
    holes = np.random.default_rng(0).random(small.shape) < 0.2
    contents = {
        "CSV, counts": small.astype(int),
        "CSV, a fifth missing": small.round(4).astype(object).mask(holes, "NA"),
        "CSV, few samples": study(12 * len(small), 6).round(4),
        "CSV, small panel": study(24, 10).round(2),
    }
    for form, content in contents.items():
        yield form, content, write_text(content, file), "pandas.read_csv", read_csv
    plain = {"CSV, tall": usual.round(4), "CSV, wide": usual.T.round(4), "CSV, 17 digits": small}
    for form, content in plain.items():
        loadtxt = partial(np.loadtxt, delimiter=",", skiprows=1, usecols=range(1, content.shape[1] + 1))
        yield form, content, write_text(content, file), "numpy.loadtxt", loadtxt
    small = small.round(4)
    packed = file.with_suffix(".gz")
    with write_text(small, file).open("rb") as plain, gzip.open(packed, "wb", 1) as output:
        shutil.copyfileobj(plain, output)
    yield "CSV, gzipped", small, packed, "pandas.read_csv", read_csv
    file.write_text(write_text(small, file, ";").read_text().replace(".", ","))
    yield "CSV, decimal commas", small, file, "pandas.read_csv", partial(read_csv, sep=";", decimal=",")
    write_text(small, file, "\t", "!series_matrix_table_begin\n", "!series_matrix_table_end\n")
    yield "GEO", small, file, "pandas.read_csv", partial(read_csv, sep="\t", comment="!")
    write_text(small, file, "\t", "#1.3\n{}\t{}\t0\t0\n".format(*small.shape))
    yield "GCT", small, file, "pandas.read_csv", partial(read_csv, sep="\t", skiprows=2)


def binaries(usual: pd.DataFrame, small: pd.DataFrame, file: Path) -> Iterator[Case]:
    import anndata
    import rdata
    import scipy.io
    import scipy.sparse

    with pd.option_context("future.infer_string", True):  # which the import would leave on
        import matio

    sheet = small.iloc[:, :30].round(4)
    path = file.with_suffix(".xlsx")
    sheet.to_excel(path)
    yield "xlsx", sheet, path, "pandas.read_excel", partial(pd.read_excel, index_col=0, engine="calamine")
    for form, content in {"Parquet, features in rows": usual, "Parquet, samples in rows": small.T}.items():
        content.to_parquet(file)
        yield form, content, file, "pandas.read_parquet", pd.read_parquet
    path = file.with_suffix(".rds")
    rdata.write_rds(path, small)
    yield "rds", small, path, "rdata.read_rds", rdata.read_rds
    variables = {"X": small.to_numpy(), "genes": small.index.to_numpy()[:, None]}
    path = file.with_suffix(".mat")
    scipy.io.savemat(path, variables, do_compression=True)
    yield "mat v7", small, path, "matio.load_from_mat", matio.load_from_mat
    matio.save_to_mat(path, {"X": small.to_numpy()}, version="v7.3")
    yield "mat v7.3", small, path, "matio.load_from_mat", matio.load_from_mat
    cells = anndata.AnnData(usual.T)
    for form, values in {"h5ad": cells.X, "h5ad, sparse": scipy.sparse.csr_matrix(cells.X * (cells.X > 2000))}.items():
        cells.X = values
        path = file.with_suffix(".h5ad")
        cells.write_h5ad(path)
        yield form, usual.T, path, "anndata.read_h5ad", anndata.read_h5ad
    counts = scipy.sparse.coo_array(cells.X.T.astype(int))
    path = file.with_name("matrix.mtx")
    scipy.io.mmwrite(path, counts)
    file.with_name("features.tsv").write_text("\n".join(usual.index))
    file.with_name("barcodes.tsv").write_text("\n".join(usual.columns))
    yield "10x folder", usual, path, "scipy.io.mmread().tocsr()", lambda path: scipy.io.mmread(path).tocsr()
