"""The commands, and how each of them ends."""

import os
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from omicport.cli.commands import check, consensus, demo, explain, fit, metagenes, project, scan, score, validate
from omicport.cli.messages import COMMAND_TERMS, say
from omicport.cli.option_groups import with_option_groups
from omicport_core.errors import InputError, OmicportWarning, in_terms

BAD_INPUT = 2
CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended

_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.run,
    "fit": fit.run,
    "score": score.run,
    "validate": validate.run,
    "metafeatures": metagenes.run,
    "scan": scan.run,
    "explain": explain.run,
    "consensus": consensus.run,
    "project": project.run,
    "check": check.run,
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"omicport {version('omicport')}")
        raise typer.Exit


@app.callback()
def _omicport(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """OmicSelector's inv-olbp and attractor metagenes, on the files that you have.

    \b
    Examples:
      omicport demo
      omicport fit serum.csv --label diagnosis --case cancer -o model.json
      omicport score model.json plate.xlsx
      omicport scan tumours.tsv -o tumours
      omicport scan --help
    """


def _reporting(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's warnings into plain lines, and each failure that is not a bug into one line and a status."""

    @wraps(command)
    def run(**options: Any) -> None:
        from omicport.cli.compiling import compile_notice

        try:
            with warnings.catch_warnings(), in_terms(COMMAND_TERMS), compile_notice():
                warnings.simplefilter("default", OmicportWarning)
                warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
                try:
                    return command(**options)
                finally:
                    sys.stdout.flush()
        except InputError as error:
            say(f"Error: {error}")
        except MemoryError:
            say("Error: there is not enough memory. Use fewer features or samples, or a larger machine.")
        except BrokenPipeError:
            _drop_unsent_output()
            raise typer.Exit(CLOSED_PIPE) from None
        except OSError as error:
            _drop_unsent_output()
            say(f"Error: {error.filename or 'the output could not be written'}: {error.strerror or error}.")
        raise typer.Exit(BAD_INPUT)

    return run


def _drop_unsent_output() -> None:
    """Python would otherwise try to send it again on leaving, and complain."""
    sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115


for _name, _command in _COMMANDS.items():
    app.command(_name)(_reporting(with_option_groups(_command)))
