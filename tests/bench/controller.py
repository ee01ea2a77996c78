#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Times the cons plugin beside stock cons_tres inside the slurmctld on PATH. BERTH_PREFIX names the installed Berth.

A cluster is filled once and its state saved. Stock and Berth each start from that state and get the same seeded
work. Times are processor microseconds for one unit of work, in the plugin and in the whole controller.
"""

import argparse
import os
import random
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from timing import Timed, instruments  # Puts the harness on the path.
from harness import Cluster, Site, release, until

BERTH = Path(os.environ.get("BERTH_PREFIX", "build/stage"), "lib/berth/cons").resolve()
SITES = "plain", "gpus", "shards", "kinds", "gang", "tree", "blocks"
LEAF, KINDS, JOBS_PER_NODE = 18, 30, 4
CONF = """
    MaxJobCount=1000000
    MaxArraySize=1000000
    MessageTimeout=100
    SlurmctldDebug=error
    PartitionName=main Nodes=ALL Default=YES MaxTime=2-0 {sharing}
    PartitionName=urgent Nodes=ALL MaxTime=2-0 PriorityTier=2 State=DOWN
    PartitionName=later Nodes=ALL MaxTime=2-0 State=DOWN {sharing}
"""
SCHEDULER = ("SchedulerParameters=default_queue_depth=1000000,sched_min_interval=0,batch_sched_delay=0,"
             "sched_interval=1,max_sched_time=50,bf_window=2880,bf_resolution=120,bf_max_time=3600,"
             "bf_yield_interval=10000000,bf_continue,bf_interval=")


def make_site(name, count):
    lines = [CONF.format(sharing="OverSubscribe=FORCE:2" if name == "gang" else "")]
    gres = {"gpus": "Gres=gpu:8", "shards": "Gres=gpu:8,shard:160"}.get(name, "")
    kinds = KINDS if name == "kinds" else 1
    for kind in range(kinds):
        lines.append(f"NodeName=n[{count * kind // kinds}-{count * (kind + 1) // kinds - 1}] Sockets=2 "
                     f"CoresPerSocket={48 + kind % 6} RealMemory={384000 + 64000 * (kind // 6)} {gres}")
    devices = "Name=gpu File=$DIR/dev[0-3] Cores=0-47\nName=gpu File=$DIR/dev[4-7] Cores=48-95\n" if gres else ""
    devices += "Name=shard Count=160" if name == "shards" else ""
    leaves = [f"n[{first}-{min(first + LEAF, count) - 1}]" for first in range(0, count, LEAF)]
    topology = []
    if gres:
        lines.append("GresTypes=gpu,shard" if name == "shards" else "GresTypes=gpu")
    if name == "tree":
        lines.append("TopologyPlugin=topology/tree")
        topology = [f"SwitchName=s{i} Nodes={nodes}" for i, nodes in enumerate(leaves)]
        topology.append(f"SwitchName=top Switches=s[0-{len(leaves) - 1}]")
    if name == "blocks":
        lines.append("TopologyPlugin=topology/block")
        topology = [f"BlockName=b{i} Nodes={nodes}" for i, nodes in enumerate(leaves)]
        topology.append("BlockSizes=" + ",".join(str(LEAF << level) for level in range(len(leaves).bit_length())))
    return Site("\n".join(lines), devices, "\n".join(topology), live=False)


@dataclass
class Cost:
    plugin: float
    controller: float
    megabytes: float


class Bench(Timed, Cluster):
    def __init__(self, name, count, shim):
        self.name, self.count, self.bare = name, count, make_site(name, count)
        super().__init__(self.site_for(None), BERTH, shim)

    def site_for(self, work):
        """With preemption on, Slurm itself reads every job for each decision."""
        modes = ["CANCEL"] * (work is preempt) + ["GANG"] * (self.name == "gang")
        # Blocks would overrule the even filling.
        bare = make_site("plain", self.count) if self.name == "blocks" and not work else self.bare
        return bare.plus(f"""
            {SCHEDULER}{1 if work is backfill else -1}
            PreemptType=preempt/{"partition_prio" if work is preempt else "none"}
            PreemptMode={",".join(modes) or "OFF"}
        """)

    def devices(self, quarters):
        """GRES to go with so many quarters of a node."""
        return {"gpus": f"--gres=gpu:{2 * quarters}", "shards": f"--gres=shard:{5 * quarters}"}.get(self.name, "")

    def await_starts(self, before, count):
        until(lambda: self.sums()["commit"][0] >= before + count, "the jobs to start")

    def fill(self, rng):
        """Four jobs to a node, of which each takes about a fifth of it. There is room for one more."""
        batches, cores = 100, 2 if self.name == "gang" else 1
        self.run("scontrol update PartitionName=main LLN=YES")  # Until the next start.
        for _ in range(batches):
            self.submit(f"-a 1-{JOBS_PER_NODE * self.count // batches} -c {cores * rng.randint(16, 20)} "
                        f"--mem={rng.randint(20, 60)}G -t {rng.randint(120, 2800)} "
                        + self.devices(1) * (self.name == "shards" or rng.random() < 0.7))
        self.await_starts(0, JOBS_PER_NODE * self.count // batches * batches)
        self.stop("slurmctld")
        shutil.copytree(self.dir / "state", self.dir / "filled")

    def resume(self, plugin, work):
        shutil.rmtree(self.dir / "state")
        if work is whole:
            (self.dir / "state").mkdir()
        else:
            shutil.copytree(self.dir / "filled", self.dir / "state")
        self.plugin, self.work = plugin, work
        self.configure(self.site_for(work))
        self.start_controller()

    def reading(self):
        """Slurm has a plugin read all its jobs again when a partition opens. That is no part of a decision."""
        sums = self.sums()
        aside = 0 if self.work in (restart, reconfigure) else sums["reconfigure"][1] / 1e3
        return sum(time for _, time in sums.values()) / 1e3 - aside, self.controller_seconds() * 1e6 - aside

    def cost(self, since, units):
        return Cost(*((now - then) / units for now, then in zip(self.reading(), since)), self.peak_megabytes())

    def release(self, partition, count):
        """The cost of starting each of the jobs that wait in a partition."""
        before, since = self.sums()["commit"][0], self.reading()
        self.run(f"scontrol update PartitionName={partition} State=UP")
        self.await_starts(before, count)
        return self.cost(since, count)

    def backfill_cycles(self):
        return int(re.search(r"(?s)Backfilling stats.*?Total cycles: (\d+)", self.run("sdiag"))[1])


def start(bench, rng):
    for _ in range(20):
        shape = rng.choice(["-c 1", "-c 4", "-n 12", "-N 2 --ntasks-per-node=3"])
        bench.submit(f"-p later -a 1-10 {shape} --mem-per-cpu={rng.choice([800, 2500])} {bench.devices(1)}")
    return bench.release("later", 200)


def unlike(bench, rng):
    """Starts jobs of which no two ask for the same."""
    for memory in rng.sample(range(100, 4000), 200):
        bench.submit(f"-p later -c {rng.randint(1, 12)} --mem-per-cpu={memory} {bench.devices(1)}")
    return bench.release("later", 200)


def wide(bench, rng):
    """Starts jobs on half of the nodes, with a core on each."""
    width = bench.count // 2
    for _ in range(4):
        bench.submit(f"-p later -N {width} --mem={rng.randint(100, 900)}")
    return bench.release("later", 4)


def whole(bench, _):
    """Starts a job on half of an empty cluster, with all of those nodes' cores and GPUs."""
    bench.submit(f"-p later -N {bench.count // 2} --ntasks-per-node=8 -c 12 {bench.devices(4)}")
    return bench.release("later", 1)


