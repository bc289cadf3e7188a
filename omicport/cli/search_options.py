"""The options of ``omicport scan`` that say how to search."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Option

from omicport.cli import options
from omicport.cli.options import option
from omicport.prepare.name_lists import names_in
from omicport_core.errors import InputError


@dataclass(frozen=True)
class Search:
    alpha: options.Alpha = 5.0
    method: Annotated[
        Literal["complete", "cafr"], Option(help="complete finds every attractor. cafr gives cafr's shorter list.")
    ] = "complete"
    seeds: Annotated[list[str] | None, option("A,B", "Start only from these genes.")] = None
    rank_based: Annotated[bool, Option("--rank-based", help="Compare ranks.")] = False
    max_iter: Annotated[int | None, option("N", "A run's iterations: 2,000, or 100 for cafr's method.", min=1)] = None
    tolerance: Annotated[float, option("X", "A run has converged when its MI moves by less.", min=0)] = 1e-7
    bins: Annotated[int, option("N", "The splines in the estimate of MI.")] = 6
    order: Annotated[int, option("N", "Their order. 3 is quadratic.")] = 3

    @property
    def arguments(self) -> dict[str, Any]:
        """As ``scan_attractors`` takes them."""
        seeds = None if self.seeds is None else names_in(self.seeds)
        return vars(self) | {"seeds": seeds}

    @property
    def local_arguments(self) -> dict[str, Any]:
        """As ``scan_local_attractors`` takes them."""
        usual = Search()
        if (self.alpha, self.method, self.rank_based) != (usual.alpha, usual.method, usual.rank_based):
            raise InputError(
                "--genome has its own search, which tries each α. Drop --alpha, --method and --rank-based."
            )
        arguments = self.arguments
        shared = ("seeds", "max_iter", "tolerance", "bins", "order")
        return {name: arguments[name] for name in shared if arguments[name] is not None}
