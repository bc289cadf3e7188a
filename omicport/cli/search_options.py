"""The options of ``omicport scan`` that say how to search."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from typer import Option

from omicport.cli.options import option
from omicport.prepare.name_lists import names_in
from omicport_core.errors import InputError

_USUAL_ALPHA = 5.0


@dataclass(frozen=True)
class Search:
    alpha: Annotated[
        str | None, option("X|adaptive", "A higher power gives smaller gene sets: 5, or adaptive for single cells.")
    ] = None
    method: Annotated[
        Literal["complete", "cafr"], Option(help="complete finds every attractor. cafr gives cafr's shorter list.")
    ] = "complete"
    seeds: Annotated[list[str] | None, option("A,B", "Start only from these genes.")] = None
    rank_based: Annotated[bool, Option("--rank-based", help="Compare ranks.")] = False
    max_iter: Annotated[int | None, option("N", "A run's iterations: 2,000, or 100 if cafr or adaptive.", min=1)] = None
    tolerance: Annotated[
        float | None, option("X", "A run has converged when its MI moves by less: 1e-7, or 3.2e-4 if adaptive.", min=0)
    ] = None
    bins: Annotated[int, option("N", "The splines in the estimate of MI.")] = 6
    order: Annotated[int, option("N", "Their order. 3 is quadratic.")] = 3

    @property
    def arguments(self) -> dict[str, Any]:
        """As ``scan_attractors`` takes them."""
        seeds = None if self.seeds is None else names_in(self.seeds)
        return vars(self) | {"seeds": seeds, "alpha": _USUAL_ALPHA if self.alpha is None else _alpha(self.alpha)}

    def suited_to(self, single_cell: bool) -> "Search":
        """With an adaptive α for single cells, unless the user chose otherwise."""
        if single_cell and self.alpha is None and self.method != "cafr":
            return replace(self, alpha="adaptive")
        return self

    @property
    def local_arguments(self) -> dict[str, Any]:
        """As ``scan_local_attractors`` takes them."""
        arguments = self.arguments
        if (arguments["alpha"], self.method, self.rank_based) != (_USUAL_ALPHA, "complete", False):
            raise InputError(
                "--genome has its own search, which tries each α. Drop --alpha, --method and --rank-based."
            )
        shared = ("seeds", "max_iter", "tolerance", "bins", "order")
        return {name: arguments[name] for name in shared if arguments[name] is not None}


def _alpha(text: str) -> float | str:
    if text.lower() == "adaptive":
        return "adaptive"
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise InputError(f"--alpha must be a number of at least 0, or adaptive, not {text!r}.")
