# SPDX-License-Identifier: GPL-2.0-or-later
"""Rarer things that the controller tells the plugin, or expects of it. src/slurm/contract.txt lists them all."""

import time

import pytest

from harness import BUSY, Site, until
from tables import ACCOUNTING, NEW

NODES = "NodeName=n[1-3] Sockets=1 CoresPerSocket=4 RealMemory=8000\n"
SITE = Site(NODES + """
PartitionName=main Nodes=ALL Default=YES
PartitionName=lax Nodes=ALL OverTimeLimit=UNLIMITED
PartitionName=capped Nodes=ALL MaxMemPerCPU=2000
""")
EPILOG = Site(NODES + """
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
Epilog=$DIR/epilog
PartitionName=low Nodes=ALL Default=YES
PartitionName=high Nodes=ALL PriorityTier=2
""")
GROUP = Site(NODES + """
AccountingStorageEnforce=qos,limits
PreemptType=preempt/qos
PreemptMode=CANCEL
""", accounts=(
    "add qos group Preempt=normal GrpTRES=node=1",
    "add qos pair GrpTRES=node=2",
    "add account physics",
    "add user $USER Account=physics",
    "modify user $USER set DefaultAccount=physics QOS=normal,group,pair",
))


def test_flexible_reservation_fills_its_own_nodes_first(shared):
    cluster = shared(SITE)
    cluster.reserve("Nodes=n3 Flags=FLEX")
    cluster.start("-w n1")
    assert cluster.start("--reservation=held -c3").nodes == ["n3"]
    assert cluster.start("--reservation=held -c3").nodes != ["n3"]


def test_job_in_unlimited_overtime_is_given_its_limit_again(shared):
    cluster = shared(SITE)
    job = cluster.start("-p lax -w n1 -c4")
    job.update("EndTime=now+1")
    until(lambda: time.time() > job.end + 1, "the job to be past its limit")
    hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
    before, start, after = int(time.time()) - 1, cluster.forecast("-w n1")[0], time.time()
    assert before <= start - (3600 * hours + 60 * minutes or 365 * 86400) <= after


@pytest.mark.since(24, 11)
def test_cap_on_memory_adds_cpus_beyond_the_tasks(shared):
    assert shared(SITE).outcome("-p capped -n1 -c3 --mem=7000") == "4: n1[0-3 7000M]"


def test_backfill_asks_no_memory_for_the_whole_node_that_it_tries(shared):
    cluster = shared(SITE)
    running = cluster.start("-N3 --exclusive")
    waiting = cluster.submit("--mem-per-cpu=5000")
    assert int(until(lambda: waiting["StartTime"].isdigit() and waiting["StartTime"], "a plan")) == running.end


def test_job_waits_for_the_epilog_of_its_victim(private):
    cluster = private(EPILOG)
    victims = cluster.start_all("-w n1 -c4", "-w n2 -c4", "-w n3 -c4")
    cluster.write("epilog", "#!/bin/sh\nwhile [ ! -e $DIR/done ]; do /bin/sleep 0.1; done", mode=0o755)
    urgent = cluster.submit("-p high -c4")
    until(lambda: "COMPLETING" in [job.state for job in victims], "a victim")
    asked = int(urgent["LastSchedEval"])
    until(lambda: int(urgent["LastSchedEval"]) > asked + 1, "the job to be tried again")
    assert (urgent.state, [job.state for job in victims].count("RUNNING")) == ("PENDING", 2)
    cluster.write("done", "")
    urgent.reaches("RUNNING")


@NEW
@ACCOUNTING
def test_group_keeps_to_its_nodes(shared):
    """The controller of 22.05 adds no weight where each node has a line of its own, as here."""
    cluster = shared(GROUP)
    cluster.start_all("-w n1 -c3", "-q pair -w n3")
    assert cluster.start("-q pair").nodes == ["n3"]


@pytest.mark.since(24, 11)
@ACCOUNTING
def test_job_may_preempt_on_a_node_that_its_group_already_uses(shared):
    cluster = shared(GROUP)
    cluster.start_all("-q group -w n3", "-w n3 -c3")
    assert cluster.submit("-q group -x n[1-2] -c3").reaches("RUNNING").nodes == ["n3"]


@pytest.mark.since(24, 5)
def test_partition_gives_whole_blocks(private):
    cluster = private(Site(NODES.replace("1-3", "1-4") + """
        TopologyPlugin=topology/block
        PartitionName=main Nodes=ALL Default=YES
        PartitionName=whole Nodes=ALL ExclusiveTopo=YES
    """, topology="BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockSizes=2,4", live=False))
    cluster.start("-p whole -w n1")
    assert cluster.attempt("-w n2") == BUSY
    assert cluster.start("-w n3").nodes == ["n3"]


@pytest.mark.since(26, 5)
@pytest.mark.parametrize("parameters, order", [("", "n1 n3 n2"), (",CR_NO_DIST_TOPO_BLOCK", "n1 n2 n3")])
def test_tasks_follow_the_order_of_switches(private, parameters, order):
    cluster = private(Site(f"{NODES}TopologyPlugin=topology/tree\nSelectTypeParameters=CR_Core_Memory{parameters}",
                           topology="SwitchName=a Nodes=n[1,3]\nSwitchName=b Nodes=n2\nSwitchName=top Switches=a,b"))
    lines = cluster.start("-N3").step("-m block -l printenv SLURMD_NODENAME")
    assert [line.split()[1] for line in lines] == order.split()
