"""A validation's statistics against R's and pROC's, from the same scores."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import involbp
from conformance.r_oracle import ROracle
from involbp.validation.likeness import excess_likeness
from omicport.parity.tolerances import DIRECT, ITERATED

ROC = "roc <- function(y, x) pROC::roc(y, x, levels = 0:1, direction = '<')"
GLM = "fit <- function(...) coef(suppressWarnings(glm(..., family = binomial, control = list(epsilon = 1e-14))))"
# Diagonal LDA on the standardised active bins, refitted without each sample in turn.
LEFT_OUT = """
Z <- scale(H[, apply(H, 2, function(bin) any(bin != bin[1]))])
x <- sapply(seq_along(y), function(i) {
  case <- colMeans(Z[-i, ][y[-i] == 1, ]); control <- colMeans(Z[-i, ][y[-i] == 0, ])
  sum((case - control) * (Z[i, ] - (case + control) / 2))
})"""


@pytest.fixture(scope="module")
def in_r(r):
    """``in_r("mean(x)", x=[1, 2])`` gives R's answer as an array."""
    if not r.r('nzchar(system.file(package = "pROC"))')[0]:
        pytest.skip("pROC is not installed")
    oracle = ROracle(r)

    def run(code, **values):
        function = r.r(f"function({', '.join(values)}) {{ {ROC}; {GLM}; {code} }}")
        return np.array(function(*map(oracle.to_r, values.values())))

    return run


def study(features, **options):
    rng = np.random.default_rng(features)
    y = rng.random(170) < 0.35
    logs = np.linspace(0, features / 5, features) + rng.normal(0, 0.25, (170, features))
    logs[y, ::3] += 0.4
    X = pd.DataFrame(np.exp(logs)).add_prefix("f")
    return involbp.validate(X[:90], y[:90], repeats=1, permutations=0, external=(X[90:], y[90:]), **options)


@pytest.fixture(scope="module", params=[7, 40], ids=["tied scores", "distinct scores"])
def validation(request):
    return study(request.param, threshold="youden", prevalence=0.1)


def assert_close(ours, theirs, tolerance=DIRECT):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


def test_the_paired_test_is_procs(in_r, validation):
    external = validation.external
    theirs = in_r(
        "with(pROC::roc.test(roc(y, a), roc(y, b), method = 'delong', paired = TRUE), c(conf.int, p.value))",
        y=external.labels,
        a=external.baseline.scores[0],
        b=external.scores[0],
    )
    assert_close([*external.baseline_lead, external.baseline_p_value], theirs)


def test_each_folds_auc_is_procs(in_r, validation):
    theirs = in_r(
        "sapply(0:4, function(k) pROC::auc(roc(y[fold == k], x[fold == k])))",
        y=validation.labels,
        x=validation.scores[0],
        fold=validation.fold_of_sample[0],
    )
    assert_close(validation.single_model_aucs, theirs)


def test_the_table_and_its_intervals_are_procs_and_prop_tests(in_r, validation):
    external = validation.external
    values = {"y": external.labels, "x": external.scores[0], "threshold": validation.model.threshold}
    counts = in_r("unlist(pROC::coords(roc(y, x), threshold, 'threshold', ret = c('tp', 'fp', 'fn', 'tn')))", **values)
    assert_close(external.confusion.to_numpy().ravel(), counts)
    tp, fp, fn, tn = counts
    for metric, right, wrong in (("sensitivity", tp, fn), ("specificity", tn, fp)):
        theirs = in_r("with(prop.test(k, n, correct = FALSE), c(estimate, conf.int))", k=right, n=right + wrong)
        assert_close(external.metrics.loc[metric], theirs)


def test_the_predictive_values_follow_from_rs_log_binomial_model(in_r, validation):
    # The model's coefficient is the log likelihood ratio of a call, whose Wald interval is Mercaldo's.
    code = """
    model <- glm(call ~ y, family = binomial("log"), start = c(-1, 0), control = list(epsilon = 1e-15, maxit = 100))
    model <- update(model, start = coef(model))
    variance <- qr.solve(crossprod(model.matrix(model) * sqrt(model$weights)))[2, 2]
    plogis(qlogis(prior) + coef(model)[2] + c(0, -1, 1) * qnorm(0.975) * sqrt(variance))"""
    external = validation.external
    positive = external.scores[0] > validation.model.threshold
    assert_close(external.metrics.loc["ppv"], in_r(code, call=positive, y=external.labels, prior=0.1), ITERATED)
    assert_close(external.metrics.loc["npv"], in_r(code, call=~positive, y=1 - external.labels, prior=0.9), ITERATED)


@pytest.mark.parametrize(
    ("rule", "choice"),
    [
        ("youden", "best <- pROC::coords(curve, 'best')$threshold; best[which.min(abs(best))]"),
        ("sensitivity=0.9", "max(curve$thresholds[curve$sensitivities >= 0.9])"),
        ("specificity=0.8", "min(curve$thresholds[curve$specificities >= 0.8])"),
    ],
)
def test_the_threshold_is_procs_on_left_out_scores(in_r, rule, choice):
    result = study(40, threshold=rule, baseline=False)
    theirs = in_r(f"{LEFT_OUT}; curve <- roc(y, x); {choice}", H=result.histograms.to_numpy(), y=result.labels)
    assert_close(result.model.threshold, theirs)


def test_the_probability_is_glms_on_left_out_scores(in_r, validation):
    smoothed = "n <- sum(y); target <- ifelse(y == 1, (n + 1) / (n + 2), 1 / (length(y) - n + 2))"
    code = f"{LEFT_OUT}; {smoothed}; fit(target ~ x)"
    theirs = in_r(code, H=validation.histograms.to_numpy(), y=validation.labels)
    assert theirs[1] > 0
    assert_close(validation.model.training.log_odds, theirs, ITERATED)


def test_the_calibration_is_glms(in_r, validation):
    for part in (validation, validation.external):
        theirs = in_r(
            "c(fit(y ~ offset(x)), fit(y ~ x)[2], mean((plogis(x) - y)^2))",
            y=part.labels,
            x=logit(part.probabilities[0]),
        )
        assert_close([part.calibration_intercept, part.calibration_slope, part.brier], theirs, ITERATED)


def test_likeness_rests_on_rs_analysis_of_variance(in_r, monkeypatch):
    rng = np.random.default_rng(0)
    cases, batches = rng.random(60) < 0.4, rng.integers(0, 5, 60)
    profiles = rng.normal(size=(60, 8)) + rng.normal(size=(5, 8))[batches]
    ratios = []
    monkeypatch.setattr("scipy.stats.f.sf", lambda ratio, *_: ratios.append(ratio) or 0)
    excess_likeness(profiles, cases, batches)
    code = """
    R <- resid(lm(X ~ y)); R <- R / sqrt(rowSums(R^2))
    squares <- rowSums(apply(R, 2, function(feature) anova(lm(feature ~ y + factor(batch)))[["Mean Sq"]]))
    squares[2] / squares[3]"""
    assert_close(ratios, in_r(code, X=profiles, y=cases, batch=batches))
