"""``scan``, ``consensus`` and ``project``."""

import csv
import gzip
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metafeatures import scan_attractors
from omicport import load_scan

FOLDERS = [Path(folder) for folder in os.environ.get("OMICPORT_CASES", "").split(os.pathsep) if folder]
LOCAL_CASES = [case for folder in FOLDERS for case in folder.glob("local_scan/*.json")]


def save_as_geo(path, genes):
    """Two probes for each gene and three for none or several, with one value missing."""
    rng = np.random.default_rng(len(path))
    probes = pd.concat(
        [genes.add_suffix("_at", axis=0), genes.add_suffix("_x_at", axis=0), genes[:3].set_axis(list("pqr"))]
    )
    probes = (probes + rng.normal(0, 0.1, probes.shape)).round(3).rename(index=lambda name: f"p{name}")
    probes.iloc[4, 7] = np.nan
    accessions = "\t".join(f'"{sample}"' for sample in probes.columns)
    table = probes.rename_axis("ID_REF").to_csv(sep="\t", na_rep="null", lineterminator="\n")
    text = f'!Series_title\t"A cohort"\n!Sample_geo_accession\t{accessions}\n!series_matrix_table_begin\n{table}'
    Path(path).write_bytes(gzip.compress(f"{text}!series_matrix_table_end\n".encode()))
    rows = [f"p{gene}{ending}\tx\t{gene}" for gene in genes.index for ending in ("_at", "_x_at")]
    header = ["#ID = Probe set", "#Gene Symbol = ", "ID\tGB_ACC\tGene Symbol", "pp\tx\t", "pq\tx\tA1 /// B1", "pz\tx\t"]
    Path("GPL1.txt").write_text("\n".join(header + rows) + "\n")


def test_scan_prints_the_tidy_table(omicport, tumours, file_regression):
    ending = omicport("scan", "tumours.csv", "--top", 3)
    expected = scan_attractors(tumours).to_frame(3)
    assert ending.table["gene"].tolist() == expected["gene"].tolist()
    np.testing.assert_array_equal(ending.table[["mi", "weight"]], expected[["mi", "weight"]])
    assert os.listdir() == ["tumours.csv"]  # noqa: PTH208
    file_regression.check(ending.err, encoding="utf-8")


def test_scan_writes_all_three_files_into_a_folder(omicport, tumours, read_table):
    omicport("scan", "tumours.csv", "--alpha", 3, "--rank-based", "-o", "result")
    expected = scan_attractors(tumours, alpha=3, rank_based=True)
    np.testing.assert_array_equal(
        [each.mi for each in load_scan("result/attractors.scan")], [each.mi for each in expected]
    )
    assert len(read_table("result/attractors.csv")) == 10 * len(expected)
    assert "tumours.csv" in Path("result/report.html").read_text(encoding="utf-8")
    assert omicport("project", "result", "tumours.csv").table.shape == (60, len(expected))


def test_a_scan_that_finds_nothing_says_so(omicport, refused, tumours):
    tumours[30:].to_csv("noise.csv")
    assert "No attractor" in omicport("scan", "noise.csv", "--alpha", 12, "-o", "none").err
    assert len(load_scan("none/attractors.scan")) == 0
    assert "holds no attractor" in refused("project", "none", "tumours.csv")


def test_from_geo_downloads_to_a_consensus_and_back(omicport, cohort, file_regression):
    said = ""
    for seed, name in enumerate(("GSE1", "GSE22", "GSE333")):
        save_as_geo(f"{name}.txt.gz", cohort(seed))
        said = omicport("scan", f"{name}.txt.gz", "--probes", "GPL1.txt", "--impute", 3, "-o", f"{name}.scan").err
    scans = ("consensus", "GSE1.scan", "GSE22.scan", "GSE333.scan", "--compare", 15)
    said += omicport(*scans, "-o", "shared.gmt", "-o", "shared.csv").err
    assert omicport(*scans).out == Path("shared.csv").read_text()
    lines = [line.split("\t") for line in Path("shared.gmt").read_text().splitlines()]
    lists = {name: genes for name, _, *genes in lines}
    assert sorted("".join(gene[0] for gene in genes) for genes in lists.values()) == ["A" * 10, "B" * 10]

    (new := cohort(9).drop("A0")).to_csv("new.csv")
    projected = omicport("project", "shared.gmt", "new.csv")
    for name, genes in lists.items():
        np.testing.assert_allclose(projected.table[name], new.reindex(genes).mean(), rtol=0, atol=1e-12)
    assert omicport("project", "shared.csv", "new.csv").out == projected.out
    file_regression.check(said + projected.err, encoding="utf-8")


