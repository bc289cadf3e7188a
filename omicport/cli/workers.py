"""The cores, or the cluster, that a long command runs on, and the checkpoint that lets it resume."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from metafeatures.outcomes import Journal
from omicport.checkpoints import checkpoint
from omicport.cli.messages import say
from omicport.extras import import_extra
from omicport_core.errors import InputError, counted

_SECONDS_TO_CONNECT = 10


@contextmanager
def workers(jobs: int | None, scheduler: str | None = None) -> Iterator[int]:
    """Yield ``n_jobs``, with joblib sending its work to the Dask scheduler if there is one."""
    if jobs:
        # joblib's own cap on "all cores", which is all that MATLAB's UseParallel can ask for.
        os.environ["LOKY_MAX_CPU_COUNT"] = str(jobs)
    with threadpool_limits(jobs and joblib.cpu_count()):
        if scheduler is None:
            yield -1
            return
        distributed = import_extra("distributed", "cluster", "--scheduler")
        try:
            client = distributed.Client(scheduler, timeout=_SECONDS_TO_CONNECT)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler} ({error}). "
                "Give the address that `dask scheduler` prints, or drop --scheduler to run on this machine."
            ) from None
        with client, joblib.parallel_config(backend="dask"):
            if not (count := len(client.nthreads())):
                raise InputError(f"The scheduler at {scheduler} has no workers. Start some with `dask worker` first.")
            say(f"Running on {counted(count, 'worker')} at {scheduler}.")
            yield -1


@contextmanager
def resumable(
    command: str, table: Path, output: Path | None, expression: pd.DataFrame, options: Mapping[str, object]
) -> Iterator[Journal]:
    """Keep a search's progress beside its output until that is written. The output's format may change on resuming."""
    named = Path(table.name) if output is None else output.absolute()
    folder = next(filter(Path.exists, named.parents)) / f"{named.stem}.{command}.checkpoint"
    with checkpoint(folder, expression, {"command": command, **options}) as journal:
        if done := len(journal):
            say(f"Resuming from {folder.name}, which holds {counted(done, 'finished run')}.")
        else:
            say(f"Progress is kept in {folder.name}: if this stops, the same command resumes it.")
        yield journal
