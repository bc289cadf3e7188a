from math import comb

import pytest
from pandas.testing import assert_frame_equal

from metafeatures import InputError, consensus, enrich

SETS = {
    "T cell": [f"LINEAGE{number}" for number in range(8)] + ["noise0", "unmeasured"],
    "Lymphocyte": [f"lineage{number}" for number in range(4)] + [f"noise{number}" for number in range(6)],
    "Ageing": ["age1", "noise1", "noise2"],
    "Unrelated": ["noise3", "noise4", "noise5"],
    "Tiny": ["plate1", "plate2", "unmeasured"],
}


def test_the_best_match_names_an_attractor(assessed, cohort):
    table = enrich(assessed, SETS).set_index("gene_set")
    assert table["best"].to_dict() == {"T cell": True, "Lymphocyte": False, "Ageing": False}
    match = table.loc["T cell"]
    assert match[["overlap", "attractor_size", "set_size"]].tolist() == [8, 15, 9]
    assert set(match["genes"].split(", ")) == {f"lineage{number}" for number in range(8)}

    genes = len(cohort)
    tail = (comb(15, 8) * (genes - 15) + comb(15, 9)) / comb(genes, 9)
    assert match["p_value"] == pytest.approx(tail, rel=1e-10)
    assert match["fdr"] == pytest.approx(tail * 4 * 4, rel=1e-10)  # the pairs with no overlap are tests too


def test_lists_and_a_consensus_are_tested_alike(assessed, cohort):
    expected = enrich(assessed, SETS, top=12)
    lists = {f"{at}_{each.top_genes(1).index[0]}": each.top_genes(12).index for at, each in assessed.credible.items()}
    assert_frame_equal(enrich(lists, SETS, background=cohort.index), expected)
    shared = enrich(consensus([assessed, assessed]), SETS, top=12)
    assert_frame_equal(shared.drop(columns="attractor"), expected.drop(columns="attractor"))


def test_no_overlap_gives_an_empty_table(assessed):
    assert enrich(assessed, {"Unrelated": SETS["Unrelated"]}).empty


def test_bad_input(assessed):
    with pytest.raises(InputError, match=r"no set has 3 of the measured genes.*collapse probes"):
        enrich(assessed, {"probes": ["1_at", "2_at", "3_at"]})
    with pytest.raises(InputError, match=r"background=X\.index"):
        enrich(["age1", "age2"], SETS)
    with pytest.raises(InputError, match="dict of gene lists"):
        enrich(assessed, "hallmark.gmt")
