"""Whether ``assess`` tells the truth: ``python -m benchmarks.assessment_calibration [STUDIES]``.

Each simulated data set is scanned and assessed with the default settings. In noise every credible attractor is false.
Where modules are planted, a credible attractor stands for the module that holds most of its first five core genes, and
is false if none does.
"""

import argparse
import time
import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import csr_array

from metafeatures import OmicportWarning, assess, scan_attractors

GENES = 250
MODULE_SIZES = (8, 15, 40)


@dataclass(frozen=True)
class Scenario:
    values: str
    samples: int
    planted: bool = False
    method: str = "complete"
    alpha: float | str = 5

    def draw(self, rng):
        """The values, and each gene's module or -1."""
        module_of = np.full(GENES, -1)
        signal = np.zeros((GENES, self.samples))
        if self.planted:
            members = np.repeat(np.arange(len(MODULE_SIZES)), MODULE_SIZES)
            rows = rng.permutation(GENES)[: len(members)]
            module_of[rows] = members
            activities = rng.normal(size=(len(MODULE_SIZES), self.samples))
            signal[rows] = rng.uniform(1.5, 3, (len(rows), 1)) * activities[members]

        if self.values == "normal":
            return signal + rng.normal(size=signal.shape), module_of
        if self.values == "heavy tails":
            return signal + rng.standard_t(2, signal.shape), module_of
        if self.values == "skewed":
            return np.exp(signal + rng.normal(size=signal.shape)), module_of
        means = rng.lognormal(-2.5, 1.5, (GENES, 1))  # most genes are seen in few cells
        means[module_of >= 0] = 0.5
        return csr_array(np.log1p(rng.poisson(means * np.exp(signal / 2)))), module_of


NOISE = [
    *(Scenario("normal", samples) for samples in (6, 8, 12, 20, 40, 100)),
    *(Scenario(values, samples) for values in ("heavy tails", "skewed") for samples in (6, 20, 100)),
    *(Scenario("sparse counts", samples) for samples in (6, 20, 100, 1000)),
    *(Scenario(values, 20, method="cafr") for values in ("normal", "sparse counts")),
    Scenario("normal", 20, alpha=2),
    Scenario("sparse counts", 100, alpha="adaptive"),
]
PLANTED = [
    *(Scenario("normal", samples, planted=True) for samples in (8, 12, 20, 40, 100, 500)),
    Scenario("normal", 100, planted=True, method="cafr"),
    Scenario("sparse counts", 1000, planted=True, alpha="adaptive"),
]


def one_study(scenario, seed):
    rng = np.random.default_rng([seed, (NOISE + PLANTED).index(scenario)])
    X, module_of = scenario.draw(rng)
    started = time.process_time()
    with warnings.catch_warnings(action="ignore", category=OmicportWarning):  # of seeds that do not converge
        scan = scan_attractors(X, method=scenario.method, alpha=scenario.alpha)
    scanned = time.process_time()
    credible = assess(scan, X, random_state=seed)["credible"]
    assessed = time.process_time()

    modules = [_module(attractor, module_of) for attractor in scan]
    times_credible = Counter(module for module, is_credible in zip(modules, credible, strict=True) if is_credible)
    false = times_credible.pop(-1, 0)
    return {
        "attractors": len(scan),
        "any_false": false > 0,
        "false_share": false / max(credible.sum(), 1),
        "scanned": len(set(modules) - {-1}) / len(MODULE_SIZES),
        "once": sum(count == 1 for count in times_credible.values()) / len(MODULE_SIZES),
        "twice": sum(count > 1 for count in times_credible.values()) / len(MODULE_SIZES),
        "scan_seconds": scanned - started,
        "assess_seconds": assessed - scanned,
    }


def _module(attractor, module_of):
    [(module, count)] = Counter(module_of[np.argsort(-attractor.mi)[:5]].tolist()).most_common(1)
    return module if count >= 3 else -1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=int, nargs="?", default=100)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()

    def print_rows(scenarios, shares):
        for scenario in scenarios:
            one_study(scenario, 0)  # loads the kernels
            studies = Parallel(arguments.jobs)(delayed(one_study)(scenario, seed) for seed in range(arguments.studies))
            means = pd.DataFrame(studies).mean()
            cells = [scenario.values, f"{scenario.samples:,}", f"{scenario.method}, α = {scenario.alpha}"]
            cells += [f"{means['attractors']:.1f}", *(f"{means[share]:.1%}" for share in shares)]
            cells.append(f"{means['assess_seconds'] / means['scan_seconds']:.1f}")
            print(f"| {' | '.join(cells)} |", flush=True)

    print("| Noise | Samples | Scan | Attractors | Any credible | Cost in scans |\n|---|--:|---|--:|--:|--:|")
    print_rows(NOISE, ["any_false"])
    print("\n| Planted | Samples | Scan | Attractors | In the scan | Credible once | Twice | False | Cost in scans |")
    print("|---|--:|---|--:|--:|--:|--:|--:|--:|")
    print_rows(PLANTED, ["scanned", "once", "twice", "false_share"])


if __name__ == "__main__":
    main()
