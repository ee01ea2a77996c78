#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times berth map and berth why against a private slurmctld with a large, busy cluster.

BERTH_PREFIX names the installed Berth.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLUSTER_TESTS = Path(__file__).resolve().parents[1] / "cluster"
sys.path.insert(0, str(CLUSTER_TESTS))

from asking import BERTH  # noqa: E402
from harness import Cluster, Site, until  # noqa: E402

COMMANDS = ["map", "map --long", "map --json", "map --svg $DIR/map.svg", "why -- -N2000 --gres=gpu:4 --mem=64G"]
RUNS = 5


class LargeCluster(Cluster):
    """The harness would give each node a line of its own, which slows slurmctld down. It passes over "nodename"."""

    def configure(self, site=None):
        super().configure(site)
        self.nodes = re.findall(r"nodename=(\S+)", self.site.conf)


def site_of(nodes, leaf_size):
    """A quarter of the nodes have GPUs."""
    gpus, firsts = nodes // 4, range(1, nodes + 1, leaf_size)
    leaves = [f"SwitchName=leaf{i} Nodes=n[{first}-{min(first + leaf_size - 1, nodes)}]"
              for i, first in enumerate(firsts, 1)]
    return Site(f"""
        GresTypes=gpu
        TopologyPlugin=topology/tree
        MaxArraySize=100000
        MaxJobCount=200000
        SchedulerType=sched/builtin
        SchedulerParameters=$EAGER,default_queue_depth=100000
        nodename=n[1-{gpus}] State=CLOUD Sockets=2 CoresPerSocket=16 RealMemory=262144 Gres=gpu:4
        nodename=n[{gpus + 1}-{nodes}] State=CLOUD Sockets=2 CoresPerSocket=32 RealMemory=262144
    """, topology="\n".join([*leaves, f"SwitchName=top Switches=leaf[1-{len(leaves)}]"]), live=False)


def load(cluster, nodes):
    """So many jobs of each kind for every 16 nodes."""
    arrays = {"-c16 --gres=gpu:1 --mem=64G": 3, "-c6 --gres=gpu:1 --mem=48G": 5, "-c24 --mem=64G": 4,
              "-c8 --mem=128G": 5, "-c40 --mem=100G": 4, "-c12 --mem=16G": 4}
    for options, count in arrays.items():
        cluster.submit(f"--array=1-{count * max(nodes // 16, 1)} {options}")
        until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the jobs to start")
    cluster.run(f"scontrol update NodeName=n{nodes - 2} State=DRAIN Reason=fan")


def seconds_for(cluster, command):
    start = time.perf_counter()
    cluster.run(command)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10000)
    parser.add_argument("--leaf-size", type=int, default=50)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave map.svg and map.txt there")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile(suffix=".so") as shim:
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim.name, CLUSTER_TESTS / "loopback.c", "-ldl"], check=True)
        site = site_of(options.nodes, options.leaf_size)
        cluster = LargeCluster(site, BERTH.parents[1] / "lib/berth/cons", shim.name)
    try:
        load(cluster, options.nodes)
        print(f"{options.nodes} nodes, {len(cluster.run('squeue -h -o %i').split())} jobs; median of {RUNS} runs")
        for command in ["sinfo -N", "squeue", *(f"{BERTH} {words}" for words in COMMANDS)]:
            median = statistics.median(seconds_for(cluster, command) for _ in range(RUNS))
            print(f"{median:7.3f} s  {command.replace(str(BERTH), 'berth')}", flush=True)
        if options.keep:
            (options.keep / "map.txt").write_text(cluster.run(f"{BERTH} map"))
            cluster.run(f"{BERTH} map --svg {options.keep.resolve()}/map.svg")
    finally:
        cluster.close()


if __name__ == "__main__":
    main()
