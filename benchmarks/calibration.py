"""Whether ``validate`` tells the truth: ``python -m benchmarks.calibration [STUDIES]``.

Each simulated study is validated with the default folds, repeats and permutations. Its true AUC is that of models
fitted on its own training folds, on a large fresh cohort. On noise that is 0.5.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

import involbp

FEATURES = 60


@dataclass(frozen=True)
class Scenario:
    name: str
    cases: int = 40
    controls: int = 40
    spread: float = 1  # of the features' log means: at 0 the frozen order is itself noise
    effect: float = 0  # added to the log of every third feature in cases
    visits: int = 1  # similar samples from each patient

    def draw(self, rng, cases, controls, visits=1):
        y = np.repeat([1, 0], [cases, controls])
        logs = self.spread * np.linspace(0, 12, FEATURES) + rng.normal(0, 0.3, (len(y), FEATURES))
        logs[y == 1, ::3] += self.effect
        patients = np.repeat(np.arange(len(y)), visits)
        X = np.exp(logs[patients] + rng.normal(0, 0.05, (len(patients), FEATURES)))
        return X, y[patients], patients


SCENARIOS = [
    Scenario("Noise, 40 + 40"),
    Scenario("Noise, 12 + 48", cases=12, controls=48),
    Scenario("Noise, equal feature means", spread=0),
    Scenario("Noise, 20 + 20 patients × 3 samples", cases=20, controls=20, visits=3),
    Scenario("Weak signal, 40 + 40", effect=0.4),
    Scenario("Strong signal, 40 + 40", effect=0.8),
]


def one_study(scenario, seed):
    rng = np.random.default_rng([seed, SCENARIOS.index(scenario)])
    X, y, patients = scenario.draw(rng, scenario.cases, scenario.controls, scenario.visits)
    result = involbp.validate(X, y, groups=patients, baseline=False, random_state=seed)
    truth = 0.5
    if scenario.effect:
        fresh, labels, _ = scenario.draw(rng, 1000, 1000)
        trainings = [result.fold_of_sample[repeat] != 0 for repeat in range(result.repeats)]
        models = [involbp.InvOLBPClassifier().fit(X[rows], y[rows]) for rows in trainings]
        truth = np.mean([roc_auc_score(labels, model.decision_function(fresh)) for model in models])
    low, high = result.interval
    return truth, result.auc, result.p_value <= 0.05, low <= truth <= high, high - low


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=int, nargs="?", default=400)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    print("| Scenario | True AUC | Mean AUC | p ≤ 0.05 | Coverage | Mean width |\n|---|--:|--:|--:|--:|--:|")
    for scenario in SCENARIOS:
        studies = Parallel(arguments.jobs)(delayed(one_study)(scenario, seed) for seed in range(arguments.studies))
        truth, auc, rejected, covered, width = pd.DataFrame(studies).mean()
        print(
            f"| {scenario.name} | {truth:.3f} | {auc:.3f} | {rejected:.1%} | {covered:.1%} | {width:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