def large_job(bench, rng):
    return (f"-N {rng.choice([1, 1, 2, 3, 8, 12])} -c {rng.choice([72, 84, 96])} --mem={rng.choice([200, 300])}G "
            + bench.devices(rng.choice([3, 4])))


def backfill(bench, rng):
    for _ in range(20):
        bench.submit(f"-p later -t {rng.randint(20, 600)} {large_job(bench, rng)} --mem=370G")
    cycles, since = bench.backfill_cycles(), bench.reading()
    bench.run("scontrol update PartitionName=later State=UP")
    until(lambda: bench.sums()["when"][0], "backfill to begin")
    while bench.backfill_cycles() == cycles:
        time.sleep(0.3)
    cost = bench.cost(since, 20 * (bench.backfill_cycles() - cycles))
    planned = re.findall(r"\d+", bench.run("squeue -h -t PD -p later -o %S"))
    assert len(planned) == 20, f"only {len(planned)} jobs wait and have a start time"
    return cost


def preempt(bench, rng):
    """Victims are really cancelled, and the urgent jobs start."""
    for _ in range(10):
        bench.submit(f"-p urgent {large_job(bench, rng)} --mem=370G")
    return bench.release("urgent", 10)


def submit(bench, rng):
    bench.run("scontrol update PartitionName=later State=UP")
    since = bench.reading()
    for _ in range(50):
        bench.submit(f"-p later {large_job(bench, rng)} --mem=370G")
    return bench.cost(since, 50)


