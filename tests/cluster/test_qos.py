# SPDX-License-Identifier: GPL-2.0-or-later
"""Preemption by QOS, with a real slurmdbd and MariaDB."""

import pytest

from harness import BUSY, Site, until
from tables import ACCOUNTING

pytestmark = ACCOUNTING

SITE = Site("""
GresTypes=gpu
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=qos,limits
PreemptType=preempt/qos
PreemptMode=SUSPEND,GANG
NodeName=n[1-2] Sockets=1 CoresPerSocket=8 RealMemory=8000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:1
""", gres="Name=gpu File=$DIR/dev[0-1]", accounts=(
    "add qos low Priority=1 PreemptMode=cancel",
    "add qos middle Priority=2 PreemptMode=cancel",
    "add qos requeue Priority=1 PreemptMode=requeue",
    "add qos pause Priority=1 PreemptMode=suspend",
    "add qos exempt Priority=1 PreemptMode=cancel PreemptExemptTime=60",
    "add qos high Priority=9 Preempt=low,middle,requeue,pause,exempt",
    "add qos capped Priority=9 Preempt=low",
    "add account physics",
    "add user $USER Account=physics",
    "modify user $USER set DefaultAccount=physics QOS=normal,low,middle,requeue,pause,exempt,high,capped",
))


@pytest.mark.parametrize("load, urgent, states", [
    ("-q low -c8", "", "PREEMPTED"),
    ("-q normal -c4; -q low -c4", "-c4", "RUNNING PREEMPTED"),
    ("-q middle -c4; -q low -c4", "-c4", "RUNNING PREEMPTED"),
    ("-q exempt -c4; -q middle -c4", "-c4", "RUNNING PREEMPTED"),
    ("-q low; -q low --gres=gpu:2", "--gres=gpu:1", "RUNNING PREEMPTED"),
])
def test_victims(shared, load, urgent, states):
    cluster = shared(SITE)
    jobs = cluster.start_all(*(f"-w n1 {options}" for options in load.split(";")))
    cluster.submit(f"-w n1 -q high {urgent}").reaches("RUNNING")
    cluster.settle()
    assert [job.state for job in jobs] == states.split()


def test_suspension_adds_one_user_to_a_core(shared):
    """Within one partition the two then take turns."""
    cluster = shared(SITE)
    jobs = cluster.start_all("-w n1 -q pause -c8", "-w n1 -q high -c8")
    until(lambda: {job.state for job in jobs} == {"RUNNING", "SUSPENDED"}, "one job to be suspended")
    assert [job.holding for job in jobs] == ["8: n1[0-7 800M]"] * 2
    assert cluster.attempt("-w n1 -q high") == BUSY


def test_requeue(shared):
    cluster = shared(SITE)
    job = cluster.submit("-w n1 -q requeue -c8").reaches("RUNNING")
    cluster.submit("-w n1 -q high").reaches("RUNNING")
    assert (job.state, job["Restarts"]) == ("PENDING", "1")


def test_job_that_may_not_preempt_waits(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -q low -c8")
    cluster.submit("-w n1 -q middle").waits_for("Resources")
    assert job.state == "RUNNING"


@pytest.fixture
def capped(shared):
    """The database learns of GPUs from the controller, so the limit can be set only now."""
    cluster = shared(SITE)
    cluster.call("sacctmgr -i modify qos capped set MaxTRESPerUser=gres/gpu=3 GrpJobs=99")
    until(lambda: "GrpJobs=99" in cluster.run("scontrol show assoc_mgr flags=qos qos=capped"), "the limit")
    return cluster


def test_job_that_a_limit_on_gpus_will_stop_takes_no_victim(capped):
    """Only the choice of two nodes shows that it needs four."""
    job = capped.start("-q low -N2 -n16")
    capped.submit("-q capped -n16 --gres=gpu:2").waits_for("QOSMaxGRESPerUser")
    assert job.state == "RUNNING"
    capped.submit("-q capped -n16 --gres=gpu:1").reaches("RUNNING")


def test_job_that_a_limit_on_gpus_will_stop_has_no_nodes_set_aside(capped):
    capped.start("-q normal -N2 -n14")
    stopped = capped.submit("-q capped -n16 --gres=gpu:2")
    capped.submit("-q normal -t 600").reaches("RUNNING")
    stopped.waits_for("QOSMaxGRESPerUser")


def test_gpus_are_accounted(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -c3 --gres=gpu:2 --mem=1024")
    assert cluster.node("n1")["AllocTRES"] == "cpu=3,mem=1G,gres/gpu=2"
    recorded = until(lambda: cluster.run(f"sacct -n -X -P -j {job} -o AllocTRES").strip(), "the job's record")
    assert recorded == "billing=3,cpu=3,gres/gpu=2,mem=1G,node=1"
