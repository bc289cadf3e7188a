"""``enrich``, ``associate`` and ``project`` against R's own tests, on simulated data with ties and gaps."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from metafeatures import associate, enrich, project
from omicport.parity.tolerances import DIRECT, ITERATED
from omicport.plots import kaplan_meier

SAMPLES = 90


@pytest.fixture
def in_r(r):
    """``in_r("mean(x)", x=[1, 2])``. Numbers cross as doubles, in which NaN stands for NA."""

    def evaluate(code, **vectors):
        function = r.r(f"function({', '.join(vectors)}) {{ {code} }}")
        return np.array(function(*(r.FloatVector(np.asarray(values, float).ravel()) for values in vectors.values())))

    return evaluate


@pytest.fixture(params=range(3))
def study(request):
    rng = np.random.default_rng(request.param)
    scores = pd.DataFrame(rng.normal(size=(3, SAMPLES)).round(1), ["first", "second", "third"])
    traits = {
        "age": (50 + 5 * scores.loc["first"] + rng.normal(0, 10, SAMPLES)).round(),
        "sex": (scores.loc["second"] + rng.normal(size=SAMPLES) > 0).astype(float),
        "site": rng.integers(1, 6, SAMPLES).astype(float),
        "months": np.ceil(rng.exponential(12 * np.exp(-0.5 * scores.loc["third"]))),
        "died": (rng.random(SAMPLES) < 0.7).astype(float),
    }
    return scores, pd.DataFrame(traits).mask(rng.random((SAMPLES, 5)) < 0.05)


def test_associate(in_r, study):
    scores, traits = study
    table = associate(scores, traits, survival=("months", "died"))
    assert table["test"].value_counts().to_dict() == {"Kruskal–Wallis": 6, "Spearman": 3, "Cox": 3}
    assert_allclose(table["fdr"], in_r("p.adjust(p, 'BH')", p=table["p_value"]), rtol=DIRECT)

    for row in table.itertuples():
        score = scores.loc[row.attractor]
        if row.test == "Cox":
            code = """known <- !is.na(time + event)
                fit <- survival::coxph(survival::Surv(time[known], event[known]) ~ scale(x[known]), eps = 1e-11)
                summary(fit)$coefficients[c(2, 5)]"""
            expected = in_r(code, x=score, time=traits["months"], event=traits["died"])
            assert_allclose([row.effect, row.p_value], expected, rtol=ITERATED)
            continue
        code = {
            "rho": "test <- cor.test(x, y, method = 'spearman', exact = FALSE); c(test$estimate, test$p.value)",
            "AUC": """a <- x[which(y == high)]; b <- x[which(y != high)]
                c(wilcox.test(a, b, exact = FALSE)$statistic / length(a) / length(b), kruskal.test(x, y)$p.value)""",
            "eta²": """known <- !is.na(y); test <- kruskal.test(x[known], y[known]); k <- test$parameter + 1
                c(max((test$statistic - k + 1) / (sum(known) - k), 0), test$p.value)""",
        }[row.measure]
        expected = in_r(code, x=score, y=traits[row.trait], high=[row.highest])
        assert_allclose([row.effect, row.p_value], expected, rtol=DIRECT)


def test_a_rare_attractor(in_r):
    site = np.repeat([1, 2, 3], [8, 40, 42])
    is_high = np.isin(np.arange(SAMPLES), [0, 1, 2, 3, 50])
    score = 10 * is_high + np.random.default_rng(0).normal(size=SAMPLES)
    [row] = associate(pd.Series(score), pd.Series(site)).itertuples()
    expected = in_r("3 * fisher.test(high, site == 1, alternative = 'greater')$p.value", high=is_high, site=site)
    assert (row.test, row.highest, row.effect) == ("Fisher", "1", (4 * 81) / (4 * 1))
    assert_allclose(row.p_value, expected, rtol=DIRECT)


def test_enrich(in_r):
    rng = np.random.default_rng(0)
    genes = np.array([f"g{number}" for number in range(500)])
    lists = {"small": genes[:8], "large": genes[5:90]}
    sets = {size: rng.choice(genes[: 4 * size], size, replace=False) for size in (3, 5, 12, 40, 120)}
    sets["elsewhere"] = genes[-20:]
    pairs = [(name, gene_set) for name in lists for gene_set in sets]
    code = "fisher.test(a, b, alternative = 'greater')$p.value"
    p_values = [in_r(code, a=np.isin(genes, lists[a]), b=np.isin(genes, sets[b]))[0] for a, b in pairs]
    expected = pd.DataFrame({"p_value": p_values, "fdr": in_r("p.adjust(p, 'BH')", p=p_values)}, pairs)

    table = enrich(lists, sets, background=genes)
    assert 6 < len(table) < len(pairs)
    rows = list(zip(table["attractor"], table["gene_set"], strict=True))
    assert_allclose(table[["p_value", "fdr"]], expected.loc[rows], rtol=DIRECT)


def test_kaplan_meier(in_r, study):
    scores, traits = study
    ax = kaplan_meier(scores.loc["third"], traits, ("months", "died"), ax=Figure().add_subplot())
    code = """known <- !is.na(time + event); high <- known & x > median(x[known])
        summary(survival::survfit(survival::Surv(time[high], event[high]) ~ 1))$surv"""
    expected = in_r(code, x=scores.loc["third"], time=traits["months"], event=traits["died"])
    [high] = (line for line in ax.lines if line.get_label().startswith("High"))
    assert_allclose(high.get_ydata()[1:-1], expected, rtol=0, atol=DIRECT)


def test_project(in_r):
    X = pd.DataFrame(np.random.default_rng(0).poisson(2, (30, 12)), [f"g{number}" for number in range(30)])
    code = """X <- matrix(x, 30, byrow = TRUE); r <- cor(t(X[1:4, ]))
        c(rowMeans(scale(t(X[1:4, ]))), colMeans((apply(X, 2, rank)[1:4, ] - 0.5) / 30), mean(r[upper.tri(r)]))"""
    z_scores, ranks = (project(X, X.index[:4], units=units) for units in ("z-score", "rank"))
    ours = [*z_scores.scores.iloc[0], *ranks.scores.iloc[0], *ranks.coherence["correlation"]]
    assert_allclose(ours, in_r(code, x=X), rtol=0, atol=DIRECT)
