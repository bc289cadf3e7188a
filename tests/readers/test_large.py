"""Files large enough to be read in blocks, which must come out exactly as Python's float and csv read them."""

import csv
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicport import read_matrix
from omicport_core.errors import InputError


@pytest.fixture(scope="module")
def large():
    generator = np.random.default_rng(1)
    values = generator.normal(size=(1500, 40)) * 10.0 ** generator.integers(-8, 8, (1500, 40))
    values[generator.random(values.shape) < 0.02] = np.nan
    return pd.DataFrame(values, [f"{row:05}" for row in range(1500)], [f"g{column}" for column in range(40)])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": "\t", "na_rep": "n/a", "lineterminator": "\r\n"},
        {"sep": ";", "decimal": ",", "na_rep": "NA"},
        {"quoting": csv.QUOTE_ALL},
        {"sep": " ", "na_rep": "NaN", "index_label": False, "float_format": "%.18e"},
    ],
)
def test_values_and_notes_are_exact(large, save, options):
    table = large.copy()
    table.insert(7, "site", ["Łódź", "a, b; c"] * 750)
    table.insert(20, "patient", table.index[::-1])
    table.loc["00900", "site"] = 'two\n"lines"'
    study = read_matrix(save(table.to_csv(**options), "table.gz"), annotations=["patient"])
    assert_frame_equal(study.by_sample, large, check_exact=True)
    assert_frame_equal(study.annotations, table[["site", "patient"]])


def test_rows_longer_than_a_chunk(large, save):
    wide = pd.DataFrame(large.to_numpy().reshape(4, -1), list("abcd")).add_prefix("g")
    assert_frame_equal(read_matrix(save("Title\n" + wide.to_csv())).by_sample, wide, check_exact=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cells: cells[:-1], r"Line 1,002 \(row '01000'\) has 40 cells"),
        (lambda cells: [*cells, "1"], "Line 1,002 .* has 42 cells"),
        (lambda cells: [*cells[:-1], "1.5x"], "row '01000', column 'g39', '1.5x'"),
        (lambda cells: [*cells[:-1], "1e999"], "infinite .*row '01000', column 'g39'"),
    ],
)
def test_faults_far_down_are_placed(large, save, change, message):
    lines = large.to_csv().splitlines()
    lines[1001] = ",".join(change(lines[1001].split(",")))
    with pytest.raises(InputError, match=message):
        read_matrix(save("\n".join(lines)))


def test_rounding_is_correct_next_to_ties(save):
    doubles = np.random.default_rng(2).lognormal(0, 30, 5000)
    ties = [(Decimal(value) + Decimal(np.nextafter(value, np.inf))) / 2 for value in doubles]
    cells = [f"{tie:.{digits}e}" for tie in ties for digits in (15, 16, 17, 18, 25)]
    text = "gene,s1\n" + "".join(f"g{row},{cell}\n" for row, cell in enumerate(cells))
    assert read_matrix(save(text)).by_sample.loc["s1"].tolist() == list(map(float, cells))
