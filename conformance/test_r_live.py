"""involbp against R on generated inputs, and proof that these checks can fail."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import involbp
from conformance import r_cases
from conformance.r_cases import first_mismatch, head_stages, model_stages
from conformance.r_oracle import ROracle
from involbp import head, logistic, method, stages, texture
from omicport.parity.tolerances import DIRECT

SEEDS = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def oracle(r):
    return ROracle(r)


@pytest.mark.parametrize("kind", r_cases.ABUNDANCES)
@settings(max_examples=25)
@given(seed=SEEDS, neighbors=st.sampled_from([2, 4, 6, 8]), samples=st.integers(2, 40), spare=st.integers(0, 40))
def test_fit_and_score(oracle, kind, seed, neighbors, samples, spare):
    assert first_mismatch(model_stages(oracle, *r_cases.study(seed, kind, neighbors, samples, spare))) is None


@given(column=arrays(float, st.integers(2, 40), elements=st.floats(0, allow_infinity=False)), seed=SEEDS)
def test_means_that_tie_on_paper(oracle, column, seed):
    X = pd.DataFrame(np.random.default_rng(seed).permuted(np.tile(column[:, None], 12), axis=0)).add_prefix("f")
    y = np.arange(len(X)) % 2
    assert list(involbp.fit_inv_olbp(X, y).order_perm) == list(oracle.fit_inv_olbp(X, y).rx2("order_perm"))


@pytest.mark.parametrize("kind", r_cases.DESIGNS)
@settings(max_examples=20)
@given(seed=SEEDS, samples=st.integers(2, 80), columns=st.integers(1, 6))
def test_fit_head(oracle, kind, seed, samples, columns):
    assert first_mismatch(head_stages(oracle, *r_cases.design(seed, kind, samples, columns))) is None


def logistic_fit(oracle, H, y):
    return oracle.from_r(oracle.try_logistic(oracle.standardised(H, oracle.fit_head(H, y)), y))


def test_every_outcome_of_the_logistic_fit_is_reached_and_named_as_in_r(oracle):
    outcomes, unconverged = set(), 0
    for H, y in map(r_cases.seeded_design, range(60)):
        fit = logistic_fit(oracle, H, y)
        assert (involbp.fit_head(H, y).fallback_reason or "accepted") == fit["outcome"]
        outcomes.add(fit["outcome"].item())
        unconverged += fit["outcome"] == "separation" and not fit["converged"]
    assert outcomes == {"accepted", "aliased", "separation", "no active bin"}
    assert unconverged


def test_all_but_aliased_columns_keep_both_fits_from_converging(oracle):
    """The deviance then moves by rounding noise alone, so R and we need not fail on the same designs."""
    ours, theirs = set(), set()
    for seed in range(30):
        H, y = r_cases.design(seed, "overlapping", 60, 3)
        H[:, 1] = H[:, 0] + 3e-11 * H[:, 1]
        ours.add(involbp.fit_head(H, y).fallback_reason or "accepted")
        theirs.add(logistic_fit(oracle, H, y)["outcome"].item())
    assert ours & theirs >= {"accepted", "not converged"}


@pytest.mark.parametrize("features", [6, 40], ids=["tied scores", "distinct scores"])
def test_the_external_interval_is_procs(oracle, r, features):
    if not r.r('nzchar(system.file(package = "pROC"))')[0]:
        pytest.skip("pROC is not installed")
    rng = np.random.default_rng(features)
    X, y = pd.DataFrame(rng.gamma(20, 5, (150, features))).add_prefix("f"), rng.random(150) < 0.3
    X.loc[y, ["f1", "f2"]] += 40
    external = involbp.validate(X[:70], y[:70], repeats=1, permutations=0, external=(X[70:], y[70:])).external
    ci_auc = r.r("function(y, x) pROC::ci.auc(pROC::roc(y, x, levels = 0:1, direction = '<'), method = 'delong')")
    for part in (external, external.baseline):
        theirs = ci_auc(oracle.to_r(part.labels), oracle.to_r(part.scores[0]))
        np.testing.assert_allclose([part.interval[0], part.auc, part.interval[1]], theirs, rtol=0, atol=DIRECT)


def float64_means(patch):
    patch.setattr(method, "canonical_order", lambda values: np.argsort(-values.mean(axis=0), kind="stable"))


def greater_than(patch):
    def code_histograms(abundances, order, neighbors, codes=None):
        values, offsets = abundances.values[:, order], texture.neighbor_offsets(neighbors)
        strict = sum((values > np.roll(values, -offset, axis=1)) << bit for bit, offset in enumerate(offsets))
        if codes is not None:
            codes[:] = strict
        return (strict[..., None] == np.arange(2**neighbors)).mean(axis=1)

    for module in (method, stages):
        patch.setattr(module, "code_histograms", code_histograms)


def population_sd(patch):
    def standardisation(H, eps, correct=head.standardisation):
        center, _, active = correct(H, eps)
        return center, np.maximum(H.std(axis=0), eps), active

    patch.setattr(head, "standardisation", standardisation)


def pseudo_inverse_glm(patch):
    from statsmodels.api import GLM

    patch.setattr(head, "_adds_up_to_one", lambda H: False)
    patch.setattr(logistic, "_is_aliased", lambda design: False)
    patch.setattr(GLM, "fit", lambda self, fit=GLM.fit, **options: fit(self, **options | {"wls_method": "pinv"}))


@pytest.mark.parametrize(
    ("mistake", "stage"),
    [(float64_means, "order"), (greater_than, "codes"), (population_sd, "scale"), (pseudo_inverse_glm, "type")],
)
def test_the_usual_mistakes_are_caught_at_their_stage(oracle, monkeypatch, mistake, stage):
    def mismatches():
        studies = (r_cases.study(seed, "rounded", 2, 30, 20) for seed in range(5))
        return {first_mismatch(model_stages(oracle, *study)) for study in studies} - {None}

    assert not mismatches()
    mistake(monkeypatch)
    assert mismatches() == {stage}
