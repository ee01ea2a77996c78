# SPDX-License-Identifier: GPL-2.0-or-later
"""What a cluster has given out, read through scontrol alone, and what must be true of that."""

import functools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

from harness import Share, fields, hosts, numbers, release, until

LONGEST_CPU_IDS = 127  # Characters, where scontrol stops.
SHARDS_PER_GPU = 8
SHARING_PARTITION, JOBS_PER_CORE = "share", 2
SUSPENDING_PARTITION = "urgent"  # With gang scheduling, its jobs take the cores of those that share.


@dataclass(frozen=True)
class Holding:
    cpus: frozenset
    memory: int
    gpus: frozenset
    shards: tuple  # Pairs of a GPU and a count.
    cut_short: bool


@functools.cache
def holding(cpu_ids, memory, gres):
    cut_short = len(cpu_ids) >= LONGEST_CPU_IDS
    cpu_ids = cpu_ids.rpartition(",")[0] if cut_short else cpu_ids
    share, shards = Share(cpu_ids, int(memory), gres), []
    for count, places in re.findall(r"shard[^(]*:(\d+)\(([^)]*)\)", gres):
        if places.startswith("IDX"):
            shards += [(gpu, int(count)) for gpu in numbers(places)]
        else:
            shards += [(gpu, int(used)) for gpu, used in enumerate(re.findall(r"(\d+)/", places)) if int(used)]
    return Holding(frozenset(share.cpus), share.memory, frozenset(share.gpus), tuple(shards), cut_short)


class Record:
    """One job, as it was when scontrol looked."""

    def __init__(self, text):
        self.text, self.state = text, re.search(r" JobState=(\S+)", text)[1]
        self.id = text[len("JobId="):text.index(" ")]
        self.active = self.state in ("RUNNING", "CONFIGURING", "SUSPENDED")

    def __getitem__(self, key):
        found = re.search(rf" {key}=(\S*)", self.text)
        return found and found[1]

    def __repr__(self):
        return f"job {self.id} in {self['Partition']}, {self.state} since {self['StartTime']}: " + "; ".join(
            re.findall(r" (Priority=\d+|SuspendTime=\d+|Nodes=\S+ CPU_IDs=\S* Mem=\d+ GRES=\S*)", self.text))

    @functools.cached_property
    def holdings(self):
        rows = re.findall(r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)", self.text)
        return {node: holding(*rest) for names, *rest in rows for node in hosts(names)}

    @property
    def alone(self):
        """Its name for scontrol, which takes the id of an array's last task for all of them."""
        return f"{self['ArrayJobId']}_{self['ArrayTaskId']}" if self["ArrayJobId"] else self.id

    @property
    def is_exclusive(self):
        return self["Exclusive"] != "NO" if self["Exclusive"] else self["OverSubscribe"] == "NO"

    @property
    def spares_cores(self):
        """Those that it leaves to the system are no other job's either."""
        return (self["CoreSpec"] or self["ThreadSpec"]) not in ("*", "0")

    @property
    def awaits_turn(self):
        """One that gang scheduling has suspended keeps its priority, and its cores."""
        return self.state == "SUSPENDED" and self["Priority"] != "0"

    def resumed_beside(self, other):
        """Slurm resumes a job on its old cores, whoever has been given them meanwhile."""
        return self["SuspendTime"].isdigit() and int(self["SuspendTime"]) >= int(other["StartTime"])


def read_jobs(cluster):
    lines = cluster.run("scontrol -a -d -o show job").splitlines()
    return {job.id: job for job in (Record(line) for line in lines if line.startswith("JobId="))}


def read_nodes(cluster):
    return {node["NodeName"]: node for node in map(fields, cluster.run("scontrol -a -d -o show node").splitlines())
            if "NodeName" in node}


def _check_cpus(name, users, gang):
    def was_suspended(job):
        """By an admin, which frees its cores. Under gang scheduling it has only taken turns."""
        return job["SuspendTime"] != "None" and not gang

    allowed = [{SHARING_PARTITION}] + [{SHARING_PARTITION, SUSPENDING_PARTITION}] * gang
    for cpu, jobs in users.items():
        rivals = [pair for pair in combinations(jobs, 2)
                  if not any(was_suspended(job) and job.resumed_beside(other) for job, other in (pair, pair[::-1]))]
        assert all({job["Partition"] for job in pair} in allowed for pair in rivals), \
            f"CPU {cpu} of {name} is given twice: {jobs}"
        assert sum(job["Partition"] == SHARING_PARTITION and not was_suspended(job) for job in jobs) <= JOBS_PER_CORE, \
            f"CPU {cpu} of {name} has too many jobs: {jobs}"


def _usage(name, node, jobs, suspension_frees, gang):
    """The CPUs, memory and GPUs that the jobs hold of a node, none of which may be given twice."""
    users, gpus, shards, memory, unlisted = defaultdict(list), Counter(), Counter(), 0, 0
    for job in jobs:
        held = job.holdings[name]
        if job.state != "SUSPENDED" or job.awaits_turn or not suspension_frees:
            for cpu in range(int(node["CPUTot"])) if job.spares_cores else held.cpus:
                users[cpu].append(job)
            if held.cut_short and not job.spares_cores:
                unlisted += int(job["NumCPUs"]) - sum(len(each.cpus) for each in job.holdings.values())
        memory += held.memory
        gpus.update(held.gpus)
        for gpu, count in held.shards:
            shards[gpu] += count
    _check_cpus(name, {cpu: jobs for cpu, jobs in users.items() if len(jobs) > 1}, gang)
    assert max(users, default=0) < int(node["CPUTot"]), f"{name} lacks a CPU that is given: {jobs}"
    assert memory <= int(node["RealMemory"]), f"memory of {name} is given twice: {jobs}"
    assert all(count == 1 and gpu not in shards for gpu, count in gpus.items()), \
        f"a GPU of {name} is given twice: {jobs}"
    assert max(shards.values(), default=0) <= SHARDS_PER_GPU, f"a shard of {name} is given twice: {jobs}"
    return len(users) + unlisted, memory, len(gpus), sum(shards.values()) if release() >= (23, 11) else None


def _shown_usage(node):
    def count(name):
        return sum(map(int, re.findall(rf"{name}:(?:[^:,]+:)?(\d+)(?=[(,]|$)", node.get("GresUsed", ""))))
    # Slurm 22.05 shows a GPU's shards as free once any one job has left it.
    shards = count("shard") if release() >= (23, 11) else None
    return int(node["CPUAlloc"]), int(node["AllocMem"]), count("gpu"), shards


def audit(cluster, gang=False):
    """Returns the jobs by id, once each node is shown to use just what they hold."""
    jobs, differences = {}, {}
    suspension_frees = cluster.select_type != "berth_torus"

    def nodes_agree():
        nonlocal jobs, differences
        jobs, nodes, tenants = read_jobs(cluster), read_nodes(cluster), defaultdict(list)
        for job in jobs.values():
            for name in job.holdings if job.active else ():
                tenants[name].append(job)
        assert tenants.keys() <= nodes.keys(), "a job runs on a node that is gone"
        pairs = {name: (_usage(name, node, tenants[name], suspension_frees, gang), _shown_usage(node))
                 for name, node in nodes.items()}
        differences = {name: (pair, tenants[name]) for name, pair in pairs.items() if pair[0] != pair[1]}
        return not differences

    try:
        until(nodes_agree)  # Jobs may start between the two readings.
    except TimeoutError as error:
        raise AssertionError(f"held by jobs, and shown by nodes: {list(differences.items())[:3]}") from error
    return jobs
