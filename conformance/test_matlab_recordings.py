"""The shipped MATLAB recorder, run in Octave over the oracle, and ``check`` on what it saves."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest

from metafeatures import Reading, knnimpute, metafeatures
from omicport import assert_matches
from omicport.parity import check, recorder_source

pytestmark = pytest.mark.skipif(not find_spec("matio"), reason="needs the matlab extra")

rng = np.random.default_rng(1)
X = rng.normal(8, size=(30, 40))
X[:10] += 1.5 * rng.normal(size=40)
X[15:24] += 1.5 * rng.normal(size=40)
NAMES = np.array([f"gene {row}" for row in range(30)], dtype=object)
SEEDS = np.eye(30)[:, [0, 16, 1]]
GAPS = np.where(np.eye(30, 40, 20, dtype=bool), np.nan, X)


@pytest.fixture
def recorded(octave, tmp_path):
    """Record a call, after the statements in ``before`` and with those in ``after`` applied to the saved fields."""
    (tmp_path / "omicport_record.m").write_text(recorder_source("matlab"))
    path = tmp_path / "run.mat"

    def record(arguments, before="", after=""):
        edit = f"saved = load('{path}'); {after}; save('{path}', '-struct', 'saved', '-v7');" if after else ""
        call = f"omicport_record('{path}', {arguments});"
        code = f"{before}\naddpath('{tmp_path}'); returned = {call} rmpath('{tmp_path}'); {edit}"
        return path, octave(code, "returned", X=X, G=NAMES, seeds=SEEDS, gaps=GAPS)["returned"]

    return record


@pytest.mark.parametrize(
    "arguments",
    [
        "@metafeatures, X",
        "@metafeatures, X, G', 'start', 'Random', 'Rep', 4, 'ReturnUnique', false",
        "@metafeatures, X, G, 'Start', seeds, 'Alpha', 3, 'UniqueTolerance', 0.9, 'Options', []",
        "@metafeatures, X, 'Start', seeds(:, 1), 'Options', struct('MaxIter', 2, 'Display', 'off', 'Tolerance', [])",
        "@metafeatures, X, 'Options', struct('UseParallel', false)",
        "@metafeatures, X(1:12, :), 'Start', 'robust'",
        "@metafeatures, 1e6 * X, 'Start', seeds",
        "@metafeatures, X, 'Replicates', [], 'Options', struct('MaxIter', [], 'TolFun', [], 'Streams', {{}})",
        "@knnimpute, gaps",
        "@knnimpute, gaps, 2, 'Distance', 'minkowski', 'DistArgs', {3}",
        "@knnimpute, gaps, 2, 'Distance', 'seuclidean', 'DistArgs', {1:10}",
        "@knnimpute, gaps, 2, 'Distance', 'mahalanobis', 'DistArgs', {eye(10) + 0.5}",
        "@knnimpute, gaps, 2, 'DistArgs', {}, 'Weights', []",
        "@knnimpute, gaps, 3",
        "@knnimpute, gaps, 1, 'distance', 'cityblock'",
        "@knnimpute, gaps, 3, 'Median', true",
        "@knnimpute, gaps, 2, 'Weights', [2 1], 'Distance', 'minkowski', 'DistArgs', 3",
    ],
)
def test_a_recorded_call_is_reproduced(recorded, arguments):
    report = check(recorded(arguments)[0])
    assert report.exit_code == 0, str(report)
    assert "Octave" in report.results[0].recorded_by


def test_a_port_is_compared_with_its_recording(recorded):
    path, M = recorded("@metafeatures, X, G, 'Alpha', 3", before="rand('state', 1);")
    assert M.shape == (1, 40)
    assert_matches(path, metafeatures, pd.DataFrame(X, NAMES), Alpha=3)
    with pytest.raises(AssertionError, match=r"first differs at inputs: X\.rows\[0\] is 'gene 29' here"):
        assert_matches(path, metafeatures, X, NAMES[::-1], Alpha=3)
    assert_matches(recorded("@knnimpute, gaps, 3")[0], knnimpute, GAPS, k=3)


def test_a_dropped_start_is_noticed_even_if_it_looks_random(recorded):
    path, _ = recorded("@metafeatures, X, 'Start', start", before="start = rand(30, 1); start /= sum(start);")
    with pytest.raises(AssertionError, match="Start is 'random' here, and was chosen in the recording"):
        assert_matches(path, metafeatures, X)


@pytest.mark.parametrize("streams", ["stream", "{{stream}}"])
def test_random_starts_come_from_the_given_stream(recorded, tmp_path, streams):
    # Octave has no RandStream. This stand-in counts upwards.
    (tmp_path / "@Counter").mkdir()
    (tmp_path / "@Counter/Counter.m").write_text(
        "function stream = Counter(), stream = class(struct(), 'Counter'); end"
    )
    (tmp_path / "@Counter/rand.m").write_text("function x = rand(stream, p, n), x = reshape(1:p * n, p, n); end")
    before = f"addpath('{tmp_path}'); stream = Counter();"
    path, _ = recorded(f"@metafeatures, X, 'Options', struct('Streams', {streams})", before)
    assert_matches(path, metafeatures, X, Start=np.arange(1, 31) / 465)
    assert_matches(path, metafeatures, X, Options={"Streams": 1})


@pytest.mark.parametrize(
    "choices",
    [
        {"bins": 10},
        {"bins": 5, "order": 2},
        {"order": 1},
        {"scaling": "none"},
        {"scaling": "norm"},
        {"stop_on": "M"},
        {"bins": 8, "order": 4, "scaling": "max", "stop_on": "M"},
    ],
    ids=str,
)
def test_another_reading_is_found(recorded, choices):
    fields = ", ".join(f"{name!r}, {value!r}" for name, value in choices.items())
    path, _ = recorded("@metafeatures, X, 'Start', seeds", before=f"global READING; READING = struct({fields});")
    report = check(path)
    assert report.exit_code == 1
    spelled = ", ".join(f"{name}={value!r}" for name, value in choices.items())
    assert f"It is reproduced by reading=Reading({spelled})" in str(report)
    assert_matches(path, metafeatures, X, Start=SEEDS, reading=Reading(**choices))


def test_another_reading_is_found_from_every_gene(recorded):
    path, _ = recorded("@metafeatures, X(1:12, :), 'Start', 'robust'", "global READING; READING = struct('bins', 7);")
    assert "It is reproduced by reading=Reading(bins=7)" in str(check(path))


@pytest.mark.parametrize(
    ("arguments", "edit", "stage", "note"),
    [
        ("@metafeatures, X, 'Start', seeds", "W(3, 2) += 1e-6", "weights", "No other reading"),
        ("@metafeatures, X, 'Start', seeds", "M(1, 2) += 1e-6", "metagenes", "No other reading"),
        ("@metafeatures, X, 'Start', seeds", "M(2, :) = []", "uniqueness", "No other reading"),
        ("@metafeatures, X, 'Start', seeds", "GSortedInd(1:2) = [30 29]", "ranking", ""),
        ("@knnimpute, gaps", "imputed(1, 21) += 1e-9", "imputed values", ""),
    ],
)
def test_an_altered_recording_is_reproduced_by_nothing(recorded, arguments, edit, stage, note):
    [result] = check(recorded(arguments, after=f"saved.outputs.{edit}")[0]).results
    assert (result.stage, result.note[:16]) == (stage, note)


@pytest.mark.parametrize(
    ("arguments", "cause"), [("@mean, X", "not @mean"), ("@knnimpute, gaps, 1, 'Distance', @max", "function handle")]
)
def test_the_recorder_refuses_what_cannot_be_replayed(recorded, arguments, cause):
    with pytest.raises(RuntimeError, match=cause):
        recorded(arguments)
