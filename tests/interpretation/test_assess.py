import tracemalloc
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

from metafeatures import InputError, assess, consensus, find_attractor, project, scan_attractors
from omicport import load_scan, save_scan

# Scans of noise warn of seeds that do not converge or that stay alone.
pytestmark = pytest.mark.filterwarnings("ignore:The runs from", "ignore::metafeatures.discovery.advice.Advice")

NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.standard_t(2, shape),
    "sparse": lambda rng, shape: sparse.csr_array(np.log1p(rng.poisson(rng.lognormal(-2, 1, (shape[0], 1)), shape))),
}


def kinds(table):
    return table["name"].str.rstrip("0123456789")


def test_each_programme_is_credible_once_and_the_rest_have_reasons(assessed):
    table = assessed.assessment
    assert table["credible"].dtype == bool
    assert sorted(kinds(table)[table["credible"]]) == ["age", "fusion", "lineage", "plate"]
    by_kind = table.groupby(kinds(table)).first()
    assert by_kind.loc[["fusion", "lineage", "plate", "age"], "core_size"].tolist() == [12, 15, 12, 20]
    assert by_kind.loc[["spike", "fusion"], "samples"].tolist() == [1, 5]
    assert by_kind.loc["plate", "samples"] == pytest.approx(20, abs=2)
    assert by_kind.loc["spike", "reason"] == "no stronger than chance: rests on 1 sample"
    assert by_kind.loc["pair", "reason"] == "too few genes: its core has 2"
    assert (table["reason"] == "").equals(table["credible"])


@pytest.mark.parametrize("samples", [6, 20])
@pytest.mark.parametrize("kind", NOISE)
def test_noise_has_attractors_and_none_is_credible(kind, samples):
    tables = []
    for seed in range(4):
        X = NOISE[kind](np.random.default_rng(seed), (300, samples))
        tables.append(assess(scan_attractors(X, method="cafr" if seed % 2 else "complete"), X))
    table = pd.concat(tables)
    assert len(table) >= 8
    assert not table["credible"].any()
    assert table["by_chance"].max() > 0


def test_a_module_stands_out_from_many_chance_attractors():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(300, 20))
    X[:15] += 3 * rng.normal(size=20)
    table = assess(scan_attractors(X), X)
    assert len(table) > 30
    [genes] = table.loc[table["credible"], "core_genes"]
    assert set(genes.split(", ")) <= {f"Var{row}" for row in range(1, 16)}
    assert table["reason"].str.startswith("no stronger than chance").mean() > 0.7


def test_another_form_of_a_programme_is_an_echo_whatever_its_place_or_alpha(scan, cohort):
    forms = [find_attractor(cohort, "age3", alpha=alpha) for alpha in (14, 3)]
    table = assess(replace(scan, attractors=tuple(forms)), cohort)
    assert forms[0].strength < forms[1].strength
    assert table["echoes"].tolist() == [1, -1]
    assert table["reason"][0] == f"an echo: repeats attractor 1 ({table['name'][1]})"


def test_a_small_programme_of_cells_is_credible_though_one_gene_leads():
    rng = np.random.default_rng(0)
    rates = np.full((200, 1000), 0.5)
    rates[:8] *= np.exp(np.r_[1.6, [1.2] * 7][:, None] * rng.normal(size=1000))
    X = np.log1p(rng.poisson(rates))
    scan = scan_attractors(X, alpha="adaptive")
    assert scan[0].top_genes(5).iloc[-1] < 0.4 * scan[0].mi.max()
    assert assess(scan, X)[["core_size", "credible"]].to_numpy().tolist() == [[8, True]]


def test_programmes_that_merely_correlate_are_both_credible():
    rng = np.random.default_rng(0)
    first, other = rng.normal(size=(2, 200))
    X = rng.normal(size=(100, 200))
    X[:20] += 3 * first
    X[20:40] += 3 * (0.6 * first + 0.8 * other)
    assert assess(scan_attractors(X), X)["credible"].sum() == 2


def test_leukemia_has_its_t_cell_and_hla_programmes():
    X = pd.read_csv(files("omicport.fixtures") / "inputs" / "leukemia.csv.gz", index_col=0)
    table = assess(scan_attractors(X), X)
    genes = ", ".join(table.loc[table["credible"], "core_genes"]).split(", ")
    assert genes.count("38319_at") == genes.count("37039_at") == 1
    assert not table["credible"].all()


def test_threads_and_the_order_of_x_change_nothing(assessed, cohort):
    assert_frame_equal(assess(assessed, cohort.iloc[::-1, ::-1], n_jobs=2), assessed.assessment, check_exact=True)


def test_sparse_values_give_the_dense_answer_and_stay_sparse():
    rng = np.random.default_rng(0)
    rates = np.full((1500, 2000), 0.01)
    rates[:12, :200] = 3
    dense = np.log1p(rng.poisson(rates))
    X = sparse.csr_array(dense)
    scan = scan_attractors(X, seeds=["Var1"])
    expected = assess(scan, dense)
    assess(scan, X)  # loads the kernels
    tracemalloc.start()
    table = assess(scan, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_frame_equal(table, expected)
    assert table["credible"].tolist() == [True]
    assert peak < dense.nbytes / 3


def test_an_assessment_is_saved_and_decides_what_is_used(scan, assessed, cohort, tmp_path):
    save_scan(assessed, tmp_path / "a.scan")
    loaded = load_scan(tmp_path / "a.scan")
    assert_frame_equal(loaded.assessment, assessed.assessment, check_exact=True)

    credible = assessed.assessment.query("credible")
    assert list(project(cohort, loaded).scores.index) == [f"{row.Index}_{row.name}" for row in credible.itertuples()]
    assert sorted(each.members[0] for each in consensus([loaded, scan])) == credible.index.tolist()
    assert loaded.to_frame()["attractor"].unique().tolist() == credible.index.tolist()
    everything = loaded.to_frame(1, everything=True)
    assert everything["credible"].tolist() == [True] * 4 + [False] * (len(scan) - 4)
    assert len(project(cohort, scan).scores) == len(scan) == len(loaded)


def test_an_empty_scan_has_an_empty_assessment(scan, cohort, tmp_path):
    empty = replace(scan, attractors=())
    table = assess(empty, cohort)
    assert table.empty
    save_scan(empty.with_assessment(table), tmp_path / "a.scan")
    assert_frame_equal(load_scan(tmp_path / "a.scan").assessment, table)


def test_bad_input(scan, assessed, cohort):
    for X, message in [
        (cohort.T, "80 genes × 173 samples, and the scan was of 173 × 80"),
        (cohort.rename(index={"age0": "other"}), "lacks the scan's gene 'age0'"),
        (2**cohort, "does not give the scan's metagenes"),
    ]:
        with pytest.raises(InputError, match=message):
            assess(scan, X)
    with pytest.raises(InputError, match="not a DataFrame"):
        assess(cohort, scan)
    with pytest.raises(InputError, match="whole result of assess"):
        scan.with_assessment(assessed.assessment.query("credible"))
    with pytest.raises(InputError, match="No attractor of the scan is credible"):
        project(cohort, scan.with_assessment(assess(scan, cohort, min_genes=50)))
