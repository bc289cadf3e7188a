"""Sample sheets, probe maps, gene positions and gene lists."""

import pytest

from omicport.readers import read_gene_lists, read_genome, read_names, read_probe_map, read_sample_sheet
from omicport_core.errors import InputError, OmicportWarning

PLATFORM = """^PLATFORM = GPL1
!Platform_title = An array
#ID = Probe
#Gene Symbol = Symbols
!platform_table_begin
ID\tGene Title\tGene Symbol\tOntology
1007_s_at\t"odd" title\tDDR1 /// MIR4640\t1, 2, 3
1053_at\tfactor\tRFC2\t
117_at\t\t---
121_at\t\tPAX8 /// PAX8\t
!platform_table_end
"""


def test_a_sample_sheet_is_matched_by_id(save):
    path = save("Clinic\n\n;state;tube\n1;control;X010\n2;NA;NA.\n3;case;X007\n4;other;X1\n5;other;X1\n")
    assert read_sample_sheet(path, ["007", "NA", "010"])["state"].to_dict() == {
        "007": "case",
        "NA": "",
        "010": "control",
    }


@pytest.mark.parametrize("header", [",id", "No,Sample ID", "S.No.,id", "id,sample", "rank,patient"])
def test_row_numbers_are_not_taken_for_ids(save, header):
    assert read_sample_sheet(save(f"{header},y\n1,2,b\n2,1,a\n"), ["1", "2"])["y"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",sample,y\n1,3,a\n2,1,b\n3,22,b\n", "lacks 1 of the 3 samples: '2'"),
        ("id,sample,y\n1,3,a\n2,1,b\n3,22,b\n", "lacks 1 of the 3 samples: '2'"),
        (",sample,y\n1,003,a\n2,001,b\n3,002,b\n", "column 'sample' has '003'"),
        (",MRN,y\n1,1003,a\n2,1001,b\n3,1002,b\n", "in a column called 'sample'"),
        ("No,y,run_order\n1,a,3\n2,b,1\n3,b,2\n", "'No' and 'run_order' both hold"),
        ("No,tube,y\n1,3,a\n2,1,b\n3,22,b\n", "'No' and 'tube' both hold"),
        ("tube,rank,y\n2,3,a\n3,1,b\n1,2,b\n", "'tube' and 'rank' both hold"),
    ],
)
def test_numbers_that_may_not_be_the_ids_pair_nothing(save, text, message):
    with pytest.raises(InputError, match=message):
        read_sample_sheet(save(text), ["1", "2", "3"])


@pytest.mark.parametrize("first", ["", "No", "tube"])
def test_row_numbers_serve_where_no_other_column_could(save, first):
    path = save(f"{first},y,rin,patient\n1,a,7.1,1\n2,b,8.2,1\n3,b,9.3,2\n")
    assert read_sample_sheet(path, ["3", "1", "2"])["y"].tolist() == ["b", "a", "b"]


def test_a_platform_table(save):
    probes = read_probe_map(save(PLATFORM, "GPL1.annot.gz"))
    assert probes.genes.to_dict() == {"1053_at": "RFC2", "121_at": "PAX8"}
    assert (*probes.without_gene, *probes.with_several) == ("117_at", "1007_s_at")


@pytest.mark.parametrize(
    "text",
    [
        "01,A\n02,B\n02,C\n03,NA\n",
        "ensembl_gene_id,hgnc_symbol,affy_hg_u133a\nE1,A,01\nE2,B,02\nE3,C,02\nE4,,03\n",
        "probe\tgene\n01\tA\n02\tB;C\n03\t\n",
        '"","PROBEID","SYMBOL"\n"1","01","A"\n"2","02","B"\n"3","02","C"\n"4","03",NA\n',
        "ID,x,gene_assignment\n01,1,NM_1 // A // a /// NM_2 // A // a\n02,1,N // B // b /// N // C // c\n03,1,---\n",
    ],
)
def test_probe_maps(save, text):
    probes = read_probe_map(save(text))
    assert (probes.genes.to_dict(), *probes.without_gene, *probes.with_several) == ({"01": "A"}, "03", "02")


