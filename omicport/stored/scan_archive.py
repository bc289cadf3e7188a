"""Saving a scan, so that hours of search can be compared and applied later.

A saved scan is a NumPy ``.npz`` archive: ``about`` holds UTF-8 JSON with the format's version and all the text, and the
other members are arrays of numbers. Nothing in it is pickled.
"""

import json
import os
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from numpy.lib.npyio import NpzFile

from metafeatures.discovery.attractor import Attractor
from metafeatures.discovery.scan import Scan
from omicport.stored.fields import Fields
from omicport.writers.atomic import atomic_path
from omicport_core.errors import InputError
from omicport_core.labelled import Floats
from omicport_core.memory import require_memory
from omicport_core.parameters import real_number

FORMAT, VERSION = "omicport scan", 1

_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    AttributeError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def save_scan(scan: Scan, path: str | os.PathLike[str]) -> None:
    """Save the result of ``scan_attractors``, exactly. The usual suffix is ``.scan``.

    Examples
    --------
    >>> import tempfile
    >>> from metafeatures import scan_attractors
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(30, 80))
    >>> X[:12] += 3 * rng.normal(size=80)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_scan(scan_attractors(X), f"{folder}/cohort.scan")
    ...     load_scan(f"{folder}/cohort.scan")[0].seed
    'Var1'
    """
    if not isinstance(scan, Scan):
        raise InputError(f"save_scan takes the result of scan_attractors and then a path, not a {type(scan).__name__}.")
    about = {
        "format": FORMAT,
        "version": VERSION,
        "alpha": scan.alpha,
        "genes": list(map(str, scan.genes)),
        "samples": list(map(str, scan.samples)),
        "seeds": scan.seeds.to_dict("list"),
        "attractors": [
            {"seeds": found.seeds, "converged": found.converged, "changes": found.changes.tolist()} for found in scan
        ],
    }
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(
            file,
            about=np.frombuffer(json.dumps(about).encode(), dtype=np.uint8),
            mi=np.reshape([found.mi for found in scan], (len(scan), len(scan.genes))),
            metagenes=np.reshape([found.metagene for found in scan], (len(scan), len(scan.samples))),
        )


def load_scan(path: str | os.PathLike[str]) -> Scan:
    """Open a scan that ``save_scan`` or ``omicport scan`` wrote. Loading never runs code."""
    try:
        with Path(path).open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
            unpacked = sum(member.file_size for member in ZipFile(file).infolist())
            require_memory(unpacked, "It", "Use a larger machine.")
            arrays = dict(archive)
        return _scan(Fields(json.loads(bytes(arrays["about"].data))), Fields(arrays))
    except InputError as error:
        raise InputError(f"{path} cannot be opened as a scan. {error}") from None
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or "It is another kind of file, or is damaged"
        raise InputError(f"{path}: {cause}. Save a scan with: omicport scan TABLE -o NAME.scan") from error


def _scan(about: Fields, arrays: Fields) -> Scan:
    about.require_format(FORMAT, VERSION)
    genes, samples = pd.Index(about.names("genes")), pd.Index(about.names("samples"))
    alpha = real_number(about.number("alpha"), "alpha", least=0)
    entries = [Fields(entry, "attractors") for entry in about["attractors"]]
    profiles, metagenes = (
        _matrix(arrays, name, len(entries), len(labels)) for name, labels in (("mi", genes), ("metagenes", samples))
    )
    attractors = tuple(
        Attractor(
            mi=mi,
            metagene=metagene,
            genes=genes,
            samples=samples,
            seeds=tuple(entry.names("seeds")),
            alpha=alpha,
            converged=entry.flag("converged"),
            changes=entry.vector("changes"),
        )
        for entry, mi, metagene in zip(entries, profiles, metagenes, strict=True)
    )
    seeds = about.part("seeds")
    numbers = {name: seeds.vector(name).astype(int) for name in ("attractor", "iterations")}
    return Scan(attractors, genes, samples, alpha, pd.DataFrame({"outcome": seeds.names("outcome"), **numbers}, genes))


def _matrix(arrays: Fields, name: str, rows: int, columns: int) -> Floats:
    matrix = arrays.numbers(name)
    if not columns or matrix.shape != (rows, columns) or not np.isfinite(matrix).all():
        raise InputError(f"{name} must be {rows:,} × {columns:,} finite numbers. Run the scan again.")
    return matrix
