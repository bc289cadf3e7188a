"""The files of an explained scan: its report and its tables."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from metafeatures.interpretation.explanation import Explanation
from omicport.stored.scan_archive import save_scan
from omicport.writers.outputs import TABLE_SUFFIXES, Writer, is_folder, require_suffix, text_writer
from omicport.writers.scan_outputs import SCAN_SUFFIX
from omicport.writers.tables import table_writer

_IN_A_FOLDER = {
    "report": "report.html",
    "programmes": "programmes.csv",
    "associations": "associations.csv",
    "enrichment": "enrichment.csv",
}
_BY_SUFFIX = {".html": "report", SCAN_SUFFIX: "scan"} | dict.fromkeys(TABLE_SUFFIXES, "programmes")


def contents_by_path(outputs: Sequence[Path], with_enrichment: bool) -> dict[Path, str]:
    """The files that ``-o`` stands for, and what each is to hold."""
    contents: dict[Path, str] = {}
    for output in outputs:
        if is_folder(output):
            wanted = [content for content in _IN_A_FOLDER if with_enrichment or content != "enrichment"]
            contents |= {output / _IN_A_FOLDER[content]: content for content in wanted}
        else:
            require_suffix(output, tuple(_BY_SUFFIX), "the result, unless it is a folder,")
            contents[output] = _BY_SUFFIX[output.suffix.lower()]
    return contents


def writers_for(
    explanation: Explanation, contents: Mapping[Path, str], inputs: Mapping[str, object], options: Mapping[str, object]
) -> dict[Path, Writer]:
    def writer(content: str) -> Writer:
        if content == "report":
            from omicport.reports.attractor_page import explanation_page

            return text_writer(explanation_page(explanation, inputs, options))
        if content == "scan":
            return partial(save_scan, explanation.scan)
        return table_writer(explanation.to_frame() if content == "programmes" else getattr(explanation, content))

    return {path: writer(content) for path, content in contents.items()}
