"""Whether ``validate`` tells the truth: ``python -m benchmarks.calibration [STUDIES] [--part NAME]``.

Each simulated study is validated with the default folds, repeats and permutations. The truth about it comes from a
large fresh cohort, scored by models fitted on the study's own training folds.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata

import involbp
from involbp.validation.baseline import baseline_scores, centred_logs

FEATURES = 60
NAMES = pd.Index([f"f{number}" for number in range(FEATURES)])
PREVALENCE = 0.1
MODELS = 5  # of the folds' models, one from each of the first repeats, stand for them all
RISK = 0.1  # at which the decision curve is checked


@dataclass(frozen=True)
class Scenario:
    name: str
    cases: int = 40
    controls: int = 40
    spread: float = 1  # of the features' log means: at 0 the frozen order is itself noise
    effect: float = 0  # added to the log of every third feature in cases
    visits: int = 1  # similar samples from each patient
    threshold: float | str = 0

    def draw(self, rng, cases, controls, visits=1):
        y = np.repeat([1, 0], [cases, controls])
        logs = self.spread * np.linspace(0, 12, FEATURES) + rng.normal(0, 0.3, (len(y), FEATURES))
        logs[y == 1, ::3] += self.effect
        patients = np.repeat(np.arange(len(y)), visits)
        X = np.exp(logs[patients] + rng.normal(0, 0.05, (len(patients), FEATURES)))
        return pd.DataFrame(X, columns=NAMES), y[patients], patients


SCENARIOS = [
    Scenario("Noise, 40 + 40"),
    Scenario("Noise, 12 + 48", cases=12, controls=48),
    Scenario("Noise, equal feature means", spread=0),
    Scenario("Noise, 20 + 20 patients × 3 samples", cases=20, controls=20, visits=3),
    Scenario("Weak signal, 40 + 40", effect=0.4),
    Scenario("Strong signal, 40 + 40", effect=0.8),
    Scenario("Weak signal, Youden's threshold", effect=0.4, threshold="youden"),
    Scenario("Weak signal, sensitivity=0.9", effect=0.4, threshold="sensitivity=0.9"),
]


@dataclass(frozen=True)
class Trap:
    """80 samples of noise, with an annotation that has no telling name."""

    name: str
    levels: int
    sd: float  # of a level's effect on each log value, beside 0.3 for a sample's own noise
    agreement: float = 1  # how often the class is the one that goes with the level


TRAPS = [
    Trap("20 patients × 4 samples", 20, 0.6),
    Trap("The same, faintly alike", 20, 0.1),
    Trap("2 batches a class", 4, 0.15),
    Trap("The same, with a faint effect", 4, 0.06),
    Trap("2 batches, each 80% of one class", 2, 0.15, agreement=0.8),
    Trap("3 sites that differ, unrelated to class", 3, 0.15, agreement=0.5),
    Trap("Sex, unrelated to anything", 2, 0, agreement=0.5),
]


def auc_of(scores, cases):
    rank_sum = rankdata(scores)[cases].sum()
    return (rank_sum / cases.sum() - (cases.sum() + 1) / 2) / (~cases).sum()


def truth_about(model, fresh, cases):
    scores = involbp.score_inv_olbp(model, fresh).to_numpy()
    return {
        "auc": auc_of(scores, cases),
        "sensitivity": np.mean(scores[cases] > model.threshold),
        "specificity": np.mean(scores[~cases] <= model.threshold),
        "probabilities": model.training.probability(scores),
    }


def with_predictive_values(truth):
    true_positives = PREVALENCE * truth["sensitivity"]
    true_negatives = (1 - PREVALENCE) * truth["specificity"]
    positives = true_positives + 1 - PREVALENCE - true_negatives
    return {**truth, "ppv": true_positives / positives, "npv": true_negatives / (1 - positives)}


def coverage(metrics, truth):
    """A predictive value has no interval if its call was never made."""
    return {name: float(row.low <= truth[name] <= row.high) for name, row in metrics.dropna().iterrows()}


def true_brier_and_benefit(probabilities, cases, case_share):
    brier = case_share * np.mean((1 - probabilities[:, cases]) ** 2)
    brier += (1 - case_share) * np.mean(probabilities[:, ~cases] ** 2)
    odds = probabilities / (1 - probabilities) * (1 - case_share) / case_share * PREVALENCE / (1 - PREVALENCE)
    acts = odds >= RISK / (1 - RISK)
    return brier, PREVALENCE * acts[:, cases].mean() - (1 - PREVALENCE) * acts[:, ~cases].mean() * RISK / (1 - RISK)


def one_study(scenario, seed):
    rng = np.random.default_rng([seed, SCENARIOS.index(scenario)])
    X, y, patients = scenario.draw(rng, scenario.cases, scenario.controls, scenario.visits)
    external = scenario.draw(rng, 40, 40)[:2]
    result = involbp.validate(
        X, y, groups=patients, threshold=scenario.threshold, prevalence=PREVALENCE, external=external, random_state=seed
    )

    fresh, labels, _ = scenario.draw(rng, 1000, 1000)
    cases = labels == 1
    logs, fresh_logs = centred_logs(X.to_numpy()), centred_logs(fresh.to_numpy())
    truths = []
    for repeat in range(MODELS):
        rows = (result.fold_of_sample[repeat] != repeat % result.folds).to_numpy()
        model = involbp.fit_panel(X[rows], y[rows], groups=patients[rows], threshold=scenario.threshold)
        baseline = auc_of(baseline_scores(logs[rows], y[rows] == 1, fresh_logs.copy()), cases)
        truths.append(truth_about(model, fresh, cases) | {"baseline": baseline})
    models = pd.DataFrame(truths)
    probabilities = np.stack(models.pop("probabilities"))
    truth = with_predictive_values(models.mean())
    if not scenario.effect:
        truth["auc"] = truth["baseline"] = 0.5
    brier, benefit = true_brier_and_benefit(probabilities, cases, y.mean())

    locked = with_predictive_values(truth_about(result.model, fresh, cases))
    lead_low, lead_high = result.baseline_lead
    return {
        ("AUC", "True AUC"): truth["auc"],
        ("AUC", "Mean AUC"): result.auc,
        ("AUC", "p ≤ 0.05, %"): 100 * (result.p_value <= 0.05),
        ("AUC", "Mean width"): np.ptp(result.interval),
        ("AUC", "True sensitivity"): truth["sensitivity"],
        **{("Coverage, %", name): 100 * hit for name, hit in coverage(result.metrics, truth).items()},
        ("Coverage, %", "baseline_lead"): 100 * (lead_low <= truth["baseline"] - truth["auc"] <= lead_high),
        **{("External, %", name): 100 * hit for name, hit in coverage(result.external.metrics, locked).items()},
        ("Estimates", "SD of models"): result.single_model_sd,
        ("Estimates", "True SD"): models["auc"].std(),
        ("Estimates", "Brier"): result.brier,
        ("Estimates", "True Brier"): brier,
        ("Estimates", "Net benefit"): result.decision_curve.loc[RISK, "model"],
        ("Estimates", "True benefit"): benefit,
        ("Estimates", "Intercept"): result.calibration_intercept,
        ("Estimates", "Median slope"): result.calibration_slope,
    }


def one_trap(trap, seed):
    rng = np.random.default_rng([seed, len(SCENARIOS) + TRAPS.index(trap)])
    levels = np.arange(80) % trap.levels
    y = np.where(rng.random(80) < trap.agreement, levels % 2, 1 - levels % 2)
    logs = np.linspace(0, 6, FEATURES) + rng.normal(0, 0.3, (80, FEATURES))
    X = np.exp(logs + rng.normal(0, trap.sd, (trap.levels, FEATURES))[levels])
    options = {"baseline": False, "random_state": seed}
    outcome = {"p ≤ 0.05 if ignored": involbp.validate(X, y, **options).p_value <= 0.05}
    try:
        result = involbp.validate(X, y, annotations=pd.DataFrame({"zq": levels}), **options)
        outcome |= {"Grouped": bool(result.grouped_by), "Refused": False, "p ≤ 0.05": result.p_value <= 0.05}
    except involbp.InputError:
        outcome |= {"Grouped": False, "Refused": True, "p ≤ 0.05": False}
    return {("Annotations, %", name): 100 * value for name, value in outcome.items()}


def averaged(studies):
    table = pd.DataFrame(studies)
    means = table.mean().where(["Median" not in column for _, column in table], table.median())
    return means.set_axis(pd.MultiIndex.from_tuples(means.index))


def print_tables(rows):
    """A Markdown table for each group of columns."""
    tables = pd.DataFrame(rows).T
    for title in tables.columns.unique(level=0):
        table = tables[title]
        print(f"\n| {title} | {' | '.join(table.columns)} |\n|---|{'--:|' * table.shape[1]}")
        for name, row in table.iterrows():
            cells = [f"{value:z.1f}" if "%" in title + column else f"{value:z.3f}" for column, value in row.items()]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parts = {"figures": (one_study, SCENARIOS), "annotations": (one_trap, TRAPS)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=int, nargs="?", default=200)
    parser.add_argument("--part", choices=parts, action="append")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for part in arguments.part or parts:
        simulate, scenarios = parts[part]
        rows = {}
        for scenario in scenarios:
            studies = Parallel(arguments.jobs)(delayed(simulate)(scenario, seed) for seed in range(arguments.studies))
            rows[scenario.name] = averaged(studies)
        print_tables(rows)


if __name__ == "__main__":
    main()
