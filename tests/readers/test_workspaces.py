"""Files saved by R and Octave. The scripts that wrote them lie beside them."""

import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.io import savemat

from omicport import read_matrix
from omicport.readers import read_gene_lists, read_genome
from omicport.readers.formats.matlab import load_mat
from omicport.readers.formats.r import load_r
from omicport_core.errors import InputError

SAMPLES = Path(__file__).with_name("samples")
FROM_R = pd.DataFrame([[1.5, np.nan, 5.0], [2, 4, 6]], ["007", "NA"], ["miR-1", "miR-2", "µ"])
FROM_OCTAVE = FROM_R.set_axis(["miR-1", "miR-2", "let-7a"], axis=1).assign(**{"miR-2": [np.nan, 5], "let-7a": [4.0, 6]})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("matrix.rds", {}),
        ("ascii.rds", {}),
        ("frame.rds", {}),
        ("expression_set.rds", {}),
        ("bioconductor.RData", {"select": "set"}),
        ("text_matrix.rds", {"annotations": ["class"]}),
        ("workspace.RData", {"select": "frame"}),
        ("workspace.RData", {"select": "study.counts"}),
    ],
)
def test_r_objects(name, options):
    assert_frame_equal(read_matrix(SAMPLES / name, **options).by_sample, FROM_R)


def test_factors_flags_and_dates_are_annotations():
    assert read_matrix(SAMPLES / "frame.rds").annotations.to_dict("list") == {
        "class": ["case", ""],
        "batch": ["10", "20"],
        "sick": ["TRUE", ""],
        "drawn": ["2024-03-01", ""],
    }


def test_an_expression_set_brings_its_annotations():
    read = read_matrix(SAMPLES / "expression_set.rds", id_column="symbol")
    assert read.annotations["class"].to_dict() == {"007": "case", "NA": "control"}
    assert read.by_feature.index.tolist() == ["A", "B", "C"]


def test_a_summarized_experiment_is_read():
    assert_frame_equal(read_matrix(SAMPLES / "bioconductor.RData", select="experiment").by_sample, FROM_R)


def test_a_matrix_without_names():
    expected = pd.DataFrame([[1, 3], [np.nan, 4]], ["1", "2"], ["Var1", "Var2"], dtype=float)
    assert_frame_equal(read_matrix(SAMPLES / "bare.rds").by_sample, expected)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("workspace.RData", "'frame', 'study.counts'.*select="),
        ("duplicates.rds", "duplicate feature names.*'miR-1'"),
        ("bioconductor.RData", "'set', 'experiment', 'frame'.*select="),
    ],
)
def test_r_refusals(name, message):
    with pytest.raises(InputError, match=message):
        read_matrix(SAMPLES / name)


@pytest.mark.usefixtures("matio")
def test_a_matlab_matrix_finds_its_names():
    read = read_matrix(SAMPLES / "workspace.mat", annotations=["y"])
    assert_frame_equal(read.by_sample, FROM_OCTAVE)
    assert read.annotations.to_dict("list") == {"group": ["case", "case"], "y": ["1", "0"]}


@pytest.mark.usefixtures("matio")
def test_a_sparse_matrix_in_a_struct():
    with pytest.raises(InputError, match=r"'data\.values', 'other'"):
        read_matrix(SAMPLES / "struct.mat")
    read = read_matrix(SAMPLES / "struct.mat", select="data.values")
    assert_frame_equal(read.by_sample, FROM_OCTAVE.set_axis(["1", "2"]))


@pytest.mark.usefixtures("matio")
def test_names_beside_a_square_matrix_are_ambiguous():
    with pytest.raises(InputError, match=r"square.*'geneNames'"):
        read_matrix(SAMPLES / "square.mat")


@pytest.mark.parametrize("version", ["v7", "v7.3"])
@pytest.mark.parametrize("form", ["strings", "table"])
def test_matlab_strings_and_tables(matio, study, tmp_path, version, form):
    genes, samples = (
        np.array(names.tolist(), np.dtypes.StringDType())[:, None] for names in (study.columns, study.index)
    )
    variables = {"X": study.T.to_numpy(), "genes": genes, "samples": samples}
    if form == "table":
        variables = {"T": study.reset_index(names="sample").astype({"sample": "string"})}
    matio.save_to_mat(path := str(tmp_path / "study.mat"), variables, version=version)
    assert_frame_equal(read_matrix(path).by_sample, study)