def test_project_takes_a_plain_list_and_counts_what_it_found(omicport, tumours):
    Path("mine.txt").write_text("A1\nA2\nZ9\n")
    ending = omicport("project", "mine.txt", "tumours.csv")
    assert ending.out.startswith("sample,mine\ns0,")
    np.testing.assert_allclose(ending.table["mine"], tumours.loc[["A1", "A2"]].mean(), rtol=0, atol=1e-12)
    assert "mine: 2 of 3, lacking 'Z9'" in ending.err


def test_a_scan_and_its_table_project_alike_however_the_table_was_saved(omicport, tumours):
    omicport("scan", "tumours.csv", "-o", "found")
    table = pd.read_csv("found/attractors.csv")
    table.sort_values(["attractor", "gene"]).to_csv("sorted.csv", sep=";", quoting=csv.QUOTE_NONNUMERIC)
    projected = omicport("project", "found", "tumours.csv", "--top", 3)
    assert omicport("project", "sorted.csv", "tumours.csv", "--top", 3).out == projected.out
    best = table["gene"][:3]
    np.testing.assert_allclose(projected.table[f"0_{best[0]}"], tumours.loc[best].mean(), rtol=0, atol=1e-12)


def test_a_ranked_list_of_ones_own_is_one_signature(omicport, refused, tumours):
    Path("mine.csv").write_text("gene,rank\nA1,1\nA2,2\n")
    table = omicport("project", "mine.csv", "tumours.csv", "--top", 1).table
    assert table.columns.tolist() == ["mine"]
    np.testing.assert_allclose(table["mine"], tumours.loc[["A1", "A2"]].mean(), rtol=0, atol=1e-12)
    Path("mine.csv").write_text("set,gene,rank\na,A1,1\nb,B1,1\n")
    assert "several sets" in refused("project", "mine.csv", "tumours.csv")
    Path("mine.csv").write_text("gene,rank\nA1,1\nA2,second\n")
    assert "the rank of 'A2'" in refused("project", "mine.csv", "tumours.csv")


@pytest.mark.parametrize("command", ["scan", "metafeatures --seeds A1", "project mine.txt"])
def test_intensities_are_pointed_out_and_their_logarithms_taken(omicport, refused, tumours, command):
    Path("mine.txt").write_text("A1\nA2\n")
    (linear := (2**tumours).round(1)).to_csv("linear.csv")
    np.log2(linear + 1).to_csv("logs.csv")
    (tumours - 8).to_csv("ratios.csv")
    assert "add --take-logs" in omicport(*command.split(), "linear.csv", status=2 * (command == "scan")).err
    assert "--take-logs" not in omicport(*command.split(), "linear.csv", "--as-is").err
    taken, given = omicport(*command.split(), "linear.csv", "--take-logs"), omicport(*command.split(), "logs.csv")
    assert taken.out == given.out
    assert "--take-logs" not in taken.err + given.err
    assert "Drop --take-logs" in refused(*command.split(), "ratios.csv", "--take-logs")


def test_local_attractors(omicport, cohort, read_table):
    (table := cohort(0)).to_csv("tumours.csv")
    chromosomes = ["chr8"] * 15 + ["chr9"] * 15 + ["chr8", "chr9"] * 15
    pd.DataFrame({"chromosome": chromosomes, "start": range(60)}, table.index).to_csv("positions.csv")
    omicport("scan", "tumours.csv", "--genome", "positions.csv", "-o", "regions.csv")
    regions = read_table("regions.csv")
    assert set(zip(regions["cytoband"], regions["gene"].str[0], strict=True)) == {("chr8", "A"), ("chr9", "B")}


