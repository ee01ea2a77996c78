# SPDX-License-Identifier: GPL-2.0-or-later
"""Preemption by partition: how jobs make way, and which."""

import pytest

from harness import Job, Site, release, until
from tables import NEW, fault

NODES = """
GresTypes=gpu
Licenses=solver:2
NodeName=n[1-4] Sockets=1 CoresPerSocket=8 RealMemory=8000 Gres=gpu:2
"""
SITE = Site(NODES + """
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=low Nodes=ALL PriorityTier=1 Default=YES
PartitionName=middle Nodes=ALL PriorityTier=2
PartitionName=requeue Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE
PartitionName=safe Nodes=ALL PriorityTier=1 PreemptMode=OFF
PartitionName=grace Nodes=ALL PriorityTier=1 GraceTime=600
PartitionName=high Nodes=ALL PriorityTier=3
""", gres="Name=gpu File=$DIR/dev[0-1]")
FEATURES = Site("""
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=n1 CPUs=8 RealMemory=8000 Features=a
NodeName=n2 CPUs=8 RealMemory=8000 Features=b
PartitionName=low Nodes=ALL PriorityTier=1 Default=YES
PartitionName=high Nodes=ALL PriorityTier=3
""")
MANY = fault("stock preempts more jobs than it must")


def tuned(word):
    """The words moved to PreemptParameters after 22.05."""
    if release() >= (23, 2):
        return SITE.plus(f"PreemptParameters={word}")
    return SITE.plus(f"SchedulerParameters=$EAGER,preempt_{word}")


def victims(cluster, jobs, options):
    """The places in jobs of those that an urgent job displaces."""
    cluster.submit(f"-p high {options}").reaches("RUNNING")
    return [place for place, job in enumerate(jobs) if job.state != "RUNNING"]


@pytest.mark.parametrize("urgent, count", [
    ("-N1-4", 1), ("-N1-4 -n4", 1), ("-n4 --spread-job", 1), ("-N2-4 --exclusive", 2), ("-N1-4 --gres=gpu:1", 1),
    ("-N1-4 -n12", 2), pytest.param("-N1,2,4", 1, marks=NEW), pytest.param("-N1,2,4 -n12", 2, marks=NEW),
])
def test_a_range_of_nodes_preempts_for_its_fewest(shared, urgent, count):
    cluster = shared(SITE)
    jobs = cluster.start_all(*(f"-w n{node} -n8" for node in range(1, 5)))
    assert len(victims(cluster, jobs, urgent)) == count


def test_a_range_of_nodes_takes_all_that_its_victim_leaves(shared):
    cluster = shared(Site(NODES + """
        PreemptType=preempt/partition_prio
        PreemptMode=SUSPEND,GANG
        PartitionName=low Nodes=ALL PriorityTier=1 Default=YES OverSubscribe=FORCE:1
        PartitionName=high Nodes=ALL PriorityTier=3 OverSubscribe=FORCE:1
    """, gres=SITE.gres))
    cluster.start("-N4 -n32")
    assert len(cluster.submit("-p high -N1-3").reaches("RUNNING").nodes) == 3


@pytest.mark.parametrize("load, urgent, expected", [
    pytest.param("-w n1 -c8", "-w n1", [0], id="cores"),
    pytest.param("-w n1 -c4", "-w n1 -c4", [], id="none when there is room"),
    pytest.param("-w n[1-3] -N3 --exclusive", "-c8", [], id="none when another node is free"),
    pytest.param("-w n1 --mem=1000; -w n1 --mem=6000", "-w n1 --mem=5000", [1], id="memory"),
    pytest.param("-w n1; -w n1 --gres=gpu:2; -w n1", "-w n1 --gres=gpu:1", [1], id="gpus"),
    pytest.param("-w n1; -w n1; -w n2", "-w n1 --exclusive", [0, 1], id="whole node"),
    pytest.param("-w n1 -c4 -p middle; -w n1 -c4", "-w n1 -c4", [1], id="lowest tier"),
    pytest.param("-w n1 -c4 -p middle; -w n1 -c2; -w n1 -c2", "-w n1 -c4", [1, 2], id="tier before count"),
    pytest.param("-w n1 -c4 -p middle; -w n1 -c4", "-w n1 -c8", [0, 1], id="both tiers"),
    pytest.param("-w n1 -c4 -p safe; -w n1 -c4", "-w n1 -c4", [1], id="only the preemptable"),
    pytest.param("-w n[1-3] -N3 --exclusive; -w n4 -c4; -w n4 -c4", "-c8", [1, 2], id="wide job spared"),
    pytest.param("-w n1 -c1; -w n1 -c1; -w n1 -c2; -w n1 -c4", "-w n1 -c4", [3], id="fewest on a node", marks=MANY),
    pytest.param("-w n1 -c2; -w n1 -c2; -w n1 -c4; -w n2 -c4; -w n2 -c4; -w n3 -c8; -w n4 -c4; -w n4 -c4", "-c8", [5],
                 id="fewest of all nodes", marks=MANY),
    pytest.param("-w n1 -c5; -w n1 -c3", "-w n1 -c3", [1], id="least resources",
                 marks=fault("stock preempts larger jobs than it must")),
])
def test_victims(shared, load, urgent, expected):
    cluster = shared(SITE)
    assert victims(cluster, cluster.start_all(*load.split(";")), urgent) == expected


def test_nobody_is_preempted_in_vain(shared):
    cluster = shared(SITE)
    jobs = cluster.start_all("-w n1 -c4 -p safe", "-w n1 -c4")
    cluster.submit("-p high -w n1 -c5").waits_for("Resources")
    assert [job.state for job in jobs] == ["RUNNING", "RUNNING"]


