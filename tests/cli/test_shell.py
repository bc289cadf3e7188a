"""Help, endings and the terminal."""

import inspect
import os
import pkgutil
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer

from metafeatures import metafeatures
from omicport.cli.app import app

COMMANDS = [command.name for command in app.registered_commands]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_that_parse(omicport, command):
    shown = omicport(command, "--help").out.replace("\\\n", "")
    examples = [shlex.split(line.partition(">")[0]) for line in shown.splitlines() if line.startswith("    omicport ")]
    assert examples
    for _, name, *arguments in examples:
        typer.main.get_command(app).commands[name].make_context(name, arguments)


def test_help_imports_nothing_heavy():
    ended = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "omicport", "scan", "-h"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "scipy", "matplotlib", "sklearn", "joblib"}


def test_version(omicport):
    assert omicport("--version").out.startswith("omicport 0.")


def test_control_characters_in_names_never_reach_the_terminal(omicport, tumours):
    tumours.rename(index={"A1": "A\x1b[2J1"}).to_csv("names.csv")
    assert r"A\x1b[2J1" in omicport("metafeatures", "names.csv", "--seeds", "A\x1b[2J1").err


def test_a_closed_pipe_ends_quietly(start, tumours):
    process = start("metafeatures", "tumours.csv", "--seeds", "A1")
    process.stdout.close()
    assert process.wait() == 141
    assert "Error" not in process.stderr.read()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_an_error(start):
    with Path("/dev/full").open("w") as full:
        process = start("check", "--recorder", "r", stdout=full)
    assert process.communicate()[1] == "Error: the output could not be written: No space left on device.\n"
    assert process.returncode == 2


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_terminal_sees_progress_and_results_stay_clean(start, omicport, tumours):
    screen, terminal = os.openpty()
    process = start("scan", "tumours.csv", stderr=terminal, env=os.environ | {"TERM": "xterm", "COLUMNS": "100"})
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:  # Linux's way to say that it has closed
        while chunk := reader.read(4096):
            shown += chunk
    assert b"60/60" in shown
    assert b"left" in shown
    assert process.stdout.read() == omicport("scan", "tumours.csv").out


def test_compiling_is_announced_once(capsys):
    import numba

    from omicport.cli.compiling import compile_notice

    double = numba.njit(lambda number: 2 * number)
    with compile_notice():
        double(1), double(1.0)
    with compile_notice():
        double(2)
    assert capsys.readouterr().err.count("Compiling") == 1


@pytest.mark.parametrize(
    ("command", "function", "renamed"),
    [
        ("validate", "involbp.validate", {"random_seed": "random_state"}),
        ("metafeatures", "metafeatures.metafeatures", {"alpha": "Alpha", "unique_tolerance": "UniqueTolerance"}),
        ("scan", "metafeatures.scan_attractors", {"top": None}),
        ("consensus", "metafeatures.consensus", {"compare": "top", "top": None}),
        ("project", "metafeatures.project", {}),
    ],
)
def test_the_defaults_that_help_shows_are_the_librarys(command, function, renamed):
    library = inspect.signature(pkgutil.resolve_name(function)).parameters
    options = {renamed.get(each.name, each.name): each for each in typer.main.get_command(app).commands[command].params}
    shared = {name for name in options.keys() & library.keys() if not options[name].required}
    assert shared
    shown = {name for name in shared if options[name].default is not None}  # None leaves the choice to the data
    assert [
        name for name in shown if options[name].default not in (library[name].default, str(library[name].default))
    ] == []


def test_the_librarys_advice_names_options_here_and_arguments_in_python(omicport, refused, tumours):
    Path("positions.csv").write_text("gene,chromosome,start\nZ1,8,100\n")
    assert "are in --genome" in refused("scan", "tumours.csv", "--genome", "positions.csv")
    assert "or omicport scan" in refused("metafeatures", "tumours.csv", "--replicates", 10**12)
    assert "within --max-iter (1)" in omicport("metafeatures", "tumours.csv", "--seeds", "A1", "--max-iter", 1).err
    with pytest.warns(UserWarning, match="within MaxIter"):
        metafeatures(tumours, Start=["A1"], Options={"MaxIter": 1})