def test_a_probe_whose_gene_became_a_date_is_dropped(save):
    with pytest.warns(OmicportWarning, match="'1-Mar'"):
        probes = read_probe_map(save("ID,gene\n1,TP53\n2,1-Mar\n"))
    assert (probes.genes.to_dict(), *probes.without_gene) == ({"1": "TP53"}, "2")


def test_gene_positions(save):
    text = "Gene stable ID\tChromosome/scaffold name\tGene start (bp)\tKaryotype band\tGene name\n"
    text += "E1\t8\t1,500\tq24\tMYC\nE2\tX\t7\t\tAR\nE3\t1\t9\t\t\n"
    assert read_genome(save(text)).to_dict("index") == {
        "MYC": {"chromosome": "8", "start": 1500, "cytoband": "q24"},
        "AR": {"chromosome": "X", "start": 7, "cytoband": ""},
    }


def test_a_gene_in_several_places_keeps_the_main_one(save):
    text = "gene,chr,start,end\nA,chr6_alt,1,2\nB,chrY,3,4\nA,chr6,5,6\nB,chrX,7,8\nA,chr6,9,9\n"
    assert read_genome(save(text)).to_numpy().tolist() == [["chr6", 5, 6], ["chrX", 7, 8]]


def test_gene_lists(save):
    assert read_gene_lists(save("mes\tna\tA\tB\tA\t\n\ncin\t\tC\n", "sets.gmt")) == {"mes": ["A", "B"], "cin": ["C"]}
    assert read_gene_lists(save("gene\nA\nNA\n", "mine.txt")) == {"mine": ["A", "NA"]}
    assert read_names(save("\ufeffA, B,007\r\n")) == ["A", "B", "007"]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (lambda path: read_sample_sheet(path, ["007", "b"]), "id,y\n7,1\nb,0\n", "lacks 1 of the 2 samples: '007'"),
        (lambda path: read_sample_sheet(path, ["a"]), "id,y\na,1\na,0\n", "more than one row for 'a'"),
        (read_probe_map, "ID,GB_ACC,SPOT\n1,NM_1,x\n", "None of its columns"),
        (read_probe_map, PLATFORM.partition("121_at")[0], "cut off"),
        (read_genome, "gene,start\nA,1\n", "gene, chromosome and start"),
        (read_genome, "gene,chr,start\nA,1,far\n", "Row 'A', column 'start' holds 'far'"),
        (read_names, "A,1\nB,2\n", "one name on each line"),
    ],
)
def test_faults_are_named(save, read, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "symbol,probe\nA,p1\n",
        "Gene stable ID,Gene name,AFFY HG U133A probe\nE1,A,p1\n",
        "entrez,probe_id,symbol\n7157,p1,A\n",
        "ID,Probe_Id,Symbol\np1,other,A\n",
    ],
)
def test_probes_are_found_by_their_heading(save, text):
    assert read_probe_map(save(text)).genes.to_dict() == {"p1": "A"}


@pytest.mark.parametrize(
    "text",
    [
        '"","ensembl_gene_id","chromosome_name","start_position"\n"1","A","1",1e+05\n',
        "#bin\tname\tchrom\ttxStart\tname2\n585\tNM_1\t1\t100000\tA\n",
        "gene;chr;start\nA;1;100.000\n",
        "chrom\tstart\tstrand\tname\n1\t100000\t+\tA\n",
    ],
)
def test_positions_belong_to_the_genes(save, text):
    assert read_genome(save(text))["start"].to_dict() == {"A": 100_000}


def test_a_list_named_twice(save):
    with pytest.raises(InputError, match="duplicate list names"):
        read_gene_lists(save("a\tna\tA\na\tna\tB\n", "sets.gmt"))


def test_lists_side_by_side_are_no_gmt_file(save):
    with pytest.raises(InputError, match="one name on each line"):
        read_gene_lists(save("one\ttwo\tthree\nA\tB\tC\n", "lists.txt"))


@pytest.mark.parametrize("heading", ['"x"', "sample"])
def test_the_heading_of_a_list_is_no_name(save, heading):
    assert read_names(save(f'{heading}\n"A"\n"B"\n')) == ["A", "B"]
