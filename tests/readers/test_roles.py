"""Orientation, ids, annotations, and the checks on names and values."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicport import read_matrix
from omicport_core.errors import InputError


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "hint",
    [
        {"features": ["miR-1", "miR-2", "let-7a", "miR-21-5p", "miR-9"]},
        {"some_features": ["mir.21.5p"]},
        {"some_samples": ["X007", "X010"]},
        {"annotations": ["Class"]},
    ],
)
def test_names_orient_a_table_against_the_convention(study, save, transposed, hint):
    table = study.assign(**{"class": ["a", "b", "a", "b"]})
    path = save((table.T if transposed else table).to_csv())
    read = read_matrix(path, convention="rows" if transposed else "columns", **hint)
    assert_frame_equal(read.by_sample, study)
    assert read.annotations.iloc[:, 0].tolist() == ["a", "b", "a", "b"]
    assert f"4 samples in {'columns' if transposed else 'rows'}" in read.description


def test_the_convention_is_last_and_says_so(study, save):
    study = study.set_axis(list("abcde"), axis=1)
    path = save(study.to_csv(index_label="sample"))
    read = read_matrix(path, convention="columns")
    assert_frame_equal(read.by_feature, study)
    assert "samples_in" in read.description
    assert np.shares_memory(read.by_feature.to_numpy(), read.by_sample.to_numpy())
    assert_frame_equal(read_matrix(path, samples_in="columns", some_features=["a"]).by_feature, study)
    assert_frame_equal(read_matrix(save(study.T.to_csv(index_label="Gene Symbol"))).by_sample, study)


@pytest.mark.parametrize(
    ("text", "options", "samples", "features"),
    [
        ("miR-1,miR-2\n5,6\n7,8\n", {}, ["1", "2"], ["miR-1", "miR-2"]),
        ("a,b\n5.5,6\n7,8\n", {}, ["1", "2"], ["a", "b"]),
        ("a,b\n5,6\n7,8\n", {"features": ["a", "b"]}, ["1", "2"], ["a", "b"]),
        ("PID,b\n" + "".join(f"{number},1\n" for number in range(6)), {}, list("012345"), ["b"]),
        ("gene,sample\na,1\nb,2\n", {}, ["sample"], ["a", "b"]),
        ("Tube,b\n5,6\n7,8\n", {"id_column": "Tube"}, ["5", "7"], ["b"]),
        ("Class,a\nCase,1\nControl,2\n", {"annotations": ["Class"]}, ["1", "2"], ["a"]),
        (",Class,a\n1,Case,1\n2,Control,2\n", {}, ["1", "2"], ["a"]),
        (",Class,a\n1,Case,1\n2,Control,2\n3,Case,2\n4,Control,2\n", {}, ["1", "2", "3", "4"], ["a"]),
        ("patient,Sample ID,a\np1,01,1\np2,02,2\n", {}, ["01", "02"], ["a"]),
        ("patient,a\n1,1\n1,2\n", {"annotations": ["patient"]}, ["1", "2"], ["a"]),
        ("id,tube,a\nx,01,1\nx,02,2\n", {"id_column": "tube"}, ["01", "02"], ["a"]),
        ("gene,1,2\n7157,1,2\n4609,3,4\n", {}, ["1", "2"], ["7157", "4609"]),
        ("Hugo_Symbol,Entrez_Gene_Id,s1\nTP53,7157,2\nMYC,4609,4\n", {}, ["s1"], ["TP53", "MYC"]),
        ("gene,chr,start,end,s1\na,1,5,9,2\nb,X,5,9,4\n__no_feature,,,,9\n", {}, ["s1"], ["a", "b"]),
        ("id,a\n# 1,1\n# 2,2\ns3,3\n", {}, ["# 1", "# 2", "s3"], ["a"]),
        ("id,well,a\ns1,E1,1\ns2,E2,2\n", {}, ["s1", "s2"], ["a"]),
        ("gene,s1\nTP53,1\nMAX,2\nTotal,3\n", {}, ["s1"], ["TP53", "MAX"]),
        ("gene,baseMean,log2FoldChange,padj,s1\na,1,2,0.5,3\n", {}, ["s1"], ["a"]),
        ("ID_REF,s1,Detection Pval,s2,Detection Pval\na,5,0.01,6,0\n", {}, ["s1", "s2"], ["a"]),
        ("Gene stable ID,NCBI gene ID,Gene % GC content,s1\na,7157,45.1,3\n", {}, ["s1"], ["a"]),
        ("gene,GWEIGHT,s1\nEWEIGHT,,1\na,1,2.5\n", {}, ["s1"], ["a"]),
        ("Hybridization REF,s1,s2\nComposite Element REF,log2,log2\na,1,2\n", {}, ["s1", "s2"], ["a"]),
        ("# Program:featureCounts v2,,\nGeneid,Length,s1\na,4,1\n", {}, ["s1"], ["a"]),
        ("gene,start,end\na,1,5\nb,5,9\n", {}, ["start", "end"], ["a", "b"]),
        ("id,a,b,c\ns1,1,2,3\ns2,x,,5\n", {"exclude": ["s2", "C"]}, ["s1"], ["a", "b"]),
    ],
)
def test_ids_and_features(save, text, options, samples, features):
    read = read_matrix(save(text), **options).by_sample
    assert (read.index.tolist(), read.columns.tolist()) == (samples, features)


def test_annotations_are_text_and_never_features(save):
    text = "id,y,a,patient,age,site,notes\ns1,1,0.5,007,61,Oslo,\ns2,0,1.5,7,NA,NA,\n"
    read = read_matrix(save(text), annotations=["y", "Patient"])
    assert read.annotations.to_dict("list") == {
        "y": ["1", "0"],
        "Patient": ["007", "7"],
        "age": ["61", ""],
        "site": ["Oslo", ""],
        "notes": ["", ""],
    }
    assert read.by_sample.columns.tolist() == ["a"]
    kept = read_matrix(save(text), keep=["age", "y"])
    assert (kept.by_sample.columns.tolist(), kept.covariates) == (["y", "a", "age"], ["y", "age"])
    assert read_matrix(save(text), exclude=["age", "y"]).annotations["age"].tolist() == ["61", ""]


def test_part_of_the_wanted_features(study, save):
    read = read_matrix(save(study.to_csv()), features=[*study.columns, "miR-404"])
    assert_frame_equal(read.by_sample, study)
    assert read.unused.empty


def test_a_gene_without_values_is_missing_and_no_annotation(save):
    read = read_matrix(save("gene,title,s1,s2\nclass,,x,y\na,alpha,NA,NA\nb,beta,1,NA\n"))
    assert read.by_feature.isna().to_numpy().tolist() == [[True, True], [False, True]]
    assert read.feature_annotations["title"].to_dict() == {"a": "alpha", "b": "beta"}
    assert read.annotations["class"].to_dict() == {"s1": "x", "s2": "y"}


@pytest.mark.parametrize("turn", [lambda table: table, lambda table: table.T])
def test_only_the_wanted_features_matter(study, save, turn):
    table = study.rename(columns=str.lower).assign(age=[-1, None, "old", np.inf], x=1, y=2)
    table = table.rename(columns={"x": "1-Mar", "y": "1-Mar"})
    read = read_matrix(
        save(turn(table).to_csv()), features=study.columns[::-1], allow_missing=False, allow_negative=False
    )
    assert_frame_equal(read.by_sample, study)
    assert "age" in read.annotations


@pytest.mark.parametrize(
    ("scale", "cells", "values"),
    [
        ("log2", "3,-1,-Inf", [8, 0.5, 0]),
        ("log10", "2,-1,0", [100, 0.1, 1]),
        ("ct", "3,1,Undetermined", [1 / 8, 0.5, 0]),
    ],
)
def test_scales_become_linear(save, scale, cells, values):
    read = read_matrix(save(f"id,a,b,c\ns1,{cells}\n"), scale=scale, allow_negative=False)
    assert read.by_sample.loc["s1"].tolist() == pytest.approx(values, rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "id,a,b\ns1,1,\ns2,3,NA\n",
            {"allow_missing": False},
            r"2 values are missing \(first: row 's1', column 'b'\).*knnimpute",
        ),
        ("gene,s1,s2\na,1,-2\n", {"allow_negative": False}, r"row 'a', column 's2', '-2'\).*scale='log2'"),
        ("id,a,b\ns1,1,inf\n", {}, "infinite .*row 's1', column 'b'"),
        ("id,a,b\ns1,1,5000\n", {"scale": "log2"}, "too large for log2"),
        ("id,a,b\ns1,1,Undetermined\n", {}, "scale='ct'"),
        ("id,a,b\ns1,1,<0.1\ns2,1,n.d.\n", {}, "2 values are text .*row 's1', column 'b'"),
        ("id,a,b\ns1,1,2\ns2,failed,failed\n", {}, "row 's2', column 'a', 'failed'"),
        ("id,a,b\ns1,1,x\n", {"features": ["a", "b"]}, "row 's1', column 'b', 'x'"),
        ("id,a,a\ns1,1,2\n", {}, "duplicate feature names.*'a'"),
        ("id,a,a,b\ns1,1,2,3\n", {"features": ["A", "b"]}, "duplicate feature names.*'A'"),
        ("id,a\ns1,1\ns1,2\n", {}, "duplicate sample names.*'s1'.*id_column"),
        ("id,a,,c\ns1,1,2,3\n", {}, "no name .*column after 'a'"),
        ("id,a\ns1,1\n,2\n", {}, "no name .*row after 's1'"),
        ("gene,s1\nTP53,1\n1-Mar,2\n1-Mar,3\nSep-02,4\n", {}, "dates: '1-Mar'.*'Sep-02'.*MARCH1"),
        ("gene,s1\nTP53,1\nMYC,2\n44256,3\n", {}, "is a date: '44256'"),
        ("id,a,class\ns1,1,x\n", {"annotations": ["clas"]}, "no row or column 'clas'.*Did you mean 'class'"),
        ("id,a,y,y\ns1,1,0,1\n", {"annotations": ["y"]}, "more than one row or column called 'y'"),
        ("id,age,a\ns1,1,2\n", {"exclude": ["aeg"]}, "no row or column 'aeg' to exclude"),
        ("id,a,b\ns1,1,2\n", {"features": ["x", "y"]}, "none of the 2 features .*another panel"),
        ("id,site\ns1,Oslo\n", {}, "no features that hold numbers"),
        ("id,a\ns1,1\n", {"id_column": "tube"}, "no single column 'tube'"),
        ("id,a\ns1,1\n", {"select": "x"}, "Leave out select"),
        ("id,a\ns1,1\n", {"scale": "ln"}, "scale must be one of"),
        ("id,a\ns1,1\n", {"features": []}, "features is empty"),
    ],
)
def test_faults_are_named(save, text, options, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(text), **options)


@pytest.mark.parametrize(
    "about",
    [
        ["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"],
        ["logFC", "logCPM", "LR", "PValue", "FDR"],
        ["txStart", "txEnd", "Locus ID"],
        ["length", "gc"],
        ["chr", "start", "end", "GC"],
    ],
)
def test_columns_about_genes_are_no_samples(save, about):
    text = ",".join(["gene", "A", "F", *about]) + "".join(f"\n{gene},1.5,2" + ",3" * len(about) for gene in "XZ")
    assert read_matrix(save(text)).by_sample.index.tolist() == ["A", "F"]


def test_samples_may_have_the_names_of_statistics(save):
    assert read_matrix(save("gene,GC,T,B\nTP53,1,2,3\nMYC,4,5,6\n")).by_sample.index.tolist() == ["GC", "T", "B"]
    assert read_matrix(save("gene,padj,A,B\nTP53,1,2,3\nMYC,4,5,6\n")).by_sample.index.tolist() == ["A", "B"]


def test_a_subheading_leaves_the_rows_above_it_alone(save):
    read = read_matrix(save("id,s1,s2\nACTB,1,2\nTargets,,\nMYC,3,4\n"), convention="columns")
    assert read.by_feature.index.tolist() == ["ACTB", "Targets", "MYC"]


@pytest.mark.parametrize("owner", ["study_id", "patient", "participant"])
def test_an_id_that_samples_share_does_not_name_them(save, owner):
    read = read_matrix(save(f"{owner},accession,Well,CP\nP1,GSM1,A1,1\nP1,GSM2,A2,2\nP2,GSM3,A3,3\n"))
    assert read.by_sample.index.tolist() == ["GSM1", "GSM2", "GSM3"]


@pytest.mark.parametrize("last", ["CV%", "%CV", "CV (%)", "N", "Variance"])
def test_a_block_of_summaries_is_no_sample(save, last):
    text = f"sample,a,b\ns1,1,2\ns2,3,4\nMean,2,3\nSD,1.4,1.4\n{last},2,2\n"
    assert read_matrix(save(text)).by_sample.index.tolist() == ["s1", "s2"]


@pytest.mark.parametrize("corner", ["sample_id", "Patient ID", "StudyID"])
def test_a_column_of_numbered_ids_outranks_row_numbers(save, corner):
    read = read_matrix(save(f",{corner},a,b\n0,1002,1,2\n1,1001,3,4\n"))
    assert read.by_sample.to_dict("index") == {"1002": {"a": 1, "b": 2}, "1001": {"a": 3, "b": 4}}


def test_a_row_of_labels_above_the_header(save):
    read = read_matrix(save("dx,well,well,ill\ngene,s1,s2,s3\nTP53,1,2,3\nMYC,4,5,6\n"), annotations=["dx"])
    assert read.annotations["dx"].to_dict() == {"s1": "well", "s2": "well", "s3": "ill"}
    assert read.by_sample.columns.tolist() == ["TP53", "MYC"]


def test_null_is_a_genotype_unless_a_database_wrote_it(save):
    read = read_matrix(save("sample,GSTM1,a\ns1,null,1\ns2,present,2\ns3,NULL,3\n"), annotations=["GSTM1"])
    assert read.annotations["GSTM1"].tolist() == ["null", "present", ""]


@pytest.mark.parametrize("rows", ["s1,21.5,35\ns2,22,0", "s1,4.8,35\ns2,22,-1", "s2,22,0"])
def test_a_code_for_an_empty_well_is_no_cycle(save, rows):
    with pytest.raises(InputError, match=r"1 value is a Ct of 0 or less .first: row 's2', column 'b'.*Undetermined"):
        read_matrix(save(f"sample,a,b\n{rows}\n"), scale="ct")


@pytest.mark.parametrize("cycles", [[[0, 12], [0, 14]], [[-1, 0], [2, 7]], [[6.2, 7], [8, -0.4]]])
def test_differences_of_cycles_may_be_zero(save, cycles):
    text = "sample,a,b\n" + "".join(f"s{row},{a},{b}\n" for row, (a, b) in enumerate(cycles))
    np.testing.assert_array_equal(read_matrix(save(text), scale="ct").by_sample, np.exp2(np.negative(cycles)))


def test_the_advised_conversion_tells_an_empty_well_from_one_that_was_not_run(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = save("Well,Sample,Target,Cq\nA1,s1,a,2.5e1\nA2,s1,b,Undetermined\nA3,s2,a,20\nA4,s2,a,22\n")
    with pytest.raises(InputError) as refusal:
        read_matrix(path)
    exec(str(refusal.value).partition("In pandas: ")[2], {"pd": pd, "wells": pd.read_csv(path)})
    np.testing.assert_array_equal(read_matrix("ct.csv", scale="ct").by_sample, [[2**-25, 0], [2**-21, np.nan]])


def test_a_column_that_sums_the_samples_raises_a_question_whatever_its_name(tmp_path):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(4, 1.5, (100, 1)), (100, 4)), columns=list("abcd"))
    counts.assign(everything=counts.sum(axis=1)).add_prefix("g", axis=0).rename_axis("gene").to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=r"'everything' \(the sum of the samples\)"):
        read_matrix(tmp_path / "t.csv")
    assert read_matrix(tmp_path / "t.csv", exclude=["everything"]).by_feature.shape == (100, 4)
