"""The report of a scan."""

from typing import Any

from metafeatures.discovery.scan import Scan
from omicport.plots.attractors import convergence, heat_map, top_genes
from omicport.reports.page import Record, picture, render

_PICTURED = 5


def scan_report(scan: Scan, X: Any = None, *, inputs: Record | None = None, options: Record | None = None) -> str:
    """One self-contained HTML page that lists every attractor and pictures the five strongest.

    Parameters
    ----------
    scan : Scan
    X : array or DataFrame, optional
        The matrix that was scanned, for heat maps.
    inputs, options : dict, optional
        What else to record, by label.
    """
    ranked = sorted(enumerate(scan), key=lambda numbered: -numbered[1].strength)
    pictures = [
        {
            "position": position,
            "attractor": attractor,
            "bars": picture(top_genes, attractor, height=2.4),
            "heat_map": None if X is None else picture(heat_map, attractor, X, height=2.4),
        }
        for position, attractor in ranked[:_PICTURED]
    ]
    numbered = {f"No. {position}": attractor for position, attractor in enumerate(scan)}
    return render(
        "scan.html",
        inputs,
        options,
        scan=scan,
        ranked=ranked,
        pictures=pictures,
        outcomes=scan.seeds["outcome"].value_counts().to_dict(),
        convergence=picture(convergence, numbered, height=2.8) if scan else None,
    )
