"""The report of a scan."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.discovery.scan import Scan
from metafeatures.expression import dense_rows, gene_names
from metafeatures.interpretation.association import SIGNIFICANT, SURVIVAL
from metafeatures.interpretation.explanation import Context, Explanation, Programme, explain, in_words
from omicport.plots.associations import kaplan_meier, trait_heat_map
from omicport.plots.attractors import convergence, draw_genes, top_genes
from omicport.reports.page import Record, picture, render
from omicport_core.errors import InputError
from omicport_core.labelled import Matrix
from omicport_core.names import match_each

_STRONGEST_PICTURED = 6
_CLOSEST_TIES = 4  # named in the finding, and pictured
_SURVIVAL_PICTURED = 3
_TRACKS = 3
_HEAT_MAP_ROWS, _HEAT_MAP_COLUMNS = 40, 24


def scan_report(
    scan: Scan,
    X: Any = None,
    *,
    traits: Any = None,
    gene_sets: Mapping[Any, Iterable[str]] | None = None,
    survival: Any = None,
    inputs: Record | None = None,
    options: Record | None = None,
) -> str:
    """Write one self-contained HTML page: which programmes are here, what they are, and what they go with.

    Parameters
    ----------
    scan : Scan
        The result of ``scan_attractors``.
    X : DataFrame, array or sparse matrix of shape (genes, samples), or AnnData, optional
        The values that were scanned, for heat maps, and to assess the scan if it has not been. If they are another
        cohort's, the attractors are measured there by their top genes.
    traits : DataFrame of shape (samples, traits), optional
        Annotations of the samples, as for ``associate``.
    gene_sets : dict of lists of genes, optional
        Known sets to name the attractors by, as for ``enrich``.
    survival : tuple of str, optional
        The columns of ``traits`` that hold the time and the event.
    inputs : dict, optional
        The files to record, by label.
    options : dict, optional
        The settings to record, by label.

    Returns
    -------
    str
        The page. It has no scripts and needs no other file.

    Raises
    ------
    InputError
        If ``X`` has none of the attractors' genes, or ``traits``, ``gene_sets`` or ``survival`` cannot be used.

    See Also
    --------
    metafeatures.assess : Which attractors are credible.
    metafeatures.associate : What they go with.
    metafeatures.enrich : What they are.

    Examples
    --------
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> "1 credible programme" in scan_report(scan_attractors(X), X)
    True
    """
    if not isinstance(scan, Scan):
        raise InputError(f"scan_report takes the result of scan_attractors, not a {type(scan).__name__}.")
    return explanation_page(explain(scan, X, Context(traits, gene_sets, survival)), inputs, options)


def explanation_page(explanation: Explanation, inputs: Record | None, options: Record | None) -> str:
    scan = explanation.scan
    associations = explanation.associations
    significant = associations[associations["fdr"] <= SIGNIFICANT]
    ties = _closest_ties(significant)
    curves = associations[associations["test"] == "Cox"].nsmallest(_SURVIVAL_PICTURED, "p_value")

    by_name = {each.name: each for each in explanation.programmes}
    chosen = {*list(by_name)[:_STRONGEST_PICTURED], *ties["attractor"], *curves["attractor"]}
    details = [_detail(each, explanation) for name, each in by_name.items() if name in chosen]
    listed = {each.position for each in explanation.programmes}
    runs = {f"No. {each.position}": each.attractor for each in explanation.programmes}
    return render(
        "scan.html",
        inputs,
        options,
        scan=scan,
        explanation=explanation,
        verdicts=[] if scan.assessment is None else scan.assessment.to_dict("records"),
        others=[position for position in range(len(scan)) if position not in listed],
        ties=[(by_name[row.attractor], in_words(row)) for row in ties.itertuples()],
        trait_map=_trait_map(associations, significant),
        details=details,
        pictured={detail["programme"].position for detail in details},
        outcomes=scan.seeds["outcome"].value_counts().to_dict(),
        convergence=picture(convergence, runs, height=2.8) if runs else None,
    )


def _closest_ties(significant: pd.DataFrame) -> pd.DataFrame:
    """The largest effects, each with an attractor and a trait of its own."""
    largest_first = significant.sort_values("explained", ascending=False, kind="stable")
    return largest_first.drop_duplicates("attractor").drop_duplicates("trait").head(_CLOSEST_TIES)


def _trait_map(associations: pd.DataFrame, significant: pd.DataFrame) -> dict[str, Any] | None:
    """Where there are too many attractors or traits, those with the most significant findings are drawn."""
    if associations.empty:
        return None
    by_p_value = associations.sort_values("p_value", kind="stable")
    attractors, traits = by_p_value["attractor"].unique(), by_p_value["trait"].unique()
    rows, columns = attractors[:_HEAT_MAP_ROWS], traits[:_HEAT_MAP_COLUMNS]
    drawn = associations[associations["attractor"].isin(rows) & associations["trait"].isin(columns)]
    width, height = 3.2 + 0.24 * len(columns), 1.9 + 0.17 * max(len(rows), 3)
    return {
        "picture": picture(trait_heat_map, drawn, width=width, height=height),
        "width": width,
        "is_part": len(drawn) < len(associations),
        "attractors": len(attractors),
        "traits": len(traits),
        "findings": len(significant),
    }


def _detail(programme: Programme, explanation: Explanation) -> dict[str, Any]:
    detail: dict[str, Any] = {"programme": programme, "heat_map": None, "bars": None, "curves": None, "cox": None}
    is_measured = programme.name in explanation.scores.index
    genes = _top_genes_in(explanation.matrix, programme) if is_measured and explanation.matrix else None
    if genes is None:
        detail["bars"] = picture(top_genes, programme.attractor, height=2.4)
    if not is_measured:
        return detail

    score = explanation.scores.loc[programme.name]
    tests = explanation.associations[explanation.associations["attractor"] == programme.name]
    if genes is not None:
        names = [name for name in programme.associations["trait"] if name in explanation.traits]
        closest = names or [name for name in tests["trait"] if name in explanation.traits][:1]
        tracks = explanation.traits[closest[:_TRACKS]]
        height = 2.3 if tracks.empty else 3.3 + 0.15 * tracks.shape[1]
        labelled = replace(genes, rows=gene_names(genes).map(explanation.label))
        detail["heat_map"] = picture(draw_genes, labelled, score.to_numpy(), tracks, height=height)
    cox = tests[(tests["trait"] == SURVIVAL) & (tests["test"] == "Cox")]
    if explanation.survival is not None and len(cox):
        outcome = explanation.survival
        detail["curves"] = picture(kaplan_meier, score, outcome, tuple(outcome.columns), height=2.8)
        detail["cox"] = cox.iloc[0]
    return detail


def _top_genes_in(matrix: Matrix, programme: Programme) -> Matrix:
    """Those of its top genes that the cohort measured."""
    genes = gene_names(matrix)
    distinct = np.flatnonzero(~genes.duplicated())
    matches = match_each(programme.attractor.top_genes().index, genes[distinct])
    rows = distinct[matches[matches >= 0]]
    return Matrix(dense_rows(matrix, rows), genes[rows], matrix.columns)
