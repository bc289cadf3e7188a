import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from metafeatures import consensus, find_attractor, project, scan_attractors
from omicport import read_matrix
from omicport.parity.tolerances import DIRECT
from omicport_core.errors import InputError

MODULES = {"A": 40, "B": 20, "C": 12, "D": 12, "E": 15}


def planted(seed, modules, samples=80):
    """A shuffled nine tenths of the genes, on a scale of the cohort's own, and the factor behind each module."""
    rng = np.random.default_rng(seed)
    sizes = MODULES | {"noise": 150}
    names = [f"{module}-{number}" for module, size in sizes.items() for number in range(size)]
    X = pd.DataFrame(rng.normal(size=(len(names), samples)), names)
    factors = {module: rng.normal(size=samples) for module in modules}
    for module, factor in factors.items():
        X.loc[X.index.str.startswith(module)] += np.linspace(2.5, 1.5, sizes[module])[:, None] * factor
    return X.sample(frac=0.9, random_state=seed) * rng.uniform(1, 3) + rng.uniform(4, 9), factors


def module_of(attractor):
    [module] = {gene[0] for gene in attractor.top_genes(7).index}
    return module


@pytest.fixture(scope="module")
def scans():
    modules = {"one": "ABCD", "two": "ABCE", "three": "ABCD"}
    return {name: scan_attractors(planted(seed, modules[name])[0]) for seed, name in enumerate(modules)}


def test_planted_modules_come_back_in_the_cohorts_that_have_them(scans):
    result = consensus(scans)
    everywhere = list(scans)
    assert {module_of(each): list(each.members) for each in result} == {
        "A": everywhere, "B": everywhere, "C": everywhere, "D": ["one", "three"],
    }  # fmt: skip
    assert repr(result) == "<Consensus of 3 cohorts: 4 attractors, 3 in all>"
    assert module_of(result[-1]) == "D"
    assert len(consensus(scans, min_cohorts=3)) == 3
    assert result.to_frame(4)["gene"].tolist() == [gene for genes in result.gene_lists(4).values() for gene in genes]


def test_a_consensus_tracks_its_modules_in_a_new_cohort(scans):
    X, factors = planted(9, "ABCD")
    result = consensus(scans)
    for attractor, scores in zip(result, project(X, result).scores.to_numpy(), strict=True):
        assert np.corrcoef(scores, factors[module_of(attractor)])[0, 1] > 0.95


def test_genes_are_ranked_by_mean_mi_where_two_cohorts_measured_them(scans):
    for attractor in consensus(scans):
        members = [scans[cohort][position] for cohort, position in attractor.members.items()]
        mi = pd.concat([pd.Series(each.mi, each.genes) for each in members], axis=1).dropna(thresh=2)
        expected, top = mi.mean(axis=1).sort_values(ascending=False), attractor.top_genes(1000)
        assert top.index.tolist() == expected.index.tolist()
        assert_allclose(top, expected, rtol=0, atol=DIRECT)


def test_a_group_takes_one_attractor_from_a_cohort(scans):
    twice = replace(scans["one"], attractors=scans["one"].attractors * 2)
    once = consensus([scans["one"], scans["two"]])
    assert [each.strength for each in consensus([twice, scans["two"]])] == [each.strength for each in once]


def test_two_forms_of_a_programme_are_listed_once():
    cohorts = [planted(seed, "AB")[0] for seed in range(3)]
    forms = [
        [find_attractor(X, X.filter(regex="^A", axis=0).index[0], alpha=alpha) for alpha in (3, 9)] for X in cohorts
    ]
    [once] = consensus(forms)
    assert (module_of(once), list(once.members)) == ("A", [0, 1, 2])


def test_seeded_attractors_stand_for_a_cohort(scans):
    X = planted(7, "AB")[0]
    seeded = [find_attractor(X, X.filter(regex=f"^{module}", axis=0).index[0]) for module in "BA"]
    result = consensus({"scanned": scans["one"], "seeded": seeded, "single": seeded[1], "none": []})
    assert {module_of(each): list(each.members.items())[1:] for each in result} == {
        "A": [("seeded", 1), ("single", 0)], "B": [("seeded", 0)],
    }  # fmt: skip
    with pytest.raises(InputError, match="cohort 1 have different genes"):
        consensus([seeded, [seeded[0], scans["one"][0]]])
    with pytest.raises(InputError, match="Cohort 1 must be a result"):
        consensus([seeded, X])


def test_cohorts_with_nothing_in_common_have_no_consensus(scans):
    others = [scan_attractors(planted(seed, modules, samples=40)[0]) for seed, modules in enumerate(["AC", "BD", ""])]
    assert len(others[0]) >= 2 <= len(others[1])
    assert consensus(others).to_frame().empty
    assert not consensus([scans["one"], replace(scans["two"], attractors=())])


@pytest.mark.filterwarnings("ignore:The runs from")
def test_attractors_that_few_samples_make_by_chance_do_not_recur():
    noise = [scan_attractors(X) for X in np.random.default_rng(5).normal(size=(3, 300, 20))]
    assert min(map(len, noise)) > 50
    assert not consensus(noise)


def test_names_that_r_respelled_are_matched(scans):
    respelled = replace(scans["two"], genes=scans["two"].genes.str.replace("-", ".").str.lower())
    assert consensus([scans["one"], respelled]).gene_lists(3) == consensus([scans["one"], scans["two"]]).gene_lists(3)


def test_bad_input(scans):
    genes = scans["two"].genes
    probes = genes[:5].append(genes[5:] + "_at")
    with pytest.raises(InputError, match=r"Scans one and two share only \d names.*collapse probes"):
        consensus(scans | {"two": replace(scans["two"], genes=probes)})
    with pytest.raises(InputError, match="Scan two has several rows named"):
        consensus(scans | {"two": replace(scans["two"], genes=genes.str[:3])})
    for too_few in (scans["one"], [scans["one"]], None):
        with pytest.raises(InputError, match="at least 2"):
            consensus(too_few)
    with pytest.raises(InputError, match="min_cohorts"):
        consensus(scans, min_cohorts=4)


@pytest.fixture(scope="module")
def ovary():
    for folder in map(Path, filter(None, os.environ.get("OMICPORT_CASES", "").split(os.pathsep))):
        if (published := folder / "published_attractors.csv").exists():
            X = read_matrix(folder / "inputs/ovary.csv.gz", samples_in="columns").by_feature
            return X, pd.read_csv(published).groupby("attractor")["gene"].agg(list)
    pytest.skip("OMICPORT_CASES does not hold the ovary data")


@pytest.mark.parametrize(("name", "seed", "as_cafr"), [("mes", "COL5A2", 10), ("cin", "CENPA", 9), ("lym", "PTPRC", 9)])
def test_ovary_gives_the_published_lists_as_fully_as_cafr(ovary, name, seed, as_cafr):
    X, published = ovary
    attractor = find_attractor(X, seed)
    assert attractor.top_genes(10).index.isin(published[name]).sum() == as_cafr
    assert np.corrcoef(project(X, published[name]).scores.iloc[0], attractor.metagene)[0, 1] > 0.95


def test_the_published_lists_recur_in_both_halves_of_ovary(ovary):
    X, published = ovary
    result = consensus([scan_attractors(X.iloc[:, half::2]) for half in (0, 1)])
    for name in ("mes", "cin", "lym"):
        assert max(each.top_genes(10).index.isin(published[name]).sum() for each in result) >= 8