@pytest.mark.usefixtures("matio")
def test_a_long_compressed_cell_array(tmp_path):
    from scipy.io import savemat

    genes = np.array([f"gene{number}" for number in range(500)], dtype=object)
    savemat(tmp_path / "study.mat", {"X": np.ones((500, 3)), "genes": genes}, do_compression=True)
    assert read_matrix(tmp_path / "study.mat").by_feature.index.tolist() == genes.tolist()


@pytest.mark.parametrize(("name", "load"), [("frame.rds", load_r), ("ascii.rds", load_r), ("workspace.mat", load_mat)])
def test_a_cut_off_file_is_named(request, save, name, load):
    if load is load_mat:
        request.getfixturevalue("matio")
    content = (SAMPLES / name).read_bytes()
    assert len(load(SAMPLES / name))
    with pytest.raises(InputError, match=f"{name}: .*cut off"):
        load(save(content[:-20], name))


@pytest.mark.usefixtures("matio")
def test_reading_leaves_the_options_of_pandas_alone():
    code = (
        "import sys, pandas, omicport; before = pandas.options.future.infer_string; "
        "omicport.read_matrix(sys.argv[1]); sys.exit(pandas.options.future.infer_string != before)"
    )
    assert subprocess.call([sys.executable, "-c", code, SAMPLES / "workspace.mat"]) == 0


def cell_array(*items):
    cells = np.empty((len(items), 1), dtype=object)
    for row, item in enumerate(items):
        cells[row, 0] = item
    return cells


@pytest.mark.usefixtures("matio")
def test_a_structs_matrix_goes_with_its_own_fields(tmp_path):
    first = {"X": np.ones((3, 2)), "y": [[1], [0], [1]]}
    second = {"X": np.ones((3, 2)), "samples": cell_array("p", "q", "r")}
    savemat(path := tmp_path / "studies.mat", {"a": first, "b": second, "y": [[1], [1], [0]]})
    assert read_matrix(path, select="a.X", annotations=["y"]).annotations["y"].to_dict() == {
        "1": "1",
        "2": "0",
        "3": "1",
    }


@pytest.mark.usefixtures("matio")
@pytest.mark.parametrize(
    "genes",
    [cell_array(cell_array("G1"), cell_array("G2")), np.array([("G1",), ("G2",)], [("name", object)])],
    ids=["cells in cells", "struct array"],
)
def test_names_in_nested_arrays(tmp_path, genes):
    savemat(path := tmp_path / "nested.mat", {"X": np.ones((3, 2)), "genes": genes})
    assert read_matrix(path).by_sample.columns.tolist() == ["G1", "G2"]


def test_names_that_r_stored_as_numbers_are_spelled_as_r_spells_them():
    assert b"deferred_string" in gzip.decompress((SAMPLES / "deferred.rds").read_bytes())
    values = read_matrix(SAMPLES / "deferred.rds", samples_in="rows").by_sample
    assert [*values.index, *values.columns] == (SAMPLES / "deferred.txt").read_text().split()


@pytest.mark.parametrize(("name", "label"), [("beside.rds", "y"), ("dge_list.rds", "group")])
def test_labels_beside_a_matrix_follow_their_names(name, label):
    study = read_matrix(SAMPLES / name, annotations=[label])
    assert study.annotations[label].to_dict() == {"a": "well", "b": "well", "c": "ill"}
    assert study.by_feature.loc["g1"].tolist() == [5, 2, 0]


def test_a_sparse_r_matrix_stays_sparse():
    study = read_matrix(SAMPLES / "sparse.rds")
    assert study.matrix.is_sparse
    assert study.by_feature.loc["g3"].to_dict() == {"a": 9, "b": 7, "c": 3}


def test_signatures_and_positions_from_r():
    assert read_gene_lists(SAMPLES / "signatures.rds") == {"mitotic": ["CDK1", "TOP2A"], "immune": ["CD53", "PTPRC"]}
    assert read_genome(SAMPLES / "positions.rds")["start"].to_dict() == {"MYC": 100_000, "PVT1": 200_000}
