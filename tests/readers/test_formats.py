"""The formats other than plain tables."""

import datetime
import io
import os
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicport import read_matrix
from omicport_core.errors import InputError

SERIES = """!Series_title\t"A "quoted" title"
!Sample_title\t"one\rline"\t"two"\t"three"
!Sample_characteristics_ch1\t"age: 61"\t"state: control"\t"age: 45"
!Sample_characteristics_ch1\t"state: tumour: stage 2"\t""\t"state: control"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
"0012"\t1.5\tnull\t3
"117_at"\t4\t5\t
!series_matrix_table_end
"""


def test_geo_characteristics_go_by_key(save):
    read = read_matrix(save(SERIES, "GSE1_series_matrix.txt.gz"), annotations=["State"])
    assert read.annotations.to_dict("list") == {
        "age": ["61", "", "45"],
        "State": ["tumour: stage 2", "control", "control"],
        "title": ["one line", "two", "three"],
    }
    expected = pd.DataFrame([[1.5, np.nan, 3], [4, 5, np.nan]], ["0012", "117_at"], ["GSM1", "GSM2", "GSM3"])
    assert_frame_equal(read.by_feature, expected)


@pytest.mark.parametrize(
    "text",
    [
        "#1.2\n2\t2\nName\tDescription\ts1\ts2\n01\t7157\t1\t2\nb\t4609\t3\t4\n",
        "#1.3\t\t\n2\t2\t1\t1\nid\tsize\ts1\ts2\ndose\tna\t5\t10\n01\t22\t1\t2\nb\t23\t3\t4\n",
        '# Program:featureCounts v2; Command:"featureCounts" "-a"\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ts1\ts2\n'
        "01\t1;1\t5;9\t7;12\t+;+\t7\t1\t2\nb\t2\t5\t9\t-\t5\t3\t4\n",
    ],
)
def test_numeric_metadata_is_no_measurement(save, text):
    read = read_matrix(save(text))
    assert read.by_sample.to_dict("index") == {"s1": {"01": 1, "b": 3}, "s2": {"01": 2, "b": 4}}
    assert read.annotations.to_dict("list") == ({"dose": ["5", "10"]} if "dose" in text else {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SERIES.partition('"117_at"')[0], "cut off"),
        (SERIES.partition("!series_matrix")[0], "no table"),
        (SERIES.partition('"0012"')[0] + "!series_matrix_table_end\n", "supplementary files"),
        (SERIES.replace('\t"three"', ""), "!Sample_title line has 2 cells for 3 samples"),
        ("#1.2\n3\t1\nName\tDescription\ts1\na\tna\t1\n", "promises 3 rows .* has 1"),
        ("#1.3\nmany\n", "Line 2 must count"),
    ],
)
def test_faults_in_geo_and_gct(save, text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(text))


def workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook_with_notes_and_an_offset_table(study, save):
    rows = [[None, "Serum"], [], [None, "sample", *study.columns, "drawn", "ok"]]
    rows += [[None, name, *values, datetime.date(2024, 3, 1), True] for name, values in study.iterrows()]
    rows[-1][1:3] = 120, str(rows[-1][2])  # an id typed as a number, and a number as text
    read = read_matrix(save(workbook(About=[["Made by", "me"]], Data=rows)))
    assert_frame_equal(read.by_sample, study)
    assert read.annotations.iloc[0].to_dict() == {"drawn": "2024-03-01", "ok": "True"}
    assert "sheet 'Data'" in read.description


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    content = workbook(Raw=[["id", "a"], ["s1", 1]], Scaled=[["id", "a"], ["s1", 2]])
    book = pytest.importorskip("openpyxl").load_workbook(io.BytesIO(content))
    book["Raw"].sheet_state = "hidden"
    book.save(tmp_path / "book.xlsx")
    assert read_matrix(tmp_path / "book.xlsx").by_sample.loc["s1", "a"] == 2
    assert read_matrix(tmp_path / "book.xlsx", select="Raw").by_sample.loc["s1", "a"] == 1


def test_sheets_to_choose_from(save):
    path = save(workbook(Raw=[["id", "a"], ["s1", 1]], Scaled=[["id", "a"], ["s1", 2]]))
    with pytest.raises(InputError, match=r"2 sheets to choose from: 'Raw', 'Scaled'.*select='Raw'"):
        read_matrix(path)
    with pytest.raises(InputError, match=r"no sheet 'Other'.*'Raw', 'Scaled'"):
        read_matrix(path, select="Other")
    assert read_matrix(path, select="Scaled").by_sample.loc["s1", "a"] == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([datetime.datetime(2024, 3, 1), 2], "date: '2024-03-01'"),
        (["MYC", "#DIV/0!"], "row 'MYC', column 's1', '#DIV/0!'"),
    ],
)
def test_faults_in_a_sheet(save, row, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(workbook(Data=[["gene", "s1"], ["TP53", 1], row])))


