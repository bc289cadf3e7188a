"""What people call ids, and the names of lines that may hold no measurements. Each pattern tests a whole name."""

import re
from collections.abc import Callable
from typing import Any


def named(pattern: str) -> Callable[[str], Any]:
    """A space in ``pattern`` stands for whatever joins two words: "gene id", "gene_id", "Gene.ID" or "Geneid"."""
    return re.compile(pattern.replace(" ", r"[\s_.-]?"), re.IGNORECASE).fullmatch


_ID = "(ids?|names?|no|nr|number|code|barcode)"
_SAMPLE = f"#? samples?( {_ID})?"
_FEATURE = (
    "#? (gene|feature|probe|probe set|transcript|mirna|mir|protein|target|assay|hugo|hgnc|entrez|entrez gene)s?"
    f"( (stable )?({_ID}|symbols?))?|(id|hybridization) ref|symbol|ensembl.*"
)
_OTHER_ID = rf"(patient|subject|donor|participant|specimen)( {_ID})?|(study|case|record|cell) id|.+[\s_.-]id|mrn|p?id"
_ROW_NUMBERS = r"|unnamed: 0(\.\d+)?|x|\.\.\.1|row|index|#"

SAMPLE_IDS, FEATURE_IDS, ROW_NUMBERS = named(_SAMPLE), named(_FEATURE), named(_ROW_NUMBERS)
ANY_IDS = named(f"{_SAMPLE}|{_FEATURE}|{_OTHER_ID}|#? {_ID}")
COUNTER = named(rf"{_ROW_NUMBERS}|(s|sl|serial|row)? (no|nr|number)\.?")
GENE_LIKE = named(r"ens[a-z]*[gt]\d{11}.*|\d+\w*_at|ilmn_\d+|a_\d\d_p\d+|(\w{3} )?(mir|let) \d.*|actb|gapdh")

# Names of lines that describe genes or samples. The first list of each pair is plain; the second needs more evidence.
_EITHER = rf"{_OTHER_ID}|sample {_ID}|unnamed: 0(\.\d+)?|notes?|remarks?|comments?|description|[ge]weight"
NO_SAMPLE = named(
    rf"{_EITHER}|{_FEATURE}|#?(chr|chrom|chromosome.*|seqnames?)|strand|.*length|width|copies|.*gc content|ncbi gene.*"
    "|(gene|tx|cds|chrom) (start|end).*|(start|end) position|(exon|transcript) count|.*p val(ue)?|p adj|fdr"
    "|base mean|log2? (fc|fold change)|lfc se|stat|log cpm|ave expr"
)
MAYBE_NO_SAMPLE = named("start|end|stop|pos|position|gc|t|b|f|lr")
NO_FEATURE = named(
    rf"{_EITHER}|__.+|(n_)?(no feature|ambiguous|too low aqual|not aligned|alignment not unique|unmapped|multimapping)"
    r"|unassigned.*|(age|sex|gender|bmi|batch|plate|stage|grade|label|diagnosis|smoker|smoking|fov)([\s_.(].*)?"
    r"|(.*[\s_.])?date|class|group|status|outcome|library size"
)
MAYBE_NO_FEATURE = named(
    "(weight|height|run|site|cent(er|re)|case|disease|condition|treatment|response|event|time|survival|follow up|dose"
    r"|years?|days?|visit|replicate|patient|class|group|status|index|rin|total|n count|n feature)([\s_.(].*)?|y|os|pfs"
)
SUMMARY = named("(grand )?(totals?:?|sum)|mean|average|avg|median")
SPREAD = named(
    r"|min|max|range|iqr|sd|sem?|%? (cv|rsd) \(?%?\)?|std|std? dev|standard (deviation|error)|var(iance)?|n|count"
)
CONTROL = named(r"(pos|neg)[_.-][a-h]\b.*|neg (prb|probe|control).*")
CONTROL_CLASS = named("positive|negative|ligation|spike in")
UNIT = re.compile(
    r"(?<![a-z])(reads.per.million|reads?|numreads|counts?|rawcounts?|[fr]pkm|[tcr]pm|norm|normali[sz]ed|uq|unstranded"
    r"|stranded.first|stranded.second|avg.signal|signal|conf.lo|conf.hi|stderr|stdev|nbeads|detection|coverage"
    r"|scaled.estimate)(?![a-z])",
    re.IGNORECASE,
)

_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
_DATE = named(rf"\d\d?[-.\s/]+{_MONTH}([-.\s/]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{4}}")
EXCEL_DAYS = range(36_526, 51_136)  # the years 2000 to 2039


def dates_among(genes: list[str]) -> list[str]:
    """Excel turns MARCH1 and SEPT2 into dates, which it shows as such or as counts of days."""
    dates = [gene for gene in genes if (gene < "A" or "-" in gene) and _DATE(gene)]  # spares most names
    numbers = list(filter(str.isdecimal, genes))
    if 2 * len(numbers) < len(genes) and all(len(name) == 5 and int(name) in EXCEL_DAYS for name in numbers):
        dates += numbers
    return dates if len(dates) < len(genes) else []
