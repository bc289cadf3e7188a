"""Files that are damaged, or that hold more than fits."""

import gzip
import io
import struct
import subprocess
import sys
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicport import read_matrix, readers
from omicport_core import memory
from omicport_core.errors import InputError

TOO_LARGE = "needs .* GB of memory"


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 200 * 2**20)


def bomb(start, piece):
    """Gzip members may follow one another, so this unpacks to 4 GB."""
    return gzip.compress(start) + gzip.compress(piece * (2**22 // len(piece))) * 1000


@pytest.mark.usefixtures("little_memory")
@pytest.mark.parametrize(
    ("start", "piece", "message"),
    [
        (b"id" + b",a" * 999 + b"\n", b"s" + b",0" * 999 + b"\n", TOO_LARGE),
        (b"id,a\n", b"s" * 9999 + b",0\n", TOO_LARGE),
        (b"id,a\n", b"0", "past the limit"),
        (b"id,a\n", b"\n", TOO_LARGE),
        (b"!Series_title\n", b"!Sample_x" + b"\t" * 999 + b"\n", TOO_LARGE),
        (b"X\n\0\0\0\3", b"\0", TOO_LARGE),
    ],
    ids=["numbers", "ids", "one line", "blank lines", "GEO", "R"],
)
def test_compression_bombs(save, start, piece, message):
    with pytest.raises(InputError, match=message):
        read_matrix(save(bomb(start, piece)))


@pytest.mark.usefixtures("little_memory")
def test_a_compact_r_sequence():
    with pytest.raises(InputError, match=TOO_LARGE):
        read_matrix(Path(__file__).with_name("samples") / "long_sequence.rds")


@pytest.mark.usefixtures("little_memory")
@pytest.mark.usefixtures("matio")
def test_a_matlab_variable_is_sized_before_it_is_unpacked(save):
    variable = zlib.compress(struct.pack("<II", 14, 2**31) + bytes(1000))
    header = b"MATLAB 5.0".ljust(124) + b"\0\1IM"
    with pytest.raises(InputError, match=TOO_LARGE):
        read_matrix(save(header + struct.pack("<II", 15, len(variable)) + variable))


@pytest.mark.usefixtures("matio")
@pytest.mark.parametrize(
    ("sound", "damaged"),
    [((9, 32), (14, 32)), ((9, 32), (200, 32)), ((8, 6), (8, 0x806)), ((8, 1, 3), (8, 1, 2**30))],
    ids=["array for data", "unknown type", "complex flag", "count of cells"],
)
def test_a_damaged_matlab_file_does_not_reach_compiled_code(save, sound, damaged):
    from scipy.io import savemat

    savemat(content := io.BytesIO(), {"s": {"X": np.eye(2), "names": np.array(["a", "b", "c"], dtype=object)}})
    sound, damaged = (struct.pack(f"={len(words)}I", *words) for words in (sound, damaged))
    assert read_matrix(save(content.getvalue())).by_sample.shape == (2, 2)
    with pytest.raises(InputError, match="damaged"):
        read_matrix(save(content.getvalue().replace(sound, damaged)))


@pytest.mark.usefixtures("little_memory")
def test_a_sparse_matrix_is_sized_before_it_is_made_dense(tmp_path):
    anndata = pytest.importorskip("anndata")
    from scipy import sparse

    anndata.AnnData(sparse.csr_matrix((8000, 8000))).write_h5ad(tmp_path / "cells.h5ad")
    study = read_matrix(tmp_path / "cells.h5ad")
    with pytest.raises(InputError, match=TOO_LARGE):
        study.by_sample  # noqa: B018


def test_a_sheet_with_a_stray_cell_in_its_far_corner(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "table.xlsx")
    with pytest.raises(InputError, match=TOO_LARGE):
        read_matrix(tmp_path / "table.xlsx")


SOUND = [
    'Title\n"",a,b,class\ns1,1.5,2,x\n007,3,4e2,y\n',
    "gene;chr;start;s1;s2\na;1;5;1,5;NA\nb;X;7;3;4\n",
    '!Series_title\t"t"\n!Sample_characteristics_ch1\t"class: x"\t"class: y"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"s1"\t"s2"\n"a"\t1\t2\n"b"\t3\t4\n!series_matrix_table_end\n',
    "#1.3\n2\t2\t1\t1\nid\tsize\ts1\ts2\nclass\tna\tx\ty\na\t1\t1\t2\nb\t2\t3\t4\n",
]
PIECES = [
    *',;\t \n\r"#!^-+.e_019\0\ufeffµ²',
    "",
    "NA",
    "inf",
    "Total",
    "sample",
    "gene",
    "class",
    "sep=",
    "Undetermined",
]
READERS = [
    lambda path: readers.read_sample_sheet(path, ["s1"]),
    readers.read_probe_map,
    readers.read_genome,
    readers.read_gene_lists,
]
OPTIONS = {
    "samples_in": st.sampled_from(["rows", "columns"]),
    "scale": st.sampled_from(["ct", "log10"]),
    "annotations": st.just(["class"]),
    "exclude": st.sampled_from([["a"], ["s1"], ["gene"]]),
    "features": st.just(["a", "B"]),
    "id_column": st.sampled_from(["class", "s1"]),
}


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SOUND))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.sampled_from([0, 1, 2, 5, 20, 200])) :]
        )
    return text


@settings(max_examples=300)
@given(damaged(), st.fixed_dictionaries({}, optional=OPTIONS), st.sampled_from(READERS))
def test_damaged_text_gives_a_sound_study_or_a_clear_error(tmp_path_factory, text, options, read_other):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes(text.encode())
    with suppress(InputError):
        read_other(path)
    with suppress(InputError):
        study = read_matrix(path, **options)
        assert study.by_sample.size
        assert not np.isinf(study.by_sample.to_numpy()).any()
        assert all(names.is_unique and "" not in names for names in study.by_sample.axes)
        assert set(options.get("annotations", [])) <= set(study.annotations)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_damaged_files_of_each_format_end_well_under_caps(tmp_path):
    script = Path(__file__).with_name("fuzzing.py")
    run = subprocess.run([sys.executable, script, tmp_path, "25"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
