"""What the values decide, what is asked, and that each advised answer works."""

import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicport import read_matrix
from omicport.readers import read_probe_map, read_sample_sheet
from omicport_core.errors import InputError

RANDOM = np.random.default_rng(3)
COUNTS = np.exp(RANDOM.normal(5, 1.5, (60, 1)) + RANDOM.normal(0, 0.3, (60, 8))).round()
COUNTS = pd.DataFrame(COUNTS, [f"{'ABCDEFGHKL'[row % 10]}x{row}" for row in range(60)]).add_prefix("T")
LOGS = np.log2(COUNTS + 1).round(3)


def answered(path, **options):
    """Read a file with the first argument that its question advises."""
    with pytest.raises(InputError) as question:
        read_matrix(path, **options)
    name, value = re.search(r"(\w+)=(\[.*?\]|'.*?')", str(question.value)).groups()
    return read_matrix(path, **options, **{name: eval(value)})


@pytest.mark.parametrize("convention", ["rows", "columns"])
@pytest.mark.parametrize("table", [LOGS, LOGS.T], ids=["in columns", "in rows"])
def test_the_values_tell_the_direction(save, table, convention):
    assert_frame_equal(read_matrix(save(table.to_csv()), convention=convention).by_feature, LOGS)


def test_values_that_contradict_the_heading_raise_a_question(save):
    assert_frame_equal(answered(save(LOGS.T.to_csv(index_label="gene"))).by_feature, LOGS)


def test_weak_evidence_against_the_convention_raises_a_question(save):
    noisy = LOGS + np.random.default_rng(0).normal(0, 3, LOGS.shape)
    with pytest.raises(InputError, match="samples_in='columns'"):
        read_matrix(save(noisy.to_csv()))


@pytest.mark.parametrize(
    ("table", "column"),
    [(COUNTS, RANDOM.uniform(30, 70, 60).round(1)), (COUNTS, RANDOM.permutation(60) + 900), (LOGS, np.arange(60) % 7)],
)
@pytest.mark.parametrize("position", [0, 8])
def test_a_column_unlike_the_samples_raises_a_question(save, table, column, position):
    wider = table.copy()
    wider.insert(position, "quux", column)
    path = save(wider.to_csv(index_label="gene"))
    assert_frame_equal(answered(path).by_feature, table)
    assert "quux" in read_matrix(path, keep=["quux"]).by_sample.index


def test_a_failed_sample_that_is_named_like_the_others_is_kept(save):
    table = COUNTS.assign(T8=RANDOM.permutation(60))
    assert read_matrix(save(table.to_csv(index_label="gene"))).by_feature.shape == (60, 9)


@pytest.mark.parametrize(
    ("spelling", "first", "second"),
    [("{1}.{0}", "count", "TPM"), ("{0}_{1}", "raw_count", "scaled_estimate"), ("{1}{0}", "", "_adj")],
)
def test_samples_in_two_units_raise_a_question(save, spelling, first, second):
    table = pd.concat({first: COUNTS, second: COUNTS / COUNTS.sum() * 1e6}, axis=1)
    table.columns = [spelling.format(*names) for names in table.columns]
    assert_frame_equal(answered(save(table.to_csv(index_label="gene"))).by_feature, COUNTS)


def test_one_word_picks_a_measure(save):
    table = COUNTS.add_suffix(".AVG_Signal").join(LOGS.add_suffix(".BEAD_STDERR"))
    assert_frame_equal(read_matrix(save(table.to_csv()), columns=["AVG_Signal"]).by_feature, COUNTS)


def test_numbers_alone_are_no_ids(save):
    path = save(COUNTS.T.to_csv(index=False))
    assert answered(path).by_sample.shape == (8, 59)
    assert read_matrix(path, keep=["Ax0"]).by_sample.shape == (8, 60)


@pytest.mark.parametrize("name", ["Total protein", "Weight", "POS_A(128)"])
def test_a_suspicious_feature_raises_a_question(save, name):
    path = save(COUNTS.rename({"Lx59": name}).T.to_csv())
    assert_frame_equal(answered(path).by_feature, COUNTS[:-1])
    assert name in read_matrix(path, keep=[name]).by_feature.index


def test_controls_are_known_by_their_class(save):
    table = COUNTS.assign(**{"Probe type": ["Negative"] * 2 + ["Endogenous"] * 58})
    assert_frame_equal(answered(save(table.to_csv(index_label="gene"))).by_feature, COUNTS[2:])


def test_values_are_checked_only_in_the_chosen_features(save):
    table = COUNTS.T.assign(psa=["4-9", *range(-7, 0)])
    study = read_matrix(save(table.to_csv()), features=["*x#"], allow_negative=False)
    assert_frame_equal(study.by_feature, COUNTS)


@pytest.mark.parametrize(("how", "merged"), [("mean", [2, 5]), ("sum", [4, 5])])
def test_repeated_genes_are_merged(save, how, merged):
    path = save("Hugo_Symbol,Entrez_Gene_Id,s1,s2\nA,1,1,NA\n,2,9,9\nB,3,7,8\nA,4,3,5\n")
    assert read_matrix(path, merge_repeats=how).by_feature.T.to_dict("list") == {"A": merged, "B": [7, 8]}


def test_negative_intensities_are_raised_to_a_floor(save):
    path = save("gene,s1,s2\na,-214,300\nb,15,-1\n")
    with pytest.raises(InputError, match="floor=0"):
        read_matrix(path, allow_negative=False)
    assert read_matrix(path, floor=20, allow_negative=False).by_feature.to_numpy().tolist() == [[20, 300], [20, 20]]


def test_a_geo_dataset_brings_its_subsets(save):
    subset = "^SUBSET = 1\n!subset_description = {}\n!subset_sample_id = {}\n!subset_type = tissue\n"
    table = 'ID_REF\tIDENTIFIER\tGSM1\tGSM2\tGene ID\n1_at\t5"A\t1.5\tnull\t780\n'
    text = subset.format("liver", "GSM2") + subset.format("lung", "GSM1")
    study = read_matrix(save(f"{text}!dataset_table_begin\n{table}!dataset_table_end\n"))
    assert study.annotations["tissue"].to_dict() == {"GSM1": "lung", "GSM2": "liver"}


@pytest.mark.parametrize("top", ["#Who\tWhat\n#STRING\tSTRING\nPATIENT_ID\tdx", "# made today\n#SampleID\tdx"])
def test_a_sample_sheet_under_comments(save, top):
    assert read_sample_sheet(save(f"{top}\na\till\nb\twell\n"), ["b", "a"])["dx"].tolist() == ["well", "ill"]


def test_a_probe_maps_column_can_be_named(save):
    assert read_probe_map(save("ID,GB_ACC,my genes\n1,NM_1,A\n"), "my genes").genes.to_dict() == {"1": "A"}
