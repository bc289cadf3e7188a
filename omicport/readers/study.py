"""What ``read_matrix`` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from omicport.readers import vocabulary
from omicport.readers.opening import require_room
from omicport_core.labelled import Matrix


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A checked matrix of measurements, and what its file says beside them.

    Attributes
    ----------
    matrix : Matrix
        Features × samples, with unique names, as the attractor functions take them. Sparse if the file's were.
    annotations : DataFrame
        Text about each sample, such as its label. A missing cell is the empty string.
    feature_annotations : DataFrame
        Text about each feature, such as its symbol.
    unused : Index
        The file's other features, where only some were asked for.
    description : str
        One line that says what was read, and which way round.

    See Also
    --------
    read_matrix : Reads one.
    """

    matrix: Matrix
    annotations: pd.DataFrame
    feature_annotations: pd.DataFrame
    unused: pd.Index
    description: str

    @cached_property
    def by_sample(self) -> pd.DataFrame:
        """Dense float64 values with a row per sample, as ``involbp`` takes them."""
        values: Any = self.matrix.values.T
        if self.matrix.is_sparse:
            require_room(8 * values.shape[0] * values.shape[1])
            values = values.astype(np.float64).toarray()
        return pd.DataFrame(values, self.matrix.columns, self.matrix.rows, copy=False)

    @property
    def by_feature(self) -> pd.DataFrame:
        """The same values with a row per feature, as ``metafeatures`` takes them. Nothing is copied."""
        return self.by_sample.T

    @property
    def covariates(self) -> list[str]:
        """The features that were kept although they are named like facts about a sample, such as age or batch."""
        names = self.feature_annotations.index
        return [name for name in names if vocabulary.NO_FEATURE(name) or vocabulary.MAYBE_NO_FEATURE(name)]

    def __repr__(self) -> str:
        return f"<Study {self.description}>"
