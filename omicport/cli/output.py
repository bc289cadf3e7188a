"""Sending a command's results to their files or to standard output."""

import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from omicport.cli.messages import say
from omicport.writers.outputs import Writer, write_together
from omicport.writers.tables import table_writer, write_table

# Ctrl-C, `kill` or a cluster's time limit, and a closed terminal, which Windows has no signal for.
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def write_all(writers: Mapping[Path, Writer]) -> None:
    """Write every file or none, and say which were written."""
    with _stopping_tidily():
        write_together(writers)
    say(f"Wrote {', '.join(map(str, writers))}.")


def show_or_write(table: pd.DataFrame, output: Path | None = None) -> None:
    """Send a command's one table to its file, or else to standard output."""
    if output is None:
        write_table(table, sys.stdout)
    else:
        write_all({output: table_writer(table)})


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """Have a signal that would end the process on the spot unwind the stack, which removes the scratch files."""
    may_handle_signals = threading.current_thread() is threading.main_thread()
    abrupt = [number for number in _STOP_SIGNALS if may_handle_signals and signal.getsignal(number) is signal.SIG_DFL]
    for number in abrupt:
        signal.signal(number, _exit)
    try:
        yield
    finally:
        for number in abrupt:
            signal.signal(number, signal.SIG_DFL)


def _exit(signal_number: int, _frame: object) -> None:
    sys.exit(128 + signal_number)  # the status that a shell reports for this signal
