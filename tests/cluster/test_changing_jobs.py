# SPDX-License-Identifier: GPL-2.0-or-later
"""Jobs that shrink, grow, are requeued or given more time, and heterogeneous ones; each with and without GPUs."""

import time

import pytest

from harness import BUSY, Job, Site, until
from tables import fault

# Slurm 26.05 crashes, before it calls any plugin, on merging jobs that have no licences.
LICENCE = "-L solver"
SITE = Site("""
Licenses=solver:9
GresTypes=gpu
SchedulerParameters=$EAGER,permit_job_expansion
NodeName=n[1-4] Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2
""", gres="Name=gpu File=$DIR/dev[0-1]")
LOSES_CORES = fault("stock loses the cores of the last node")


@pytest.fixture(params=["", "--gres=gpu:1"], ids=["cpus", "gpus"])
def gres(request):
    return request.param


def in_use(cluster):
    """Each node's allocated CPUs, memory and GPUs."""
    nodes = map(cluster.node, cluster.nodes)
    return [(int(node["CPUAlloc"]), int(node["AllocMem"]), int(node["GresUsed"].replace("(null):", "")[4]))
            for node in nodes]


def test_shrink(shared, gres):
    cluster, gpus = shared(SITE), int(bool(gres))
    cluster.start(f"-w n3 {gres}")
    job = cluster.start(f"-w n[1-3] -N3 --ntasks-per-node=2 --mem=1000 {gres}")
    before = job.shares
    job.update("NodeList=n[1,3]")
    cluster.settle()
    assert (job["NumCPUs"], job.nodes, job.shares["n3"].cpus) == ("4", ["n1", "n3"], before["n3"].cpus)
    assert in_use(cluster) == [(2, 1000, gpus), (0, 0, 0), (3, 1100, 2 * gpus), (0, 0, 0)]
    job.cancel()
    assert in_use(cluster) == [(0, 0, 0), (0, 0, 0), (1, 100, gpus), (0, 0, 0)]
    assert cluster.start(f"-w n3 -n3 {gres}").shares["n3"].gpus == ({1} if gres else set())


@pytest.mark.parametrize("first, second, gres", [
    pytest.param("-w n1 -n3", "-w n3 -n2", "", marks=LOSES_CORES),
    pytest.param("-w n3 -n2", "-w n1 -n3", "", marks=LOSES_CORES),
    pytest.param("-w n1 -n3", "-w n3 -n2", "--gres=gpu:1", marks=fault("stock does not grow a job that has GRES")),
])
def test_expand(private, first, second, gres):
    cluster, gpus = private(SITE), int(bool(gres))
    job = cluster.start(f"{first} --mem=1000 {gres} {LICENCE}")
    extra = cluster.start(f"{second} --mem=1000 {gres} {LICENCE} --dependency=expand:{job}")
    extra.update("NumNodes=0")
    assert (job["NumCPUs"], {node: share.cpu_ids for node, share in job.shares.items()}) == (
        "5", {"n1": "0-2", "n3": "0-1"})
    cluster.call(f"scancel {extra}")
    assert in_use(cluster) == [(3, 1000, gpus), (0, 0, 0), (2, 1000, gpus), (0, 0, 0)]
    assert cluster.attempt("-w n1 -c2") == BUSY
    job.cancel()
    assert in_use(cluster) == [(0, 0, 0)] * 4


def test_expand_on_the_same_node(shared):
    cluster = shared(SITE)
    job = cluster.start(f"-w n1 -n1 {LICENCE}")
    cluster.start(f"-w n1 -n2 {LICENCE} --dependency=expand:{job}").update("NumNodes=0")
    assert job.holding == "3: n1[0-2 300M]"
    until(lambda: "COMPLETING" not in cluster.node("n1")["State"], "the emptied job to be cleaned up")
    # Slurm still counts the emptied job on the node, which is no fault of the index.
    assert cluster.start("-w n1 -n1").holding == "1: n1[3 100M]"


def test_requeue(shared, gres):
    cluster, gpus = shared(SITE), int(bool(gres))
    job = cluster.submit(f"-x n[2-4] -n2 {gres}").reaches("RUNNING")
    cluster.run(f"scontrol requeuehold {job}")
    job.reaches("PENDING")
    assert in_use(cluster) == [(0, 0, 0)] * 4
    cluster.start(f"-w n1 {gres}")
    ended = time.time()  # A slurmd refuses a job that comes back within the second.
    until(lambda: time.time() > ended + 1)
    job.update("StartTime=now")
    cluster.run(f"scontrol release {job}")
    share = job.reaches("RUNNING").shares["n1"]
    assert (share.cpu_ids, share.gpus) == ("1-2", {1} if gres else set())
    assert in_use(cluster)[0] == (3, 300, 2 * gpus)


def test_changed_time_limit_moves_the_forecast(shared, gres):
    cluster = shared(SITE)
    request = "--gres=gpu:2" if gres else "-c4"
    first, second = cluster.start_all(f"-w n1 {request} -t 100", f"-w n2 {request} -t 400")
    assert cluster.forecast(f"-x n[3-4] {request}") == (first.end, ["n1"])
    second.update("TimeLimit=20")
    assert cluster.forecast(f"-x n[3-4] {request}") == (second.end, ["n2"])


def test_heterogeneous_job(shared, gres):
    cluster, gpus = shared(SITE), int(bool(gres))
    blocker = cluster.start("-w n2 --exclusive")
    leader = cluster.run(f"sbatch --parsable --wrap='sleep 600' -t 60 -w n1 -c3 : -t 60 -w n[2-3] -N2 {gres}").strip()
    parts = [Job(cluster, f"{leader}+{offset}") for offset in (0, 1)]
    until(lambda: parts[1]["StartTime"].isdigit(), "a plan")
    assert [part.state for part in parts] == ["PENDING", "PENDING"]
    blocker.cancel()
    assert [part.reaches("RUNNING").nodes for part in parts] == [["n1"], ["n2", "n3"]]
    assert in_use(cluster) == [(3, 300, 0), (1, 100, gpus), (1, 100, gpus), (0, 0, 0)]
