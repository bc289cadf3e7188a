import dataclasses
import gzip
import json
from pathlib import Path

import numpy as np
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

from involbp import fit_inv_olbp, score_inv_olbp
from omicport import load_model, save_model
from omicport.parity import SHIPPED_CASES
from omicport_core.errors import InputError

FROM_R = SHIPPED_CASES / "inv_olbp/help_page_p4.rds"
STORED = Path(__file__).with_name("stored")
SUFFIXES = pytest.mark.parametrize("suffix", [".json", ".rds"])


def fitted(names=tuple("abcdefghi"), neighbors=2):
    X = np.random.default_rng(0).gamma(2, size=(12, len(names)))
    return fit_inv_olbp(X, [0, 1] * 6, hp={"neighbors": neighbors}, feature_names=names)


@SUFFIXES
@given(
    names=st.lists(st.text(st.characters(min_codepoint=1, codec="utf-8"), min_size=1), min_size=9, unique=True),
    neighbors=st.sampled_from([2, 4, 6, 8]),
    intercept=st.floats(allow_nan=False, allow_infinity=False),
)
def test_a_model_comes_back_bit_for_bit(tmp_path_factory, suffix, names, neighbors, intercept):
    model, path = fitted(names, neighbors), tmp_path_factory.getbasetemp() / f"model{suffix}"
    model = dataclasses.replace(model, head=dataclasses.replace(model.head, type="glm", intercept=intercept))
    save_model(model, path)
    assert load_model(path) == model
    assert load_model(path).head.intercept.hex() == intercept.hex()


def test_a_model_from_r_holds_what_r_printed():
    recorded, model = json.loads(FROM_R.with_suffix(".json").read_text())["model"], load_model(FROM_R)
    assert model.order_perm.tolist() == recorded["order_perm"]
    assert model.head.coef.tolist() == recorded["head"]["coef"]


def test_version_1_still_opens():
    model = load_model(STORED / "model_v1.json")
    scores = score_inv_olbp(model, np.arange(9.0), feature_names=list("abcdefghi"))
    np.testing.assert_allclose(scores, score_inv_olbp(fitted(), np.arange(9.0), feature_names=list("abcdefghi")))


def test_the_json_is_written_as_it_was(tmp_path):
    save_model(load_model(STORED / "model_v1.json"), tmp_path / "model.json")
    assert (tmp_path / "model.json").read_text() == (STORED / "model_v2.json").read_text()


@SUFFIXES
def test_a_flipped_bit_never_changes_a_model(tmp_path, suffix):
    model, path = fitted(), tmp_path / f"model{suffix}"
    save_model(model, path)
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << place % 3  # the low bits turn a digit into another
        path.write_bytes(damaged)
        try:
            loaded = load_model(path)
        except InputError:
            refused += 1
        else:
            assert loaded == model, place
    assert refused > 0.9 * len(whole)


@pytest.mark.parametrize("change", [{"version": 1}, {"checksum": None}, {"n_codes": 5}, {"added": 1}], ids=str)
def test_an_edited_model_is_refused(tmp_path, change):
    edited = json.loads((STORED / "model_v2.json").read_text()) | change
    (tmp_path / "model.json").write_text(json.dumps(edited))
    with pytest.raises(InputError, match="checksum does not match"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_again_by_an_editor_opens(tmp_path, encoding):
    (tmp_path / "model.txt").write_text((STORED / "model_v2.json").read_text(), encoding, newline="\r\n")
    assert load_model(tmp_path / "model.txt") == load_model(STORED / "model_v1.json")


@SUFFIXES
def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch, suffix):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    save_model(fitted(), path := tmp_path / f"model{suffix}")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_model(fitted(neighbors=4), path)
    assert (list(tmp_path.iterdir()), load_model(path)) == ([path], fitted())


def test_refusals(tmp_path, monkeypatch, file_regression):
    sound = json.loads((STORED / "model_v1.json").read_text())
    head = sound["head"]
    documents = {
        "newer.json": sound | {"version": 3},
        "version_0.json": sound | {"version": 0},
        "other.json": {"format": "omicport scan"},
        "no_head.json": sound | {"head": None},
        "short_head.json": sound | {"head": head | {"coef": head["coef"][1:]}},
        "nan.json": sound | {"head": head | {"intercept": float("nan")}},
        "text.json": sound | {"head": head | {"center": ["0.25"] * 4}},
        "zero_scale.json": sound | {"head": head | {"scale": [0] * 4}},
        "other_names.json": sound | {"order_perm": list("rstuvwxyz")},
        "numbered_names.json": sound | {"order_perm": list(range(9))},
        "other_neighbors.json": sound | {"hp": sound["hp"] | {"neighbors": 4}},
    }
    contents = {name: json.dumps(document).encode() for name, document in documents.items()} | {
        "empty.json": b"",
        "cut_off.json": b'{"format": "omi',
        "table.csv": b"sample,a,b\ns1,1,2\n",
        "pickled.rds": b"cos\ngetcwd\n(tR.",
        "cut_off.rds": FROM_R.read_bytes()[:400],
    }
    monkeypatch.chdir(tmp_path)
    for name, content in contents.items():
        Path(name).write_bytes(content)
    rdata.write_rds("matrix.rds", np.eye(2))

    messages = []
    for name in [*contents, "matrix.rds", "missing.json"]:
        with pytest.raises(InputError) as refusal:
            load_model(name)
        messages.append(str(refusal.value))
    for model, name in [(fitted(), "model.pkl"), ({}, "model.json"), (fitted([*"abcd", "e\0f"]), "model.rds")]:
        with pytest.raises(InputError) as refusal:
            save_model(model, name)
        messages.append(str(refusal.value))
        assert not Path(name).exists()
    file_regression.check("\n".join(messages) + "\n", encoding="utf-8")


def test_an_uncompressed_rds_opens(tmp_path):
    (tmp_path / "plain.rds").write_bytes(gzip.decompress(FROM_R.read_bytes()))
    assert load_model(tmp_path / "plain.rds") == load_model(FROM_R)
