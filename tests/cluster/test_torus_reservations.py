# SPDX-License-Identifier: GPL-2.0-or-later
"""Reservations on a torus."""

import re

import pytest

from harness import fields, hosts, release, until
from torus import BERTH, TorusSite, block_of

pytestmark = pytest.mark.berth_only

POD = TorusSite("NodeName=n[0-63] CPUs=2 RealMemory=1000", live=False,
                berth="Torus=pod Dims=4x4x4 Kind=ring Nodes=n[0-63]")


def nodes_of(cluster, name="held"):
    return fields(cluster.run(f"scontrol show reservation {name}"))["Nodes"]


def is_box(nodes):
    """On rings of four, all sets of positions are runs but {0, 2} and {1, 3}."""
    sides = [{int(name[1:]) // stride % 4 for name in nodes} for stride in (16, 4, 1)]
    return len(nodes) == len(sides[0]) * len(sides[1]) * len(sides[2]) and {0, 2} not in sides and {1, 3} not in sides


def becomes_box(cluster, size, without=None):
    def box():
        nodes = hosts(nodes_of(cluster))
        return len(nodes) == size and is_box(nodes) and without not in nodes and nodes
    return until(box, f"a box of {size}")


def test_a_new_reservation_is_a_block_and_try_keeps_out_of_it(torus):
    cluster = torus(POD)
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    assert "Nodes=n[4-7] " in cluster.reserve("NodeCnt=4")
    assert "fits in pod:0x2x0-3:TTT" in cluster.berth("block try 4")
    assert "fits in pod:0x1x0-3:TTT" in cluster.berth("block try --reservation held 4")
    assert "waits for a reservation: n[4-7] are free, but held has" in cluster.berth("block try at=n[4-7]")
    assert "there is no reservation other" in cluster.call(f"{BERTH} block try --reservation other 4").stderr
    assert cluster.place("-N4") == "pod:0x2x0-3:TTT"
    assert cluster.place("-N4 --reservation=held") == "pod:0x1x0-3:TTT"

    cluster.run("scontrol create reservation=later Users=$USER StartTime=now+2hours Duration=60 Nodes=n[12-15]")
    assert "fits" in cluster.berth("block try -t 60 at=n[12-15]")
    assert "but later has" in cluster.berth("block try -t 180 at=n[12-15]")

    assert "NodeCnt=6 " in cluster.reserve("NodeCnt=5", "odd") and is_box(hosts(nodes_of(cluster, "odd")))
    assert "be rounded up: no block has 5 nodes; the nearest sizes are 4 and 6" in cluster.log()


@pytest.mark.parametrize("flags", ["", "Flags=REPLACE_DOWN"])
def test_it_stays_a_block_when_a_node_is_replaced(torus, flags):
    cluster = torus(POD)
    assert "Nodes=n[0-7] " in cluster.reserve(f"NodeCnt=8 {flags}")
    cluster.reserve("Nodes=n[8-9,12]", "named")
    other = cluster.start("-w n16")
    job = cluster.submit("-N8 --reservation=held --hold")
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    cluster.run(f"scontrol release {job}")
    nodes = becomes_box(cluster, 8, without="n1")
    assert job.reaches("RUNNING").nodes == nodes and block_of(job)
    assert not set(nodes) & {"n8", "n9", "n12", *other.nodes} and nodes_of(cluster, "named") == "n[8-9,12]"
    assert "SPEC_NODES" not in cluster.run("scontrol show reservation held")


def test_it_moves_while_its_own_job_runs(torus):
    cluster = torus(POD)
    cluster.reserve("NodeCnt=8")
    job = cluster.start("-w n0 --reservation=held")
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    becomes_box(cluster, 8, without="n1")
    assert job.reaches("RUNNING").nodes == ["n0"]


def test_it_stays_a_block_when_it_is_resized(torus):
    cluster = torus(POD)
    cluster.reserve("NodeCnt=8")
    for size in (9, 6) if release() == (23, 11) else (27, 18):  # That Slurm adds one node at a time.
        cluster.run(f"scontrol update Reservation=held NodeCnt={size}")
        job = cluster.submit(f"-N{size} --reservation=held")
        assert becomes_box(cluster, size) == job.reaches("RUNNING").nodes
        job.cancel()
    cluster.run("scontrol update Reservation=held NodeCnt=7")
    becomes_box(cluster, 8)
    until(lambda: "reservation held is rounded up: no block has 7 nodes" in cluster.log(), "the log to say so")


def test_it_keeps_its_nodes_if_no_other_block_is_free(torus):
    cluster = torus(TorusSite("NodeName=n[0-5] CPUs=2 RealMemory=1000\nSlurmctldDebug=verbose", live=False,
                              berth="Torus=m Dims=6 Kind=mesh Nodes=n[0-5]"))
    assert "Nodes=n[0-2] " in cluster.reserve("NodeCnt=3")
    job = cluster.start("-w n3")
    assert cluster.call("scontrol update Reservation=held NodeCnt=4").returncode
    assert "reservation held: no block of 4 nodes is free for it" in cluster.log()
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    until(lambda: re.search("held contains unusable|unable to replace", cluster.log()), "Slurm to try a replacement")
    assert nodes_of(cluster) == "n[0-2]"
    job.cancel()
    cluster.run("scontrol update NodeName=n0 State=DRAIN Reason=test")
    until(lambda: nodes_of(cluster) == "n[2-4]", "the reservation to move")


def test_only_those_that_may_be_exchanged_are_moved(torus):
    cluster = torus(POD)
    fixed = {"static": "NodeCnt=8 Flags=STATIC_ALLOC", "maint": "NodeCnt=8 Flags=MAINT"}
    for name, options in fixed.items():
        cluster.reserve(options, name)
        cluster.run(f"scontrol update Reservation={name} NodeCnt=7")
    cluster.reserve("NodeCnt=8")
    cluster.run("scontrol update Reservation=held NodeCnt=7")
    becomes_box(cluster, 8)
    assert [len(hosts(nodes_of(cluster, name))) for name in fixed] == [7, 7]


def test_nodes_outside_neither_join_a_block_nor_are_moved_to_one(torus):
    cluster = torus(TorusSite("NodeName=a[0-1] CPUs=2 RealMemory=1000\nNodeName=n[0-7] CPUs=2 RealMemory=1000",
                              live=False, berth="Torus=m Dims=8 Kind=mesh Nodes=n[0-7]"))
    assert "Nodes=n[0-1] " in cluster.reserve("NodeCnt=2")
    cluster.run("scontrol update Reservation=held NodeCnt=3")
    assert nodes_of(cluster) == "n[0-2]"

    cluster.reserve("Nodes=n[3-7]", "rest")
    assert "Nodes=a[0-1] " in cluster.reserve("NodeCnt=2", "mixed")
    cluster.run("scontrol delete Reservation=rest")
    cluster.run("scontrol update Reservation=mixed NodeCnt=3")
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    until(lambda: "reservation held moves" in cluster.log(), "a review of the reservations")
    assert nodes_of(cluster, "mixed").startswith("a[0-1],n")


def test_it_is_not_refused_for_the_sake_of_a_twin(torus):
    cluster = torus(TorusSite("NodeName=n[0-7] CPUs=2 RealMemory=1000", live=False,
                              berth="Torus=m Dims=8 Kind=mesh Nodes=n[0-7]"))
    create = "scontrol create reservation Users=$USER StartTime=2099-01-01 Duration=60"
    for name, options in ("first", "NodeCnt=2"), ("held", "NodeCnt=2"), ("wall", "Nodes=n5"):
        cluster.run(f"{create} ReservationName={name} {options}")
    # The first has no room for three.
    cluster.run("scontrol update Reservation=held NodeCnt=3")
    until(lambda: nodes_of(cluster) == "n[2-4]", "it to be a block")
