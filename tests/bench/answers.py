#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times berth's subcommands, in CPU time, on clusters of several sizes.

Those that ask a controller get a private, busy one. BERTH_PREFIX names the installed Berth.
"""

import argparse
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

CLUSTER_TESTS = Path(__file__).resolve().parents[1] / "cluster"
sys.path.insert(0, str(CLUSTER_TESTS))

from asking import BERTH  # noqa: E402
from harness import Cluster, Site, until  # noqa: E402
from torus import TorusCluster, TorusSite  # noqa: E402

ON_CONS = ["sinfo -N", "squeue", "berth map", "berth map --long", "berth map --json", "berth map --svg $DIR/map.svg",
           "berth why -- -N$FIFTH --gres=gpu:4 --mem=64G", "berth why -- -n$NODES -c8 --exclusive", "berth doctor",
           "berth layout --nodes n[1-$NODES] --cpus 64 --ntasks-per-node 64 -m cyclic"]
ON_TORUS = ["berth block list", "berth block draw --svg $DIR/blocks.svg", "berth block try 8 64 500",
            "berth block list --conf $DIR/static.conf", "berth why -- -N500", "berth doctor --json"]
RUNS = 5


class LargeCluster(Cluster):
    """The harness would give each node a line of its own, which slows slurmctld down. It passes over "nodename"."""

    def configure(self, site=None):
        super().configure(site)
        self.nodes = re.findall(r"nodename=(\S+)", self.site.conf)


class LargeTorus(LargeCluster, TorusCluster):
    pass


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


def top_up(cluster, jobs):
    """With jobs of one core."""
    if (lacking := jobs - len(cluster.run("squeue -h -o %i").split())) > 0:
        for first in range(0, lacking, 5000):
            cluster.submit(f"--array=1-{min(lacking - first, 5000)} --mem=100")
            until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the jobs to start")


def torus_of(nodes):
    """A ring of planes of 10x10; and the same machine cut into static blocks of 2x2x2."""
    machine = f"Torus=pod Dims={nodes // 100}x10x10 Nodes=n[1-{nodes}]"
    blocks = [f"Block=pod:{x}-{x + 1}x{y}-{y + 1}x{z}-{z + 1}"
              for x in range(0, nodes // 100, 2) for y in range(0, 10, 2) for z in range(0, 10, 2)]
    return TorusSite(f"""
        MaxArraySize=100000
        SchedulerType=sched/builtin
        SchedulerParameters=$EAGER,default_queue_depth=100000
        nodename=n[1-{nodes}] State=CLOUD CPUs=4 RealMemory=8000
    """, live=False, berth=f"{machine} Kind=ring",
                     files=(("static.conf", "\n".join([f"{machine} Kind=ring LayoutMode=STATIC", *blocks])),))


def load_torus(cluster, nodes):
    cluster.submit(f"--array=1-{nodes // 10} -N8")
    until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the jobs to start")


def cpu_seconds(cluster, command):
    """The daemons are children too, but count only once they have ended."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cluster.run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(cluster, nodes, commands):
    print(f"{nodes} nodes, {len(cluster.run('squeue -h -o %i').split())} jobs", flush=True)
    for command in commands:
        line = re.sub("^berth", str(BERTH), command).replace("$NODES", str(nodes)).replace("$FIFTH", str(nodes // 5))
        median = statistics.median(cpu_seconds(cluster, line) for _ in range(RUNS))
        print(f"{1000 * median:8.1f} ms  {command}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1000, 10000], help="the torus needs multiples of 200")
    parser.add_argument("--jobs", type=int, default=0, help="add small jobs to the cons cluster, up to so many")
    parser.add_argument("--leaf-size", type=int, default=50)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave map.svg and map.txt there")
    options = parser.parse_args()
    print(f"The median of {RUNS} runs")
    with tempfile.NamedTemporaryFile(suffix=".so") as shim:
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim.name, CLUSTER_TESTS / "loopback.c", "-ldl"], check=True)
        for nodes in options.nodes:
            site = site_of(nodes, options.leaf_size)
            with closing(LargeCluster(site, BERTH.parents[1] / "lib/berth/cons", shim.name)) as cluster:
                load(cluster, nodes)
                top_up(cluster, options.jobs)
                measure(cluster, nodes, ON_CONS)
                if options.keep:
                    (options.keep / "map.txt").write_text(cluster.run(f"{BERTH} map"))
                    cluster.run(f"{BERTH} map --svg {options.keep.resolve()}/map.svg")
            if nodes % 200 == 0:
                with closing(LargeTorus(torus_of(nodes), shim.name)) as cluster:
                    load_torus(cluster, nodes)
                    measure(cluster, nodes, ON_TORUS)


if __name__ == "__main__":
    main()
