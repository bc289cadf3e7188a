"""``explain``, and what ``scan``, ``consensus`` and ``project`` make of an assessment."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metafeatures import associate, project
from omicport import load_scan


@pytest.fixture
def clinical(tumours):
    """The A genes follow the subtype, and the B genes the plate and survival."""
    a_genes, b_genes = (tumours.filter(regex=f"^{module}", axis=0).mean() for module in "AB")
    sheet = {
        "subtype": np.where(a_genes > a_genes.median(), "=luminal", "basal"),
        "plate": 1 + (b_genes > b_genes.median()),
        "months": np.random.default_rng(0).exponential(np.exp(b_genes.mean() - b_genes)).round(4),
        "status": np.tile(["DOD", "DOD", "NED"], 20),
    }
    table = pd.DataFrame(sheet, tumours.columns).rename_axis("sample")
    table[::-1].to_csv("clinical.csv")
    Path("sets.gmt").write_text("LUMINAL\t-\t" + "\t".join(f"a{number}" for number in range(8)) + "\n")
    return table


@pytest.fixture
def noise():
    values = np.random.default_rng(0).normal(8, 1, (200, 12))
    pd.DataFrame(values).add_prefix("s").add_prefix("G", axis=0).rename_axis("gene").to_csv("noise.csv")


def test_explain_names_attractors_and_ties_them_to_traits(omicport, clinical, read_table):
    omicport("scan", "tumours.csv", "--no-assess", "-o", "a.scan")
    assert load_scan("a.scan").assessment is None
    known = ("--traits", "clinical.csv", "--gene-sets", "sets.gmt", "--survival", "months,status=DOD")
    said = omicport("explain", "a.scan", "tumours.csv", *known, "-o", "out", "-o", "assessed.scan").err
    assert "matches LUMINAL; goes with subtype (highest in =luminal)" in said
    assert "follows plate, so it may be technical" in said

    scan = load_scan("assessed.scan")
    expected = associate(scan, clinical, survival=("months", "status", "DOD"))
    written = read_table("out/associations.csv")
    assert written["trait"].tolist() == expected["trait"].tolist()
    np.testing.assert_array_equal(written[["effect", "fdr"]], expected[["effect", "fdr"]])
    assert "'=luminal" in written["highest"].tolist()
    assert read_table("out/enrichment.csv")["overlap"].tolist() == [8]
    assert read_table("out/programmes.csv")["credible"].tolist() == [True, True]
    assert "Kaplan–Meier" in Path("out/report.html").read_text(encoding="utf-8")
    assert omicport("explain", "a.scan", "tumours.csv", *known).out == Path("out/programmes.csv").read_text("utf-8")


def test_explain_measures_a_scan_in_another_cohort(omicport, tumours, cohort):
    omicport("scan", "tumours.csv", "-o", "a.scan")
    other = cohort(5)
    b_genes = other.index.str.startswith("B")
    other[b_genes] = np.random.default_rng(0).permuted(other[b_genes], axis=1)
    other.to_csv("other.csv")
    ending = omicport("explain", "a.scan", "other.csv")
    assert "does not hold the values that were scanned" in ending.err
    assert "do not move together in 1 of 2 signatures" in ending.err
    assert {row.core_genes[0]: row.coherent for row in ending.table.itertuples()} == {"A": True, "B": False}


def test_probes_are_shown_with_the_symbols_in_their_file(omicport, tumours):
    symbols = tumours.index.where(~tumours.index.str.startswith("B"), "---").str.replace("A", "<CD>")
    tumours.assign(**{"Gene Symbol": symbols}).to_csv("probes.csv")
    said = omicport("scan", "probes.csv", "-o", "out").err
    page = Path("out/report.html").read_text(encoding="utf-8")
    scan = load_scan("out/attractors.scan")
    first_a, first_b = sorted(each.top_genes(1).index[0] for each in scan.credible.values())
    assert f"<CD>{first_a[1:]} ({first_a})" in said
    assert f"&lt;CD&gt;{first_a[1:]} ({first_a})" in page
    assert f": {first_b}, B" in said


@pytest.mark.parametrize("option", ["--take-logs", "--normalise"])
def test_logs_of_logs_are_pointed_out(omicport, tumours, option):
    (tumours - tumours.min(axis=None)).clip(upper=16).to_csv("logs.csv")
    assert f"If they are logs, drop {option}" in omicport("scan", "logs.csv", option, "--no-assess").err


def test_scan_uses_the_annotations_in_its_file(omicport, tumours, clinical):
    tumours.T.join(clinical["subtype"]).rename_axis("sample").to_csv("annotated.csv")
    said = omicport("scan", "annotated.csv", "--samples-in", "rows", "-o", "report.html").err
    assert "goes with subtype" in said
    assert "with subtype (highest in =luminal)" in Path("report.html").read_text(encoding="utf-8")


def test_noise_has_no_credible_attractor_and_all_shows_the_rest(omicport, refused, noise):
    ending = omicport("scan", "noise.csv", "-o", "out")
    assert "none is credible" in ending.err
    assert pd.read_csv("out/attractors.csv").empty
    assert "No credible programme" in Path("out/report.html").read_text(encoding="utf-8")

    count = len(load_scan("out/attractors.scan"))
    everything = omicport("scan", "noise.csv", "--all", "--top", 1).table
    assert len(everything) == count > 10
    assert everything["reason"].str.startswith("no stronger than chance").all()
    assert len(omicport("explain", "out", "noise.csv", "--all").table) == count
    assert "--all" in refused("project", "out", "noise.csv")
    assert omicport("project", "out", "noise.csv", "--all").table.shape == (12, count)
    Path("copy.scan").write_bytes(Path("out/attractors.scan").read_bytes())
    assert omicport("consensus", "out", "copy.scan").table.empty
    assert not omicport("consensus", "out", "copy.scan", "--all").table.empty


@pytest.mark.parametrize("units", ["z-score", "rank"])
def test_project_gives_pythons_names_and_scores(omicport, tumours, units):
    omicport("scan", "tumours.csv", "-o", "a.scan")
    ending = omicport("project", "a.scan", "tumours.csv", "--units", units)
    expected = project(tumours, load_scan("a.scan"), units=units).scores.T
    assert ending.table.columns.tolist() == expected.columns.tolist()
    np.testing.assert_allclose(ending.table, expected, rtol=0, atol=1e-12)
    assert "move together in 2 of 2 signatures" in ending.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--survival months", "takes two columns"),
        ("--survival months,status", "--survival: no annotation is named 'months'"),
        ("--traits clinical.csv --survival months,status", "--survival TIME,EVENT=VALUE"),
        ("--traits clinical.csv --batch lane", "--batch: no annotation is named 'lane'"),
        ("--gene-sets probes.gmt", "--gene-sets: no set has 3 of the measured genes"),
    ],
)
def test_what_cannot_be_used_is_refused_before_the_scan(refused, clinical, options, message):
    Path("probes.gmt").write_text("SET\t-\t1_at\t2_at\t3_at\n")
    said = refused("scan", "tumours.csv", *options.split(), "-o", "out")
    assert message in said
    assert not list(Path().glob("out*"))
