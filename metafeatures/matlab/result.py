"""What ``metafeatures`` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omicport_core.errors import counted
from omicport_core.labelled import Floats, Integers
from omicport_core.memory import require_memory

_OUTPUTS = ("M", "W", "GSorted", "GSortedInd")


@dataclass(frozen=True, eq=False, repr=False)
class MetafeaturesResult(Sequence[Any]):
    """MATLAB's four outputs, to unpack or to use by name. ``result[:2]`` stands for ``[M, W] = …``.

    Attributes
    ----------
    M : array of shape (n_metafeatures, n_samples)
        The metagenes, ``W.T @ X``.
    W : array of shape (n_genes, n_metafeatures)
        Each gene's weight in each of them.
    genes, samples : Index
        The names of the rows and columns of ``X``.
    runs : DataFrame
        A row per run: its ``start``, ``iterations``, whether it ``converged``, its ``outcome``, and the row of ``M``
        that it gave or repeated (``metafeature``, or -1). The outcome is ``kept``, ``duplicate``, ``constant`` (no
        result), or ``joined``: stopped early because it had reached an earlier, converged result.
    changes : tuple of arrays
        For each row of ``M``, how far its run moved in each iteration.

    See Also
    --------
    metafeatures : Returns one.
    """

    M: Floats
    W: Floats
    genes: pd.Index
    samples: pd.Index
    runs: pd.DataFrame
    changes: tuple[Floats, ...]

    @property
    def starts(self) -> list[str]:
        """The name of the start that gave each row of ``M``."""
        return self.runs["start"][self.runs["outcome"] == "kept"].tolist()

    @cached_property
    def GSortedInd(self) -> Integers:
        """Genes × metafeatures: rows by decreasing weight, counted from 0. Built at first use."""
        self._require_room("GSortedInd")
        order = np.empty(self.W.shape, dtype=np.intp, order="F")
        for column, weights in zip(order.T, self.W.T, strict=True):
            column[:] = np.argsort(-weights, kind="stable")
        return order

    @cached_property
    def GSorted(self) -> NDArray[np.object_]:
        """Genes × metafeatures: names by decreasing weight. Built at first use."""
        order = self.GSortedInd
        self._require_room("GSorted")
        return self.genes.to_numpy(dtype=object)[order]

    def _require_room(self, output: str) -> None:
        require_memory(self.W.nbytes, output, "Take result[:2], and sort only the columns of W that you need.")

    def __len__(self) -> int:
        return len(_OUTPUTS)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return tuple(getattr(self, name) for name in _OUTPUTS[position])
        return getattr(self, _OUTPUTS[position])

    def __repr__(self) -> str:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in self.runs["outcome"].value_counts().items())
        shape = f"{counted(len(self.genes), 'gene')} × {len(self.samples):,} samples"
        return f"<MetafeaturesResult: {counted(len(self.M), 'metafeature')} of {shape}; runs: {outcomes}>"
