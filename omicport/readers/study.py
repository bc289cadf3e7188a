"""What ``read_matrix`` returns."""

from dataclasses import dataclass
from functools import cached_property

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
        """The features that are named like facts about a sample, such as age or batch, and may be no measurements."""
        return [name for name in self.by_sample.columns.tolist() if vocabulary.COVARIATE.fullmatch(name)]

    def __repr__(self) -> str:
        return f"<Study {self.description}>"
