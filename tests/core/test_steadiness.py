"""Both methods under threads, forks, missing caches, one CPU and Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from involbp import fit_inv_olbp, score_inv_olbp
from metafeatures import scan_attractors

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, CPU affinity or POSIX signals")

INPUT = str(files("omicport.fixtures") / "inputs" / "leukemia.csv.gz")
PRELUDE = f"""
import os, numpy as np, pandas as pd, involbp, metafeatures
X = pd.read_csv({INPUT!r}, index_col=0)[:200]
def scores(): return involbp.score_inv_olbp(involbp.fit_inv_olbp(X.T, np.arange(128) % 2), X.T).tolist()
def strengths(): return [each.strength for each in metafeatures.scan_attractors(X, n_jobs=-1)]
"""


def both_methods():
    X = pd.read_csv(INPUT, index_col=0)[:200]
    scores = score_inv_olbp(fit_inv_olbp(X.T, np.arange(128) % 2), X.T)
    return scores.tolist(), [each.strength for each in scan_attractors(X, n_jobs=-1)]


def start(code, **options):
    return subprocess.Popen([sys.executable, "-u", "-c", PRELUDE + code], stdout=subprocess.PIPE, text=True, **options)


def output(process):
    printed, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return printed.strip()


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        results = [pool.submit(both_methods) for _ in range(4)]
    assert [result.result() for result in results] == [both_methods()] * 4


@linux_only
def test_a_fork_after_a_call():
    code = "scores(), strengths()\nos.waitpid(child, 0) if (child := os.fork()) else print((scores(), strengths()))"
    assert output(start(code)) == repr(both_methods())


@linux_only
def test_a_limit_of_one_cpu():
    code = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print((scores(), strengths()))"
    assert output(start(code)) == repr(both_methods())


def test_two_first_runs_at_once_leave_a_sound_cache(tmp_path):
    code, environment = "print((scores(), strengths()))", os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = [output(process) for process in [start(code, env=environment) for _ in range(2)]]
    assert list(tmp_path.rglob("*.nbc"))
    assert [*printed, output(start(code, env=environment))] == [repr(both_methods())] * 3


@linux_only
def test_an_install_with_nowhere_to_cache(tmp_path):
    # A file where each cache folder would go stops root too, which permissions do not.
    for package in ("involbp", "metafeatures", "omicport_core"):
        shutil.copytree(str(files(package)), tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(tmp_path.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (blocked := tmp_path / "home").touch()
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    printed = output(start("print(involbp.__file__, (scores(), strengths()))", cwd=tmp_path, env=environment))
    assert printed == f"{tmp_path / 'involbp' / '__init__.py'} {both_methods()}"


@linux_only
def test_ctrl_c_ends_a_long_search():
    # The call must answer by the clock. The interpreter's exit, which a busy machine stretches, goes by processor time.
    code = """
import atexit, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
atexit.register(lambda: print(time.process_time()))
large = np.random.default_rng(0).normal(size=(20_000, 500))
try:
    metafeatures.scan_attractors(large, n_jobs=2, progress=lambda done, total: done and print(time.process_time()))
finally:
    print(time.monotonic())
"""
    with start(code, stderr=subprocess.PIPE) as process:
        used_before, sent_at = float(process.stdout.readline()), time.monotonic()
        process.send_signal(signal.SIGINT)
        printed, errors = process.communicate(timeout=300)
    assert process.returncode == -signal.SIGINT, errors
    assert "KeyboardInterrupt" in errors
    answered_at, used = map(float, printed.split()[-2:])
    assert answered_at - sent_at < 2
    assert used - used_before < 2


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "involbp.fit_inv_olbp(tied, np.arange(128) % 2).order_perm",
        "metafeatures.mutual_information(values, values[0])",
        "metafeatures.metafeatures(values[:40], Start='robust', ReturnUnique=True).M",
        "metafeatures.find_attractor(values, 'Var1').weights",
        "metafeatures.knnimpute(gappy)",
    ],
)
def test_ctrl_c_at_any_moment_raises_and_leaves_the_next_call_sound(call):
    # The timer stands for Ctrl-C: it can fire at a chosen microsecond, and its handler raises in the same way.
    code = f"""
import signal, timeit
values = X.to_numpy()
tied, gappy = pd.DataFrame(np.tile(values.T, 10)).add_prefix("gene"), values.copy()
gappy[:10] = np.where(np.arange(128) % 10 == np.arange(10)[:, None], np.nan, values[:10])
call = lambda: np.asarray({call})
expected, seconds = call(), min(timeit.repeat(call, number=1))
signal.signal(signal.SIGALRM, signal.default_int_handler)
interrupted = 0
for delay in np.linspace(1e-6, seconds, 200):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        interrupted += 1
print(interrupted > 0, np.array_equal(call(), expected))
"""
    assert output(start(code)) == "True True"
