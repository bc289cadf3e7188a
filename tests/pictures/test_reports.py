import html
import re
from base64 import b64decode
from dataclasses import replace
from importlib.metadata import version
from xml.etree import ElementTree

import matplotlib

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
    text = checked_text(scan_report(scan, expression, **RECORD), pictures=7)
    assert text.startswith("Attractor scan Found 3 sets of genes")
    assert f"led by {scan[2].top_genes(1).index[0]}," in text
    assert "Led to a new attractor 3" in text


def test_hundreds_of_attractors_are_all_listed_and_few_pictured(scan):
    text = checked_text(scan_report(replace(scan, attractors=scan.attractors * 100), **RECORD), pictures=6)
    assert "280 weaker attractors" in text
    assert text.count(f" {scan[0].strength:.2f} ") == 100


def test_no_attractors(scan):
    assert "Found no set of genes" in checked_text(scan_report(replace(scan, attractors=()), **RECORD), pictures=0)


def test_a_report_is_the_same_whatever_the_users_style(scan):
    one = replace(scan, attractors=scan.attractors[:1])
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        styled = scan_report(one)
    assert styled == scan_report(one)


def test_validation_report_opens_with_the_finding(validation):
    page = validation_report(validation, classes=("健康\x00", "<script>"), **RECORD)
    text = checked_text(page, pictures=5 if validation.external else 3)
    assert f"“<script>” from “健康\x00”? {validation.finding}" in text
    assert f"inv-olbp {validation.auc:.2f} {validation.interval[0]:.2f} to {validation.interval[1]:.2f}" in text
    assert ("Linear baseline" in text) == (validation.baseline is not None)
    assert "Random seed 4711" in text
    assert "nan" not in text.split()
