# SPDX-License-Identifier: GPL-2.0-or-later
"""Reservations of nodes, cores and GRES: making them, and keeping other jobs off them."""

import re
from dataclasses import replace

import pytest

from harness import BUSY, NEVER, Site, fields, hosts, numbers, release, until
from tables import ACCOUNTING, NEW

SITE = Site("""
GresTypes=gpu
NodeName=n[1-4] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2
""", gres="Name=gpu File=$DIR/dev[0-1]")
OLD_ONLY = pytest.mark.skipif(release() >= (23, 11), reason="Slurm has dropped this option")


def reserve_cores(cluster, options, name="held"):
    """The cores reserved on each node. 22.05 shows them only once it has saved its state."""
    cluster.reserve(options, name)
    command = f"scontrol -d show reservation {name}"
    return until(lambda: dict(re.findall(r"NodeName=(\S+) CoreIDs=(\S+)", cluster.run(command))), "the cores")


def test_nodes(shared):
    cluster = shared(SITE)
    cluster.start("-w n[1,3] -N2")
    assert hosts(fields(cluster.reserve("NodeCnt=2"))["Nodes"]) == ["n2", "n4"]
    assert cluster.start("-N1-4").nodes == ["n1", "n3"]
    assert cluster.start("-N2 --reservation=held").nodes == ["n2", "n4"]


@pytest.mark.since(25, 11)
def test_flexible_reservation_does_not_take_the_cores_of_another(shared):
    """Earlier controllers do not tell the plugin of them."""
    cluster = shared(SITE)
    others = reserve_cores(cluster, "Nodes=n1 CoreCnt=6", "other")
    cluster.reserve("Nodes=n2 Flags=FLEX")
    job = cluster.start("--reservation=held -w n1 -N1 -n2")
    assert not job.shares["n1"].cpus & set(numbers(others["n1"]))
    assert cluster.attempt("--reservation=held -w n1") == BUSY


def test_cores(shared):
    cluster = shared(SITE)
    reserved = reserve_cores(cluster, "Nodes=n1 CoreCnt=3")
    assert (list(reserved), len(numbers(reserved["n1"]))) == (["n1"], 3)
    assert cluster.attempt("-w n1 -N1 -n6") in (BUSY, NEVER)
    outside, inside = cluster.start_all("-w n1 -n5", "--reservation=held -n3")
    assert inside.shares["n1"].cpu_ids == reserved["n1"]
    assert outside.shares["n1"].cpus | inside.shares["n1"].cpus == set(range(8))
    assert cluster.attempt("--reservation=held -n1") == BUSY


def test_cores_avoid_running_jobs_and_other_reservations(shared):
    cluster = shared(SITE)
    taken = cluster.start("-w n1 -n3").shares["n1"].cpus
    first, second = (set(numbers(reserve_cores(cluster, "Nodes=n1 CoreCnt=2", name)["n1"])) for name in "ab")
    assert (len(first), len(second), len(taken | first | second)) == (2, 2, 7)
    third = cluster.call("scontrol create reservation Users=$USER StartTime=now Duration=5 Nodes=n1 CoreCnt=2")
    assert third.returncode != 0


def test_cores_on_any_nodes(shared):
    cluster = shared(SITE)
    assert fields(cluster.reserve("CoreCnt=11"))["CoreCnt"] == "11"
    assert cluster.attempt("-n22") in (BUSY, NEVER)
    assert cluster.start("-n21")["NumCPUs"] == "21"


def test_whole_node_job_keeps_off_reserved_cores(shared):
    cluster = shared(SITE)
    cluster.reserve("Nodes=n1 CoreCnt=1")
    assert cluster.start("-N1-4 --exclusive").nodes == ["n2", "n3", "n4"]


def test_forecast_keeps_off_reserved_cores(shared):
    cluster = shared(SITE)
    cluster.reserve("Nodes=n1 CoreCnt=4")
    job = cluster.start("-w n1 -n2 -t 100")
    assert cluster.forecast("-w n1 -N1 -n3")[0] == job.end