def test_a_zip_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "table.zip", "w") as archive:
        archive.writestr("table.csv", "id,a\ns1,1\n")
    with pytest.raises(InputError, match="Unpack it"):
        read_matrix(tmp_path / "table.zip")


@pytest.mark.parametrize("form", [lambda table: table, lambda table: table.reset_index(names="sample")])
def test_parquet(study, tmp_path, form):
    pytest.importorskip("pyarrow")
    notes = {"batch": pd.Categorical([1, 2, None, 2]), "sick": [True, False, True, False], "code": list("1234")}
    form(study.assign(**notes)).to_parquet(tmp_path / "table")
    read = read_matrix(tmp_path / "table")
    assert_frame_equal(read.by_sample, study)
    assert read.annotations["batch"].tolist() == ["1", "2", "", "2"]


def test_parquet_decimals_are_measurements(tmp_path):
    pytest.importorskip("pyarrow")
    table = pd.DataFrame({"a": [Decimal(3)], "b": [Decimal("0.1")], "c": [2.5]}, ["s1"])
    table.to_parquet(tmp_path / "table")
    assert_frame_equal(read_matrix(tmp_path / "table").by_sample, table.astype(float), check_exact=True)


def test_parquet_with_a_range_of_ids(study, tmp_path):
    pytest.importorskip("pyarrow")
    study.set_axis(pd.RangeIndex(101, 105)).to_parquet(tmp_path / "table")
    assert read_matrix(tmp_path / "table").by_sample.index.tolist() == ["101", "102", "103", "104"]


def test_h5ad(study, tmp_path):
    anndata = pytest.importorskip("anndata")
    from scipy import sparse

    cells = anndata.AnnData(study, obs=pd.DataFrame({"age": [61, 45, 50, 70]}, study.index))
    cells.var["symbol"] = list("ABCDE")
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    assert_frame_equal(read_matrix(path, convention="columns").by_sample, study)
    assert read_matrix(path).annotations["age"].tolist() == ["61", "45", "50", "70"]
    assert read_matrix(path, id_column="symbol").by_sample.columns.tolist() == list("ABCDE")
    cells.layers["counts"] = sparse.csr_matrix(study.to_numpy(int))
    cells.write_h5ad(path)
    with pytest.raises(InputError, match="'X', 'counts'"):
        read_matrix(path)
    assert_frame_equal(read_matrix(path, select="counts").by_sample, np.floor(study))


SAVED = Path(os.environ.get("OMICPORT_FILES", "not given"))


@pytest.mark.parametrize("path", sorted(SAVED.glob("same/*")), ids=lambda path: path.name)
def test_a_study_saved_many_ways(path, extra_for):
    extra_for(path)
    clean = pd.read_csv(SAVED / "same" / "clean.csv", dtype=str, keep_default_na=False, index_col=0).map(float)
    assert_frame_equal(read_matrix(path, features=clean.columns).by_sample, clean.rename_axis(None), check_exact=True)


@pytest.mark.parametrize("path", sorted(SAVED.glob("refused/*")), ids=lambda path: path.name)
def test_saved_files_to_refuse(path):
    features = pd.read_csv(SAVED / "same" / "clean.csv", index_col=0).columns
    with pytest.raises(InputError, match=f"{path.name}: .*{path.stem.split('_')[path.stem.startswith('geo') * 2]}"):
        read_matrix(path, features=features, allow_missing=False, allow_negative=False)


def test_a_characteristic_hides_the_geo_field_of_its_name(save):
    series = SERIES.replace("state", "status").replace("!Sample_title", "!Sample_status")
    assert read_matrix(save(series)).annotations["status"].tolist() == ["tumour: stage 2", "control", "control"]


def test_a_null_in_a_parquet_dictionary_is_missing(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"label": arrow.array(["case", "control", None]).dictionary_encode(), "a": [1.0, 2.0, 3.0]}
    parquet.write_table(arrow.table(columns), tmp_path / "labels.parquet")
    read = read_matrix(tmp_path / "labels.parquet", annotations=["label"])
    assert read.annotations["label"].tolist() == ["case", "control", ""]


def test_digits_typed_as_text_are_named_or_else_asked_for(tmp_path):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"sample": ["s1", "s2"], "a": [1.5, 2], "b": ["3", "4"]}).to_parquet(path := tmp_path / "text.parquet")
    assert "set aside: 'b'" in read_matrix(path).description
    assert read_matrix(path, features=["a", "b"]).by_sample["b"].tolist() == [3, 4]
