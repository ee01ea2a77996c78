#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times decisions on a half-full 16x16x16 torus inside slurmctld, beside stock with topology/torus3d.

It needs Slurm 26.05 or later on PATH. BERTH_PREFIX names the installed Berth. Both get the same shapes and the
same jobs; stock has its default anchor spacing, and Berth tries every position.
"""

import argparse
import math
import random
import sys

from timing import Timed, instruments  # Puts the harness on the path.
from harness import Cluster, Site, release, until
from torus import TorusCluster, TorusSite

SHAPES = [(1, 2, 2), (2, 2, 2), (2, 2, 4), (2, 4, 4), (4, 4, 4), (4, 4, 8), (4, 8, 8), (8, 8, 8), (8, 8, 16)]
SIZES = [math.prod(shape) for shape in SHAPES]
MODES = "now", "ever", "when"
CONF = """
    NodeName=n[0-4095] Sockets=2 CoresPerSocket=16 RealMemory=128000
    PartitionName=main Nodes=ALL Default=YES OverSubscribe=EXCLUSIVE
    SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0,bf_interval=-1
"""
BERTH_CONF = "Torus=pod Dims=16x16x16 Kind=ring Nodes=n[0-4095] Shapes=" + ",".join("%dx%dx%d" % s for s in SHAPES)
# There, x changes fastest.
TOPOLOGY_YAML = """
- topology: pods
  cluster_default: true
  torus3d:
    toruses:
      - name: pod
        dims: {x: 16, y: 16, z: 16}
        nodes: n[0-4095]
        placements:
""" + "".join("          - dims: {z: %d, y: %d, x: %d}\n" % shape for shape in SHAPES)


class Stock(Timed, Cluster):
    def start_controller(self):
        (self.dir / "topology.yaml").write_text(TOPOLOGY_YAML)
        super().start_controller()


class Berth(Timed, TorusCluster):
    pass


def half_fill(cluster, rng):
    """Largest first, so that all fit; then jobs picked at random end."""
    counts = {256: 4, 128: 8, 64: 12, 32: 20, 16: 24, 8: 32}
    jobs = [(cluster.submit(f"-N{size} -t {rng.randint(60, 2880)}").id, size)
            for size, count in counts.items() for _ in range(count)]
    until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the machine to fill")
    rng.shuffle(jobs)
    ended = []
    while sum(size for _, size in jobs) > 2048:
        ended.append(jobs.pop()[0])
    cluster.run(f"scancel {' '.join(ended)}")
    cluster.settle()


def measure(cluster, args):
    rng = random.Random(args.seed)
    started = 0
    try:
        half_fill(cluster, rng)
        before = cluster.sums()
        for size in rng.choices(SIZES, k=args.jobs):
            cluster.forecast(f"-N{size}")
            if not isinstance(job := cluster.attempt(f"-N{size}"), str):
                started += 1
                job.cancel()
        after = cluster.sums()
        return started, [(after[mode][0] - before[mode][0], after[mode][1] - before[mode][1]) for mode in MODES]
    finally:
        cluster.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if release() < (26, 5):
        sys.exit("topology/torus3d needs Slurm 26.05")
    with instruments() as shim:
        stock_started, stock = measure(Stock(Site(CONF, live=False), None, shim), args)
        berth_started, berth = measure(Berth(TorusSite(CONF, live=False, berth=BERTH_CONF), shim), args)
    print(f"Of {args.jobs} jobs, stock started {stock_started} and Berth {berth_started}. Microseconds a call:")
    print(f"{'':6}{'calls':>7}{'stock':>10}{'calls':>7}{'Berth':>10}{'ratio':>8}")
    for name, theirs, ours in zip((*MODES, "all"), *([*rows, tuple(map(sum, zip(*rows)))] for rows in (stock, berth))):
        each = [time / max(calls, 1) / 1000 for calls, time in (theirs, ours)]
        print(f"{name:6}{theirs[0]:7}{each[0]:10.1f}{ours[0]:7}{each[1]:10.1f}{each[0] / max(each[1], 0.001):8.0f}")


if __name__ == "__main__":
    main()
