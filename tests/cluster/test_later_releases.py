# SPDX-License-Identifier: GPL-2.0-or-later
"""What Slurm has gained since 24.11: topologies by partition, hierarchical resources, soft limits."""

import json
import re
import time
from pathlib import Path

import pytest

from harness import BUSY, NEVER, Job, Site, numbers, stock_folder, until
from topologies import FOURS, YAML, partitions, topology_file

since = pytest.mark.since
NODES = "NodeName=n[0-15] CPUs=4 RealMemory=8000\n"


def site(*kinds, files=()):
    """A partition for each kind of topology. The first is the cluster's default."""
    return Site(NODES + partitions(*kinds), live=False, files=(topology_file(*kinds), *files))


THREE = site("flat", "blocks", "columns")
POWER = site("blocks", files=[("resources.yaml", json.dumps([{
    "resource": "power", "mode": "MODE_3", "topology": "blocks",
    "layers": [*({"nodes": [nodes], "count": 20} for nodes in FOURS), {"nodes": ["n[0-15]"], "count": 50}],
}]))])


def places(job):
    assert isinstance(job, Job), job
    return [numbers(node)[0] for node in job.nodes]


@since(25, 5)
@YAML
def test_each_partition_follows_its_own_topology(shared):
    cluster = shared(THREE)
    cluster.start("-p flat -w n0 --exclusive")
    assert len({node // 4 for node in places(cluster.start("-p blocks -N4"))}) == 1
    assert len({node % 4 for node in places(cluster.start("-p columns -N4 -c2"))}) == 1


@since(25, 5)
@YAML
def test_whole_block_keeps_out_jobs_of_other_topologies(shared):
    cluster = shared(THREE)
    cluster.start("-p blocks -w n5 --exclusive=topo")
    assert cluster.attempt("-p flat -w n6") == BUSY
    assert places(cluster.start("-p columns -w n9")) == [9]


@since(25, 5)
@YAML
@pytest.mark.parametrize("partition, closed, free", [("columns", 9, 6), ("flat", 5, 6)])
def test_exclusive_topo_beside_blocks_closes_units_but_does_not_wait_for_them(shared, partition, closed, free):
    cluster = shared(THREE)
    cluster.start(f"-p flat -w n{closed}")
    cluster.start(f"-p {partition} -w n5 --exclusive=topo")
    assert cluster.attempt(f"-p flat -w n{closed}") == BUSY
    assert places(cluster.start(f"-p flat -w n{free}")) == [free]


@since(25, 11)
@YAML
def test_node_moved_to_another_block(private):
    cluster = private(site("blocks"))
    cluster.start("-p blocks -w n[0-2,5-15] --exclusive")
    assert cluster.attempt("-p blocks -N2") == BUSY
    cluster.run("scontrol update NodeName=n4 Topology=blocks:b0")
    assert places(until(lambda: (job := cluster.attempt("-p blocks -N2")) != BUSY and job)) == [3, 4]


@since(25, 11)
@YAML
def test_spread_segments(shared):
    job = shared(THREE).start("-p blocks -N6 --segment=2 --spread-segments")
    assert len({node // 4 for node in places(job)}) == 3


@since(25, 11)
@YAML
def test_consolidate_segments(shared):
    cluster = shared(THREE)
    cluster.start("-p flat -w n[0-1,4-7,12-13] --exclusive")
    assert places(cluster.start("-p blocks -N6 --segment=2 --consolidate-segments")) == [8, 9, 10, 11, 14, 15]


@since(25, 11)
@YAML
def test_each_segment_has_an_imex_channel(private):
    if not (stock_folder() / "switch_nvidia_imex.so").exists():
        pytest.skip("needs Slurm's nvidia_imex switch")
    if "imex" in Path("/proc/devices").read_text():
        pytest.skip("a slurmd would remove this host's own IMEX channels")
    blocks = [{"block": "even", "nodes": "n[0,2]"}, {"block": "odd", "nodes": "n[1,3]"}]
    topologies = [{"topology": "flat", "cluster_default": True, "flat": True},
                  {"topology": "blocks", "block": {"block_sizes": [2], "blocks": blocks}}]
    cluster = private(Site(partitions("flat", "blocks") + """
        NodeName=n[0-3] CPUs=4 RealMemory=8000
        SwitchType=switch/nvidia_imex
        DebugFlags=Switch
        SlurmctldDebug=verbose
    """, files=(("topology.yaml", json.dumps(topologies)),)))

    def channels():
        return re.findall(r"allocating channel \d+ to \S+ with node_list (\S+)", cluster.log())

    job = cluster.submit("-p blocks -N4 --segment=2 --network=unique-channel-per-segment").reaches("RUNNING")
    assert sorted(channels()) == ["n[0,2]", "n[1,3]"]
    until(lambda: job["Reason"] == "None")
    cluster.run(f"scontrol requeue {job}")
    job.reaches("PENDING")
    until(lambda: not cluster.call(f"scontrol update JobId={job} Partition=flat StartTime=now").returncode)
    assert until(lambda: channels()[2:]) == ["(null)"]


@since(25, 11)
@YAML
def test_resource_taken_for_each_node(shared):
    cluster = shared(POWER)
    jobs = [cluster.start("-p blocks -N2 --resources=power:10") for _ in range(2)]
    assert len({node // 4 for job in jobs for node in places(job)}) == 2
    assert cluster.attempt("-p blocks -N2 --resources=power:10") == BUSY
    assert cluster.attempt("-p blocks -N3 --resources=power:10") == NEVER
    assert len(cluster.start("-p blocks -N1 --resources=power:10").nodes) == 1


@since(25, 5)
def test_soft_limit_sets_the_expected_start(private):
    cluster = private(Site("NodeName=n0 CPUs=4 RealMemory=8000\nSchedulerParameters=time_min_as_soft_limit"))
    cluster.start("--exclusive -t 600 --time-min=10")
    assert 0 < cluster.forecast("-N1")[0] - time.time() <= 600


@since(26, 5)
def test_memory_given_back_by_a_running_job(private):
    cluster = private(Site("NodeName=n0 CPUs=4 RealMemory=8000\nPrologFlags=Contain"))
    job = cluster.submit("--mem=6000")
    job.reaches("RUNNING")
    assert cluster.attempt("--mem=5000") == BUSY
    job.update("MinMemoryNode=3000")
    until(lambda: cluster.node("n0")["AllocMem"] == "3000")
    cluster.start("--mem=5000").cancel()
    job.cancel()
    until(lambda: cluster.node("n0")["AllocMem"] == "0")


@since(26, 5)
def test_young_job_is_not_suspended(private):
    cluster = private(Site("""
        PreemptType=preempt/partition_prio
        PreemptMode=SUSPEND,GANG
        PreemptExemptTime=30:00
        NodeName=n0 CPUs=4 RealMemory=8000
        PartitionName=low Nodes=ALL OverSubscribe=FORCE:1
        PartitionName=high Nodes=ALL OverSubscribe=FORCE:1 PriorityTier=2
    """))
    young = cluster.start("-p low -c3")
    time.sleep(1)  # Stock looks for such jobs once a second.
    assert cluster.attempt("-p high -c2") == BUSY
    assert cluster.start("-p high -c1").shares["n0"].cpu_ids == "3"
    assert young.state == "RUNNING"


@since(25, 11)
@YAML
@pytest.mark.parametrize("options, nodes", [("-N2 --segment=4", 2), ("-N8 --segment=4 -w n[0-3,8-11]", 8)])
def test_segments_that_leave_no_choice(shared, options, nodes):
    assert len(shared(THREE).start(f"-p blocks {options}").nodes) == nodes


@since(25, 5)
@YAML
def test_request_that_the_partitions_topology_can_never_serve(shared):
    cluster = shared(THREE)
    assert cluster.attempt("-p blocks -N4 -x n[0,4,8,12]") == NEVER
    assert len(cluster.start("-p flat -N4 -x n[0,4,8,12]").nodes) == 4
