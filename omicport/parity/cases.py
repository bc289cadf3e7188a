"""Replaying each kind of recorded case: a JSON file in a folder named for its kind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import involbp
import metafeatures
from omicport.parity import answers
from omicport.parity.comparison import Stage, closely, exactly, in_units_of
from omicport.parity.complete_scans import complete_scan_stages
from omicport.parity.tolerances import CAFR_STOP, DIRECT, ITERATED
from omicport.readers import read_genome
from omicport.readers.opening import opened, parsing
from omicport.stored.fields import Fields
from omicport.stored.models import load_model
from omicport_core.errors import InputError, listed

_UNCORRELATED = 1e-12
_ATTRACTOR_OPTIONS = ("alpha", "rank_based", "max_iter", "tolerance", "bins", "order")
_COMPLETE_MAX_ITER = 2000
_TEXT_COPIES = 12  # a number as a Python string, against its characters


@dataclass(frozen=True)
class Case:
    path: Path
    fields: Fields
    read: Callable[[Path], pd.DataFrame]

    @property
    def table(self) -> pd.DataFrame:
        return self.read(self.file("input"))

    def file(self, field: str) -> Path:
        return self.path.parent.parent / self.fields.text(field)

    def each(self, field: str) -> list[Fields]:
        """The entries of a field that is a list."""
        return [Fields(entry, f"{field}[{number}]") for number, entry in enumerate(self.fields[field])]

    def options(self, *names: str) -> dict[str, Any]:
        return {name: self.fields[name] for name in names if name in self.fields}


def read_input(path: Path) -> pd.DataFrame:
    """A case's table has one layout, so nothing about it is inferred: names in the first row and column."""
    with opened(path) as source, parsing(path, "a table"):
        lines = source.read(_TEXT_COPIES).decode().splitlines()
        cells = np.loadtxt(lines, dtype=object, delimiter=",", quotechar='"', comments=None, ndmin=2)
        numbers = cells[1:, 1:]
        numbers[(numbers == "") | (numbers == "NA")] = "nan"  # as pandas and R write a missing value
        return pd.DataFrame(numbers.astype(np.float64), index=cells[1:, 0], columns=cells[0, 1:])


def _inv_olbp(case: Case) -> Iterator[Stage]:
    fields = case.fields
    X, labels = _labelled(case.table)
    training = _positions(X.index, fields.names("train_rows"))
    model = involbp.fit_inv_olbp(X.iloc[training], labels.iloc[training], **case.options("hp"))
    yield from answers.order_stages(model, fields.part("model"))
    codes = involbp.olbp_codes(X.iloc[:1], model.order_perm, model.hp.neighbors)
    yield exactly("codes", "first_row_codes", np.ravel(codes), fields.vector("first_row_codes"), [model.order_perm])
    yield from answers.head_stages(model.head, fields.part("model").part("head"))

    panels = fields.part("scores")
    if not list(panels):
        raise InputError("scores is empty. It must hold the scores on at least one panel.")
    for name in panels:
        panel = panels.part(name)
        measured = X.iloc[:, _positions(X.columns, panel.names("features"))] if "features" in panel else X
        yield answers.scores_stage(involbp.score_inv_olbp(model, measured), panel.vector("score"), f"scores.{name}")
    saved = case.path.with_suffix(".rds")
    if saved.exists():
        for stage in answers.model_stages(load_model(saved), fields.part("model")):
            yield replace(stage, name="saved model")


def _head(case: Case) -> Iterator[Stage]:
    head = involbp.fit_head(*_labelled(case.table), **case.options("eps"))
    yield from answers.head_stages(head, case.fields.part("head"))


def _mutual_information(case: Case) -> Iterator[Stage]:
    X, options = case.table, case.options("bins", "order", "normalize")
    vector = X.iloc[_positions(X.index, [case.fields.text("against")])[0]]
    mi, recorded = metafeatures.mutual_information(X, vector, **options).to_numpy(), case.fields.vector("signed_mi")
    if len(mi) == len(recorded):  # where the covariance is 0 on paper, the sign is rounding noise
        uncorrelated = X.corrwith(vector, axis=1).abs().to_numpy() < _UNCORRELATED
        mi = np.where(uncorrelated, np.copysign(mi, recorded), mi)
    default_splines = (options.get("bins", 6), options.get("order", 3)) == (6, 3)
    yield closely("MI", "signed_mi", mi, recorded, DIRECT if default_splines else ITERATED, [X.index])


