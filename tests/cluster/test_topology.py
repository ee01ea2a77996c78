# SPDX-License-Identifier: GPL-2.0-or-later
"""Switches and blocks. Tests count the units that a job spans, and leave open which they are."""

from dataclasses import replace

import pytest

from harness import BUSY, NEVER, Job, Site, numbers, release, stock_folder
from tables import NEW, OLD_DIFFERS, fault

NODES = "GresTypes=gpu\nNodeName=n[0-15] Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2\n"
GRES = "Name=gpu File=$DIR/dev[0-1]"
LEAVES = "".join(f"SwitchName=leaf{leaf} Nodes=n[{4 * leaf}-{4 * leaf + 3}]\n" for leaf in range(4))
TREE = Site(NODES + "TopologyPlugin=topology/tree", GRES, LEAVES + """
SwitchName=left Switches=leaf[0-1]
SwitchName=right Switches=leaf[2-3]
SwitchName=top Switches=left,right
""")
BLOCKS = Site(NODES + "TopologyPlugin=topology/block", GRES,
              LEAVES.replace("SwitchName=leaf", "BlockName=block") + "BlockSizes=4,8,16")


def spread(nodes):
    """How many of the nodes are in each group of four that has any, largest first."""
    groups = [numbers(node)[0] // 4 for node in nodes]
    return sorted(map(groups.count, set(groups)), reverse=True)


def occupy(cluster, nodes):
    return cluster.start(f"-w n[{nodes}] --exclusive") if nodes else None


@pytest.mark.parametrize("busy, options, leaves", [
    ("", "-N4", 1),
    ("0,5,10", "-N4", 1),
    ("0-1,4-5,8,12-13", "-N3", 1),
    pytest.param("0-1,4-5,8,12-13", "-n12", 1, marks=OLD_DIFFERS),
    ("0-1,4-5,8,12-13", "-N3 --gpus-per-node=2", 1),
    pytest.param("0-1,4-5,8,12-13", "--gpus=6", 1, marks=fault("stock picks the leaf by CPUs alone")),
    ("0,4,8,12", "-N6", 2),
    ("", "-N3 -w n9", 1),
    ("", "-N16", 4),
])
def test_fewest_leaves(shared, busy, options, leaves):
    cluster = shared(TREE)
    occupy(cluster, busy)
    assert len(spread(cluster.start(options).nodes)) == leaves


def test_lowest_common_switch(shared):
    cluster = shared(TREE)
    occupy(cluster, "4-6,8,12")
    assert cluster.start("-N6").nodes == ["n9", "n10", "n11", "n13", "n14", "n15"]


def test_job_never_spans_separate_trees(shared):
    cluster = shared(Site(TREE.conf, GRES, LEAVES))
    assert spread(cluster.start("-N4").nodes) == [4]
    assert cluster.attempt("-N5") == NEVER


def test_switch_limit_waits_for_a_leaf(shared):
    cluster = shared(TREE)
    occupy(cluster, "0,4,8")
    blocker = occupy(cluster, "12")
    job = cluster.submit("-N4 --switches=1@5:00").waits_for("Resources")
    blocker.cancel()
    assert job.reaches("RUNNING").nodes == ["n12", "n13", "n14", "n15"]


def test_switch_limit_gives_way_after_its_wait(shared):
    cluster = shared(TREE)
    occupy(cluster, "0,4,8,12")
    assert len(spread(cluster.submit("-N4 --switches=1@0:02").reaches("RUNNING").nodes)) == 2


def test_optional_topology_binds_only_jobs_that_ask(shared):
    cluster = shared(Site(TREE.conf + "\nTopologyParam=TopoOptional", GRES, LEAVES))
    occupy(cluster, "0,4,12")
    assert cluster.start("-N4 --switches=1").nodes == ["n8", "n9", "n10", "n11"]
    assert len(cluster.start("-N9").nodes) == 9


def test_dragonfly_takes_one_leaf_or_else_many(shared):
    site = Site(TREE.conf + "\nTopologyParam=dragonfly", GRES, LEAVES + "SwitchName=top Switches=leaf[0-3]")
    cluster = shared(site)
    small = cluster.start("-N3")
    assert spread(small.nodes) == [3]
    small.cancel()
    assert spread(cluster.start("-N8").nodes) == [2, 2, 2, 2]


@NEW
@pytest.mark.parametrize("busy, options, expected", [
    ("0,5,10", "-N4", [4]),
    ("0,5,10", "-N4 --gpus-per-node=1", [4]),
    ("0-1,4-5,8-9,12-13", "-N3", BUSY),
    ("0", "-N8", [4, 4]),
    ("0,8", "-N8", BUSY),
    *(pytest.param(*row, marks=pytest.mark.since(24, 5)) for row in [
        ("0-1,4-5,8-9,12-13", "-N6 --segment=2", [2, 2, 2]),
        ("0,4,8,12", "-N9 --segment=3", [3, 3, 3]),
        ("0-1,4-5,8-9,12", "-N6 --segment=3", BUSY),
        ("0,4,8", "-G8 --segment=1", [4]),
        ("0,4,8", "-N2-4 -G8 --segment=2", [4]),
        ("0,4,8,12", "-N2-4 -G8 --segment=2", BUSY),
        ("0,4,8-9,12-13", "-N4-8 -n24 --segment=2", [3, 3]),
        ("0,4,8", "-N2 --exclusive=topo", [2]),
        ("0,4,8,12", "-N2 --exclusive=topo", BUSY),
    ]),
])
def test_blocks(shared, busy, options, expected):
    cluster = shared(BLOCKS)
    for node in numbers(busy):
        occupy(cluster, str(node))
    job = cluster.attempt(options)
    assert (spread(job.nodes) if isinstance(job, Job) else job) == expected


@pytest.mark.skipif(release() != (23, 11), reason="only Slurm 23.11 has BlockLevels")
def test_blocks_below_the_lowest_level_do_not_bind(private):
    cluster = private(replace(BLOCKS, topology=BLOCKS.topology.replace("BlockSizes=4,8,16", "BlockLevels=1,2")))
    occupy(cluster, "0-1,4-5,8-10,12-13")
    assert cluster.attempt("-N5") == BUSY
    assert cluster.start("-N4").nodes == ["n2", "n3", "n6", "n7"]


@pytest.mark.since(26, 5)
@pytest.mark.parametrize("busy, load, options, reason", [
    ("0,4,8,12", "--exclusive", "-N4", "No suitable topology unit found"),
    ("0,4,8", "--exclusive", "-N8 --segment=4", "No suitable topology unit found for segment"),
    ("0,4,8,12", "-G1", "-N4 -G8", "Insufficient resources in topology unit"),
    ("0,4", "--exclusive", "-N16", "Requested nodes are busy"),
])
def test_reason_of_a_wait_for_blocks(shared, busy, load, options, reason):
    cluster = shared(BLOCKS)
    cluster.start_all(*(f"-w n{node} {load}" for node in numbers(busy)))
    assert cluster.call(f"salloc --no-shell --immediate {options}").stderr.strip().endswith(reason)


@pytest.mark.since(24, 5)
def test_segments_get_even_parts(shared):
    shares = shared(BLOCKS).start("-N4 --segment=2 -n8").shares.values()
    assert [len(share.cpus) for share in shares] == [2] * 4


@NEW
def test_job_waits_for_blocks_that_a_reservation_holds(shared):
    cluster = shared(BLOCKS)
    cluster.reserve("Nodes=n[0,4,8,12]")
    job = cluster.submit("-N4")
    cluster.run("scontrol delete ReservationName=held")
    assert spread(job.reaches("RUNNING").nodes) == [4]


@pytest.mark.since(24, 5)
def test_exclusive_block_keeps_others_out_even_after_a_reconfigure(private):
    cluster = private(BLOCKS)
    job = cluster.start("-w n5 --exclusive=topo")
    assert cluster.attempt("-w n6") == BUSY
    cluster.reconfigure()
    assert cluster.attempt("-w n6") == BUSY
    job.cancel()
    assert cluster.start("-w n6").nodes == ["n6"]


def test_another_topology_plugin(shared):
    # The other candidate, 3d_torus, stops any slurmctld that was not built for three dimensions.
    if not (stock_folder() / "topology_hypercube.so").exists():
        pytest.skip("needs Slurm's hypercube topology")
    cluster = shared(Site("TopologyPlugin=topology/hypercube\nNodeName=n[0-7] CPUs=4 RealMemory=8000", topology="""
        SwitchName=r1i0s0 Switches=r1i0s1-4,r1i0s2-4 Nodes=n0,n1
        SwitchName=r1i0s1 Switches=r1i0s0-4,r1i0s3-4 Nodes=n2,n3
        SwitchName=r1i0s2 Switches=r1i0s3-4,r1i0s0-4 Nodes=n4,n5
        SwitchName=r1i0s3 Switches=r1i0s2-4,r1i0s1-4 Nodes=n6,n7
    """))
    occupy(cluster, "1,6")
    job = cluster.start("-n24")
    assert sorted(job.nodes) == ["n0", "n2", "n3", "n4", "n5", "n7"]
    assert cluster.attempt("-n1") == BUSY
