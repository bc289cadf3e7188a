import html
import re
from base64 import b64decode
from dataclasses import replace
from importlib.metadata import version
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd

from omicport.reports import scan_report, validation_report

RECORD = {"inputs": {"<script>": "<script>a&b.csv"}, "options": {"impute": 3}}


def checked_text(page, pictures):
    """The page's words, once it is known to hold no script, to need no other file and to record its making."""
    assert "<script" not in page
    sources = re.findall(r'(?:src|href)="([^#][^"]*)"', page)
    assert len(sources) == pictures
    for source in sources:
        svg = ElementTree.fromstring(b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True))
        assert svg.find(".//{*}script") is None
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])).split())
    assert "<script> <script>a&b.csv" in text
    assert text.endswith(f"impute 3 Version omicport {version('omicport')}")
    return text


def test_scan_report_opens_with_the_strongest(scan, expression):
    text = checked_text(scan_report(scan, expression, **RECORD), pictures=4)
    assert text.startswith("Attractor scan of 36 genes in 80 samples 3 credible programmes among 3 attractors")
    assert f"led by {scan[0].top_genes(1).index[0]}," in text
    assert "Led to a new attractor 3" in text


def test_scan_report_says_what_programmes_are_and_what_they_go_with(scan, expression):
    traits = {
        "<script>$^$ plate": np.where(scan[1].metagene > 0, "<script>", "$^$"),
        "age": scan[2].metagene.round(1),
        "months": np.random.default_rng(0).exponential(np.exp(-scan[0].metagene / 4)),
        "died": np.arange(80) % 4 > 0,
    }
    sets = {"<script> cells": scan[2].top_genes(8).index}
    page = scan_report(
        scan, expression, traits=pd.DataFrame(traits), gene_sets=sets, survival=("months", "died"), **RECORD
    )
    finding = checked_text(page, pictures=8).partition("No. Best match")[0]
    assert "<script> cells with age (rises)" in finding
    assert "with <script>$^$ plate (highest in <script>)" in finding
    assert "with survival (shorter)" in finding
    assert "1 programme follows a batch" in finding


def test_scan_report_of_another_cohort_tells_which_programmes_hold(scan, expression):
    other = expression.iloc[1:, :50].copy()
    other.loc[scan[0].top_genes(12).index] = np.random.default_rng(1).normal(size=(12, 50))
    text = checked_text(scan_report(scan, other, **RECORD), pictures=4)
    assert "another table, of 50 samples. The genes of 2 of 3 still move together" in text


def test_hundreds_of_attractors_are_all_listed_and_few_pictured(scan, expression):
    many = replace(scan, attractors=scan.attractors * 100)
    text = checked_text(scan_report(many, **RECORD), pictures=7)
    assert "300 attractors, not yet told from chance" in text
    assert "280 weaker programmes" in text
    text = checked_text(scan_report(many, expression, **RECORD), pictures=4)
    assert "3 credible programmes among 300 attractors" in text
    assert text.count("an echo: repeats attractor") == 297


def test_no_attractors(scan):
    assert "Found no set of genes" in checked_text(scan_report(replace(scan, attractors=()), **RECORD), pictures=0)


def test_a_report_is_the_same_whatever_the_users_style(scan):
    one = replace(scan, attractors=scan.attractors[:1])
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        styled = scan_report(one)
    assert styled == scan_report(one)


def test_validation_report_opens_with_the_finding(validation):
    page = validation_report(validation, classes=("健康\x00", "<script>"), **RECORD)
    text = checked_text(page, pictures=9 if validation.external else 5)
    assert f"“<script>” from “健康\x00”? {validation.finding}" in text
    assert f"AUC {validation.auc:.2f} ({validation.interval[0]:.2f} to {validation.interval[1]:.2f})" in text
    assert ("Linear baseline" in text) == (validation.baseline is not None)
    assert "Random seed 4711" in text
    assert "nan" not in text.split()
