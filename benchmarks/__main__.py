"""Run every ``bench_*.py`` module's ``rows(quick)`` and print one Markdown table."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

SUITES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    arguments = parser.parse_args()
    for suite in arguments.suites or SUITES:
        print(f"\n### {suite}\n\n| Job | Data | Time | Baseline | Ratio | Peak memory |\n|---|---|--:|---|--:|--:|")
        for row in import_module(f"benchmarks.bench_{suite}").rows(arguments.quick):
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
