"""A damaged model, scan or recording gives a result or a clear error, within caps on time and memory.

``OMICPORT_FUZZ_ROUNDS`` asks for a longer run.
"""

import gzip
import json
import os
import random
import signal
import struct
import tracemalloc
import zlib
from contextlib import contextmanager
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from involbp import fit_panel, score_inv_olbp
from metafeatures import find_attractor, scan_attractors
from omicport import load_model, load_scan, record, save_model, save_scan
from omicport.parity import SHIPPED_CASES, check
from omicport_core.errors import InputError

ROUNDS = int(os.environ.get("OMICPORT_FUZZ_ROUNDS", 60))
STORED = Path(__file__).with_name("stored")
SCAN_V1 = Path(__file__).parents[1] / "scans/version_1.scan"
MOST_SECONDS, MOST_BYTES = 20, 200 * 2**20  # of processor time, which allows for compiling a kernel
ODD_WORDS = [struct.pack(order + "i", n) for order in "<>" for n in (0, 1, -1, 16, 19, 238, 255, 2**31 - 1, -(2**31))]
ODD_VALUES = [None, True, -1, 0, 3, 1e308, 10**400, float("nan"), "", "glm", [], [[]], [1, "a"], [[1], [1, 2]], {}]


pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")


@contextmanager
def capped(seed):
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"seed {seed} took over {MOST_SECONDS} s"))
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES, seed
    finally:
        tracemalloc.stop()
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def with_damaged_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 5])):
        place = chance.randrange(len(content) + 1)
        word = chance.choice(ODD_WORDS)
        length, patch = chance.choice(
            [(1, chance.randbytes(1))] * 3 + [(4, word)] * 3 + [(8, b""), (0, word), (10**9, b"")]
        )
        content[place : place + length] = patch
    return bytes(content)


def with_an_odd_field(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.2:
        return chance.choice(ODD_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    value[key] = with_an_odd_field(value[key], chance)
    return value


def with_a_damaged_member(path, chance):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if chance.random() < 0.5:
        about = with_an_odd_field(json.loads(np.load(BytesIO(members["about.npy"])).tobytes()), chance)
        member = BytesIO()
        np.save(member, np.frombuffer(json.dumps(about).encode(), np.uint8))
        members["about.npy"] = member.getvalue()
    else:
        name = chance.choice(list(members))
        header = chance.choice([128, len(members[name])])  # NumPy's, which gives the type and the shape
        members[name] = with_damaged_bytes(members[name][:header], chance) + members[name][header:]
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def damaged(path, chance):
    """Compressed data is damaged within, where its checksum cannot tell."""
    content = path.read_bytes()
    if path.suffix == ".rds":
        return with_damaged_bytes(gzip.decompress(content), chance)
    if path.suffix == ".scan":
        return with_a_damaged_member(path, chance) if chance.random() < 0.8 else with_damaged_bytes(content, chance)
    if path.suffix == ".json" and chance.random() < 0.7:
        return json.dumps(with_an_odd_field(json.loads(content), chance)).encode()
    if path.suffix == ".json":
        return with_damaged_bytes(content, chance)
    header, rest, variables = content[:128], content[128:], []
    while rest:
        end = 8 + struct.unpack("<I", rest[4:8])[0]
        variables.append(zlib.decompress(rest[8:end]))
        rest = rest[end:]
    return header + with_damaged_bytes(b"".join(variables), chance)


def survivors(load, source, path):
    """What loads of the damaged copies of ``source``. The others, which must be many, are refused by name."""
    load(source)
    refusals = []
    for seed in range(2 * ROUNDS):
        path.write_bytes(damaged(source, random.Random(seed)))
        with capped(seed):
            try:
                loaded = load(path)
            except InputError as error:
                refusals.append(str(error))
                continue
        yield loaded
    assert len(refusals) > ROUNDS
    assert all(refusal.startswith(str(path)) for refusal in refusals)


@pytest.mark.parametrize(
    "source", [STORED / "model_v1.json", SHIPPED_CASES / "inv_olbp/help_page_p4.rds"], ids=lambda path: path.name
)
def test_a_damaged_model_without_a_checksum_is_refused_or_sound(source, tmp_path):
    for model in survivors(load_model, source, tmp_path / source.name):
        names = model.feature_universe
        assert np.isfinite(score_inv_olbp(model, np.arange(len(names)), feature_names=names)).all()
        r_can_hold_it = not any("\0" in name for name in names)
        for name in ("copy.json", "copy.rds") if r_can_hold_it else ("copy.json",):
            save_model(model, tmp_path / name)
            assert load_model(tmp_path / name) == model


@pytest.mark.parametrize("suffix", [".json", ".rds"])
def test_a_damaged_model_is_refused_or_unchanged(tmp_path, suffix):
    X = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(40, 9)), columns=list("abcdefghi"))
    model, source = fit_panel(X, [0, 1] * 20), tmp_path / f"model{suffix}"
    save_model(model, source)
    assert all(loaded == model for loaded in survivors(load_model, source, tmp_path / f"damaged{suffix}"))


