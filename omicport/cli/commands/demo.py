"""``omicport demo``."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from omicport.cli.options import output
from omicport_core.errors import InputError, listed


def run(out: Annotated[Path, output("The folder to write to.", "DIR")] = Path("omicport-demo")) -> None:
    """Run both methods on the data that comes with omicport.

    It writes that data too, to try the other commands on.

    \b
    Examples:
      omicport demo
      omicport demo --out results
    """
    from omicport.cli import demonstration
    from omicport.cli.output import write_all
    from omicport.writers.outputs import check_outputs

    paths = [out / name for name in demonstration.FILES]
    check_outputs(paths, [])
    # The names are common ones, so only a whole earlier demo may be replaced.
    taken = [path.name for path in paths if path.exists()]
    if 0 < len(taken) < len(paths):
        raise InputError(f"{out} already holds {listed(taken)}, which the demo would replace. Give --out a new folder.")
    parts = []
    for demonstrate in (demonstration.classify_leukemia, demonstration.find_myoblast_metagenes):
        parts.append(demonstrate())
        print(parts[-1].summary, end="\n\n", flush=True)
    write_all({out / name: writer for part in parts for name, writer in part.files.items()})
    print(f"Open {out / 'validation.html'} and {out / 'scan.html'} in a browser. Then try:")
    print(f"  omicport score {shlex.quote(str(out / 'model.json'))} {shlex.quote(str(out / 'leukemia.csv'))}")
    print("  omicport check")
    raise typer.Exit(0 if all(part.matches for part in parts) else 1)
