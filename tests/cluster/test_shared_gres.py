# SPDX-License-Identifier: GPL-2.0-or-later
"""gres/shard and gres/mps. Which device a share goes on is Berth's choice, unless a setting speaks of it."""

import pytest

from harness import BUSY, NEVER, Job, Site
from tables import NEW, fault, old_fault

OVERBOOKS = old_fault("stock gives out a shared device whole, if gres.conf has no Cores")
ACCEPTS = fault("stock accepts a share that no device could hold")
RESTRICTED = Site("""
    GresTypes=gpu,shard
    NodeName=n1 Sockets=2 CoresPerSocket=6 RealMemory=16000 Gres=gpu:4,shard:40 RestrictedCoresPerGPU=2
""", gres="""
    Name=gpu File=$DIR/dev[0-1] Cores=0-5
    Name=gpu File=$DIR/dev[2-3] Cores=6-11
    Name=shard Count=40
""")


def site(kind="shard", flags=""):
    """Two GPUs, with 100 shares of each."""
    return Site(f"""
        SelectTypeParameters=CR_Core_Memory{flags}
        GresTypes=gpu,{kind}
        NodeName=n1 Sockets=1 CoresPerSocket=8 RealMemory=16000 Gres=gpu:2,{kind}:200
    """, gres=f"Name=gpu File=$DIR/dev[0-1]\nName={kind} Count=200")


def devices(job):
    """The GPUs that a job's steps are told to use."""
    return job.step("-n1 printenv CUDA_VISIBLE_DEVICES")[0].split(",")


@pytest.mark.parametrize("kind, requests, last", [
    ("shard", "shard:60 shard:60 shard:40 shard:40", Job),
    ("shard", "shard:60 shard:60 shard:41", BUSY),
    ("shard", "shard:100 shard:100 shard:1", BUSY),
    pytest.param("shard", "shard:101", NEVER, marks=ACCEPTS),
    ("shard", "shard:1 gpu:1", Job),
    pytest.param("shard", "shard:1 gpu:2", BUSY, marks=OVERBOOKS),
    pytest.param("shard", "shard:60 shard:60 gpu:1", BUSY, marks=OVERBOOKS),
    ("shard", "gpu:2 shard:1", BUSY),
    ("shard", "gpu:1 shard:100", Job),
    ("shard", "gpu:1 shard:70 shard:31", BUSY),
    ("mps", "mps:60 mps:40", Job),
    pytest.param("mps", "mps:101", NEVER, marks=ACCEPTS),
    ("mps", "mps:10 gpu:1", Job),
    pytest.param("mps", "mps:10 gpu:2", BUSY, marks=OVERBOOKS),
    ("mps", "gpu:2 mps:10", BUSY),
    ("mps", "mps:60 mps:60", BUSY),  # A node runs one MPS server, on one device.
])
def test_what_fits(shared, kind, requests, last):
    cluster = shared(site(kind))
    *load, request = (f"--gres={gres}" for gres in requests.split())
    cluster.start_all(*load)
    answer = cluster.attempt(request)
    assert (Job if isinstance(answer, Job) else answer) == last


@OVERBOOKS
def test_device_is_never_both_shared_and_whole(shared):
    cluster = shared(site())
    part, whole = cluster.start_all("--gres=shard:10", "--gres=gpu:1")
    assert sorted(devices(part) + devices(whole)) == ["0", "1"]


@OVERBOOKS
def test_device_is_whole_again_when_its_last_share_ends(shared):
    cluster = shared(site())
    first, second = cluster.start_all("--gres=shard:10", "--gres=shard:10")
    first.cancel()
    assert cluster.attempt("--gres=gpu:2") == BUSY
    second.cancel()
    assert cluster.start("--gres=gpu:2").shares["n1"].gpus == {0, 1}


def test_shares_fill_a_used_device_first(private):
    """With a history, a gap of a usual size may be worth more than a whole device."""
    cluster = private(site())
    cluster.start_all("--gres=shard:30", "--gres=shard:30", "--gres=shard:30")
    assert len(cluster.start("--gres=gpu:1").shares["n1"].gpus) == 1


def test_exclusive_job_leaves_no_share(shared):
    cluster = shared(site())
    assert cluster.start("--exclusive").shares["n1"].gpus == {0, 1}
    assert cluster.attempt("--gres=shard:1") == BUSY


def test_waits_for_room_on_one_device(shared):
    cluster = shared(site())
    jobs = cluster.start_all("--gres=shard:70 -t 100", "--gres=shard:70 -t 300")
    assert cluster.forecast("--gres=shard:50")[0] == jobs[0].end


@fault("stock takes a device for whole while shares of it remain", before=(25, 5))
def test_waits_for_the_last_share_of_a_device(shared):
    cluster = shared(site())
    jobs = cluster.start_all("--gres=shard:70 -t 100", "--gres=shard:70 -t 300")
    assert cluster.forecast("--gres=gpu:2")[0] == jobs[1].end


@NEW
def test_least_loaded_device(shared):
    cluster = shared(site(flags=",LL_SHARED_GRES"))
    big, small, third = cluster.start_all("--gres=shard:30", "--gres=shard:10", "--gres=shard:10")
    assert devices(big) != devices(small) == devices(third)


@NEW
def test_one_job_may_span_devices(shared):
    cluster = shared(site(flags=",MULTIPLE_SHARING_GRES_PJ"))
    assert devices(cluster.start("--gres=shard:150")) == ["0", "1"]
    assert cluster.attempt("--gres=shard:51") == BUSY
    assert len(devices(cluster.start("--gres=shard:50"))) == 1


@NEW
@pytest.mark.parametrize("flag, tasks, expected", [
    ("one-task-per-sharing", 2, "shard:20(10/100,10/100)"),
    ("one-task-per-sharing", 3, NEVER),
    ("multiple-tasks-per-sharing", 3, "shard:30("),
])
def test_tasks_per_device(shared, flag, tasks, expected):
    cluster = shared(site(flags=",MULTIPLE_SHARING_GRES_PJ"))
    assert expected in cluster.outcome(f"-n{tasks} --tres-per-task=gres/shard:10 --gres-flags={flag}")


@fault("stock forgets the shares that are in use")
@pytest.mark.parametrize("event", ["reconfigure", "restart"])
def test_shares_survive(private, event):
    cluster = private(site())
    cluster.start_all("--gres=shard:70", "--gres=shard:70")
    getattr(cluster, event)()
    assert [cluster.attempt("--gres=gpu:1"), cluster.attempt("--gres=shard:31")] == [BUSY, BUSY]
    assert "shard:30" in cluster.outcome("--gres=shard:30")


@pytest.mark.since(24, 5)
@fault("stock keeps restricted cores from jobs with shares", before=(25, 11))
@pytest.mark.parametrize("options, cpus", [
    ("-c12 --gres=shard:4", 12),
    ("-c6 --gres=shard:1", 6),
    ("-c10 --gres=shard:3", 10),
    ("-n1 -c8 --tres-per-task=gres/shard:10", 8),
    ("-c6 --gres=shard:2 --gres-flags=enforce-binding", 6),
])
def test_each_share_unlocks_restricted_cores(shared, options, cpus):
    assert len(shared(RESTRICTED).start(options).shares["n1"].cpus) == cpus


@pytest.mark.since(24, 5)
@pytest.mark.parametrize("options", ["-c7 --gres=shard:1", "-c11 --gres=shard:3"])
def test_shares_unlock_no_more_than_their_number_allows(shared, options):
    assert shared(RESTRICTED).attempt(options) == NEVER
