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
    case, kind, recorded_by : str
    status : {"matches", "differs", "not checked", "unreadable"}
    stages : tuple of Stage
        The comparisons made, in order. They end with the first that differs.
    note : str
        Why the case was not compared, or what may explain a difference.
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
    """The results of a check. Print it for the table."""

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
        cases = [
            {"case": result.case, "kind": result.kind, "recorded_by": result.recorded_by, "status": result.status}
            | {"stage": result.stage, **_measured(result), "note": result.note}
            | {"stages": [{"name": stage.name, **_measured(stage), "detail": stage.detail} for stage in result.stages]}
            for result in self.results
        ]
        about = {"format": "omicport check", "version": _JSON_VERSION, "omicport": version("omicport")}
        return json.dumps(about | {"exit_code": self.exit_code, "cases": cases}, indent=1) + "\n"

    def __str__(self) -> str:
        width = max((len(result.case) for result in self.results), default=0) + 2
        groups: dict[str, list[str]] = {}
        for result in self.results:
            figures = (
                f"{_figure(result.difference):>10}  {_figure(result.tolerance) if result.tolerance else 'exact':>9}"
            )
            verdict = f"DIFFERS at {result.stage}" if result.stage else result.status
            groups.setdefault(result.recorded_by, []).append(f"{'  ' + result.case:<{width}}  {figures}  {verdict}")

        lines = [f"{'Case':<{width}}  Difference  Tolerance  Result"]
        for recorded_by, rows in groups.items():
            lines += [f"Recorded by {recorded_by}" if recorded_by else "Not replayed", *rows]
        if faults := [str(result) for result in self.results if result.status != "matches"]:
            lines += ["", *faults]
        # Names come from files, and must not steer the terminal.
        printable = ("".join(c if c.isprintable() else "?" for c in line) for line in [*lines, "", self.summary])
        return "\n".join(printable)

    def __repr__(self) -> str:
        return f"<Report of {self.summary}>"


def _figure(value: float) -> str:
    return f"{value:.2g}" if math.isfinite(value) else "-"


def _measured(item: Result | Stage) -> dict[str, Any]:
    figures = {"difference": item.difference, "tolerance": item.tolerance}
    return {name: value if math.isfinite(value) else None for name, value in figures.items()}
