"""Random inv-olbp cases, and their comparison with the R oracle.

``python -m conformance.r_cases 10000`` runs that many seeds, and lists the mismatches.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
import pandas as pd

import involbp
from conformance.r_oracle import ROracle
from omicport.parity.tolerances import DIRECT, EXACT, ITERATED
from omicport_core.errors import OmicportWarning

ABUNDANCES = {
    "continuous": lambda rng, shape: rng.gamma(2, 50, shape),
    "rounded": lambda rng, shape: rng.integers(0, 8, shape) / 10,
    "counts": lambda rng, shape: rng.poisson(0.7, shape).astype(float),
    "log counts": lambda rng, shape: np.log2(1 + rng.poisson(1.5, shape)),
    "equal means": lambda rng, shape: rng.permuted(np.tile(rng.random((shape[0], 1)), shape[1]), axis=0),
    "any magnitude": lambda rng, shape: rng.integers(0, 4, shape) * 10.0 ** rng.choice([-320, -17, 0, 3, 307], shape),
}


def _labels(rng, samples):
    return rng.permutation(np.r_[0, 1, rng.random(samples - 2) < rng.uniform(0.1, 0.9)])


def study(seed, kind, neighbors, samples, spare_features):
    """Training data, labels, settings, and a test panel that is shuffled and usually partial."""
    rng = np.random.default_rng(seed)
    floor = neighbors + 1
    X = pd.DataFrame(ABUNDANCES[kind](rng, (samples + 3, floor + spare_features))).add_prefix("f")
    X = pd.DataFrame(np.asarray(X, order=rng.choice(["C", "F"])), columns=X.columns, copy=False)
    hp = {"neighbors": neighbors, "min_features": int(rng.integers(1, X.shape[1] + 1))}
    hp["eps"] = float(rng.choice([1e-8, 0.05]))
    panel = X.sample(rng.choice([X.shape[1], rng.integers(1, X.shape[1] + 1)]), axis=1, random_state=rng)
    return X[:samples], _labels(rng, samples), hp, panel


def design(seed, kind, samples, columns):
    """A descriptor and labels that steer ``glm.fit`` towards one of its outcomes."""
    rng = np.random.default_rng(seed)
    H, y = rng.normal(size=(samples, columns)), _labels(rng, samples)
    return DESIGNS[kind](H, y), y


DESIGNS = {
    "overlapping": lambda H, y: H + 0.5 * y[:, None],
    "separated": lambda H, y: H + 20 * y[:, None],
    "quasi-separated": lambda H, y: np.c_[H, y * (H[:, 0] > 0)],
    "outlier": lambda H, y: (H + y[:, None]) * np.r_[60, np.ones(len(y) - 1)][:, None],
    "narrowly separated": lambda H, y: np.c_[H, np.where(y, 1, -1) * (1e-3 + H[:, 0] ** 2)],
    "aliased": lambda H, y: np.c_[H, 2 * H[:, 0] - H[:, -1] + 1],
    "partly constant": lambda H, y: np.c_[np.full(len(y), 0.1), H],
    "constant": lambda H, y: 0 * H + 0.1,
}


def model_stages(oracle, X, y, hp, panel):
    """``(stage, ours, R's, tolerance)``, in the order of the method."""
    ours, r_model = involbp.fit_inv_olbp(X, y, hp=hp), oracle.fit_inv_olbp(X, y, None, hp)
    theirs = oracle.from_r(r_model)
    yield "order", X.columns.get_indexer(ours.order_perm), X.columns.get_indexer(theirs["order_perm"]), EXACT
    codes = involbp.olbp_codes(X, ours.order_perm, hp["neighbors"]).iloc[-1]
    yield "codes", codes, list(oracle.olbp_codes(X.iloc[-1][codes.index], theirs["neighbor_offsets"])), EXACT
    yield from _head_stages(ours.head, theirs["head"])
    with warnings.catch_warnings(action="ignore", category=OmicportWarning):
        scores = involbp.score_inv_olbp(ours, panel)
    yield "scores", scores, list(oracle.score_inv_olbp(r_model, panel)), DIRECT


def head_stages(oracle, H, y):
    return _head_stages(involbp.fit_head(H, y), oracle.from_r(oracle.fit_head(H, y)))


def _head_stages(ours, theirs):
    for name in ("center", "scale", "active"):
        yield name, getattr(ours, name), theirs[name], DIRECT
    yield "type", ours.type == "glm", theirs["type"] == "glm", EXACT
    for name in ("coef", "intercept"):
        yield name, getattr(ours, name), theirs[name], ITERATED if ours.type == "glm" else DIRECT


def first_mismatch(stages, largest=None):
    """The first stage that differs, or None. ``largest`` collects each matching stage's largest difference."""
    for stage, ours, theirs, tolerance in stages:
        difference = abs(np.subtract(ours, theirs, dtype=float)).max()
        if not difference <= tolerance:
            return stage
        if largest is not None:
            largest[stage] = max(largest.get(stage, 0), difference)
    return None


def seeded_study(seed):
    rng = np.random.default_rng([seed, 1])
    samples, spare_features = (int(2 * 30 ** rng.random()) for _ in range(2))
    return study(seed, rng.choice(list(ABUNDANCES)), int(rng.choice([2, 4, 6, 8])), samples, spare_features - 2)


def seeded_design(seed):
    rng = np.random.default_rng([seed, 1])
    return design(seed, rng.choice(list(DESIGNS)), rng.integers(2, 80), rng.integers(1, 7))


def main():
    from rpy2 import robjects

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--heads", action="store_true", help="check fit_head on general designs instead")
    arguments, oracle = parser.parse_args(), ROracle(robjects)
    stages, case = (head_stages, seeded_design) if arguments.heads else (model_stages, seeded_study)
    largest, mismatches = {}, Counter()
    for seed in range(arguments.count):
        if stage := first_mismatch(stages(oracle, *case(seed)), largest):
            mismatches[stage] += 1
            print(f"seed {seed}: {stage} differs", flush=True)
    print(f"{mismatches.total()} of {arguments.count:,} cases differ: {dict(mismatches)}")
    print("Largest differences that matched:", ", ".join(f"{stage} {size:.1e}" for stage, size in largest.items()))
    return bool(mismatches)


if __name__ == "__main__":
    raise SystemExit(main())
