#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times berth why beside squeue, in CPU time, on a private cluster with a long queue and backfill's plans.

BERTH_PREFIX names the installed Berth.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import replace

from answers import BERTH, CLUSTER_TESTS, LargeCluster, cpu_seconds, load, site_of

COMMANDS = ["squeue", "berth why -- -t 10 -n1", "berth why -- -t 600 -n1",
            "berth why -- -t 60 -N$FIFTH --gres=gpu:4 --mem=64G", "berth why $FIRST", "berth why $LAST",
            "berth why -p main"]
RUNS = 3
WAITING = ["-N4 --gres=gpu:4 -t 240", "-N16 --exclusive -t 120", "-c64 -t 600", "-N2 -c32 --mem=200G -t 90"]


def enqueue(cluster, count):
    """An update makes a record of each of an array's tasks, far faster than sbatch would."""
    size = count // len(WAITING)
    arrays = [cluster.submit(f"--hold --array=1-{size + 1} {options}") for options in WAITING]
    for array in arrays:
        for first in range(1, size + 1, 1000):
            cluster.run(f"scontrol update JobId={array}_[{first}-{min(first + 999, size)}] Comment=split")
    cluster.run(f"scontrol release {','.join(map(str, arrays))}")
    time.sleep(15)  # For backfill to make its plans; the heading says how many it has.
    return f"{arrays[0]}_1", f"{arrays[-1]}_{size}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10000)
    parser.add_argument("--jobs", type=int, default=50000, help="running and waiting together")
    options = parser.parse_args()
    site = site_of(options.nodes, 50)
    conf = site.conf.replace("sched/builtin", "sched/backfill").replace("$EAGER", "bf_continue,bf_interval=5,$EAGER")
    site = replace(site, conf=conf)
    with tempfile.NamedTemporaryFile(suffix=".so") as shim:
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim.name, CLUSTER_TESTS / "loopback.c", "-ldl"], check=True)
        with closing(LargeCluster(site, BERTH.parents[1] / "lib/berth/cons", shim.name)) as cluster:
            load(cluster, options.nodes)
            running = len(cluster.run("squeue -h -o %i").split())
            first, last = enqueue(cluster, options.jobs - running)
            plans = cluster.run("squeue -h -r -t PD -o %Y").split()
            planned = sum("(null)" not in line for line in plans)
            print(f"{options.nodes} nodes, {running} jobs running, {len(plans)} waiting, {planned} with a plan; "
                  f"the median of {RUNS} runs")
            for command in COMMANDS:
                line = command.replace("berth", str(BERTH)).replace("$FIFTH", str(options.nodes // 5))
                line = line.replace("$FIRST", first).replace("$LAST", last)
                median = statistics.median(cpu_seconds(cluster, line) for _ in range(RUNS))
                print(f"{1000 * median:8.1f} ms  {command}", flush=True)


if __name__ == "__main__":
    main()
