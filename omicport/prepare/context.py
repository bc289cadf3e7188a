"""From files and options to what is known beside an expression table: annotations, survival and gene sets."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from metafeatures.expression import as_expression, sample_names
from metafeatures.interpretation.explanation import Context, check_context
from omicport.prepare.gene_matrix import Expression
from omicport.prepare.name_lists import names_in
from omicport.readers import read_gene_lists, read_sample_sheet
from omicport.readers.cells import known
from omicport.readers.vocabulary import named
from omicport_core.errors import InputError, counted

_HOLDS_SYMBOLS = named("(gene |hgnc |hugo |mgi )?symbols?|(gene|gene short|feature) name|ilmn gene")


def read_context(
    expression: Expression,
    scanned_genes: pd.Index | None = None,
    *,
    gene_sets: Sequence[Path] | None = None,
    traits: Path | None = None,
    survival: str | None = None,
    batch: list[str] | None = None,
) -> tuple[Context, list[str]]:
    """The table's own annotations with those of the sheet ``traits``, checked against it, and notes for the user."""
    samples = sample_names(as_expression(expression.values))
    annotations = expression.annotations
    notes = []
    if traits is not None:
        sheet = read_sample_sheet(traits, list(samples)).set_axis(annotations.index)
        not_in_sheet = ~annotations.columns.isin(sheet.columns)
        annotations = pd.concat([annotations.loc[:, not_in_sheet], sheet], axis=1)
        notes.append(f"Read {counted(sheet.shape[1], 'column')} from {traits}.")
    annotations = annotations.loc[:, ~annotations.columns.duplicated()]

    sets = _gene_sets(gene_sets) if gene_sets else None
    if sets is not None:
        notes.append(f"Read {counted(len(sets), 'gene set')}.")
    context = Context(annotations, sets, _survival_columns(survival), names_in(batch) or None, _symbols(expression))
    check_context(context, expression.genes if scanned_genes is None else scanned_genes, samples)
    return context, notes


def _symbols(expression: Expression) -> dict[str, str]:
    """The gene symbol of each feature, where the table has a column of them."""
    for name, cells in expression.feature_annotations.items():
        if _HOLDS_SYMBOLS(str(name)):
            symbols = cells.map(known)
            return dict(symbols[~symbols.isin(["", "---"])])
    return {}


def _gene_sets(paths: Sequence[Path]) -> dict[str, list[str]]:
    """A set whose name an earlier file has used for other genes takes its file's name too."""
    sets: dict[str, list[str]] = {}
    for path in paths:
        for name, genes in read_gene_lists(path).items():
            is_taken = sets.get(name, genes) != genes
            sets[f"{name} ({path.name})" if is_taken else name] = genes
    return sets


def _survival_columns(option: str | None) -> tuple[str, ...] | None:
    """
    >>> _survival_columns("months, status=Dead of disease")
    ('months', 'status', 'Dead of disease')
    """
    if option is None:
        return None
    time, _, event = option.partition(",")
    parts = tuple(part.strip() for part in (time, *event.split("=", 1)))
    if not all(parts):
        raise InputError(f"--survival takes two columns, as in months,died or months,status=dead, not {option!r}.")
    return parts
