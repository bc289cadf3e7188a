"""inv-olbp: the functions, the estimators and validation."""

import shutil
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

import involbp
from benchmarks import yardstick
from benchmarks.cohorts import planted_cohort, real_table
from benchmarks.harness import Cost, Row, call_cost, seconds

LAYOUTS = {"C": "samples contiguous", "F": "features contiguous"}


def rows(quick: bool) -> Iterator[Row]:
    shape = (120, 2584) if quick else (590, 17_814)
    abundances = 2 ** planted_cohort(genes=shape[1], samples=shape[0])[0].T
    counts = np.random.default_rng(1).poisson(abundances / 200).astype(float)
    yield from _fit_and_score(abundances, "continuous", target=1 if quick else 100)
    yield from _fit_and_score(abundances, "8 neighbors", neighbors=8)
    yield from _fit_and_score(counts, "tied counts")
    yield from _fit_and_score(np.log2(1 + counts), "tied log counts", layouts="F")
    yield from _other_doors(abundances)
    if not quick:
        for other in ((120, 40), (50_000, 192), (12, 60_000)):
            yield from _fit_and_score(np.random.default_rng(2).lognormal(size=other), "continuous", layouts="F")
    if shutil.which("R") and find_spec("rpy2"):
        yield from _against_r(quick)


def _study(values: np.ndarray, layout: str = "F") -> tuple[pd.DataFrame, np.ndarray]:
    names = [f"feature-{column}" for column in range(values.shape[1])]
    return pd.DataFrame(np.asarray(values, order=layout), columns=names, copy=False), np.arange(len(values)) % 2


def _described(X: pd.DataFrame, *notes: str) -> str:
    return ", ".join([f"{X.shape[0]:,} × {X.shape[1]:,}", *notes])


def _yardstick_seconds(values: np.ndarray, neighbors: int = 4) -> float:
    values = np.ascontiguousarray(values)  # its faster layout
    return seconds(partial(yardstick.olbp_histograms, values, np.argsort(-values.mean(axis=0)), neighbors))


def _with_new_names(X: pd.DataFrame) -> pd.DataFrame:
    """pandas remembers that an index is unique, which a user's first call has to find out."""
    renamed = X.copy(deep=False)
    renamed.columns = X.columns.copy(deep=True)
    return renamed


def _fit_and_score(values, kind, neighbors=4, layouts="FC", target=1) -> Iterator[Row]:
    baseline = _yardstick_seconds(values, neighbors)
    for layout in layouts:
        X, y = _study(values, layout)
        model = involbp.fit_inv_olbp(X, y, hp={"neighbors": neighbors})
        calls = {
            "fit_inv_olbp": partial(involbp.fit_inv_olbp, y_train=y, hp=model.hp),
            "score_inv_olbp": partial(involbp.score_inv_olbp, model),
        }
        for job, call in calls.items():
            cost = call_cost(lambda call=call, X=X: call(_with_new_names(X)))
            yield Row(job, _described(X, kind, LAYOUTS[layout]), cost, "yardstick", baseline, values.nbytes, target)


def _other_doors(values: np.ndarray) -> Iterator[Row]:
    (X, y), baseline = _study(values), _yardstick_seconds(values)
    classifier, respelled = involbp.InvOLBPClassifier().fit(X, y), X.rename(columns=str.upper)
    calls = {
        "InvOLBPClassifier.fit": partial(involbp.InvOLBPClassifier().fit, X, y),
        "InvOLBPClassifier.predict": partial(classifier.predict, X),
        "InvOLBPClassifier.predict, respelled names": partial(classifier.predict, respelled),
        "OLBPTransformer.fit_transform": partial(involbp.OLBPTransformer().fit_transform, X),
        "score_panel": partial(involbp.score_panel, classifier.model_, X),
        "olbp_histograms": partial(involbp.olbp_histograms, X, classifier.order_perm_),
        "olbp_codes": partial(involbp.olbp_codes, X, classifier.order_perm_),
    }
    for job, call in calls.items():
        yield Row(job, _described(X), call_cost(call), "yardstick", baseline, values.nbytes)


def _against_r(quick: bool) -> Iterator[Row]:
    from rpy2 import robjects
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from conformance.r_oracle import ROracle

    X = real_table("pancreas_mirna")
    if X is None:
        (X, y), name = _study(2 ** planted_cohort(genes=2584, samples=356)[0].T), "simulated"
    else:
        y, name = X.pop("label").to_numpy(), "pancreas"
        X = pd.DataFrame(X.to_numpy(dtype=float), X.index, X.columns)
    oracle, size, data = ROracle(robjects), 8 * X.size, _described(X, name)
    r_fit = partial(oracle.fit_inv_olbp, oracle.to_r(X), oracle.to_r(y))

    sample, model = X[:1].copy(), involbp.fit_inv_olbp(X, y)
    r_seconds = seconds(partial(oracle.score_inv_olbp, r_fit(), oracle.to_r(sample)))
    cost = call_cost(partial(involbp.score_inv_olbp, model, sample))
    yield Row("score_inv_olbp", _described(sample, name), cost, "R oracle", r_seconds, size // len(X), target=4)

    H = np.random.default_rng(3).normal(size=(len(X), 16))
    r_seconds = seconds(partial(oracle.fit_head, oracle.to_r(H), oracle.to_r(y)))
    yield Row(
        "fit_head, logistic", "356 × 16", call_cost(partial(involbp.fit_head, H, y)), "R oracle", r_seconds, H.nbytes
    )

    own = call_cost(partial(involbp.validate, X, y, baseline=False))
    ten_fits = 10 * seconds(r_fit)
    yield Row("validate, 5 × 10 folds, 200 permutations", data, own, "10 fits by the R oracle", ten_fits, size)
    if not quick:
        whole = call_cost(partial(involbp.validate, X, y))
        ridge = make_pipeline(StandardScaler(), RidgeClassifier(alpha=X.shape[1], class_weight="balanced"))
        folds = RepeatedStratifiedKFold(random_state=0)
        plain = seconds(lambda: cross_val_score(ridge, np.log1p(X), y, cv=folds, scoring="roc_auc"))
        extra = Cost(whole.seconds - own.seconds, whole.peak_bytes)
        yield Row("validate, its linear baseline", data, extra, "cross_val_score", plain, size)
