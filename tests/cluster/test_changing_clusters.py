# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters that change under the plugin: nodes, power, weights, partitions, the controller and its logging."""

import re

import pytest

from harness import BUSY, NEVER, Site, until
from tables import NEW, fault

SITE = Site("""
GresTypes=gpu
NodeName=n[1-3] Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2
""", gres="NodeName=n[1-3] Name=gpu File=$DIR/dev[0-1]")


def add_node(cluster, name, cores):
    cluster.run(f"scontrol create NodeName={name} Sockets=1 CoresPerSocket={cores} CPUs={cores} RealMemory=8000 "
                "State=CLOUD")


def test_dynamic_nodes(private):
    cluster = private(Site("MaxNodeCount=4\nTreeWidth=65533\nNodeName=n1 CPUs=4 RealMemory=8000", live=False))
    job = cluster.start("-n3")
    add_node(cluster, "d1", 8)
    add_node(cluster, "d2", 6)
    assert cluster.outcome("-w d2 -c5") == "5: d2[0-4 500M]"
    assert cluster.forecast("-c8")[1] == ["d1"]
    cluster.run("scontrol delete NodeName=d1")
    assert [cluster.attempt("-c8"), cluster.attempt("-c2")] == [NEVER, BUSY]
    add_node(cluster, "d3", 12)  # Takes the slot of d1, with another shape.
    cluster.run("scontrol update NodeName=d3 State=DOWN Reason=test")  # Or 24.11 never offers a reused slot.
    cluster.run("scontrol update NodeName=d3 State=RESUME")
    assert cluster.outcome("-c12") == "12: d3[0-11 1200M]"
    assert [cluster.usage("n1"), cluster.usage("d2")] == [(3, 300), (5, 500)]
    job.cancel()
    assert cluster.outcome("-c4") == "4: n1[0-3 400M]"


def test_node_that_registers_itself(private):
    cluster = private(SITE.plus("MaxNodeCount=4\nTreeWidth=65533"))
    job = cluster.start("-w n2 -c3 --gres=gpu:2")
    cluster.start_slurmd("d1", "-Z --conf 'CPUs=6 Sockets=1 CoresPerSocket=6 ThreadsPerCore=1 RealMemory=8000'")
    until(lambda: cluster.run("sinfo -h -n d1 -o %t") == "idle\n", "the node to register")
    assert cluster.start("-c6").step("printenv SLURMD_NODENAME") == ["d1"]
    assert (job.holding, cluster.attempt("-w n2 --gres=gpu:1")) == ("3: n2[0-2 300M gpu:2(0-1)]", BUSY)


def test_nodes_that_are_up_come_before_those_powered_down(private):
    cluster = private(SITE.plus("SuspendProgram=/bin/true\nResumeProgram=/bin/true\nSuspendTime=60000\n"
                                "SuspendTimeout=1\nResumeTimeout=60000\nSlurmctldParameters=power_save_interval=1"))
    cluster.stop("n1")
    cluster.run("scontrol update NodeName=n1 State=POWER_DOWN")
    until(lambda: "POWERED_DOWN" in cluster.node("n1")["State"], "the node to power down")
    assert sorted(cluster.start("-c4").nodes + cluster.start("-c4").nodes) == ["n2", "n3"]
    job = cluster.submit("-c4").reaches("CONFIGURING")
    assert job.nodes == ["n1"]


@pytest.mark.parametrize("choice", [
    pytest.param(lambda cluster: cluster.submit("-c4").reaches("RUNNING", "CONFIGURING").nodes, id="start",
                 marks=fault("stock takes a node that is powering up as up", before=(25, 5))),
    pytest.param(lambda cluster: cluster.forecast("-c4")[1], id="forecast",
                 marks=fault("stock takes a node that is powering up as up", before=(25, 5))),
])
def test_nodes_that_are_up_come_before_those_powering_up(private, choice):
    cluster = private(SITE.plus("SuspendProgram=/bin/true\nResumeProgram=/bin/true\nSuspendTime=60000\n"
                                "SuspendTimeout=1\nResumeTimeout=60000\nSlurmctldParameters=power_save_interval=1"))
    cluster.stop("n1")
    cluster.run("scontrol update NodeName=n1 State=POWER_DOWN")
    until(lambda: "POWERED_DOWN" in cluster.node("n1")["State"], "the node to power down")
    cluster.run("scontrol update NodeName=n1 State=POWER_UP")
    until(lambda: "POWERING_UP" in cluster.node("n1")["State"], "the node to begin to power up")
    assert choice(cluster) == ["n2"]


@NEW
def test_plan_avoids_a_node_that_is_to_reboot(private):
    cluster = private(SITE.plus("RebootProgram=/bin/true"))
    job = cluster.start("-N3 --exclusive")
    cluster.run("scontrol reboot n1")
    assert cluster.forecast("-c4") == (job.end, ["n2"])


@pytest.mark.parametrize("choice", [
    pytest.param(lambda cluster: cluster.start("-n1").nodes, id="start"),
    pytest.param(lambda cluster: cluster.forecast("-n1")[1], id="forecast", marks=fault("stock plans by old weights")),
])
def test_weight_changed_live(private, choice):
    cluster = private(SITE)
    cluster.start("-n1").cancel()
    for lightest in ("n3", "n2"):
        cluster.run("scontrol update NodeName=n[1-3] Weight=50")
        cluster.run(f"scontrol update NodeName={lightest} Weight=2")
        assert choice(cluster) == [lightest]


def test_partitions_changed_live(private):
    cluster = private(SITE)
    cluster.start("-w n1 -c4 --gres=gpu:1")
    cluster.run("scontrol create PartitionName=extra Nodes=n[1-2] MaxCPUsPerNode=3")
    assert cluster.attempt("-p extra -c4") == NEVER
    cluster.run("scontrol update PartitionName=extra MaxCPUsPerNode=4 OverSubscribe=FORCE:2")
    assert [cluster.start("-p extra -c4").nodes for _ in range(2)] == [["n2"], ["n2"]]
    assert cluster.attempt("-p extra") == BUSY
    cluster.run("scancel -p extra")
    cluster.settle()
    cluster.run("scontrol delete PartitionName=extra")
    assert cluster.start("-N1-3").nodes == ["n2", "n3"]
    assert cluster.usage("n1") == (4, 400)


def test_backup_controller_takes_over(private):
    cluster = private(SITE.plus("""
        SlurmctldHost=primary(127.0.0.1)
        SlurmctldHost=backup(127.0.0.2)
        SlurmctldTimeout=5
    """))
    cluster.start_backup()
    job = cluster.start("-w n1 -c3 --gres=gpu:1")
    cluster.hand_over()
    assert (job.holding, cluster.attempt("-w n1 -c2")) == ("3: n1[0-2 300M gpu:1(0)]", BUSY)
    assert cluster.outcome("-w n1 --gres=gpu:1") == "1: n1[3 100M gpu:1(1)]"


@pytest.mark.berth_only
def test_one_line_for_each_decision(private):
    cluster = private(SITE.plus("SchedulerType=sched/builtin\nSlurmctldDebug=verbose"))

    def lines(job):
        return re.findall(rf"(?m)^.*berth:.*JobId={job}\b.*$", cluster.log())

    assert lines(cluster.start("-w n1")) == []
    cluster.run("scontrol setdebugflags +SelectType")
    started = lines(cluster.start("-w n2 -c4"))
    assert len(started) == 1 and "n2" in started[0]
    assert cluster.attempt("-w n2") == BUSY
    # It does not fit now; then the controller asks, once or twice, whether it ever would.
    assert 2 <= len(lines(3)) <= 3
