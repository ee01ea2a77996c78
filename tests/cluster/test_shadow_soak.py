# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded histories under stock, with Berth in its shadow. Each difference that would harm a job must have its row.

Every job starts at once or is withdrawn, so neither scheduler has a part, and a seed always gives the same history.
--shadow-stages and --seed set them; -s shows the differences.
"""

import json
import random
import re

import pytest

import sites
from asking import BERTH
from audit import read_jobs
from harness import ASLEEP, Cluster, Job, Site, release
from soak import Soak

pytestmark = pytest.mark.berth_only

HARMFUL = {"only_stock_starts": "only stock starts it", "only_stock_accepts": "only stock accepts it",
           "other_bill": "another bill"}
PARAMETERS = ["CR_Core_Memory", "CR_CPU_Memory", "CR_Socket_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE",
              "CR_Core,CR_CORE_DEFAULT_DIST_BLOCK"]
# Slurm's own reasons, beside those that attempt() knows.
REFUSALS = "Too few processes for the requested|used without either --gpus or -n|Node count specification invalid"


class History(Soak):
    def submit(self, options):
        options = re.sub(r"^-a \S+", "", options)
        # Stock 24.11 can crash on this with a total of GPUs.
        if release() == (24, 11) and "--gpus" in options:
            options = options.replace("--spread-job", "")
        self.tally["requests"] += 1
        try:
            return isinstance(self.cluster.attempt(f"-t {self.random.choice([300, 1000])} {options}"), Job)
        except AssertionError as refusal:
            if not re.search(REFUSALS, str(refusal)):
                raise
            return False

    def does(self, command):
        done = super().does(command)
        self.cluster.settle()
        return done

    def cancel_some(self):
        if cancelled := self.some(self.active(), len(self.active()) // 2):
            self.does(f"scancel {' '.join(job.id for job in cancelled)}")

    def await_scheduler(self):
        pass

    def look(self):
        """With no audit, since stock's counts of what is in use do not always add up."""
        self.jobs = dict(sorted(read_jobs(self.cluster).items()))
        self.started.update(job.id for job in self.active())

    def preempt(self):
        victims = self.some([job for job in self.active() if job["Partition"] == "main"], 1)
        for job in victims:
            self.submit(f"-p urgent --exclusive -w {next(iter(job.holdings))}")
        self.cluster.settle()
        return bool(victims)

    def shrink(self):
        """Stock loses the cores that a job has shed, if another job ends before the next is tested."""
        shrunk = super().shrink()
        self.cluster.call("sbatch --test-only --wrap=true")
        return shrunk

    def reserve(self):
        """Names its node, and keeps it: Slurm replaces others when it gets round to it."""
        if self.reserved:
            self.does(f"scancel --reservation={self.reserved[0]}")
            self.does(f"scontrol delete ReservationName={self.reserved.pop()}")
        name, size = f"r{next(self.serials)}", self.random.choice(["", "CoreCnt=2"])
        if self.does(f"scontrol create reservation ReservationName={name} Users=$USER Duration=2000 StartTime=now "
                     f"Flags=IGNORE_JOBS,STATIC_ALLOC Nodes={self.random.choice(self.cluster.nodes)} {size}"):
            self.reserved.append(name)
        return bool(self.reserved)


MISHAPS = [History.preempt, History.reserve, History.shrink, Soak.suspend, Soak.resume, Soak.retime, Soak.fail_node,
           Soak.change_weight]


def small_site(rng, parameters):
    """Twelve nodes of three kinds, with or without a tree."""
    conf = [ASLEEP, f"SelectTypeParameters={parameters}", "GresTypes=gpu", "PreemptType=preempt/partition_prio",
            "PreemptMode=CANCEL", sites.partitions("ALL"), "PartitionName=least Nodes=ALL LLN=YES"]
    gres = []
    for names, gpus in ("n[0-3]", 4), ("n[4-7]", 0), ("n[8-11]", 8):
        sockets, cores, threads = rng.choice([1, 2, 2, 4]), rng.choice([4, 6, 10]), rng.choice([1, 2])
        conf.append(f"NodeName={names} Sockets={sockets} CoresPerSocket={cores} ThreadsPerCore={threads} "
                    "RealMemory=64000" + f" Gres=gpu:{gpus}" * bool(gpus))
        for gpu in range(gpus):
            first = gpu * sockets // gpus * cores
            gres.append(f"NodeName={names} Name=gpu File=$DIR/dev{gpu} Cores={first}-{first + cores - 1}")
    if rng.random() < 0.7:
        return Site("\n".join(conf), "\n".join(gres), live=False)
    return Site("\n".join([*conf, "TopologyPlugin=topology/tree"]), "\n".join(gres), live=False,
                topology="SwitchName=a Nodes=n[0-5]\nSwitchName=b Nodes=n[6-11]\nSwitchName=top Switches=a,b")


def small_request(rng):
    def maybe(chance, *options):
        return rng.choice(options) if rng.random() < chance else ""
    nodes, each = rng.choice([1, 2, 2, 3, 4]), rng.randint(1, 4)
    tasks = rng.choice([nodes * each, rng.randint(nodes, 6 * nodes)])
    size = rng.choice([f"-N{nodes} -n{tasks}", f"-N{nodes} --ntasks-per-node={each}", f"-n{tasks}", f"-N{nodes}"])
    if "-N" in size and rng.random() < 0.5:
        size += " -w " + ",".join(f"n{node}" for node in sorted(rng.sample(range(12), nodes)))
    gpus = maybe(0.35, f"--gres=gpu:{rng.choice([1, 2])}", f"--gpus={nodes * rng.choice([1, 2])}", "--gpus-per-task=1")
    return " ".join(filter(None, [
        size, maybe(0.5, "-c2", "-c3", "-c4"), gpus, gpus and maybe(0.3, "--gres-flags=enforce-binding"),
        maybe(0.1, "-p least", "-p urgent"), maybe(0.3, "--mem=9000", "--mem-per-cpu=2000"),
        maybe(0.2, "--ntasks-per-core=1", "--threads-per-core=1", "--ntasks-per-socket=2"),
        maybe(0.2, "-m block:block", "-m cyclic:cyclic", "-m plane=2"),
        maybe(0.15, "--exclusive", "--contiguous", "--spread-job", "--mincpus=4")]))


@pytest.mark.parametrize("parameters", [*PARAMETERS, "large"])
def test_no_harmful_difference_is_unexplained(plugin, shim, pytestconfig, parameters):
    seed = f"{pytestconfig.getoption('seed')} {parameters}"
    site, request = ((sites.TREE, sites.cons_request) if parameters == "large"
                     else (small_site(random.Random(seed), parameters), small_request))
    cluster = Cluster(site, plugin.with_name("shadow"), shim)
    try:
        history = History(cluster, seed, request, MISHAPS)
        for _ in range(pytestconfig.getoption("shadow_stages")):
            history.stage()
        lines = re.findall("berth: shadow: (.*)", cluster.log())
        print(history, *lines, sep="\n")
        stats = json.loads(cluster.run(f"{BERTH} stats --json"))
        cluster.expect_error("gres/.*(underflow|overallocated)")  # Those accounts are stock's here.
        cluster.check()
        assert len(history.started) > history.tally["requests"] / 5
        assert [line for line in lines if re.search(f": ({'|'.join(HARMFUL.values())}): .*no row in", line)] == []
        assert [stats["unexplained"][kind] for kind in HARMFUL] == [0, 0, 0]
    finally:
        cluster.close()
