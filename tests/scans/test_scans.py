import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metafeatures import scan_attractors
from omicport import load_scan, save_scan
from omicport_core.errors import InputError

STORED = Path(__file__).with_name("version_1.scan")


@pytest.fixture(scope="module")
def scan():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(30, 40)), ["007", "NA", "TNF-α", *(f"g{row}" for row in range(27))])
    X.iloc[:24] += np.repeat(3 * rng.normal(size=(2, 40)), 12, axis=0)
    return scan_attractors(X.add_prefix("s"), alpha=4)


def rewritten(path, about=(), source=STORED, **arrays):
    with np.load(source) as archive, path.open("wb") as file:
        text = json.dumps(json.loads(archive["about"].tobytes()) | dict(about))
        np.savez(file, **{**archive, "about": np.frombuffer(text.encode(), np.uint8), **arrays})
    return path


def test_nothing_is_lost(scan, tmp_path):
    save_scan(scan, tmp_path / "a.scan")
    loaded = load_scan(tmp_path / "a.scan")
    assert len(loaded) == len(scan) == 2
    pd.testing.assert_frame_equal(loaded.seeds, scan.seeds, check_index_type=False)
    for ours, original in zip(loaded, scan, strict=True):
        for field, value in vars(original).items():
            np.testing.assert_array_equal(getattr(ours, field), value)


def test_a_scan_saved_by_the_first_version_still_opens():
    stored = load_scan(STORED)
    assert (stored.alpha, stored.genes[:3].tolist(), len(stored.samples)) == (4, ["007", "NA", "TNF-α"], 40)
    assert [attractor.seed for attractor in stored] == ["007", "g9"]
    assert set(stored[0].top_genes(12).index) == set(stored.genes[:12])


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"new\.scan.*version 3.*Upgrade"):
        load_scan(rewritten(tmp_path / "new.scan", {"version": 3, "genes": None}))


@pytest.mark.parametrize(
    "change",
    [
        {"about": {"format": "other"}},
        {"about": {"genes": ["a"]}},
        {"about": {"samples": list(range(40))}},
        {"about": {"attractors": [{}, {}]}},
        {"about": {"seeds": {"outcome": ["found"]}}},
        {"about": {"alpha": "4"}},
        {"mi": np.full((2, 30), np.nan)},
        {"mi": np.zeros((2, 30), dtype=object)},  # pickled
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, change):
    with pytest.raises(InputError, match=r"bad\.scan"):
        load_scan(rewritten(tmp_path / "bad.scan", **change))


@pytest.mark.parametrize(
    "change",
    [
        {"about": {"alpha": 5}},
        {"about": {"version": 1}},
        {"about": {"checksum": None}},
        {"about": {"added": 1}},
        {"mi": np.zeros((2, 30))},
    ],
)
def test_an_edited_file_is_refused(scan, tmp_path, change):
    save_scan(scan, tmp_path / "a.scan")
    assert len(load_scan(rewritten(tmp_path / "same.scan", source=tmp_path / "a.scan"))) == len(scan)
    with pytest.raises(InputError, match="checksum does not match"):
        load_scan(rewritten(tmp_path / "edited.scan", source=tmp_path / "a.scan", **change))


@settings(max_examples=200)
@given(st.integers(0, STORED.stat().st_size - 1), st.binary(max_size=4), st.booleans())
def test_damage_gives_an_error_or_the_same_scan(tmp_path_factory, place, patch, cut):
    whole, path = STORED.read_bytes(), tmp_path_factory.getbasetemp() / "damaged.scan"
    path.write_bytes(whole[:place] + patch + (b"" if cut else whole[place + len(patch) :]))
    try:
        loaded = load_scan(path)
    except InputError:
        return
    pd.testing.assert_frame_equal(loaded.to_frame(30), load_scan(STORED).to_frame(30), check_exact=True)


def test_mistaken_arguments(scan, tmp_path):
    with pytest.raises(InputError, match="result of scan_attractors"):
        save_scan(tmp_path / "a.scan", scan)
    with pytest.raises(InputError, match="No such file"):
        load_scan(tmp_path / "a.scan")