def sinfo(bench, rng):
    """One job starts before each."""
    plugin = controller = 0
    for _ in range(10):
        bench.start(f"-c {rng.randint(1, 4)}")
        before, since = bench.sums()["report"][1], bench.controller_seconds()
        bench.run("sinfo -o %C")
        plugin += (bench.sums()["report"][1] - before) / 1e3
        controller += (bench.controller_seconds() - since) * 1e6
    return Cost(plugin / 10, controller / 10, bench.peak_megabytes())


def restart(bench, _):
    """From the start of the process to its first answer to sinfo."""
    return bench.cost((0, 0), 1)


def reconfigure(bench, _):
    since = bench.reading()
    bench.run("scontrol reconfigure")
    bench.run("sinfo")
    return bench.cost(since, 1)


WORK = {work.__name__: work
        for work in (start, unlike, wide, whole, backfill, preempt, submit, sinfo, restart, reconfigure)}


def compare(bench, work, args):
    costs = []
    for plugin in [BERTH] if args.alone else [None, BERTH]:
        bench.resume(plugin, WORK[work])
        costs.append(WORK[work](bench, random.Random(args.seed)))
        bench.daemons["slurmctld"].kill()
        bench.daemons.pop("slurmctld").wait()
    stock, ours = costs[0], costs[-1]
    print(f"{bench.count:6} {bench.name:7}{work:12}"
          f"{stock.plugin:11.0f}{ours.plugin:10.1f}{stock.plugin / max(ours.plugin, 0.1):8.1f}"
          f"{stock.controller:11.0f}{ours.controller:10.0f}{stock.controller / ours.controller:7.1f}"
          f"{stock.megabytes:7.0f}{ours.megabytes:7.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, nargs="+", default=[1000])
    parser.add_argument("--site", choices=SITES, nargs="+", default=["plain"])
    parser.add_argument("--work", choices=WORK, nargs="+", default=list(WORK))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--alone", action="store_true", help="leave stock out; Berth then stands in both columns")
    args = parser.parse_args()
    if "blocks" in args.site and release() < (24, 11):
        parser.error("topology/block needs Slurm 24.11")
    print(f"{'':26}{'In the plugin':>29}{'Whole controller':>28}{'Peak MB':>14}")
    print(f"{'Nodes':>6} {'Site':7}{'Work':12}{'stock':>11}{'Berth':>10}{'ratio':>8}{'stock':>11}{'Berth':>10}"
          f"{'ratio':>7}{'stock':>7}{'Berth':>7}")
    with instruments() as shim:
        for count in args.nodes:
            for name in args.site:
                bench = Bench(name, count, shim)
                try:
                    bench.fill(random.Random(args.seed))
                    for work in args.work:
                        compare(bench, work, args)
                finally:
                    bench.close()


if __name__ == "__main__":
    main()
