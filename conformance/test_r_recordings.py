"""The shipped R recorder, run over the oracle and over stand-ins for cafr, and ``check`` on what it saves."""

from pathlib import Path

import pandas as pd
import pytest

from involbp import fit_inv_olbp, score_inv_olbp
from metafeatures import find_attractor, scan_attractors
from omicport import assert_matches, record
from omicport.parity import check, recorder_source

ORACLE = Path(__file__).with_name("r") / "inv_olbp.R"
STAND_INS = ORACLE.with_name("cafr_stand_ins.R")
GENES = """
genes <- matrix(rnorm(16 * 40), 16, dimnames = list(paste0("g", 1:16), paste0("s", 1:40)))
genes[1:5, ] <- genes[1:5, ] + rep(3 * rnorm(40), each = 5)
genes[9:14, ] <- genes[9:14, ] + rep(3 * rnorm(40), each = 6)
"""
STUDY = """
set.seed(1)
X <- matrix(round(rgamma(30 * 20, 2), 1), 30, dimnames = list(paste0("s", 1:30), paste0("miR-", 1:20)))
y <- rep(0:1, 15)
"""


@pytest.fixture
def in_r(r, tmp_path):
    """Run code where the oracle, the recorder, ``X``, ``y`` and ``path`` are defined, and give ``path``."""

    def run(code):
        path = tmp_path / "run.rds"
        program = "\n".join([ORACLE.read_text(), STAND_INS.read_text(), recorder_source("r"), STUDY, GENES, code])
        r.r(f"function(path) {{\n{program}\n}}")(str(path))
        return path

    return run


@pytest.mark.parametrize(
    "code",
    [
        "stopifnot(identical(record_fit_inv_olbp(path, X, y), fit_inv_olbp(X, y)))",
        "record_fit_inv_olbp(path, X, y == 1, data.frame(site = 1:30), list(neighbors = 8, eps = 0.01))",
        "X[] <- round(X); storage.mode(X) <- 'integer'; rownames(X) <- NULL; record_fit_inv_olbp(path, X, y)",
        "model <- fit_inv_olbp(X, y); stopifnot(record_score_inv_olbp(path, model, X) == score_inv_olbp(model, X))",
        "record_score_inv_olbp(path, fit_inv_olbp(X, y), X[1, 12:1, drop = FALSE])",
        "record_score_inv_olbp(path, fit_inv_olbp(X, y), X[, 1, drop = FALSE])",
        "stopifnot(identical(record_findAttractor(path, genes, genes[2, ]), findAttractor(genes, genes[2, ])))",
        "record_findAttractor(path, genes, colMeans(genes[9:11, ]), 3, eps = 1e-6, bin = 8, so = 2, verbose = FALSE)",
        "record_findAttractor(path, vec = genes[10, ], data = genes, rankBased = TRUE)",
        "stopifnot(is.null(record_findAttractor(path, genes, genes[2, ], maxIter = 2)))",
        "stopifnot(nrow(record_attractorScanning(path, genes)) == 2)",
        "stopifnot(nrow(record_attractorScanning(path, genes[1:7, ], a = 3)) == 1)",
        "stopifnot(is.null(record_attractorScanning(path, genes[c(6:8, 15:16), ])))",
    ],
)
def test_a_recorded_call_is_reproduced(in_r, code):
    report = check(in_r(code))
    assert report.exit_code == 0, str(report)
    assert "; R " in report.results[0].recorded_by


def test_a_port_is_compared_with_its_recording(in_r):
    path = in_r("write.csv(cbind(y, X), paste0(path, '.csv')); record_fit_inv_olbp(path, X, y)")
    table = pd.read_csv(f"{path}.csv", index_col=0)
    X, y = table.drop(columns="y"), table["y"]
    assert_matches(path, fit_inv_olbp, X, y)
    with pytest.raises(AssertionError, match=r"first differs at inputs: X_train\.columns has size 21 here"):
        assert_matches(path, fit_inv_olbp, table, y)
    assert_matches(in_r("record_score_inv_olbp(path, fit_inv_olbp(X, y), X)"), score_inv_olbp, fit_inv_olbp(X, y), X)


def test_a_cafr_port_is_compared_with_its_recording(in_r):
    path = in_r("write.csv(genes, paste0(path, '.csv')); record_findAttractor(path, genes, genes['g2', ], a = 4)")
    genes = pd.read_csv(f"{path}.csv", index_col=0)
    for seed in ("g2", genes.loc["g2"]):
        assert_matches(path, find_attractor, genes, seed, alpha=4)
    with pytest.raises(AssertionError, match="first differs at inputs: seed"):
        assert_matches(path, find_attractor, genes, "g3", alpha=4)
    with pytest.raises(AssertionError, match="first differs at MI"):
        assert_matches(path, find_attractor, genes, "g2")
    assert_matches(in_r("record_attractorScanning(path, genes)"), scan_attractors, genes, method="cafr")


def test_the_recorder_refuses_unsigned_mi(in_r):
    with pytest.raises(Exception, match="negateMI = FALSE cannot be replayed"):
        in_r("record_findAttractor(path, genes, genes[2, ], negateMI = FALSE)")


@pytest.mark.parametrize(
    ("change", "stage"),
    [
        ("colMeans <- function(X) apply(X, 2, max)", "order"),
        ("sd <- function(x) sqrt(mean((x - mean(x))^2))", "centre and scale"),
        ("score <- score_inv_olbp; score_inv_olbp <- function(...) score(...) + 1e-9", "scores"),
    ],
)
def test_an_r_that_computes_otherwise_is_caught(in_r, change, stage):
    assert check(in_r(f"{change}\nrecord_fit_inv_olbp(path, X, y)")).results[0].stage == stage


def test_r_reads_a_recording_from_python(r, tmp_path):
    X = pd.DataFrame([[1, 2, 3, 4, 5], [5, 3, 4, 1, 2]], ["a", "b"], list("vwxyz"))
    record(tmp_path / "run.rds", fit_inv_olbp, X, [0, 1])
    second_row = r.r("function(path) readRDS(path)$inputs$X_train$values[2, ]")
    assert list(second_row(str(tmp_path / "run.rds"))) == [5, 3, 4, 1, 2]
