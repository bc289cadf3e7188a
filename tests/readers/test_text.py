"""Delimited text, as programs and people save it."""

import bz2
import csv
import gzip
import lzma
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicport import read_matrix
from omicport_core.errors import InputError


def plain(study, **options):
    return study.to_csv(index_label="sample", lineterminator="\n", **options)


SAVED = {
    "pandas": lambda study: study.to_csv(),
    "tabs": lambda study: plain(study, sep="\t"),
    "bars": lambda study: plain(study, sep="|"),
    "write.csv2": lambda study: study.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC),
    "write.table": lambda study: study.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "aligned": lambda study: study.to_string(),
    "tabs and decimal commas": lambda study: plain(study, sep="\t", decimal=","),
    "quoted decimal commas": lambda study: plain(study, decimal=","),
    "all quoted": lambda study: plain(study, quoting=csv.QUOTE_ALL),
    "thousands commas": lambda study: plain(study, float_format="{:,.2f}".format),
    "thousands points": lambda study: plain(study, sep=";", float_format="{:,.2f}".format).translate({44: 46, 46: 44}),
    "exponents": lambda study: plain(study, float_format="%.18E"),
    "BOM and CRLF": lambda study: plain(study).replace("\n", "\r\n").encode("utf_8_sig"),
    "old Mac": lambda study: plain(study).replace("\n", "\r"),
    "Unicode text": lambda study: plain(study, sep="\t").encode("utf_16"),
    "no last newline": lambda study: plain(study).rstrip(),
    "padded": lambda study: plain(study).replace(",", " , "),
    "sep line": lambda study: "sep=;\n" + plain(study, sep=";"),
    "title": lambda study: "Serum, plate 2\n,,,,,\n\n" + plain(study),
    "comments": lambda study: "# a, b, c, d, e, f\n#made today\n" + plain(study) + "# end\n",
    "hash in the corner": lambda study: "#" + plain(study),
    "group names above": lambda study: "Details,Values,,,,\n" + plain(study),
    "groups above": lambda study: ",early,early,late,late,late\n" + plain(study),
    "merged groups above": lambda study: ",early,,late,,other\n" + plain(study),
    "commented header": lambda study: "# " + plain(study),
    "saved twice": lambda study: study.reset_index(names="Unnamed: 0").reset_index(names="Unnamed: 0.1").to_csv(),
    "mean and spread": lambda study: plain(study) + "".join(f"{name},1,2,3,4,5\n" for name in ("Mean", "SD", "Max")),
    "blank rows": lambda study: plain(study).replace("\n", "\n\n") + ",,,,,\n",
    "trailing separators": lambda study: plain(study).replace("\n", ",\n"),
    "trailing separators below": lambda study: plain(study).replace("\n", ",\n").replace(",\n", "\n", 1),
    "blank first column": lambda study: re.sub("(?m)^(?=.)", ",", plain(study)),
    "row numbers": lambda study: study.reset_index(names="sample").to_csv(),
    "ids last": lambda study: study.assign(sample=study.index).to_csv(index=False),
    "totals": lambda study: plain(study) + "Total,1,2,3,4,5\n",
    "gzip": lambda study: gzip.compress(plain(study).encode()),
    "bzip2": lambda study: bz2.compress(plain(study).encode()),
    "xz": lambda study: lzma.compress(plain(study).encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_is_the_same_study(study, save, form):
    assert_frame_equal(read_matrix(save(SAVED[form](study))).by_sample, study, check_exact=True)


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
@pytest.mark.parametrize("word", ["Malmö", "€", "Ñ", "µl ±"])
def test_letters_survive(save, encoding, word):
    text = f"sample,a,b,site\ns1,0.5,1,x\ns2,0.25,2,x\ns3,0.75,3,{word}\n"
    assert read_matrix(save(text.encode(encoding))).annotations["site"].tolist() == ["x", "x", word]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("id;a;b\ns;1,234;5,678\n", [1.234, 5.678]),
        ("id;a;b\ns;1.234;5.678\n", [1.234, 5.678]),
        ("id;a;b\ns;1.234;5,5\n", [1234, 5.5]),
        ("id;a;b\ns;1\u00a0234,5;−2\n", [1234.5, -2]),
        ('id,a,b\ns,"1,234",0.5\n', [1234, 0.5]),
        ("id\ta\tb\ns\t1.234\t61\n", [1.234, 61]),
        ("id,a,b\ns,+.5,5.\n", [0.5, 5]),
    ],
)
def test_number_spellings(save, text, values):
    assert read_matrix(save(text)).by_sample.to_numpy().tolist() == [values]


