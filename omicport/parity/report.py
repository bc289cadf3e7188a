"""What a check found, as a table and as JSON."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal

from omicport.parity.comparison import Stage
from omicport_core.errors import counted

Status = Literal["matches", "differs", "not checked", "unreadable"]

_JSON_VERSION = 1


@dataclass(frozen=True)
class Result:
    """What became of one case.

    Attributes
    ----------
    case : str
        The name of the case, or the path of the recording.
    kind : str
        The case's folder, or the function that was recorded.
    status : {"matches", "differs", "not checked", "unreadable"}
        The verdict.
    recorded_by : str
        The program that computed the recorded answer.
    stages : tuple of Stage
        The comparisons made, in order. They end with the first that differs.
    note : str
        Why the case was not compared, or what may explain a difference.

    See Also
    --------
    Report : All the results of a check.
    """

    case: str
    kind: str
    status: Status
    recorded_by: str = ""
    stages: tuple[Stage, ...] = ()
    note: str = ""

    @classmethod
    def of(cls, case: str, kind: str, recorded_by: str, stages: Iterable[Stage]) -> "Result":
        """Follow ``stages`` to the first that differs, since the later ones build on it."""
        followed: list[Stage] = []
        for stage in stages:
            followed.append(stage)
            if not stage.matches:
                return cls(case, kind, "differs", recorded_by, tuple(followed))
        return cls(case, kind, "matches" if followed else "not checked", recorded_by, tuple(followed))

    @property
    def stage(self) -> str | None:
        """The first stage that differs."""
        return self.stages[-1].name if self.status == "differs" else None

    @property
    def difference(self) -> float:
        """The difference at ``stage``, or else the largest one. NaN if nothing was compared."""
        return self._worst.difference

    @property
    def tolerance(self) -> float:
        """What ``difference`` was held to."""
        return self._worst.tolerance

    @property
    def _worst(self) -> Stage:
        nothing = Stage("", math.nan, math.nan)
        return max(
            self.stages, key=lambda stage: (not stage.matches, stage.difference, stage.tolerance), default=nothing
        )

    def __str__(self) -> str:
        if self.status != "differs":
            return f"{self.case}: {self.status}. {self.note}".strip()
        return f"{self.case} first differs at {self.stage}: {self.stages[-1].detail}. {self.note}".strip()


@dataclass(frozen=True, repr=False)
class Report:
    """The results of a check. Print it for the table.

    Attributes
    ----------
    results : tuple of Result
        One for each case, in the order checked.

    See Also
    --------
    check : Makes one.
    """

    results: tuple[Result, ...]

    @property
    def exit_code(self) -> int:
        """2 if a case was unreadable or none was compared, 1 if one differs, and otherwise 0."""
        statuses = {result.status for result in self.results}
        if "unreadable" in statuses or not statuses & {"matches", "differs"}:
            return 2
        return int("differs" in statuses)

    @property
    def summary(self) -> str:
        counts = Counter(result.status for result in self.results)
        words: dict[Status, tuple[str, str]] = {
            "matches": ("matches", "match"),
            "differs": ("differs", "differ"),
            "unreadable": ("is unreadable", "are unreadable"),
            "not checked": ("was not checked", "were not checked"),
        }
        parts = [counted(counts[status], *forms) for status, forms in words.items() if counts[status]]
        nothing = "" if counts["matches"] or counts["differs"] else " Nothing was compared."
        return f"{counted(len(self.results), 'case')}: {', '.join(parts)}.{nothing}"

    def to_json(self) -> str:
        """Every case with its stages. A difference that has no size is null."""
        header = {"format": "omicport check", "version": _JSON_VERSION, "omicport": version("omicport")}
        cases = [_as_json(result) for result in self.results]
        return json.dumps(header | {"exit_code": self.exit_code, "cases": cases}, indent=1) + "\n"

    def __str__(self) -> str:
        width = max((len(result.case) for result in self.results), default=0) + 2
        rows_by_program: dict[str, list[str]] = {}
        for result in self.results:
            rows_by_program.setdefault(result.recorded_by, []).append(_row(result, width))

        lines = [f"{'Case':<{width}}  Difference  Tolerance  Result"]
        for recorded_by, rows in rows_by_program.items():
            lines += [f"Recorded by {recorded_by}" if recorded_by else "Not replayed", *rows]
        faults = [str(result) for result in self.results if result.status != "matches"]
        if faults:
            lines += ["", *faults]
        return "\n".join(_printable(line) for line in [*lines, "", self.summary])

    def __repr__(self) -> str:
        return f"<Report of {self.summary}>"


def _row(result: Result, width: int) -> str:
    name = f"  {result.case}"
    tolerance = _figure(result.tolerance) if result.tolerance else "exact"
    verdict = f"DIFFERS at {result.stage}" if result.stage else result.status
    return f"{name:<{width}}  {_figure(result.difference):>10}  {tolerance:>9}  {verdict}"


def _printable(line: str) -> str:
    """Names come from files, so control characters in them must not reach the terminal."""
    return "".join(character if character.isprintable() else "?" for character in line)


def _as_json(result: Result) -> dict[str, Any]:
    return {
        "case": result.case,
        "kind": result.kind,
        "recorded_by": result.recorded_by,
        "status": result.status,
        "stage": result.stage,
        **_measured(result),
        "note": result.note,
        "stages": [{"name": stage.name, **_measured(stage), "detail": stage.detail} for stage in result.stages],
    }


def _figure(value: float) -> str:
    return f"{value:.2g}" if math.isfinite(value) else "-"


def _measured(item: Result | Stage) -> dict[str, Any]:
    figures = {"difference": item.difference, "tolerance": item.tolerance}
    return {name: value if math.isfinite(value) else None for name, value in figures.items()}
