#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times squeue while ALPS answers, and while every apbasil hangs. BERTH_PREFIX names the installed Berth."""

import importlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLUSTER = Path(__file__).resolve().parents[1] / "cluster"
CALLS = 200


def time_squeue(cluster, label):
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        subprocess.run(["squeue"], env=cluster.env, stdout=subprocess.DEVNULL, check=True)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label:28} median {statistics.median(times):6.1f} ms   slowest {max(times):6.1f} ms")


def measure(cluster, until):
    running = [cluster.submit("") for _ in range(4)]
    for job in running:
        cluster.reservation(job)
    waiting = [cluster.submit("--hold") for _ in range(4)]
    time_squeue(cluster, "ALPS answers")
    cluster.alps.choose_fault = lambda method: "hang"
    cluster.run(f"scontrol release {','.join(map(str, waiting))}")
    cluster.run(f"scancel {running[0]} {running[1]}")
    until(lambda: len(cluster.alps.gates) >= 7)
    time_squeue(cluster, f"{len(cluster.alps.gates)} apbasils hang")


def main():
    sys.path.insert(0, str(CLUSTER))
    cray = importlib.import_module("cray")
    with tempfile.NamedTemporaryFile(suffix=".so") as shim:
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim.name, CLUSTER / "loopback.c", "-ldl"], check=True)
        cluster = cray.Cray(cray.cray_site(8, "SchedulerParameters=$EAGER,inventory_interval=1"), shim.name)
        try:
            measure(cluster, cray.until)
        finally:
            cluster.close()


if __name__ == "__main__":
    main()