@pytest.mark.parametrize("whole_rows", [300, 100_000])
def test_the_mark_may_show_only_far_down(save, whole_rows):
    start = "id;a;b\n" + "".join(f"s{row};0;100\n" for row in range(whole_rows)) + "y;1.234;1\n"
    assert read_matrix(save(start + "z;2,5;1\n")).by_sample["a"].tolist()[-2:] == [1234, 2.5]
    assert read_matrix(save(start + "z;2.5;1\n")).by_sample["a"].tolist()[-2:] == [1.234, 2.5]
    with pytest.raises(InputError, match=r"'1\.234' could be a decimal mark"):
        read_matrix(save(start))


@pytest.mark.parametrize("text", ['"S1"\n"g1" 5\n"g2" 6\n', ",S1\ng1,5\ng2,6\n", "Plate 2\ngene;S1\ng1;5,0\ng2;6,0\n"])
def test_a_single_sample(save, text):
    assert read_matrix(save(text), convention="columns").by_feature.to_dict() == {"S1": {"g1": 5, "g2": 6}}


def test_names_with_separators_quotes_and_formulas(save):
    study = read_matrix(save('id,"a,b","c""d",\'=1+1\n"#1\nx",1,2,3\n#2,4,5,6\n'))
    assert study.by_sample.columns.tolist() == ["a,b", 'c"d', "=1+1"]
    assert study.by_sample.index.tolist() == ["#1\nx", "#2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n\n# nothing\n", "empty"),
        ("id,a,b\n", "no rows below its header"),
        ("id,a,b\ns1,1,2\ns2,3", r"Line 3 \(row 's2'\) has 2 cells .* column 'a'.* cut off"),
        ("id,a,b\ns1,1,2\ns2,3,4,5\ns3,6,7\n", "Line 3 .* has 4 cells"),
        ('id,a,note\ns1,1,"open\ns2,3,x\n', "Line 2 has a quotation mark"),
        ("id,a,b\ns1,1,2\ns2,1_0,4\n", "row 's2', column 'a', '1_0'"),
        ('id,a,b\ns1,"1,234",2\ns2,3,4\n', "'1,234'.* decimal mark is unclear"),
        ("id;a;b\ns1;1.234;567\n", "'1.234' could be a decimal mark"),
        ("id;a;b\ns1;1.234;12\ns2;2.000;700\ns3;1.235;100\n", "'1.234' could be a decimal mark"),
        ("s1\ts2\nTP53\t1\t\nMYC\t2\t\n", "'s1' could head the first column or the second"),
        ("id,a,b\ns1,####,2\ns2,####,4\n", "row 's1', column 'a', '####'"),
        ("Xist,5,60\nActb,7,8\n", "Add a header row"),
        ("Well,Target,Sample,Cq Mean\nA1,miR-1,s1,21.5\n", "row per well"),
        ("Well,Sample,Cq,Tm\nA1,s1,21.5,80.1\nA2,s2,25,80.3\n", "does not say what each well held"),
        ("Include\tPos\tName\tCp\nTrue\tA1\tSample 1\t21.5\n", "does not say what each well held"),
        ("id\ta\ns1\t1.234\ns2\t567\n", "'1.234' could be a decimal mark"),
        ("id;a;b\ns1;1,5;2,5\ns2;3.5;4\n", "row 's2', column 'a', '3.5'"),
        ("TP53,12,0\nMYC,3,4\n", "numbers where the column names should be"),
        ("a,0.5,1.5,case\nb,2.5,3.5,control\n", "Add a header row"),
        ("0.5,1.5\n2.5,3.5\n", "Add a header row"),
        (
            "Well,Sample Name,Target Name,CT\nA1,s1,miR-1,21.5\n",
            r"row per well.*groupby\(\['Sample Name', 'Target Name",
        ),
        (b"\x89PNG\r\n\x1a\n\0\0", "format that cannot be read"),
        (gzip.compress(b"id,a\ns1,1\n", mtime=0)[:-6], "cut off"),
    ],
)
def test_faults_are_named(save, content, message):
    path = save(content)
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{message}"):
        read_matrix(path)


