"""The stages of each kind of answer, in the order that they are computed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicport.parity.comparison import Stage, closely, exactly, in_units_of
from omicport.parity.tolerances import CAFR_STOP, DIRECT, ITERATED
from omicport.stored.fields import Fields
from omicport_core.labelled import Floats

if TYPE_CHECKING:
    from involbp import Head, InvOLBPModel
    from metafeatures import Attractor, MetafeaturesResult, Scan


def order_stages(model: "InvOLBPModel", recorded: Fields) -> Iterator[Stage]:
    """All of a model that comes before its codes."""
    for name in ("neighbors", "min_features", "eps"):
        yield exactly("settings", f"hp.{name}", getattr(model.hp, name), recorded.part("hp").number(name))
    yield exactly("settings", "neighbor_offsets", model.neighbor_offsets, recorded.vector("neighbor_offsets"))
    yield exactly("settings", "n_codes", model.n_codes, recorded.number("n_codes"))
    for name in ("feature_universe", "order_perm"):
        yield exactly("order", name, getattr(model, name), recorded.names(name))


def head_stages(head: "Head", recorded: Fields) -> Iterator[Stage]:
    for name in ("center", "scale"):
        yield closely("centre and scale", name, getattr(head, name), recorded.vector(name), DIRECT)
    yield exactly("centre and scale", "active", head.active, recorded.flags("active"))
    yield exactly("head", "type", head.type, recorded.text("type"))
    tolerance = ITERATED if head.type == "glm" else DIRECT
    yield closely("head", "coef", head.coef, recorded.vector("coef"), tolerance)
    yield closely("head", "intercept", head.intercept, recorded.number("intercept"), tolerance)


def model_stages(model: "InvOLBPModel", recorded: Fields) -> Iterator[Stage]:
    yield from order_stages(model, recorded)
    yield from head_stages(model.head, recorded.part("head"))


def scores_stage(scores: Any, recorded: Floats, what: str = "score") -> Stage:
    samples = getattr(scores, "index", None)
    return closely("scores", what, np.ravel(scores), recorded, DIRECT, [samples])


def metafeatures_stages(
    result: "MetafeaturesResult", M: Floats, W: Floats, kept_runs: Floats | None = None
) -> Iterator[Stage]:
    """Where other runs were kept, only the results before the first such run can be compared."""
    kept = np.flatnonzero(result.runs["outcome"] == "kept")
    if kept_runs is None:
        uniqueness = exactly("uniqueness", "the number of metafeatures", len(kept), len(M))
        shared = None if uniqueness.matches else min(len(kept), len(M), 1)
    else:
        uniqueness = exactly("uniqueness", "kept_runs", kept, kept_runs)
        agreeing = np.cumprod([ours == theirs for ours, theirs in zip(kept, kept_runs, strict=False)])
        shared = None if uniqueness.matches else int(agreeing.sum())
    yield closely("weights", "W", result.W[:, :shared], W[..., :shared], ITERATED, [result.genes])
    tolerance = in_units_of(result.M, ITERATED)
    yield closely("metagenes", "M", result.M[:shared], M[:shared], tolerance, [None, result.samples])
    yield uniqueness


def ranking_stage(result: "MetafeaturesResult", W: Floats, from_one: Floats) -> Stage:
    """We sort the recorded weights, because nearly equal ones may fall either way."""
    return exactly("ranking", "GSortedInd", replace(result, W=W).GSortedInd + 1, from_one)


def attractor_stages(attractor: "Attractor", recorded: Fields) -> Iterator[Stage]:
    yield exactly("convergence", "converged", attractor.converged, recorded.flag("converged"))
    stage, field = ("MI", "signed_mi") if attractor.similarity == "mi" else ("correlation", "correlation")
    if attractor.converged or field in recorded:  # cafr returns nothing for an unsettled run
        yield closely(stage, field, attractor.mi, recorded.vector(field), CAFR_STOP, [attractor.genes])


def leader_stages(attractor: "Attractor", recorded: Fields, whose: str) -> Iterator[Stage]:
    """Against a record of the top genes alone. Genes whose MI is equal within the tolerance may come in any order."""
    genes, mi = recorded.names("genes"), recorded.vector("mi")
    leaders = attractor.top_genes(len(genes))
    yield closely("MI", f"{whose} highest MI", leaders, mi, CAFR_STOP, [leaders.index])
    by_name = pd.Series(attractor.mi, attractor.genes).reindex(genes)
    yield closely("genes", f"{whose} MI", by_name, mi, CAFR_STOP, [genes])


def imputed_stage(imputed: Any, recorded: Floats) -> Stage:
    labels = getattr(imputed, "axes", ())
    return closely("imputed values", "data", imputed, recorded, in_units_of(imputed, DIRECT), labels)


def scan_stages(scan: "Scan", recorded: Fields) -> Iterator[Stage]:
    signed_mi, seeds = recorded.numbers("signed_mi"), [attractor.seeds[-1] for attractor in scan]
    yield exactly("uniqueness", "the number of attractors", len(scan), len(signed_mi))
    if len(scan):
        mi = [attractor.mi for attractor in scan]
        yield closely("MI", "signed_mi", mi, signed_mi, CAFR_STOP, [seeds, scan.genes])
    yield exactly("seeds", "last_seed", seeds, recorded.names("last_seed"))
