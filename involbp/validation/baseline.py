"""The ordinary linear model that inv-olbp is compared with."""

import numpy as np

from omicport_core.labelled import Flags, Floats


def centred_logs(values: Floats) -> Floats:
    """Each sample's log values less their mean, with zeros at half of its lowest value.

    Like a histogram, this ignores a sample's scale and learns nothing from other samples.
    """
    lowest = values.min(axis=1, keepdims=True, where=values > 0, initial=np.finfo(float).max)
    logs = np.maximum(values, lowest, order="C")
    np.log2(logs, out=logs)
    logs -= values == 0
    logs -= logs.mean(axis=1, keepdims=True)
    return logs


def baseline_scores(training: Floats, cases: Flags, test: Floats) -> Floats:
    """A ridge classifier on standardised features, with balanced classes. It may overwrite both matrices."""
    from sklearn.linear_model import RidgeClassifier
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler(copy=False)
    # A penalty equal to the number of features shrinks equally at every panel size, so nothing needs tuning.
    ridge = RidgeClassifier(alpha=training.shape[1], class_weight="balanced", copy_X=False)
    return ridge.fit(scaler.fit_transform(training), cases).decision_function(scaler.transform(test))
