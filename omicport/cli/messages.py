"""What a command says while it works. All of it goes to standard error, which leaves standard output to results."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from omicport.prepare.name_lists import flags_for

if TYPE_CHECKING:
    from omicport_core.threads import Progress

GENES_IN_A_LINE = 6
_ROWS_SHOWN = 8
# What the library's messages pass to `term`, and what a user of the commands knows it as.
COMMAND_TERMS = {
    **flags_for("--"),
    "column=": "--probe-column",
    "X": "the table",
    "X_train": "the table",
    "min_features": "--min-features",
    "neighbors": "--neighbors",
    "partial_panel=True": "--partial-panel",
    "2 ** -Ct": "--scale ct",
    "fit_inv_olbp(X[shared], y)": "--shared-with TABLE in fit or validate",
    "MaxIter": "--max-iter",
    "ReturnUnique=False": "--no-return-unique",
    ".starts": "the output",
    "seeds": "--seeds",
    "alpha='adaptive'": "--alpha adaptive",
    "project": "omicport project",
    "scan_attractors": "omicport scan",
    "collapse_probes": "--probes MAP",
    "knnimpute": "--impute K",
    "genome": "--genome",
    "gene_sets": "--gene-sets",
    "traits": "--traits",
    "survival": "--survival",
    "survival=(TIME, EVENT, VALUE)": "--survival TIME,EVENT=VALUE",
    "batch": "--batch",
    "units": "--units",
}


def say(*messages: str) -> None:
    """Print each message. Control characters, which a name from a file may hold, are shown instead of obeyed."""
    for message in messages:
        shown = (letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in message)
        print("".join(shown), file=sys.stderr, flush=True)


def say_rows(heading: str, rows: Iterable[str], total: int) -> None:
    """Print the first few of ``total`` results."""
    more = [f"… and {total - _ROWS_SHOWN:,} more"] if total > _ROWS_SHOWN else []
    say("\n  ".join([heading, *islice(rows, _ROWS_SHOWN), *more]))


@contextmanager
def progress_bar(description: str) -> Iterator["Progress | None"]:
    """Yield a ``progress(done, total)`` callback that draws a bar with the time remaining, if there is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (description, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    remaining = ("elapsed,", progress.TimeRemainingColumn(), "left")
    with progress.Progress(*columns, *remaining, console=console, transient=True, refresh_per_second=4) as bar:
        console.show_cursor()  # Ctrl-C ends the process before a hidden cursor could be put back
        task = bar.add_task(description, total=None)

        def advance(done: int, total: int) -> None:
            # The first report may include resumed work. A reset keeps that out of the estimate of the time left.
            [state] = bar.tasks
            if state.total is None:
                started_at = state.start_time
                bar.reset(task, completed=done, total=total)
                state.start_time = started_at
            else:
                bar.update(task, completed=done, total=total)

        yield advance
