"""The complete scan on Dask worker processes on this machine: ``python -m benchmarks.cluster``.

With fewer cores than workers the wall time says little. What carries over to a real cluster is the bytes sent, the
processor time of the client and scheduler, which no worker can share, and the longest runs, which none can shorten.
"""

import time
import warnings

import joblib
import numpy as np
import psutil
from distributed import Client, LocalCluster

from benchmarks.cohorts import planted_cohort, real_table
from metafeatures import scan_attractors


def loopback_bytes():
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def on_workers(X, count):
    cluster = LocalCluster(n_workers=count, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        client.run(lambda part: len(scan_attractors(part)), X[:300])  # loads the kernels
        worked = sum(client.run(time.process_time).values())
        sent, serial, start = loopback_bytes(), time.process_time(), time.perf_counter()
        scan = scan_attractors(X, n_jobs=-1)
        wall, serial, sent = time.perf_counter() - start, time.process_time() - serial, loopback_bytes() - sent
        worked = sum(client.run(time.process_time).values()) - worked
    share = serial / (serial + worked)
    print(
        f"| {count} | {wall:.1f} s | {worked:.1f} s | {serial:.1f} s, {share:.0%} | {sent / 1e6:.0f} MB |", flush=True
    )
    return scan


def main():
    warnings.simplefilter("ignore")
    leukemia = real_table("leukemia_whole")
    X = planted_cohort(8_000, 200)[0] if leukemia is None else np.ascontiguousarray(leukemia)
    local = scan_attractors(X, n_jobs=2)
    print("| Workers | Wall time | Workers' processors | Client and scheduler | Sent |\n|--:|--:|--:|--:|--:|")
    for count in (1, 2, 4):
        scan = on_workers(X, count)
        np.testing.assert_array_equal([each.mi for each in scan], [each.mi for each in local])


if __name__ == "__main__":
    main()