def test_forecast_names_the_victims_and_harms_none(shared):
    cluster = shared(SITE)
    job, _ = cluster.start_all("-w n1 -c8", "-w n2 -c8")
    assert f"Preempts: {job}\n" in cluster.call("sbatch --test-only -p high -w n1 --wrap=true").stderr
    assert job.state == "RUNNING"


def test_requeue(shared):
    cluster = shared(SITE)
    job = cluster.submit("-p requeue -w n1 -c8 --gres=gpu:2").reaches("RUNNING")
    urgent = cluster.submit("-p high -w n1 -c8 --gres=gpu:2").reaches("RUNNING")
    assert (job.state, job["Restarts"]) == ("PENDING", "1")
    assert urgent.holding == "8: n1[0-7 800M gpu:2(0-1)]"


def test_victim_keeps_its_cores_during_its_grace_time(shared):
    cluster = shared(SITE)
    job = cluster.start("-p grace -w n1 -c8")
    planned = job.end
    urgent = cluster.submit("-p high -w n1")
    until(lambda: job.end < planned, "the victim to be chosen")
    assert (job.state, urgent.state) == ("RUNNING", "PENDING")
    job.cancel()
    assert urgent.reaches("RUNNING").nodes == ["n1"]


def test_victim_in_its_grace_time_is_waited_for(shared):
    """Meanwhile a job ends, after which a smaller victim would do."""
    cluster = shared(SITE.plus("MessageTimeout=2"))  # So long, with KillWait, Slurm signals no more victims.
    large, small, safe = cluster.start_all("-p grace -w n1 -c8", "-p grace -w n2 -c4", "-p safe -w n2 -c4")
    planned = large.end, small.end
    urgent = cluster.submit("-p high -x n[3-4] -c8")
    until(lambda: large.end < planned[0], "the victim to be chosen")
    safe.cancel()
    until(lambda: int(urgent["LastSchedEval"]) > int(large["PreemptTime"]) + 4, "Slurm to be ready to signal again")
    assert small.end == planned[1]
    large.cancel()
    assert urgent.reaches("RUNNING").nodes == ["n1"]


@pytest.mark.since(25, 11)
@pytest.mark.parametrize("load, expected, node", [
    pytest.param("-w n1 -c8", [], "n2", id="second is idle"),
    pytest.param("-w n2 -c8", [], "n1", id="first is idle"),
    pytest.param("-w n1 -c8; -w n2 -c8", [1], "n2", id="neither is"),
])
def test_every_alternative_of_a_constraint_is_tried_before_a_job_is_killed(shared, load, expected, node):
    cluster = shared(FEATURES)
    jobs = cluster.start_all(*load.split(";"))
    assert victims(cluster, jobs, "-c8 -C [a|b]") == expected
    assert cluster.run("squeue -h -p high -o %N").split() == [node]


def test_young_job_is_exempt(private):
    cluster = private(SITE.plus("PreemptExemptTime=60"))
    job = cluster.start("-w n1 -c8")
    cluster.submit("-p high -w n1").waits_for("Resources")
    assert job.state == "RUNNING"


def test_heterogeneous_job_goes_as_one(shared):
    cluster = shared(SITE)
    leader = cluster.run("sbatch --parsable -t 60 --wrap='sleep 600' -w n1 -c8 : -t 60 -w n2 -c8").strip()
    parts = [Job(cluster, f"{leader}+{offset}").reaches("RUNNING") for offset in (0, 1)]
    cluster.submit("-p high -w n2").reaches("RUNNING")
    cluster.settle()
    assert "RUNNING" not in [part.state for part in parts]
    assert cluster.usage("n1") == (0, 0)


def test_strict_order(private):
    cluster = private(tuned("strict_order"))
    jobs = cluster.start_all("-w n1 -c4 -p middle", "-w n1 -c2", "-w n1 -c2")
    assert victims(cluster, jobs, "-w n1 -c4") == [1, 2]


def test_youngest_first(private):
    cluster = private(tuned("youngest_first"))
    oldest = cluster.start("-w n1 -c4")
    until(lambda: oldest["RunTime"] != "00:00:00", "the next second")
    assert victims(cluster, [oldest, cluster.start("-w n1 -c4")], "-w n1 -c4") == [1]


def test_reorder_count_is_accepted(private):
    cluster = private(tuned("reorder_count=3"))
    assert victims(cluster, cluster.start_all("-w n1 -c2", "-w n1 -c6"), "-w n1 -c6") == [1]


@NEW
def test_licences_are_reclaimed(private):
    cluster = private(tuned("reclaim_licenses"))
    assert victims(cluster, cluster.start_all("-w n1", "-w n2 -L solver:2"), "-w n3 -L solver:1") == [1]


@pytest.mark.parametrize("partition", ["low", pytest.param("safe", marks=pytest.mark.since(24, 11))])
def test_reservation_takes_its_nodes_back_from_an_equal(shared, partition):
    """Only from 24.11 does the controller end a guest whose PreemptMode is OFF."""
    cluster = shared(SITE)
    cluster.reserve("Nodes=n1 MaxStartDelay=10")
    guest = cluster.start(f"-p {partition} -w n1 -c8 --signal=R:TERM@300")
    planned = guest.end
    owner = cluster.submit(f"-p {partition} --reservation=held -c8")
    until(lambda: guest.end < planned, "the guest to be given notice")
    guest.cancel()
    assert owner.reaches("RUNNING").nodes == ["n1"]