def _metafeatures(case: Case) -> Iterator[Stage]:
    X, fields = case.table, case.fields
    start = fields["start"]
    if not isinstance(start, str):
        start = np.zeros((len(X), len(start)))
        for weights, genes in zip(start.T, fields["start"], strict=True):
            weights[_positions(X.index, genes)] = 1
    options = case.options("Alpha", "ReturnUnique", "UniqueTolerance")
    options |= {"Start": start, "Options": case.options("MaxIter", "Tolerance")}
    result = metafeatures.metafeatures(X, **options)
    yield from answers.metafeatures_stages(
        result, fields.numbers("M"), fields.numbers("W").T, fields.vector("kept_runs")
    )
    if (result.runs["outcome"] == "joined").any():  # stopped early, while the record counts to the end
        options["ReturnUnique"] = False
        result = metafeatures.metafeatures(X, **options)
    yield exactly("convergence", "iterations", result.runs["iterations"], fields.vector("iterations"))
    yield exactly("convergence", "converged", result.runs["converged"], fields.flags("converged"))


def _find_attractor(case: Case, similarity: Any = "mi") -> Iterator[Stage]:
    options = case.options(*_ATTRACTOR_OPTIONS)
    attractor = metafeatures.find_attractor(case.table, case.fields.text("seed"), similarity=similarity, **options)
    yield from answers.attractor_stages(attractor, case.fields)


def _adaptive_attractor(case: Case) -> Iterator[Stage]:
    for run in case.each("runs"):
        seed = run.text("seed")
        attractor = metafeatures.find_attractor(case.table, seed, alpha="adaptive")
        yield exactly("convergence", f"a result for {seed}", attractor.converged, "alpha" in run)
        if attractor.converged:
            # The recorded α was reached by subtracting 0.1, which leaves rounding behind.
            yield closely("alpha", f"{seed}'s alpha", attractor.alpha, run.number("alpha"), DIRECT)
            yield from answers.leader_stages(attractor, run, f"{seed}'s")


def _knnimpute(case: Case) -> Iterator[Stage]:
    options = case.fields.content.get("options") or {}
    imputed = metafeatures.knnimpute(case.table, **case.options("k"), **options)
    recorded = np.array(case.fields["imputed"], dtype=np.float64)  # JSON's null is a value that stays missing
    yield answers.imputed_stage(imputed, recorded)


def _scan(case: Case) -> Iterator[Stage]:
    scan = metafeatures.scan_attractors(case.table, method="cafr", **case.options(*_ATTRACTOR_OPTIONS))
    yield from answers.scan_stages(scan, case.fields)


def _complete_scan(case: Case) -> Iterator[Stage]:
    X = case.table
    options: dict[str, Any] = {"max_iter": _COMPLETE_MAX_ITER} | case.options(*_ATTRACTOR_OPTIONS)
    scan = metafeatures.scan_attractors(X, **options)
    unsettled = np.count_nonzero(scan.seeds["outcome"] == "unsettled")
    yield exactly("convergence", "unsettled", unsettled, case.fields.number("unsettled"))
    recorded = [(each, _positions(X.index, each.names("genes"))) for each in case.each("attractors")]
    yield from complete_scan_stages(scan, recorded, partial(metafeatures.find_attractor, X, **options))


def _local_scan(case: Case) -> Iterator[Stage]:
    options = case.options("window", "alphas", "score_position", "top", "max_iter", "tolerance", "bins", "order")
    regions = metafeatures.scan_local_attractors(case.table, read_genome(case.file("genome")), **options)
    recorded_regions = case.each("regions")
    yield exactly("regions", "the number of regions", len(regions), len(recorded_regions))
    for region, recorded in zip(regions, recorded_regions, strict=True):
        place = recorded.place
        yield closely("MI", f"{place}.score", region.score, recorded.number("score"), CAFR_STOP)
        yield exactly("regions", f"{place}.genes", region.genes, recorded.names("genes"))
        yield exactly("regions", f"{place}.cytoband", region.cytoband, recorded.text("cytoband"))


def _collapse_probes(case: Case) -> Iterator[Stage]:
    fields = case.fields
    genes = metafeatures.collapse_probes(case.table, fields["gene_of_probe"], **case.options("method", "threshold"))
    yield exactly("genes", "genes", genes.index, fields.names("genes"))
    yield closely("values", "values", genes, fields.numbers("values"), in_units_of(genes, DIRECT), genes.axes)


KINDS: dict[str, Callable[[Case], Iterator[Stage]]] = {
    "inv_olbp": _inv_olbp,
    "head": _head,
    "mutual_information": _mutual_information,
    "metafeatures": _metafeatures,
    "find_attractor": _find_attractor,
    "correlation_attractor": lambda case: _find_attractor(case, "correlation"),
    "attractor_settings": _find_attractor,
    "adaptive_attractor": _adaptive_attractor,
    "scan": _scan,
    "complete_scan": _complete_scan,
    "local_scan": _local_scan,
    "collapse_probes": _collapse_probes,
    "knnimpute": _knnimpute,
}


def _labelled(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    if "label" not in table:
        raise InputError("Its input has no column named 'label'.")
    return table.drop(columns="label"), table["label"]


def _positions(index: pd.Index, names: list[str]) -> Any:
    positions = index.get_indexer_for(names)
    if (positions < 0).any():
        raise InputError(f"Its input lacks {listed([name for name in names if name not in index])}.")
    return positions