def test_a_local_scan_resumes(omicport, tumours, monkeypatch):
    pd.DataFrame({"chromosome": "8", "start": range(60)}, tumours.index).to_csv("positions.csv")
    command = ("scan", "tumours.csv", "--genome", "positions.csv", "--max-iter", 200, "--top", 12)
    expected = omicport(*command).table
    with monkeypatch.context() as patch:
        patch.setattr("omicport.writers.scan_outputs.region_table", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            omicport(*command)
    resumed = omicport(*command)
    assert "holds 60 finished runs" in resumed.err
    pd.testing.assert_frame_equal(resumed.table, expected)
    assert len(expected.loc[[expected.index[0]]]) == 12


@pytest.mark.parametrize("band", ["q24.3", "8q24.3", "chr8q24.3"])
def test_a_band_names_its_chromosome_once(omicport, tumours, band):
    pd.DataFrame({"chromosome": "8", "start": range(60), "cytoband": band}, tumours.index).to_csv("positions.csv")
    assert set(omicport("scan", "tumours.csv", "--genome", "positions.csv").table["cytoband"]) == {"8q24.3"}


def test_intensities_below_the_background_are_taken_as_zero(omicport, tumours):
    (intensities := (2**tumours - 100).round(1)).to_csv("linear.csv")
    intensities.clip(lower=0).to_csv("clipped.csv")
    assert "add --take-logs" in omicport("scan", "linear.csv", status=2).err
    taken = omicport("scan", "linear.csv", "--take-logs")
    assert f"Took {np.count_nonzero(intensities < 0)} negative" in taken.err
    assert taken.out == omicport("scan", "clipped.csv", "--take-logs").out


def test_project_minds_only_the_genes_that_it_uses(omicport, refused, tumours):
    omicport("scan", "tumours.csv", "-o", "alpha2.5")
    tumours.mask((tumours.index == "N3")[:, None] & (tumours.columns == "s1")).to_csv("gap.csv")
    assert omicport("project", "alpha2.5", "gap.csv").out == omicport("project", "alpha2.5", "tumours.csv").out
    assert "only 10 genes" in omicport("project", "alpha2.5/attractors.csv", "gap.csv", "--top", 15).err
    Path("list.txt").write_text("N2\nN3\n")
    assert "--impute" in refused("project", "list.txt", "gap.csv")


@pytest.mark.parametrize("path", LOCAL_CASES, ids=lambda path: path.stem)
def test_local_attractors_are_the_recorded_ones(omicport, path):
    case, folder = json.loads(path.read_text()), path.parents[1]
    table = omicport("scan", folder / case["input"], "--genome", folder / case["genome"]).table
    found = [(rows["cytoband"].iloc[0], rows["gene"].tolist()) for _, rows in table.groupby(level=0, sort=False)]
    assert found == [(region["cytoband"], region["genes"]) for region in case["regions"]]


def test_refusals(omicport, refused, tumours, file_regression):
    tumours.add_prefix("probe_", axis=0).to_csv("probes.csv")
    omicport("scan", "tumours.csv", "-o", "genes.scan", "-o", "genes.csv")
    omicport("scan", "probes.csv", "-o", "probes.scan")
    Path("map.csv").write_text("probe,gene\n1_at,A1\n")
    errors = [
        refused(*arguments.split())
        for arguments in (
            "scan tumours.csv -o out.json",
            "scan tumours.csv -o out.scan -o ./out.scan",
            "scan tumours.csv --probes map.csv",
            "scan tumours.csv --genome map.csv -o out.scan",
            "scan tumours.csv --genome map.csv --rank-based",
            "consensus genes.scan",
            "consensus genes.scan probes.scan",
            "consensus genes.scan genes.scan",
            "consensus genes.scan genes.csv",
            "consensus genes.scan probes.scan --min-cohorts 3",
            "consensus genes.scan probes.scan -o results/",
            "project genes.scan probes.csv",
            "project tumours.csv genes.scan",
        )
    ]
    file_regression.check("".join(errors), encoding="utf-8")
