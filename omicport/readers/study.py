"""What ``read_matrix`` returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from omicport.readers import vocabulary


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A checked matrix of measurements, and what its file says beside them.

    Attributes
    ----------
    by_sample : DataFrame
        float64 values with a row per sample, as ``involbp`` takes them. Ids and names are unique text.
    annotations : DataFrame
        Text about each sample, such as its label. A missing cell is the empty string.
    feature_annotations : DataFrame
        Text about each feature, such as its symbol.
    unused : Index
        The file's other features, where only some were asked for.
    description : str
        One line that says what was read, and which way round.
    """

    by_sample: pd.DataFrame
    annotations: pd.DataFrame
    feature_annotations: pd.DataFrame
    unused: pd.Index
    description: str

    @property
    def by_feature(self) -> pd.DataFrame:
        """The same values with a row per feature, as ``metafeatures`` takes them. Nothing is copied."""
        return self.by_sample.T

    @cached_property
    def covariates(self) -> list[str]:
        """The features that may be facts about a sample: named like age or batch, or holding Excel's dates."""
        first, days = self.by_sample.to_numpy()[:20], vocabulary.EXCEL_DAYS
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            whole = first == np.floor(first)
        # Counts can look like days too, so that tells only beside values that are not whole.
        dated = (whole & (first >= days.start) & (first < days.stop)).all(axis=0) & (len(first) > 3) & ~whole.all()
        names = self.by_sample.columns.tolist()
        return [
            name for name, is_date in zip(names, dated, strict=True) if is_date or vocabulary.COVARIATE.fullmatch(name)
        ]

    def __repr__(self) -> str:
        return f"<Study {self.description}>"