def test_a_damaged_scan_without_a_checksum_is_refused_or_sound(tmp_path):
    for scan in survivors(load_scan, SCAN_V1, tmp_path / "damaged.scan"):
        save_scan(scan, tmp_path / "copy.scan")
        pd.testing.assert_frame_equal(load_scan(tmp_path / "copy.scan").to_frame(), scan.to_frame(), check_exact=True)


def test_a_damaged_scan_is_refused_or_unchanged(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24, 40)) + np.repeat(3 * rng.normal(size=(2, 40)), 12, axis=0)
    source = tmp_path / "sound.scan"
    save_scan(scan_attractors(X), source)
    for scan in survivors(load_scan, source, tmp_path / "damaged.scan"):
        save_scan(scan, tmp_path / "copy.scan")
        assert (tmp_path / "copy.scan").read_bytes() == source.read_bytes()


@pytest.mark.parametrize("name", sorted(file.name for file in STORED.iterdir() if file.suffix != ".json"))
def test_a_damaged_recording_gives_a_report(name, tmp_path):
    if name.endswith(".mat") and not find_spec("matio"):
        pytest.skip("needs the matlab extra")
    path, statuses = tmp_path / name, set()
    check(STORED / name)
    for seed in range(ROUNDS):
        path.write_bytes(damaged(STORED / name, random.Random(seed)))
        with capped(seed):
            report = check(path)
        assert json.loads(report.to_json(), parse_constant=pytest.fail)["exit_code"] == report.exit_code
        assert report.summary in str(report)
        statuses.add(report.results[0].status)
    assert "unreadable" in statuses


def test_damage_to_a_recording_never_passes_for_a_regression(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(6, 8)) + 3 * rng.normal(size=8)).add_prefix("g", axis=0)
    source = tmp_path / "sound.rds"
    record(source, find_attractor, X, "g0")
    path, statuses = tmp_path / "damaged.rds", set()
    for seed in range(2 * ROUNDS):
        path.write_bytes(damaged(source, random.Random(seed)))
        with capped(seed):
            statuses.add(check(path).results[0].status)
    assert statuses - {check(source).results[0].status} == {"unreadable"}


@pytest.mark.parametrize("name", ["inv_olbp/two_samples", "head/wide", "mutual_information/shapes"])
def test_a_damaged_case_gives_a_report(copied_case, name):
    folder, statuses = copied_case(name), set()
    check(folder)
    for seed in range(ROUNDS):
        (folder / f"{name}.json").write_bytes(damaged(SHIPPED_CASES / f"{name}.json", random.Random(seed)))
        with capped(seed):
            report = check(folder)
        assert report.summary in str(report)
        statuses.add(json.loads(report.to_json(), parse_constant=pytest.fail)["cases"][0]["status"])
    assert {"unreadable", "differs"} <= statuses
