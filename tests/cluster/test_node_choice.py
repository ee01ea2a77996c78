# SPDX-License-Identifier: GPL-2.0-or-later
"""Which nodes: Weight, the policies that an admin can ask for, and then Berth's own preference."""

import pytest

from harness import Site
from tables import fault

LIKE = Site("NodeName=n[1-4] Sockets=1 CoresPerSocket=8 RealMemory=8000")
WEIGHTED = Site("""
NodeName=n1 CPUs=4 RealMemory=8000 Weight=30
NodeName=n2 CPUs=4 RealMemory=8000 Weight=10
NodeName=n3 CPUs=4 RealMemory=8000 Weight=40
NodeName=n4 CPUs=4 RealMemory=64000 Weight=5
""")


@pytest.mark.parametrize("options, nodes", [
    ("-n1", ["n4"]),
    ("-N2", ["n2", "n4"]),
    ("-n12", ["n1", "n2", "n4"]),
    ("-N2 -w n3", ["n3", "n4"]),
    ("-x n4", ["n2"]),
])
def test_lowest_weight_first(shared, options, nodes):
    assert shared(WEIGHTED).start(options).nodes == nodes


def test_weight_outranks_filling_a_used_node(shared):
    cluster = shared(WEIGHTED)
    cluster.start("-w n1 -n3")
    assert cluster.start("-n1").nodes == ["n4"]


def test_heavier_nodes_serve_when_the_light_are_full(shared):
    cluster = shared(WEIGHTED)
    assert [cluster.start("-c4").nodes for _ in range(4)] == [["n4"], ["n2"], ["n1"], ["n3"]]


@pytest.mark.parametrize("setting", [
    "SelectTypeParameters=CR_Core_Memory,CR_LLN",
    "PartitionName=main Nodes=ALL Default=YES LLN=YES",
])
def test_least_loaded_first(shared, setting):
    cluster = shared(LIKE.plus(setting))
    cluster.start_all("-w n1 -n5", "-w n2 -n3", "-w n3 -n1", "-w n4 -n6")
    assert cluster.start("-c3").nodes == ["n3"]
    assert cluster.start("-c3").nodes == ["n2"]
    assert cluster.start("-N2").nodes == ["n1", "n3"]


@fault("stock gives a job of one node the first that has room", since=(26, 5))
def test_least_loaded_first_for_one_task(shared):
    cluster = shared(LIKE.plus("SelectTypeParameters=CR_Core_Memory,CR_LLN"))
    cluster.start_all("-w n1 -n5", "-w n2 -n3", "-w n3 -n1", "-w n4 -n6")
    assert cluster.start("-n1").nodes == ["n3"]


@fault("stock gives a job of one node the first that has room", since=(26, 5))
def test_serial_jobs_go_last(shared):
    cluster = shared(LIKE.plus("SchedulerParameters=pack_serial_at_end"))
    assert [cluster.start("-n1").nodes for _ in range(2)] == [["n4"], ["n4"]]
    cluster.start("-w n4 -n6")
    assert cluster.start("-n1").nodes == ["n3"]


def test_used_node_is_filled_before_an_empty_one_is_opened(shared):
    cluster = shared(LIKE)
    cluster.start("-w n3 -n5")
    assert cluster.start("-c3").nodes == ["n3"]


@fault("stock ignores what a choice strands")
def test_small_job_leaves_the_large_memory_alone(shared):
    cluster = shared(Site("""
        NodeName=fat Sockets=1 CoresPerSocket=6 RealMemory=900000
        NodeName=thin Sockets=1 CoresPerSocket=6 RealMemory=24000
    """))
    assert cluster.start("-c6 --mem=3000").nodes == ["thin"]
    assert cluster.start("--mem=700000").nodes == ["fat"]


def test_same_history_gives_the_same_choice(private):
    history = ["-n3", "-N2 -n5", "-c6", "-n1 --mem=7000", "-N3", "-c2"]
    first, second = ([job.holding for job in private(LIKE).start_all(*history)] for _ in range(2))
    assert first == second
