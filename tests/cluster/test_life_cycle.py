# SPDX-License-Identifier: GPL-2.0-or-later
"""A job from start to end: usage, steps, suspension, and losing a node."""

import pytest

from harness import BUSY, Site, until
from tables import fault

SITE = Site("NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000\nReturnToService=0")


def test_usage_follows_jobs(shared):
    cluster = shared(SITE)
    first, _ = cluster.start_all("-w n[1-2] -N2 --ntasks-per-node=3 --mem=1024", "-w n2 -n4 --mem=2048")
    assert [cluster.usage(node) for node in cluster.nodes] == [(4, 1024), (8, 3072), (0, 0)]
    assert cluster.node("n2")["AllocTRES"] == "cpu=8,mem=3G"
    assert cluster.run("sinfo -h -N -o '%C %t'").splitlines() == ["4/4/0/8 mix", "8/0/0/8 alloc", "0/8/0/8 idle"]
    first.cancel()
    assert [cluster.usage(node) for node in cluster.nodes] == [(0, 0), (4, 2048), (0, 0)]
    assert cluster.node("n1")["AllocTRES"] == ""


def test_usage_counts_cores_where_cpus_are_cores(shared):
    cluster = shared(Site("NodeName=n1 CPUs=4 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000"))
    cluster.start("-n3")
    assert cluster.usage("n1") == (3, 300)


def test_batch_job_runs_and_gives_everything_back(shared):
    cluster = shared(SITE)
    job = cluster.submit("-w n[1-2] -N2 --ntasks-per-node=2 -o out", "echo $SLURM_JOB_CPUS_PER_NODE; srun echo task")
    assert job.reaches("COMPLETED", "FAILED").state == "COMPLETED"
    assert (cluster.dir / "out").read_text().split() == ["2(x2)", "task", "task", "task", "task"]
    cluster.settle()
    assert cluster.start("-N3 --exclusive --mem=0")["NumCPUs"] == "24"


@pytest.mark.parametrize("options, nodes", [
    ("-n4 -m block", "n1 n1 n2 n2"),
    ("-n4 -m cyclic", "n1 n2 n1 n2"),
    ("-n1 -N1 -w n2", "n2"),
    ("-n2 -c2", "n1 n2"),
])
def test_steps(shared, options, nodes):
    job = shared(SITE).start("-w n[1-2] -N2 -n4 -m cyclic")
    lines = job.step(f"-l {options} printenv SLURMD_NODENAME")
    assert lines == [f"{rank}: {node}" for rank, node in enumerate(nodes.split())]


def test_step_cannot_outgrow_its_job(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -n2 --mem=500")
    assert "More processors requested" in cluster.call(f"srun --jobid={job} -n3 true").stderr
    assert "Memory" in cluster.call(f"srun --jobid={job} --mem=501 true").stderr


def test_srun_makes_its_own_allocation(shared):
    assert sorted(shared(SITE).run("srun -N3 printenv SLURMD_NODENAME").split()) == ["n1", "n2", "n3"]


def test_suspension_frees_cores_and_keeps_memory(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -n8 --mem=5000")
    before = job.holding
    cluster.run(f"scontrol suspend {job}")
    assert cluster.usage("n1") == (0, 5000)
    assert cluster.attempt("-w n1 --mem=3001") == BUSY
    guest = cluster.start("-w n1 -n8 --mem=3000")
    guest.cancel()
    cluster.run(f"scontrol resume {job}")
    assert (job.holding, cluster.usage("n1")) == (before, (8, 5000))
    assert cluster.attempt("-w n1") == BUSY


@fault("stock forgets that the cores have a second user")
def test_cores_stay_taken_when_a_job_resumes_over_another_that_then_ends(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -n8")
    cluster.run(f"scontrol suspend {job}")
    guest = cluster.start("-w n1 -n8")
    cluster.run(f"scontrol resume {job}")
    guest.cancel()
    assert cluster.attempt("-w n1") == BUSY


def test_suspended_job_ends_without_freeing_anothers_cores(shared):
    cluster = shared(SITE)
    job = cluster.start("-w n1 -n8 --mem=5000")
    cluster.run(f"scontrol suspend {job}")
    cluster.start("-w n1 -n8 --mem=1000")
    job.cancel()
    assert cluster.usage("n1") == (8, 1000)
    assert cluster.attempt("-w n1") == BUSY


def test_job_outlives_a_node(private):
    cluster = private(SITE)
    cluster.start("-w n3 -n2")
    job = cluster.start("-w n[1-3] -N3 --ntasks-per-node=2 --mem=1000 --no-kill")
    cluster.run("scontrol update NodeName=n2 State=DOWN Reason=test")
    assert job.holding == "4: n1[0-1 1000M] n3[2-3 1000M]"
    cluster.run("scontrol update NodeName=n2 State=RESUME")
    until(lambda: cluster.run("sinfo -h -n n2 -o %t") == "idle\n")
    assert cluster.outcome("-w n2 -n8 --mem=0") == "8: n2[0-7 8000M]"
    job.cancel()
    assert [cluster.usage(node) for node in cluster.nodes] == [(0, 0), (8, 8000), (2, 200)]
    assert cluster.outcome("-w n3 -n6") == "6: n3[2-7 600M]"


def test_job_dies_with_a_node_and_frees_the_others(private):
    cluster = private(SITE)
    job = cluster.start("-w n[1-2] -N2 --exclusive")
    cluster.run("scontrol update NodeName=n2 State=DOWN Reason=test")
    job.reaches("NODE_FAIL")
    cluster.settle()
    assert cluster.start("-N2 --exclusive").nodes == ["n1", "n3"]


def test_drained_node_is_passed_over_but_not_ruled_out(private):
    cluster = private(SITE)
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=test")
    assert cluster.start("-N1-3").nodes == ["n2", "n3"]
    job = cluster.submit("-N3")
    assert job.state == "PENDING"
    cluster.run("scontrol update NodeName=n1 State=RESUME")
    assert job.reaches("RUNNING").nodes == ["n1", "n2", "n3"]


def test_job_is_not_ready_until_its_nodes_are_up(private):
    cluster = private(Site(SITE.conf, live=False))
    job = cluster.submit("-w n1").reaches("RUNNING")
    assert job["JobState"] == "CONFIGURING"
    assert cluster.usage("n1") == (2, 200)
