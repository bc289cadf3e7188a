"""Models cross between R and Python unchanged, by R's own ``identical()``."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from conformance.r_oracle import ROracle
from involbp import fit_inv_olbp, fit_panel, score_inv_olbp
from omicport import load_model, save_model
from omicport.parity import SHIPPED_CASES
from omicport.parity.tolerances import DIRECT

NAMES = ["hsa-miR-21-5p", "NA", "007", "α β", 'a "b"\\', "names", "class", "😀", "x\ny"]

SAME_BITS = "function(a, b) identical(a, b, num.eq = FALSE, attrib.as.set = FALSE)"
BUILD = """
function(universe, order, P, type, center, scale, active, coef, intercept) structure(list(
  feature_universe = universe, order_perm = order,
  neighbor_offsets = as.integer(c(-(P / 2):-1, 1:(P / 2))), n_codes = 2^P,
  head = list(type = type, center = center, scale = scale, active = active, coef = coef, intercept = intercept),
  hp = list(neighbors = P, min_features = max(P + 1L, 4L), eps = 1e-8)), class = "inv_olbp_model")
"""


@pytest.mark.parametrize(("neighbors", "head_type"), [(2, "diag_lda"), (4, "glm"), (6, "diag_lda"), (8, "diag_lda")])
def test_ours_is_the_model_that_r_builds(r, tmp_path, neighbors, head_type):
    X = np.random.default_rng(neighbors).gamma(2, size=(12, len(NAMES)))
    model = fit_inv_olbp(X, [0, 1] * 6, hp={"neighbors": neighbors}, feature_names=NAMES)
    model = dataclasses.replace(model, head=(head := dataclasses.replace(model.head, type=head_type)))
    names = (r.StrVector(NAMES), r.StrVector(model.order_perm.tolist()))
    center, scale, coef = (r.FloatVector(values.tolist()) for values in (head.center, head.scale, head.coef))
    built = r.r(BUILD)(
        *names, neighbors, head_type, center, scale, r.BoolVector(head.active.tolist()), coef, head.intercept
    )

    save_model(model, path := str(tmp_path / "model.rds"))
    assert r.r(SAME_BITS)(r.r.readRDS(path), built)[0]
    for version in (2, 3):
        r.r.saveRDS(built, path, version=version)
        assert load_model(path) == model


def test_r_scores_and_keeps_a_model_that_remembers_its_training(r, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(30, 12))).add_prefix("f")
    model = fit_panel(X, [0, 1] * 15, threshold="youden", classes=("NA", "α β"), scale="ct")
    locked, plain = str(tmp_path / "locked.rds"), str(tmp_path / "plain.rds")
    save_model(model, locked)
    save_model(fit_inv_olbp(X, [0, 1] * 15), plain)

    in_r = r.r.readRDS(locked)
    assert r.r("function(ours, theirs) identical(ours[1:6], theirs[1:6])")(in_r, r.r.readRDS(plain))[0]
    np.testing.assert_allclose(ROracle(r).score_inv_olbp(in_r, X), score_inv_olbp(model, X), rtol=0, atol=DIRECT)
    assert r.r("function(model) model$training$threshold")(in_r)[0] == model.threshold
    r.r.saveRDS(in_r, locked)
    assert load_model(locked).training == model.training


def test_r_to_json_to_r_loses_nothing(r, tmp_path):
    original = SHIPPED_CASES / "inv_olbp/help_page_p4.rds"
    save_model(load_model(original), tmp_path / "model.json")
    save_model(load_model(tmp_path / "model.json"), tmp_path / "model.rds")
    assert r.r(SAME_BITS)(r.r.readRDS(str(original)), r.r.readRDS(str(tmp_path / "model.rds")))[0]


@pytest.mark.parametrize("options", [{"compress": "xz"}, {"compress": "bzip2"}, {"ascii": True}], ids=str)
def test_every_form_of_rds_opens(r, tmp_path, options):
    original, path = SHIPPED_CASES / "inv_olbp/help_page_p4.rds", str(tmp_path / "model.rds")
    r.r.saveRDS(r.r.readRDS(str(original)), path, **options)
    np.testing.assert_allclose(load_model(path).head.coef, load_model(original).head.coef, rtol=1e-15)


def test_loading_runs_no_code(r, tmp_path):
    original, path, trace = SHIPPED_CASES / "inv_olbp/help_page_p4.rds", tmp_path / "model.rds", tmp_path / "ran"
    r.r("""function(original, path, trace) {
      model <- readRDS(original)
      model$head$intercept <- bquote(file.create(.(trace)))
      saveRDS(model, path)
    }""")(str(original), str(path), str(trace))
    with pytest.raises(ValueError, match=r"head\.intercept must hold only numbers"):
        load_model(path)
    assert not trace.exists()
