"""All that can be said about a scan, gathered once for a summary, a table or a report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from metafeatures.cohorts.projection import Projection, project
from metafeatures.cohorts.signatures import signature_name
from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.scan import Scan
from metafeatures.expression import as_expression, sample_names
from metafeatures.interpretation.assessment import assess
from metafeatures.interpretation.association import SIGNIFICANT, associate
from metafeatures.interpretation.enrichment import enrich
from metafeatures.interpretation.scanned import scanned_matrix
from metafeatures.interpretation.traits import batch_columns, matched_traits, survival_of, typed_traits
from omicport_core.errors import InputError
from omicport_core.labelled import Matrix
from omicport_core.threads import Progress

_TRAITS_NAMED = 3


@dataclass(frozen=True)
class Context:
    """What the user knows beside the expression values, as ``associate`` and ``enrich`` take it."""

    traits: Any = None
    gene_sets: Mapping[Any, Iterable[str]] | None = None
    survival: Any = None
    batch: Any = None
    symbols: Mapping[str, str] = field(default_factory=dict)  # of the genes that are named by probe or accession


@dataclass(frozen=True, eq=False)
class Programme:
    """One attractor, with what it matches and what it goes with at an FDR of 5%, the most significant first."""

    position: int
    name: str
    attractor: Attractor
    matches: pd.DataFrame
    associations: pd.DataFrame

    @property
    def best_match(self) -> str:
        """The gene set that names it, or the empty string."""
        names = [str(match.gene_set) for match in self.matches.itertuples() if match.best]
        return names[0] if names else ""

    @property
    def goes_with(self) -> list[str]:
        """Such as ``["BT (highest in T)", "age (falls)"]``."""
        return [in_words(row) for row in self.associations.head(_TRAITS_NAMED).itertuples()]

    @property
    def batches(self) -> list[str]:
        """The technical traits that it follows."""
        return list(map(str, self.associations.loc[self.associations["follows_batch"], "trait"]))


@dataclass(frozen=True, eq=False)
class Explanation:
    """A scan, seen in one cohort. ``projection`` is None if that is the cohort that was scanned."""

    scan: Scan
    programmes: list[Programme]  # strongest first
    matrix: Matrix | None
    projection: Projection | None
    scores: pd.DataFrame  # programmes × samples
    traits: pd.DataFrame  # typed
    survival: pd.DataFrame | None
    associations: pd.DataFrame
    enrichment: pd.DataFrame | None
    symbols: Mapping[str, str]

    def label(self, gene: str) -> str:
        """A gene as it is shown to a reader, such as ``CD3D (38319_at)``."""
        symbol = self.symbols.get(gene, gene)
        return gene if symbol == gene else f"{symbol} ({gene})"

    def top_labels(self, attractor: Attractor, count: int) -> str:
        """Its top genes, as they are shown to a reader."""
        return ", ".join(map(self.label, attractor.top_genes(count).index))

    @property
    def set_aside(self) -> dict[str, int]:
        """How many attractors are not credible for each kind of reason, the commonest first."""
        reasons = () if self.scan.assessment is None else self.scan.assessment["reason"]
        kinds = Counter(reason.partition(":")[0] for reason in reasons if reason)
        return dict(kinds.most_common())

    def to_frame(self) -> pd.DataFrame:
        """A row for each programme, with its assessment."""
        rows = [
            (each.position, each.name, each.best_match, "; ".join(each.goes_with), ", ".join(each.batches))
            for each in self.programmes
        ]
        table = pd.DataFrame(rows, columns=["attractor", "signature", "best_match", "goes_with", "follows_batch"])
        if self.scan.assessment is not None:
            assessment = self.scan.assessment.drop(columns="name").iloc[table["attractor"].to_numpy(int)]
            table = table.join(assessment.reset_index(drop=True))
        if self.projection is not None:
            in_this_cohort = self.projection.coverage[["found"]].join(self.projection.coherence)
            table = table.join(in_this_cohort.drop(columns="p_value"), on="signature")
        return table


def explain(
    scan: Scan,
    X: Any,
    context: Context,
    everything: bool = False,
    assessing: bool = True,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Explanation:
    """Explain the credible attractors, or else ``everything``.

    If ``X`` is what was scanned, a scan without an assessment gets one, if ``assessing``. In any other ``X`` the
    attractors are measured by their top genes. Without ``X`` there are no pictures of it.
    """
    scanned = None if X is None else _if_scanned(scan, X)
    if scanned is not None and scan.assessment is None and assessing:
        scan = scan.with_assessment(assess(scan, scanned, n_jobs=n_jobs, progress=progress))
    is_other_cohort = X is not None and scanned is None
    matrix = as_expression(X) if is_other_cohort else scanned

    chosen = dict(enumerate(scan)) if everything else scan.credible
    positions = sorted(chosen, key=lambda position: -chosen[position].strength)
    named = {signature_name(position, scan[position]): scan[position] for position in positions}
    samples = scan.samples if matrix is None else sample_names(matrix)

    projection = project(matrix, named, units="z-score") if is_other_cohort and named else None
    if projection is None:
        scores = pd.DataFrame([each.metagene for each in named.values()], list(named), samples, dtype=float)
    else:
        scores = projection.scores.dropna(how="all")

    annotations = annotations_of(context, samples)
    associations = associate(scores, annotations, survival=context.survival, batch=context.batch)
    enrichment = None if context.gene_sets is None else enrich(named, context.gene_sets, background=scan.genes)
    matches, ties = _significant(enrichment, named), _significant(associations, named)
    programmes = [
        Programme(position, name, scan[position], matches[name], ties[name])
        for position, name in zip(positions, named, strict=True)
    ]
    traits = typed_traits(annotations, batch_columns(annotations, context.batch))
    survival = None if context.survival is None else survival_of(annotations, context.survival)
    return Explanation(
        scan, programmes, matrix, projection, scores, traits, survival, associations, enrichment, context.symbols
    )


def check_context(context: Context, genes: pd.Index, samples: pd.Index) -> None:
    """Raise now what ``explain`` would raise after a long scan."""
    annotations = annotations_of(context, samples)
    batch_columns(annotations, context.batch)
    if context.survival is not None:
        survival_of(annotations, context.survival)
    if context.gene_sets is not None:
        enrich({}, context.gene_sets, background=genes)


def annotations_of(context: Context, samples: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(index=samples) if context.traits is None else matched_traits(context.traits, samples)


def in_words(association: Any) -> str:
    """A row of the result of ``associate``, as the trait and the direction."""
    if association.test == "Cox":
        direction = "shorter" if association.effect > 1 else "longer"
    elif association.test == "Spearman":
        direction = "rises" if association.effect > 0 else "falls"
    else:
        direction = f"highest in {association.highest}"
    return f"{association.trait} ({direction})"


def _if_scanned(scan: Scan, X: Any) -> Matrix | None:
    try:
        return scanned_matrix(scan, X)
    except InputError:
        return None


def _significant(table: pd.DataFrame | None, names: Iterable[str]) -> dict[str, pd.DataFrame]:
    if table is None:
        return dict.fromkeys(names, pd.DataFrame())
    significant = table[table["fdr"] <= SIGNIFICANT]
    by_name = dict(iter(significant.groupby("attractor", sort=False)))
    return {name: by_name.get(name, significant[:0]) for name in names}
