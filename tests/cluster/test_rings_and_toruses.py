# SPDX-License-Identifier: GPL-2.0-or-later
"""topology/ring and topology/torus3d, whose plugins say which nodes a job may have."""

import pytest

from harness import ASLEEP, BUSY, NEVER, Job, Site, numbers
from topologies import YAML, partitions, topology_file

pytestmark = [pytest.mark.since(26, 5), YAML]
KINDS = "flat", "rings", "torus"
SITE = Site("GresTypes=gpu\nNodeName=n[0-15] CPUs=4 RealMemory=8000 Gres=gpu:4\n" + partitions(*KINDS),
            "Name=gpu File=$DIR/dev[0-3]", live=False, files=(topology_file(*KINDS),))


@pytest.mark.parametrize("load, options, expected", [
    ("-w n[1,3,5,7,10-13] --exclusive", "-p rings -N4", [8, 9, 14, 15]),
    ("-w n[1,3,5,7,9,11,13,15] --exclusive", "-p rings -N2", BUSY),
    ("", "-p rings -N9", NEVER),
    ("-w n[1,3,5,7,10-13] --exclusive", "-p rings -N2,4,6", [8, 9, 14, 15]),
    ("-w n[0-3,6-15] --gpus-per-node=2", "-p rings -N2 -G8", [4, 5]),
    ("-w n[0,2,8,10] --exclusive", "-p torus -N4", BUSY),
    ("-w n[0,2,8] --exclusive", "-p torus -N4", [10, 11, 14, 15]),
    ("-w n[0,2,8] --exclusive", "-p torus -N2,3,4,5,8", [10, 11, 14, 15]),
    ("-w n[0,2,8] --exclusive", "-p torus --ntasks-per-node=2 -n8", [10, 11, 14, 15]),
    ("-w n[0,2,10] -G3", "-p torus -N4 -G16", [8, 9, 12, 13]),
    ("-w n[0,10] --exclusive", "-p torus -N8 --segment=4", [2, 3, 6, 7, 8, 9, 12, 13]),
    ("", "-p torus -N3", NEVER),
    ("-w n3", "-p rings -N8 --exclusive=topo", list(range(8, 16))),
    ("-w n[3,9]", "-p rings -N1 --exclusive=topo", BUSY),
])
def test_placement(shared, load, options, expected):
    cluster = shared(SITE)
    if load:
        cluster.start(f"-p flat {load}")
    job = cluster.attempt(options)
    assert ([numbers(node)[0] for node in job.nodes] if isinstance(job, Job) else job) == expected


def test_whole_ring_keeps_others_out_even_after_a_reconfigure(private):
    cluster = private(SITE.plus(ASLEEP))
    job = cluster.start("-p rings -w n5 --exclusive=topo")
    assert cluster.attempt("-p flat -w n0") == BUSY
    cluster.reconfigure()
    assert cluster.attempt("-p rings -w n0") == BUSY
    assert cluster.start("-p rings -w n8").nodes == ["n8"]
    job.cancel()
    assert cluster.start("-p rings -w n0").nodes == ["n0"]


def test_wait_for_a_box_has_its_reason_and_its_time(shared):
    cluster = shared(SITE)
    first, _ = cluster.start_all("-p flat -w n2 --exclusive -t 10", "-p flat -w n[0,8,10] --exclusive")
    assert cluster.forecast("-p torus -N4")[1] == ["n2", "n3", "n6", "n7"]
    job = cluster.submit("-p torus -N4").waits_for("No_suitable_topology_unit_found")
    first.cancel()
    assert job.reaches("RUNNING").nodes == ["n2", "n3", "n6", "n7"]


def test_only_the_jobs_in_the_chosen_box_are_preempted(private):
    cluster = private(SITE.plus("""
        PreemptType=preempt/partition_prio
        PreemptMode=CANCEL
        PartitionName=high Nodes=ALL Topology=torus PriorityTier=2
    """))
    cluster.start("-p high -w n0 --exclusive")
    cluster.start("-p high -w n8 --exclusive")
    cluster.start("-p high -w n10 --exclusive")
    inside, outside = cluster.start_all("-p flat -w n2 --exclusive", "-p flat -w n1 --exclusive")
    assert cluster.submit("-p high -N4").reaches("RUNNING").nodes == ["n2", "n3", "n6", "n7"]
    assert (inside.state, outside.state) == ("CANCELLED", "RUNNING")
