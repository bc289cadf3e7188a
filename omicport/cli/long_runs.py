"""The cores, or the cluster, that a long command runs on, and the checkpoint that lets it resume."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from metafeatures.engine.outcomes import Journal
from omicport.cli.messages import say
from omicport.extras import import_extra
from omicport.stored.checkpoints import CannotKeepProgress, StoredJournal, checkpoint
from omicport.writers.outputs import folders_for
from omicport_core.errors import InputError, counted

_SECONDS_TO_CONNECT = 10


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    """Set what ``n_jobs=-1`` means: at most ``jobs`` cores, or the workers of a Dask scheduler."""
    if jobs:
        # joblib's own cap on "all cores", which is all that MATLAB's UseParallel can ask for.
        os.environ["LOKY_MAX_CPU_COUNT"] = str(jobs)
    with threadpool_limits(jobs and joblib.cpu_count()), nullcontext() if scheduler is None else _cluster(scheduler):
        yield


@contextmanager
def _cluster(scheduler: str) -> Iterator[None]:
    distributed = import_extra("distributed", "cluster", "--scheduler")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs, with tracebacks, what it then raises
    try:
        with distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT) as client, joblib.parallel_config("dask"):
            count = len(client.nthreads())
            if not count:
                raise InputError(f"The scheduler at {scheduler} has no workers. Start some with `dask worker` first.")
            say(f"Running on {counted(count, 'worker')} at {scheduler}.")
            yield
    except (InputError, BrokenPipeError):
        raise
    except Exception as error:  # Dask has no one kind of error for a lost scheduler or a broken worker
        raise InputError(
            f"The Dask cluster at {scheduler} failed ({type(error).__name__}: {error}). Check that it is up and that "
            "its workers have this version of omicport, or drop --scheduler to run on this machine."
        ) from error


@contextmanager
def resumable(
    command: str, table: Path, output: Path | None, expression: pd.DataFrame, options: Mapping[str, object]
) -> Iterator[Journal | None]:
    """Keep a search's progress beside its output until that is written. The output's format may change on resuming.

    With no output the progress goes in the current folder, or is not kept if that is read-only.
    """
    named_after = Path(table.name) if output is None else output.absolute()
    folder = named_after.with_name(f"{named_after.stem}.{command}.checkpoint")
    with folders_for(folder), ExitStack() as stack:
        journal = None
        try:
            journal = stack.enter_context(checkpoint(folder, expression, {"command": command, **options}))
            _describe(journal, folder)
        except CannotKeepProgress:
            if output is not None:
                raise
            say("Progress is not kept, since this folder cannot be written to. With -o it is kept beside the output.")
        yield journal


def _describe(journal: StoredJournal, folder: Path) -> None:
    if journal.was_damaged:
        say(f"Some of the progress in {folder.name} was damaged, and will be redone.")
    if len(journal):
        say(f"Resuming from {folder.name}, which holds {counted(len(journal), 'finished run')}.")
    else:
        say(f"Progress is kept in {folder.name}: if this stops, the same command resumes it.")
