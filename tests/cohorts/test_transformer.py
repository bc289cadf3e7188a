import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from metafeatures import MetageneTransformer
from omicport.parity.tolerances import DIRECT
from omicport_core.errors import InputError, OmicportWarning

RNG = np.random.default_rng(0)
FACTORS = RNG.normal(size=(120, 2))
X = pd.DataFrame(RNG.normal(size=(120, 40)) + FACTORS @ np.repeat([[2, 0, 0], [0, 4, 0]], [12, 12, 16], axis=1))
X = X.add_prefix("gene-")


@pytest.fixture(scope="module")
def fitted():
    return MetageneTransformer().set_output(transform="pandas").fit(X[:90])


# The checks' data are a few columns of noise, in which a scan finds nothing, so they are run from a seed too.
@pytest.mark.filterwarnings("ignore::omicport_core.errors.OmicportWarning")
@parametrize_with_checks([MetageneTransformer(), MetageneTransformer(["Var1"])])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_training_samples_get_their_metagenes_strongest_first(fitted):
    assert_allclose(fitted.transform(X[:90]).T, [each.metagene for each in fitted.attractors_], rtol=0, atol=DIRECT)
    unseen = fitted.transform(X[90:])
    assert unseen.index.equals(X.index[90:])
    assert (np.corrcoef(unseen.T, FACTORS[90:, ::-1].T).diagonal(2) > 0.95).all()


def test_a_sample_does_not_depend_on_its_companions_or_on_the_columns_order(fitted):
    other = X.iloc[[100], ::-1].rename(columns=lambda name: name.replace("-", ".").upper()).assign(site="x")
    assert_allclose(fitted.transform(other), fitted.transform(X).iloc[[100]], rtol=0, atol=DIRECT)


def test_numbers_as_names_are_matched_too():
    numbered = X.set_axis(range(100, 140), axis=1)
    transformer = MetageneTransformer([101, 101]).fit(numbered)
    assert transformer.get_feature_names_out().tolist() == ["metagene_101", "metagene_101_2"]
    assert_allclose(transformer.transform(numbered.iloc[:, ::-1]), transformer.transform(numbered), rtol=0, atol=DIRECT)


def test_in_a_grid_search():
    pipeline = make_pipeline(MetageneTransformer(), LogisticRegression())
    grid = {"metagenetransformer__n_components": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X, np.where(FACTORS[:, 0] > 0, "high", "low"))
    assert search.best_estimator_[0].components_.shape == (2, 40)
    assert search.best_score_ > 0.85


def test_finding_nothing_is_said():
    with pytest.warns(OmicportWarning, match="No attractor"):
        assert MetageneTransformer().set_output(transform="pandas").fit_transform(X.iloc[:, 30:]).shape == (120, 0)


def test_bad_input(fitted):
    with pytest.raises(InputError, match=r"1 of the 40 training genes \('gene-3'\)"):
        fitted.transform(X.drop(columns="gene-3"))
    with pytest.raises(InputError, match="gene gene-0, sample 5"):
        fitted.transform(X.drop(index=5).reindex(X.index))
    with pytest.raises(InputError, match="several columns"):
        MetageneTransformer().fit(X.iloc[:, [0, 0, 1]])
    with pytest.raises(InputError, match="list of gene names"):
        MetageneTransformer("gene-1").fit(X)
    with pytest.raises(InputError, match="n_components"):
        MetageneTransformer(n_components=0).fit(X)
