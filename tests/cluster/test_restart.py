# SPDX-License-Identifier: GPL-2.0-or-later
"""Running jobs survive a reconfigure, a restart, and the switch from stock and back."""

import pytest

from harness import BUSY, Site

SITE = Site("""
GresTypes=gpu
NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES
PartitionName=shared Nodes=ALL OverSubscribe=FORCE:2
""", gres="Name=gpu File=$DIR/dev[0-1]")
LOADS = {
    "cpus": ["-w n[1-2] -N2 --ntasks-per-node=4 --mem=3000", "-w n2 -n2 --mem=1000", "-w n3 --exclusive"],
    "gpus": ["-w n[1-2] -N2 --ntasks-per-node=4 --mem=3000 --gres=gpu:1", "-w n2 -n2 --mem=1000 --gres=gpu:1",
             "-w n3 --exclusive --gres=gpu:2"],
}
with_each_load = pytest.mark.parametrize("load", LOADS)


def picture(cluster, jobs):
    usage = [(cluster.usage(node), cluster.node(node)["GresUsed"]) for node in cluster.nodes]
    return [(job.state, job.holding) for job in jobs], usage


def assert_still_held(cluster, jobs, before, load):
    assert picture(cluster, jobs) == before
    refused = ["-w n1 -N1 -n5", "-w n1 --mem=5001", "-w n2 -N1 -n3", "-w n3"]
    refused += ["-w n1 --gres=gpu:2", "-w n2 --gres=gpu:1"] if load == "gpus" else []
    assert [cluster.attempt(options) for options in refused] == [BUSY] * len(refused)
    rest = cluster.start("-w n1 -n4 --mem=5000")
    assert rest.shares["n1"].cpus | jobs[0].shares["n1"].cpus == set(range(8))
    rest.cancel()
    assert jobs[0].step("-N2 -n2 printenv SLURMD_NODENAME") == ["n1", "n2"]


@with_each_load
@pytest.mark.parametrize("event", ["reconfigure", "restart"])
def test_jobs_survive(private, event, load):
    cluster = private(SITE)
    jobs = cluster.start_all(*LOADS[load])
    before = picture(cluster, jobs)
    getattr(cluster, event)()
    assert_still_held(cluster, jobs, before, load)
    cluster.clear()
    assert cluster.start("-N3 --exclusive --mem=0")["NumCPUs"] == "24"


@with_each_load
def test_jobs_survive_the_switch_and_the_way_back(private, plugin, load):
    cluster = private(SITE, stock=True)
    jobs = cluster.start_all(*LOADS[load][:2])
    cluster.switch(plugin)
    jobs.append(cluster.start(LOADS[load][2]))
    before = picture(cluster, jobs)
    assert_still_held(cluster, jobs, before, load)
    jobs[0].cancel()
    jobs[0] = cluster.start(LOADS[load][0])
    before = picture(cluster, jobs)
    cluster.check()
    cluster.switch(None)
    assert_still_held(cluster, jobs, before, load)
    cluster.clear()


def test_suspended_job_keeps_only_its_memory(private):
    cluster = private(SITE)
    job = cluster.start("-w n1 -n8 --mem=5000")
    cluster.run(f"scontrol suspend {job}")
    cluster.restart()
    assert cluster.attempt("-w n1 --mem=3001") == BUSY
    cluster.start("-w n1 -n8 --mem=3000").cancel()
    cluster.run(f"scontrol resume {job}")
    assert cluster.usage("n1") == (8, 5000)


def test_shared_cores_keep_their_count_of_users(private):
    cluster = private(SITE)
    first, _ = cluster.start_all("-p shared -w n1 -n8", "-p shared -w n1 -n8")
    cluster.restart()
    assert cluster.attempt("-p shared -w n1") == BUSY
    first.cancel()
    assert cluster.outcome("-p shared -w n1 -n8") == "8: n1[0-7 800M]"


def test_reconfigure_applies_a_new_setting(private):
    cluster = private(SITE)
    cluster.reconfigure(SITE.plus("PartitionName=capped Nodes=ALL MaxCPUsPerNode=2"))
    cluster.start("-p capped -w n2 -c2")
    assert cluster.attempt("-p capped -w n2 -c2") == BUSY


@pytest.mark.berth_only
def test_a_mistake_in_berth_conf_is_logged_and_ends_nothing(private):
    cluster = private(SITE)
    job = cluster.start("-w n1 -n8")
    cluster.expect_error("berth.conf")
    for event, text, message in [
        (cluster.reconfigure, "# first\nTours=pod", "berth.conf:2: unknown key Tours"),
        (cluster.reconfigure, "Torus=pod Dims=big Kind=ring Nodes=n[1-3]", "berth.conf:1: Dims=big"),
        (cluster.restart, "BootProgram /bin/true", "berth.conf:1: expected Key=Value"),
    ]:
        cluster.write("berth.conf", text)
        event()
        cluster.run("scontrol update PartitionName=shared Nodes=n[1-2]")
        assert cluster.log().count(f"error: berth: {cluster.dir}/{message}") == 1
        assert (job.state, cluster.attempt("-w n1")) == ("RUNNING", BUSY)


@pytest.mark.parametrize("text", ["", "\ufefftorus=pod dims=3 kind=mesh nodes=n[1-3]  # for another plugin"])
def test_a_good_berth_conf_draws_no_complaint(private, text):
    cluster = private(SITE)
    cluster.write("berth.conf", text)
    cluster.reconfigure()
    assert "berth.conf" not in cluster.log()