def test_the_line_that_converts_wells_works(save, tmp_path, monkeypatch):
    import pandas as pd

    path = save("Well,Sample,Target,Cq\nA1,s1,a,20\nA2,s1,a,22\nA3,s1,b,Undetermined\nA4,s2,a,3\nA5,s2,b,1\n")
    with pytest.raises(InputError) as error:
        read_matrix(path)
    monkeypatch.chdir(tmp_path)
    eval(str(error.value).partition("In pandas: ")[2], {"pd": pd, "wells": pd.read_csv(path)})
    assert read_matrix("ct.csv", scale="ct").by_sample.to_numpy().tolist() == [[2**-21, 0], [2**-3, 2**-1]]


@pytest.mark.parametrize("name", ["nowhere.csv", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot be opened"):
        read_matrix(tmp_path / name)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_a_pipe(study):
    read, write = os.pipe()
    os.write(write, plain(study).encode())
    os.close(write)
    assert np.array_equal(read_matrix(f"/dev/fd/{read}").by_sample, study)
    os.close(read)


def test_a_small_table_imports_nothing_heavy(study, save):
    heavy = {"numba", "scipy", "rdata", "h5py", "python_calamine", "charset_normalizer", "psutil"}
    code = f"import sys, omicport; omicport.read_matrix(sys.argv[1]); print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code, save(plain(study))], text=True).split() == []


def test_pandas_row_for_the_name_of_the_index_is_no_feature(tmp_path):
    columns = pd.MultiIndex.from_arrays([["case", "case", "control"], ["s1", "s2", "s3"]], names=["group", "sample"])
    table = pd.DataFrame([[1.5, 2, 3], [4, 5, 6]], pd.Index(["ESR1", "PGR"], name="gene"), columns)
    table.to_csv(tmp_path / "grouped.csv")
    read = read_matrix(tmp_path / "grouped.csv", samples_in="columns").by_feature
    assert read.to_dict() == table.droplevel("group", axis=1).to_dict()


@pytest.mark.parametrize("samples", [3, 6000])
def test_further_levels_of_a_pandas_header_are_annotations(tmp_path, samples):
    levels = {"sample": [f"s{number}" for number in range(samples)], "batch": np.arange(samples) % 2, "age": 50}
    columns = pd.MultiIndex.from_frame(pd.DataFrame(levels))
    table = pd.DataFrame(np.arange(2.0 * samples).reshape(2, -1), pd.Index(["ESR1", "PGR"], name="gene"), columns)
    table.to_csv(tmp_path / "levels.csv")
    study = read_matrix(tmp_path / "levels.csv")
    assert study.by_feature.to_dict() == table.droplevel(["batch", "age"], axis=1).to_dict()
    assert study.annotations["batch"].tolist()[:3] == ["0", "1", "0"]


def test_further_levels_above_samples_in_rows_are_no_samples(tmp_path):
    (tmp_path / "levels.csv").write_text("symbol,ESR1,PGR\nentrez,2099,5241\nsample,,\ns1,1.5,2\ns2,3,4\n")
    assert read_matrix(tmp_path / "levels.csv").by_sample.to_dict("list") == {"ESR1": [1.5, 3], "PGR": [2, 4]}


@pytest.mark.parametrize("rows_before", [0, 40_000])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"3\" end"', '3" end'),
        (r'"said \"no\""', 'said "no"'),
        (r'"C:\plates\"', "C:\\plates\\"),
        (r'"a\""b"', r"a\"b"),
    ],
)
def test_quotation_marks_inside_a_cell_as_r_and_as_csv_write_them(tmp_path, written, meant, rows_before):
    rows = [f'"s{number}"\t"fine"\t1.5\n' for number in range(rows_before)]
    (tmp_path / "notes.txt").write_text("".join(['"notes"\t"a"\n', *rows, f'"y"\t{written}\t2.5\n"z"\t"ok"\t3.5\n']))
    study = read_matrix(tmp_path / "notes.txt")
    assert study.annotations["notes"].tolist()[-2:] == [meant, "ok"]
    assert study.by_sample["a"].tolist()[-2:] == [2.5, 3.5]