def test_cores_return_when_the_reservation_goes(shared):
    cluster = shared(SITE)
    cluster.reserve("Nodes=n1 CoreCnt=4")
    assert cluster.attempt("-w n1 -c8") in (BUSY, NEVER)
    cluster.run("scontrol delete ReservationName=held")
    assert cluster.outcome("-w n1 -c8") == "8: n1[0-7 800M]"


@OLD_ONLY
def test_core_count_for_each_node(shared):
    assert reserve_cores(shared(SITE), "Nodes=n[1-3] CoreCnt=1,4,2") == {"n1": "0", "n2": "0-3", "n3": "0-1"}


@OLD_ONLY
def test_first_cores(shared):
    cluster = shared(SITE)
    assert reserve_cores(cluster, "Nodes=n[2-3] CoreCnt=2,3 Flags=FIRST_CORES") == {"n2": "0-1", "n3": "0-2"}
    assert cluster.outcome("-w n2 -n6") == "6: n2[2-7 600M]"


def test_nodes_follow_the_tree(shared):
    cluster = shared(Site("TopologyPlugin=topology/tree\nNodeName=n[1-6] CPUs=4 RealMemory=8000", topology="""
        SwitchName=a Nodes=n[1-3]
        SwitchName=b Nodes=n[4-6]
        SwitchName=top Switches=a,b
    """))
    cluster.start("-w n1")
    assert fields(cluster.reserve("NodeCnt=3"))["Nodes"] == "n[4-6]"


@NEW
@ACCOUNTING
def test_gres(shared):
    cluster = shared(replace(SITE.plus("AccountingStorageTRES=gres/gpu"), accounts=("add account physics",)))
    cluster.reserve("Nodes=n1 TRES=gres/gpu=1,cpu=2")
    assert cluster.attempt("-w n1 --gres=gpu:2") in (BUSY, NEVER)
    outside = cluster.start("-w n1 --gres=gpu:1")
    assert cluster.attempt("-w n1 --gres=gpu:1") in (BUSY, NEVER)
    inside = cluster.start("--reservation=held --gres=gpu:1")
    assert outside.shares["n1"].gpus | inside.shares["n1"].gpus == {0, 1}


@NEW
@ACCOUNTING
def test_gres_of_a_type_count_once(shared):
    site = Site("""
        GresTypes=gpu
        AccountingStorageTRES=gres/gpu,gres/gpu:big,gres/gpu:small
        NodeName=n1 Sockets=4 CoresPerSocket=2 RealMemory=8000 Gres=gpu:big:2,gpu:small:2
        """, gres="".join(f"Name=gpu Type={kind} File=$DIR/dev{i} Cores={2 * i}-{2 * i + 1}\n"
                          for i, kind in enumerate(["big", "big", "small", "small"])))
    cluster = shared(replace(site, accounts=("add account physics",)))
    cluster.reserve("Nodes=n1 TRES=gres/gpu:big=1,cpu=2")
    cluster.start_all("--gres=gpu:big:1", "--gres=gpu:small:2")
    assert cluster.attempt("--gres=gpu:1") in (BUSY, NEVER)
    cluster.start("--reservation=held --gres=gpu:big:1")


@NEW
@ACCOUNTING
def test_counted_gres_of_a_type_count_once(shared):
    cluster = shared(Site("""
        GresTypes=bw
        AccountingStorageTRES=gres/bw,gres/bw:fast,gres/bw:slow
        NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=bw:fast:10,bw:slow:10
        """, gres="Name=bw Type=fast Count=10 Flags=CountOnly\nName=bw Type=slow Count=10 Flags=CountOnly",
                          accounts=("add account physics",)))
    cluster.reserve("Nodes=n1 TRES=gres/bw:fast=4,cpu=2")
    cluster.start_all("--gres=bw:fast:6", "--gres=bw:slow:10")
    assert cluster.attempt("--gres=bw:1") in (BUSY, NEVER)
    assert cluster.attempt("--reservation=held --gres=bw:fast:5") in (BUSY, NEVER)
    cluster.start("--reservation=held --gres=bw:fast:4")
