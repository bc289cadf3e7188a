"""The command line. Commands import what they need when they run, so that ``--help`` answers at once."""

import gc
import signal
import sys


def main() -> None:
    """Run ``omicport`` as a process. What is set here suits a process of our own, and no caller's."""
    # Python would answer Ctrl-C only once a parser, a kernel or the compiler had returned. No work needs tidying up
    # except a half-written file, and `output.py` takes the signal back while it writes.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Imports make a million objects that never become garbage, and searching them takes a third of a short command.
    gc.set_threshold(500_000)
    # A table is the same bytes on standard output as in a file, whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    from omicport.cli.app import app

    try:
        app(prog_name="omicport")
    finally:
        gc.freeze()
