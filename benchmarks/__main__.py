"""Run every ``bench_*.py`` module's ``rows(quick)`` and print a Markdown table for each."""

import argparse
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

SUITES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
_BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def duration(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:.3g} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"


def line(row: Row) -> str:
    ratio = row.baseline_seconds / row.ours.seconds
    shown = f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.2f}×"
    cells = (
        row.job,
        row.data,
        duration(row.ours.seconds),
        f"{row.baseline_name}, {duration(row.baseline_seconds)}",
        shown if ratio >= row.target else f"**{shown}** (target {row.target:.2g}×)",
        f"{row.ours.peak_bytes / 1e6:,.1f} MB, {row.ours.peak_bytes / row.input_bytes:,.2f}× input",
    )
    return f"| {' | '.join(cells)} |"


def print_suite(suite: str, quick: bool) -> None:
    print(f"\n### {suite}\n\n| Job | Data | Time | Baseline | Ratio | Peak memory |\n|---|---|--:|---|--:|--:|")
    for row in import_module(f"benchmarks.bench_{suite}").rows(quick):
        print(line(row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    unknown = set(arguments.suites) - set(SUITES)
    if unknown:
        parser.error(f"there is no suite {unknown.pop()!r}")
    if arguments.here:
        print_suite(*arguments.suites, arguments.quick)
        return
    # A process for each, so that none inherits another's memory, or R. A forced BLAS kernel would slow the baselines.
    environment = {name: value for name, value in os.environ.items() if name not in _BLAS_OVERRIDES}
    for suite in arguments.suites or SUITES:
        command = [sys.executable, "-m", "benchmarks", suite, "--here", *["--quick"] * arguments.quick]
        subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    main()
