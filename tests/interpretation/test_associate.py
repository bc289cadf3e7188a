import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from metafeatures import InputError, associate, consensus, project


def firsts(table):
    """Each attractor's first row, under the kind of its genes."""
    first = table.drop_duplicates("attractor")
    return first.set_index(first["attractor"].str.extract("_([a-z]+)")[0])


@pytest.fixture
def scores():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(2, 60)), ["a", "b"]).add_prefix("s")


@pytest.fixture
def follow_up(scores):
    rng = np.random.default_rng(1)
    months = rng.exponential(20 * np.exp(-scores.loc["a"])).round(1)
    return pd.DataFrame({"months": months, "died": rng.integers(0, 4, 60).clip(max=1)}, scores.columns)


def test_each_programme_is_tied_to_its_trait_by_the_test_that_suits(assessed, traits):
    table = associate(assessed, traits)
    found = firsts(table).loc[["lineage", "fusion", "plate", "age"]]
    assert found["trait"].tolist() == ["lineage", "subtype", "plate", "age"]
    assert found["measure"].tolist() == ["AUC", "odds ratio", "eta²", "rho"]
    assert found["highest"][:3].tolist() == ["T", "fusion", "7"]
    assert (found["fdr"] < 1e-5).all()
    assert table.loc[table["follows_batch"], "attractor"].tolist() == [found.loc["plate", "attractor"]]
    assert len(table) == 4 * 4


def test_batch_names_the_technical_traits(assessed, traits):
    table = associate(assessed, traits, batch="Lineage")
    assert table.loc[table["follows_batch"], "trait"].tolist() == ["lineage"]


def test_the_auc_is_that_of_the_highest_group(scores):
    sex = pd.Series(np.tile(["F", "M", "M"], 20), scores.columns, name="sex")
    for row in associate(scores, sex).itertuples():
        assert row.effect == pytest.approx(roc_auc_score(sex == row.highest, scores.loc[row.attractor]))
        assert row.effect >= 0.5


def test_traits_as_people_write_them_give_the_same_table(assessed, traits):
    traits = traits.assign(age=traits["age"].mask(traits.index == "s3"))[1:]
    written = traits.astype(str).replace("nan", "N/A")
    written["age"] = written["age"].str.replace(".", ",")
    written["lineage"] += np.where(np.arange(79) % 2, " ", "")
    written = written.assign(id=written.index + "x", same="yes", empty="")
    written.loc["stranger"] = written.iloc[0]
    table = associate(assessed, written[::-1].rename(index=str.upper))
    assert_frame_equal(table, associate(assessed, traits))
    assert dict(zip(table["trait"], table["samples"], strict=True)) == {
        "lineage": 79, "subtype": 79, "plate": 79, "age": 78,
    }  # fmt: skip


def test_codes_are_groups_and_ordered_groups_are_a_scale(scores):
    codes = np.arange(60) % 4
    traits = {"cluster": codes, "dose": 10 * codes, "grade": pd.Categorical(codes, ordered=True), "old": codes > 1}
    table = associate(scores, pd.DataFrame(traits | {"RunOrder": np.arange(60), "run": 10 * codes}))
    assert dict(zip(table["trait"], table["measure"], strict=True)) == {
        "cluster": "eta²", "dose": "rho", "grade": "rho", "old": "AUC", "RunOrder": "rho", "run": "eta²",
    }  # fmt: skip


def test_unrelated_traits_give_even_p_values():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(600, 60))
    scores[:300, :4] += 8
    scores = pd.DataFrame(rng.permuted(scores, axis=1))
    table = associate(scores, pd.DataFrame({"site": rng.choice(list("abcd"), 60), "age": rng.normal(size=60)}))
    rejected = (table["p_value"] <= 0.05).groupby(table["test"]).mean()
    assert len(rejected) == 3
    assert rejected.max() < 0.08


@pytest.mark.parametrize(
    ("values", "named"),
    [((False, True), ()), ((1, 2), ()), (("Alive", "DEAD"), ()), (("0:LIVING", "1:DECEASED"), ()), ("RC", ("c",))],
)
def test_events_as_people_write_them(scores, follow_up, values, named):
    expected = associate(scores, follow_up, survival=("months", "died"))
    assert expected["trait"].tolist() == ["survival"] * 2
    assert expected["effect"][0] > 1.5
    written = follow_up.assign(died=follow_up["died"].map(dict(enumerate(values))))
    assert_frame_equal(associate(scores, written, survival=("Months", "died", *named)), expected)


def test_a_projection_can_be_tested_and_a_constant_score_is_not(assessed, cohort, traits):
    projection = project(cohort, assessed, units="rank")
    assert firsts(associate(projection, traits)).loc["age", "trait"] == "age"
    assert associate(projection.scores * 0, traits).empty


def test_bad_input(scores, follow_up, scan):
    for traits, options, message in [
        (follow_up.add_prefix("x", axis=0), {}, "none of the samples"),
        (follow_up.reset_index()[:5], {}, "5 rows for 60 samples"),
        (pd.concat([follow_up, follow_up[:1]]), {}, "several rows for 's0'"),
        (follow_up, {"survival": "months"}, "two columns"),
        (follow_up, {"survival": ("days", "died")}, "no annotation is named 'days'. They are 'months', 'died'"),
        (follow_up, {"survival": ("died", "months")}, "which value is the event"),
        (follow_up.assign(months=-1), {"survival": ("months", "died")}, "times of 0 or more"),
        (follow_up.assign(died=0), {"survival": ("months", "died")}, "no sample has both"),
        (follow_up, {"batch": "plate"}, "no annotation is named 'plate'"),
    ]:
        with pytest.raises(InputError, match=message):
            associate(scores, traits, **options)
    with pytest.raises(InputError, match="pass the result of project"):
        associate(consensus([scan, scan]), follow_up)
