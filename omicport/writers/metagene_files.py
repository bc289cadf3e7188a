"""The result of ``metafeatures`` as tables, or as a MAT-file with MATLAB's names."""

import warnings
from pathlib import Path

import pandas as pd

from metafeatures.discovery.attractor import top_rows
from metafeatures.matlab.result import MetafeaturesResult
from omicport.writers.h5ad_file import Cells, h5ad_writer, is_h5ad, require_writable
from omicport.writers.mat_file import LARGEST_VARIABLE, cells, doubles, mat_writer
from omicport.writers.outputs import TABLE_SUFFIXES, Writer, is_folder
from omicport.writers.tables import table_writer
from omicport_core.errors import InputError, OmicportWarning, counted

_TABLES = ("M", "W", "top_genes", "runs")
_TOP_GENES = 100


def paths_for(output: Path) -> list[Path]:
    """The files that ``-o`` stands for: a MAT-file, an h5ad, or the four tables."""
    if is_folder(output):
        return [output / f"{name}.csv" for name in _TABLES]
    require_writable(output, (".mat", *TABLE_SUFFIXES), "the result, unless it is a folder,")
    if output.suffix.lower() == ".mat" or is_h5ad(output):
        return [output]
    return [output, *(output.with_suffix(f".{name}{output.suffix}") for name in _TABLES[1:])]


def writers_for(result: MetafeaturesResult, paths: list[Path], source: Cells) -> dict[Path, Writer]:
    if is_h5ad(paths[0]):
        return {paths[0]: h5ad_writer(result, source, "metafeatures")}
    if len(paths) == 1:
        return {paths[0]: _mat_file(result, paths[0])}
    weights = pd.DataFrame(result.W, result.genes.rename("gene"), result.starts, copy=False)
    name_of_number = dict(enumerate(result.starts))
    runs = result.runs.assign(metafeature=result.runs["metafeature"].map(name_of_number))
    tables = (metagenes(result), weights, _top_genes(result), runs)
    return {path: table_writer(table) for path, table in zip(paths, tables, strict=True)}


def metagenes(result: MetafeaturesResult) -> pd.DataFrame:
    """``M``, with each row named after its start."""
    return pd.DataFrame(result.M, pd.Index(result.starts, name="metafeature"), result.samples, copy=False)


def _top_genes(result: MetafeaturesResult) -> pd.DataFrame:
    """The head of ``GSorted`` with the weights, as a tidy table, without sorting all of ``W``."""
    genes = result.genes.tolist()
    rows = [
        (start, rank, genes[row], weights[row])
        for start, weights in zip(result.starts, result.W.T, strict=True)
        for rank, row in enumerate(top_rows(weights, _TOP_GENES).tolist(), 1)
    ]
    return pd.DataFrame(rows, columns=["metafeature", "rank", "gene", "weight"])


def _mat_file(result: MetafeaturesResult, path: Path) -> Writer:
    if max(result.M.nbytes, result.W.nbytes) > LARGEST_VARIABLE:
        raise InputError(
            f"{path} cannot hold {counted(len(result.M), 'metafeature')}: a MAT-file's variables end at 2 GB. "
            f"Run this again with -o {path.with_suffix('')} for tables; the search will not be repeated."
        )
    genes = result.genes.tolist()
    variables = {
        "M": doubles(result.M),
        "W": doubles(result.W),
        "GSorted": cells(genes, result.GSortedInd),
        "GSortedInd": doubles(result.GSortedInd, plus=1),
        "G": cells(genes),
        "Samples": cells(result.samples.tolist()),
        "Starts": cells(result.starts),
    }
    if variables["GSorted"].size > LARGEST_VARIABLE:
        del variables["GSorted"]
        message = "GSorted is left out, since a MAT-file's variables end at 2 GB. It is G(GSortedInd)."
        warnings.warn(message, OmicportWarning, stacklevel=2)
    return mat_writer(variables)
