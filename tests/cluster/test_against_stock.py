# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded random requests, given to stock and to Berth side by side.

Every job that stock starts, Berth starts; on the same nodes it gets the same CPUs, memory and GPUs. The exception to
both is an allocation of stock's that breaks the request.
"""

import random
from dataclasses import dataclass

import pytest

from harness import Job, Site, release

NODES = ["n1", "n2", "n3", "n4"]
PARAMETERS = [
    "CR_Core_Memory", "CR_CPU_Memory", "CR_Socket_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE",
    "CR_Core,CR_CORE_DEFAULT_DIST_BLOCK",
]


@dataclass
class Request:
    nodes: list
    tasks: int
    cpus_per_task: int
    gpus: int
    options: str

    def is_met_by(self, job):
        shares = job.shares
        least = 4 if "--mincpus=4" in self.options else 1
        return (list(shares) == self.nodes and all(len(share.cpus) >= least for share in shares.values())
                and int(job["NumCPUs"]) >= least * len(shares)
                and sum(len(share.cpus) // self.cpus_per_task for share in shares.values()) >= self.tasks
                and sum(len(share.gpus) for share in shares.values()) >= self.gpus)


def random_site(rng, parameters):
    conf, gres = [f"SelectTypeParameters={parameters}", "GresTypes=gpu"], []
    for names in ("n[1-2]", "n[3-4]"):
        cores, threads = rng.choice([4, 6, 10]), rng.choice([1, 2])
        conf.append(f"NodeName={names} Sockets=2 CoresPerSocket={cores} ThreadsPerCore={threads} RealMemory=32000 "
                    "Gres=gpu:4")
        gres.append(f"NodeName={names} Name=gpu File=$DIR/dev[0-1] Cores=0-{cores - 1}")
        gres.append(f"NodeName={names} Name=gpu File=$DIR/dev[2-3] Cores={cores}-{2 * cores - 1}")
    return Site("\n".join(conf), "\n".join(gres))


def random_request(rng, with_gpus):
    nodes = sorted(rng.sample(NODES, rng.choice([1, 1, 2, 3])))
    width, per_task = len(nodes), rng.choice([1, 1, 2, 3])
    if rng.random() < 0.5:
        tasks = rng.randint(width, 4 * width)
        options = [f"-n{tasks}"]
    else:
        tasks = width * rng.randint(1, 4)
        options = [f"--ntasks-per-node={tasks // width}"]
    options += [f"-c{per_task} -N{width} -w {','.join(nodes)}"]
    gpus = 0
    if with_gpus and rng.random() < 0.7:
        each = rng.randint(1, 3)
        option, gpus = rng.choice([
            (f"--gpus-per-node={each}", each * width), (f"--gpus={each * width}", each * width),
            ("--gpus-per-task=1", tasks),
        ])
        options.append(option)
    for choices in (["--mem=5000", "--mem=20000", "--mem-per-cpu=1500"], ["-m block:block", "-m cyclic:cyclic"],
                    ["--threads-per-core=1", "--ntasks-per-core=1", "--exclusive", "--mincpus=4"]):
        if rng.random() < 0.3:
            options.append(rng.choice(choices))
    return Request(nodes, tasks, per_task, gpus, " ".join(options))


@pytest.mark.since(24, 11)
@pytest.mark.parametrize("with_gpus", [False, True], ids=["cpus", "gpus"])
@pytest.mark.parametrize("parameters", PARAMETERS)
def test_same_nodes_same_allocation(private, parameters, with_gpus):
    rng = random.Random(f"{parameters} {with_gpus}")
    site = random_site(rng, parameters)
    clusters = private(site, stock=True), private(site)
    # There stock reckons with more tasks than the job has, and so picks other cores; see doc/differences.md.
    picks_others = with_gpus and "ONE_TASK_PER_CORE" in parameters and release() < (26, 5)
    kept, differences, compared = [], [], 0
    for _ in range(30):
        request = random_request(rng, with_gpus)
        jobs = stock, ours = [cluster.attempt(request.options) for cluster in clusters]
        theirs, mine = results = [job.holding if isinstance(job, Job) else job for job in jobs]
        started = [job for job in jobs if isinstance(job, Job)]
        if isinstance(stock, Job) and request.is_met_by(stock):
            compared += 1
            right = mine == theirs or picks_others and isinstance(ours, Job) and request.is_met_by(ours)
        else:
            # Where stock meets itself it repeats its own faults.
            is_stock = not clusters[1].plugin or clusters[1].plugin.name == "shadow"
            right = not isinstance(ours, Job) or is_stock or request.is_met_by(ours)
        if not right:
            load = [options for options, _ in kept]
            differences.append("{} beside {}\n  stock {}\n  Berth {}".format(request.options, load, *results))
        if len(started) == 2 and mine == theirs and rng.random() < 0.4:
            kept.append((request.options, started))
            started = kept.pop(0)[1] if len(kept) > 3 else []
        for job in started:
            job.cancel()
    assert not differences, "\n".join([site.conf, *differences])
    assert compared >= 5
