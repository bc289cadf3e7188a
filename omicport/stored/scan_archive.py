"""Saving a scan, so that hours of search can be compared and applied later.

A saved scan is a NumPy ``.npz`` archive. Each field that is an array of numbers is a member. The member ``about`` holds
the other fields, with the format's version and the checksum, as UTF-8 JSON. Nothing in it is pickled.
"""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.lib.npyio import NpzFile

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.rule import Settings
from metafeatures.discovery.scan import ASSESSMENT_COLUMNS, Scan
from omicport.stored.checksums import require_intact, sealed
from omicport.stored.fields import Fields
from omicport.writers.atomic import atomic_path
from omicport_core.errors import InputError
from omicport_core.labelled import Floats
from omicport_core.memory import require_memory
from omicport_core.parameters import real_number

FORMAT, VERSION = "omicport scan", 2


def save_scan(scan: Scan, path: str | os.PathLike[str]) -> None:
    """Save the result of a scan, so that it can be explained, compared and applied later.

    Parameters
    ----------
    scan : Scan
        The result of :func:`metafeatures.scan_attractors`.
    path : str or path-like
        The file to write. The usual suffix is ``.scan``.

    Raises
    ------
    InputError
        If ``scan`` is not a scan, or the file cannot be written.

    See Also
    --------
    load_scan : Read the file back.

    Notes
    -----
    The file is a NumPy ``.npz`` archive with a version and a checksum. It keeps every bit of every number, and is
    either written whole or left as it was. It holds the names of the genes and samples, but not the expression matrix.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> with TemporaryDirectory() as folder:
    ...     save_scan(scan_attractors(X), f"{folder}/cohort.scan")
    ...     len(load_scan(f"{folder}/cohort.scan"))
    1
    """
    if not isinstance(scan, Scan):
        raise InputError(f"save_scan takes the result of scan_attractors and then a path, not a {type(scan).__name__}.")
    with atomic_path(path) as scratch:
        _write_archive(scratch, sealed(FORMAT, VERSION, _scan_fields(scan)))


def load_scan(path: str | os.PathLike[str]) -> Scan:
    """Open a scan that :func:`save_scan` or ``omicport scan`` wrote.

    Parameters
    ----------
    path : str or path-like
        A saved scan, from this or any earlier version of omicport.

    Returns
    -------
    Scan
        The attractors, exactly as they were saved.

    Raises
    ------
    InputError
        If the file is damaged or edited, holds something else, contradicts itself or comes from a newer omicport.

    See Also
    --------
    save_scan : Write the file.
    metafeatures.project : Apply the attractors to another cohort.

    Notes
    -----
    Loading runs no code.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> with TemporaryDirectory() as folder:
    ...     save_scan(scan_attractors(X), f"{folder}/cohort.scan")
    ...     scan = load_scan(f"{folder}/cohort.scan")
    >>> len(scan.genes), len(scan.samples)
    (30, 80)
    """
    try:
        fields = _read_archive(Path(path))
        fields.require_format(FORMAT, VERSION)
        require_intact(fields, "Restore it from a copy, or run the scan again.")
        scan = _scan_from(fields)
        if "assessment" in fields:
            scan = scan.with_assessment(_assessment_from(fields.part("assessment")))
        return scan
    except InputError as error:
        raise InputError(f"{path} cannot be opened as a scan. {error}") from None
    except Exception as error:  # zipfile and NumPy raise a dozen kinds of error on a damaged file
        cause = getattr(error, "strerror", None) or "It is another kind of file, or is damaged"
        raise InputError(f"{path}: {cause}. Save a scan with: omicport scan TABLE -o NAME.scan") from error


def _write_archive(path: Path, document: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {name: value for name, value in document.items() if _is_array_of_numbers(value)}
    others = {name: value for name, value in document.items() if name not in arrays}
    text = json.dumps(others, default=lambda array: array.tolist())
    with path.open("wb") as file:
        np.savez(file, about=np.frombuffer(text.encode(), dtype=np.uint8), **arrays)


def _is_array_of_numbers(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "biuf"


def _read_archive(path: Path) -> Fields:
    with path.open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
        unpacked = sum(member.file_size for member in ZipFile(file).infolist())
        require_memory(unpacked, "It", "Use a larger machine.")
        arrays = dict(archive)
    others = json.loads(arrays.pop("about").tobytes())
    return Fields(others | arrays)


def _scan_fields(scan: Scan) -> dict[str, Any]:
    return {
        "alpha": scan.alpha,
        "method": scan.method,
        "rank_based": scan.rank_based,
        "settings": asdict(scan.settings),
        "genes": list(map(str, scan.genes.tolist())),
        "samples": list(map(str, scan.samples)),
        "seeds": {name: column.to_numpy() for name, column in scan.seeds.items()},
        "attractors": [
            {"seeds": found.seeds, "alpha": found.alpha, "converged": found.converged, "changes": found.changes}
            for found in scan
        ],
        "mi": np.reshape([found.mi for found in scan], (len(scan), len(scan.genes))),
        "metagenes": np.reshape([found.metagene for found in scan], (len(scan), len(scan.samples))),
        "assessment": None if scan.assessment is None else scan.assessment.to_dict("list"),
    }


def _scan_from(fields: Fields) -> Scan:
    genes, samples = pd.Index(fields.names("genes")), pd.Index(fields.names("samples"))
    adaptive = isinstance(fields["alpha"], str) and fields["alpha"] == "adaptive"
    alpha: Any = "adaptive" if adaptive else _alpha(fields)
    entries = [Fields(entry, "attractors") for entry in fields["attractors"]]
    profiles = _matrix(fields, "mi", len(entries), len(genes))
    metagenes = _matrix(fields, "metagenes", len(entries), len(samples))
    attractors = tuple(
        Attractor(
            mi=mi,
            metagene=metagene,
            genes=genes,
            samples=samples,
            seeds=tuple(entry.names("seeds")),
            alpha=_alpha(entry) if adaptive else alpha,
            converged=entry.flag("converged"),
            changes=entry.vector("changes"),
        )
        for entry, mi, metagene in zip(entries, profiles, metagenes, strict=True)
    )
    seeds = fields.part("seeds")
    numbers = {name: seeds.vector(name).astype(int) for name in ("attractor", "iterations")}
    fates = pd.DataFrame({"outcome": seeds.names("outcome"), **numbers}, genes)
    if fields.number("version") == 1:  # version 1 had only cafr's method, and did not store rank_based
        return Scan(attractors, genes, samples, alpha, fates, method="cafr")
    stored = fields.part("settings")
    settings = Settings.checked(*map(stored.number, ("max_iter", "tolerance", "bins", "order")))
    return Scan(attractors, genes, samples, alpha, fates, fields.text("method"), fields.flag("rank_based"), settings)


def _alpha(fields: Fields) -> float:
    return real_number(fields.number("alpha"), "alpha", least=0)


def _assessment_from(fields: Fields) -> pd.DataFrame:
    readers = {object: fields.names, bool: fields.flags, int: fields.vector, float: fields.vector}
    return pd.DataFrame({column: readers[kind](column) for column, kind in ASSESSMENT_COLUMNS.items()})


def _matrix(fields: Fields, name: str, rows: int, columns: int) -> Floats:
    matrix = fields.numbers(name)
    if not columns or matrix.shape != (rows, columns) or not np.isfinite(matrix).all():
        raise InputError(f"{name} must be {rows:,} × {columns:,} finite numbers. Run the scan again.")
    return matrix
