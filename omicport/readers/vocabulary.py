"""What people call the rows and columns that are not measurements. Patterns are for ``fullmatch``."""

import re
from collections.abc import Collection, Iterable


def _names(pattern: str) -> re.Pattern[str]:
    """A space in ``pattern`` stands for whatever joins two words: "gene id", "gene_id", "Gene.ID" or "Geneid"."""
    return re.compile(pattern.replace(" ", r"[\s_.-]?"), re.IGNORECASE)


_ID = "(ids?|names?|no|nr|number|code|barcode)"
_PERSON = "(patient|subject|donor|participant)"
_FEATURE = "(gene|feature|probe|probe set|transcript|mirna|mir|protein|target|assay|hugo|hgnc|entrez|entrez gene)"

SAMPLE_IDS = _names(f"#? samples?( {_ID})?")
FEATURE_IDS = _names(f"#? {_FEATURE}s?( (stable )?({_ID}|symbols?))?|(id|hybridization) ref|symbol|ensembl.*")
PERSON_IDS = _names(f"{_PERSON}( {_ID}| #)?|mrn")
OWNER_IDS = _names(f"{PERSON_IDS.pattern}|specimen( {_ID})?|(study|case|record) id")  # which several samples may share
ANY_IDS = _names(f"{SAMPLE_IDS.pattern}|{FEATURE_IDS.pattern}|{OWNER_IDS.pattern}|#? {_ID}")
SYMBOLS = [  # the likeliest first
    _names(name)
    for name in (
        "gene symbols?",
        "(hgnc )?symbol",
        "ilmn gene",
        "gene assignment",
        "mirna id( list)?",
        "gene( name)?",
        "orf",
        "name2",  # UCSC's
    )
]
PROBES = _names(f".*probe( set)?s?( {_ID})?|id ref|(affy|agilent|illumina) .+")  # the last are BioMart's
ROW_NUMBERS = _names(r"|unnamed: 0|x|\.\.\.1|row|index|#")
COUNTER = _names(rf"{ROW_NUMBERS.pattern}|(s|sl|serial|row)? (no|nr|number)\.?")

NEVER_MEASURED = _names(
    f"(sample|specimen|{_PERSON}) {_ID}|(study|case|record) id|mrn|notes?|remarks?|comments?|description"
    "|__(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"  # HTSeq's tallies
    "|n_(unmapped|multimapping|nofeature|ambiguous)"  # STAR's
    r"|unnamed: 0(\.\d+)?|[ge]weight"  # row numbers that pandas saved twice, and Cluster's weights
)
SUMMARY = _names("(grand )?totals?:?|sum|mean|average|avg|median")
SPREAD = _names(  # genes too, unless they follow a summary
    r"min|max|range|iqr|sd|sem?|%? (cv|rsd) \(?%?\)?|std|std? dev|standard (deviation|error)|var(iance)?|n|count"
)
CHROMOSOME = _names("#?(chr|chrom|chromosome(/scaffold)?( name)?|seqnames?)")
START = _names("((gene|tx|chrom) )?start( (position|\\(bp\\)))?|pos|position")
END = _names(r"((gene|tx|chrom) )?(end|stop)( (position|\(bp\)))?")
CYTOBAND = _names("cytoband|(karyotype )?band")
STATISTIC = _names("base mean|log2? (fc|fold change)|lfc se|stat|log cpm|ave expr|(adj )?p val(ue)?|p adj|fdr")
ABOUT_FEATURES = _names(
    f"{FEATURE_IDS.pattern}|{CHROMOSOME.pattern}|strand|((gene|transcript|exon|effective|eff) )?length|width|copies"
    "|(gene % )?gc content|ncbi gene.*|locus( link)? id|(gene|tx|cds|chrom) (start|end).*|exon count"
    f"|.*detection p val(ue)?|{STATISTIC.pattern}"
)
# Names that a sample may have too: "start" may be a time point, and "B" is limma's log-odds only after its p-value.
BESIDE_A_LOCUS = _names(f"{START.pattern}|{END.pattern}|gc")
AFTER_A_STATISTIC = _names("t|b|f|lr")
QPCR_WELL = _names("well( (position|id|name))?|pos|position")
QPCR_TARGET = _names("(target|detector|assay|gene)( name)?")
QPCR_CYCLE = _names(r"(mean )?(c[tqp\u0442]|c\(t\)|crt)( mean)?")  # Applied Biosystems' t is Cyrillic
COVARIATE = _names(
    "(age|sex|gender|bmi|weight|height|batch|plate|run|site|cent(er|re)|stage|grade|class|label|group|status|outcome"
    r"|case|diagnosis|disease|condition|treatment|response|event|time|survival|follow up|dose|smok(er|ing)|year"
    r"|date|day|visit|replicate|patient|subject|donor|participant|id|index|rin|unnamed:|library size|total)"
    r"([\s_.(].*)?|.*[\s_.]date|x|y|os|pfs"
)

_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
EXCEL_DAYS = range(36_526, 51_136)  # the years 2000 to 2039
_DATE = re.compile(
    rf"\d\d?[-. /]+{_MONTH}([-. /]\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{{4}}",
    re.IGNORECASE,
)


def first_match(patterns: Iterable[re.Pattern[str]], names: Collection[str]) -> str | None:
    """The first name that fits the earliest pattern that any fits."""
    return next((name for pattern in patterns for name in filter(pattern.fullmatch, names)), None)


def dates_among(genes: list[str]) -> list[str]:
    """Excel turns MARCH1 and SEPT2 into dates, which it shows as such or as counts of days."""
    dates = list(filter(_DATE.fullmatch, genes))
    numbers = list(filter(str.isdecimal, genes))
    if 2 * len(numbers) < len(genes) and all(len(name) == 5 and int(name) in EXCEL_DAYS for name in numbers):
        dates += numbers
    return dates if len(dates) < len(genes) else []
