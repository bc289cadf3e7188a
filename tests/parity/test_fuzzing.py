"""A damaged model or recording gives a result or a clear error. ``OMICPORT_FUZZ_ROUNDS`` asks for a longer run."""

import gzip
import json
import os
import random
import struct
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from omicport import load_model, save_model
from omicport.parity import SHIPPED_CASES, check
from omicport_core.errors import InputError

ROUNDS = int(os.environ.get("OMICPORT_FUZZ_ROUNDS", 60))
STORED = Path(__file__).with_name("stored")
ODD_WORDS = [struct.pack(order + "i", n) for order in "<>" for n in (0, 1, -1, 16, 19, 238, 255, 2**31 - 1, -(2**31))]
ODD_VALUES = [None, True, -1, 0, 3, 1e308, 10**400, float("nan"), "", "glm", [], [[]], [1, "a"], [[1], [1, 2]], {}]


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


def damaged(path, chance):
    """Compressed data is damaged within, where its checksum cannot tell."""
    content = path.read_bytes()
    if path.suffix == ".rds":
        return with_damaged_bytes(gzip.decompress(content), chance)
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


@pytest.mark.parametrize(
    "source", [STORED / "model_v1.json", SHIPPED_CASES / "inv_olbp/help_page_p4.rds"], ids=lambda path: path.name
)
def test_a_damaged_model_is_refused_or_sound(source, tmp_path):
    path, refused = tmp_path / source.name, 0
    for seed in range(5 * ROUNDS):
        path.write_bytes(damaged(source, random.Random(seed)))
        try:
            model = load_model(path)
        except InputError as error:
            refused += str(error).startswith(f"{path}: ")
            continue
        for copy in (tmp_path / "copy.json", tmp_path / "copy.rds"):
            with suppress(InputError):  # R cannot hold every name
                save_model(model, copy)
                assert load_model(copy) == model, seed
    assert refused > ROUNDS


@pytest.mark.parametrize("name", sorted(file.name for file in STORED.iterdir() if file.suffix != ".json"))
def test_a_damaged_recording_gives_a_report(name, tmp_path):
    if name.endswith(".mat") and not find_spec("matio"):
        pytest.skip("needs the matlab extra")
    path, statuses = tmp_path / name, set()
    for seed in range(ROUNDS):
        path.write_bytes(damaged(STORED / name, random.Random(seed)))
        report = check(path)
        assert json.loads(report.to_json(), parse_constant=pytest.fail)["exit_code"] == report.exit_code
        assert report.summary in str(report)
        statuses.add(report.results[0].status)
    assert "unreadable" in statuses


@pytest.mark.parametrize("name", ["inv_olbp/two_samples", "head/wide", "mutual_information/shapes"])
def test_a_damaged_case_gives_a_report(copied_case, name):
    folder, statuses = copied_case(name), set()
    for seed in range(ROUNDS):
        (folder / f"{name}.json").write_bytes(damaged(SHIPPED_CASES / f"{name}.json", random.Random(seed)))
        report = check(folder)
        assert report.summary in str(report)
        statuses.add(json.loads(report.to_json(), parse_constant=pytest.fail)["cases"][0]["status"])
    assert {"unreadable", "differs"} <= statuses
