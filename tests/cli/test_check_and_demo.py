import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from omicport.parity import SHIPPED_CASES, recorder_source
from omicport.parity.tolerances import DIRECT, ITERATED


def recorded(name):
    return json.loads((SHIPPED_CASES / f"{name}.json").read_text())


@pytest.fixture
def case():
    """A folder that holds one recorded case."""
    for name in ("inv_olbp/tied_values.json", "inputs/tied_values.csv.gz"):
        (copy := Path("cases", name)).parent.mkdir(parents=True)
        shutil.copyfile(SHIPPED_CASES / name, copy)
    return Path("cases/inv_olbp/tied_values.json")


def test_check_tells_a_match_from_a_mismatch_and_from_bad_input(omicport, refused, case):
    assert "tied_values" in omicport("check", "cases", "--json", "results.json").out
    assert "tied_values" in json.dumps(json.loads(Path("results.json").read_text()))
    answers = json.loads(case.read_text())
    answers["scores"]["all"]["score"][0] += 1e-6
    case.write_text(json.dumps(answers))
    assert "scores" in omicport("check", "cases", status=1).out
    assert "absent" in refused("check", "absent")
    assert "would overwrite" in refused("check", "cases", "--json", case)
    assert "would overwrite" in refused("check", case.parent, "--json", case)


@pytest.mark.parametrize("language", ["r", "matlab"])
def test_check_prints_the_recorders(omicport, language):
    assert omicport("check", "--recorder", language).out == recorder_source(language)


def test_demo_writes_the_recorded_answers_and_its_advice_works(omicport, read_table, file_regression):
    summary = omicport("demo", "--out", "my demo").out
    scores, metagenes = read_table("my demo/scores.csv"), read_table("my demo/metagenes.csv")
    expected = recorded("inv_olbp/leukemia_lineage")["scores"]["all"]["score"]
    np.testing.assert_allclose(scores["score"], expected, rtol=0, atol=DIRECT)
    np.testing.assert_allclose(metagenes, recorded("metafeatures/myoblasts_seeds")["M"], rtol=0, atol=ITERATED)
    assert all(Path("my demo", name).stat().st_size > 10_000 for name in ("validation.html", "scan.html"))
    advice = shlex.split(re.search("omicport (score .*)", summary)[1])
    assert omicport(*advice).out == Path("my demo/scores.csv").read_text()
    file_regression.check(re.sub(r"\d\.\de[-+]\d\d", "…", summary), encoding="utf-8")


def test_demo_spares_a_model_that_is_not_its_own(refused):
    Path("model.json").write_text("precious")
    assert "'model.json'" in refused("demo", "--out", ".")
