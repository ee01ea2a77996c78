# SPDX-License-Identifier: GPL-2.0-or-later
"""GPUs over time: packing, usage, steps, look-ahead, and nodes whose GRES change."""

from dataclasses import replace

from harness import BUSY, NEVER, Site
from tables import fault

SITE = Site("""
GresTypes=gpu
NodeName=g[1-3] Sockets=2 CoresPerSocket=6 RealMemory=48000 Gres=gpu:tesla:6
NodeName=plain Sockets=2 CoresPerSocket=6 RealMemory=48000
""", gres="""
NodeName=g[1-3] Name=gpu Type=tesla File=$DIR/dev[0-2] Cores=0-5
NodeName=g[1-3] Name=gpu Type=tesla File=$DIR/dev[3-5] Cores=6-11
""")
STRANDS = fault("stock ignores what a choice strands")


@STRANDS
def test_cpu_job_leaves_the_gpu_nodes_alone(shared):
    assert shared(SITE).start("-c12").nodes == ["plain"]


@STRANDS
def test_gpus_fill_one_node_before_opening_the_next(shared):
    cluster = shared(SITE)
    cluster.start("-w g2 -c8 --gres=gpu:4")
    assert cluster.start("-c4 --gres=gpu:2").nodes == ["g2"]
    assert cluster.start("-N2 --gpus-per-node=6").nodes == ["g1", "g3"]


def test_usage(shared):
    cluster = shared(SITE)
    first, _ = cluster.start_all("-w g1 --gres=gpu:2", "-w g1 --gres=gpu:1")
    assert cluster.node("g1")["GresUsed"] == "gpu:tesla:3(IDX:0-1,3)"
    first.cancel()
    assert cluster.run("sinfo -h -n g1 -O GresUsed:40").strip() == "gpu:tesla:1(IDX:3)"


def test_steps_see_their_jobs_devices(shared):
    cluster = shared(SITE)
    cluster.start("-w g1 --gres=gpu:3")
    job = cluster.start("-w g[1-2] -N2 --gpus-per-node=2")
    assert job.step("-l -n2 printenv CUDA_VISIBLE_DEVICES") == ["0: 3,4", "1: 0,1"]


def test_each_task_sees_its_own_device(shared):
    job = shared(SITE).start("-w g1 -n3 --gpus-per-task=1")
    assert job.step("-n3 --gpus-per-task=1 printenv CUDA_VISIBLE_DEVICES") == ["0", "1", "2"]


def test_batch_job_sees_its_devices(shared):
    cluster = shared(SITE)
    cluster.start("-w g1 --gres=gpu:1")
    cluster.submit("-w g1 --gres=gpu:2 -o out", "echo $CUDA_VISIBLE_DEVICES").reaches("COMPLETED")
    assert (cluster.dir / "out").read_text() == "3,4\n"


def test_suspended_job_keeps_its_gpus(shared):
    cluster = shared(SITE)
    job = cluster.start("-w g1 -n12 --gres=gpu:5")
    cluster.run(f"scontrol suspend {job}")
    assert cluster.attempt("-w g1 --gres=gpu:2") == BUSY
    assert cluster.start("-w g1 --gres=gpu:1").shares["g1"].gpus == {5}


def test_waits_for_gpus(shared):
    cluster = shared(SITE)
    jobs = [cluster.start(f"-w g1 --gres=gpu:2 -t {minutes}") for minutes in (100, 400, 1600)]
    cluster.start("-w g[2-3] -N2 --gres=gpu:6 -t 6400")
    assert [cluster.forecast(f"--gres=gpu:{count}") for count in (2, 3, 6)] == [(job.end, ["g1"]) for job in jobs]


@fault("stock ends jobs in batches")
def test_start_is_exact_among_many_gpu_jobs(shared):
    cluster = shared(SITE)
    ends = sorted(cluster.start(f"-w g{1 + index % 3} --gres=gpu:1 -t {600 + index}").end for index in range(18))
    assert [cluster.forecast(f"--gpus={count} -N1-3")[0] for count in (1, 5, 11)] == [ends[0], ends[4], ends[10]]
    assert cluster.forecast("-N2 --gpus-per-node=4")[0] == ends[10]


def test_affinity_that_arrives_at_registration(private):
    conf = "GresTypes=gpu\nNodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:1"
    cluster = private(Site(conf, gres="Name=gpu File=$DIR/dev0 Cores=0-3"))
    request = "--gres=gpu:1 -n1 -c2 --gres-flags=enforce-binding"
    assert cluster.outcome(request) == "2: n1[0-1 200M gpu:1(0)]"
    cluster.clear()
    cluster.stop("n1")
    cluster.configure(replace(cluster.site, gres="Name=gpu File=$DIR/dev0 Cores=4-7"))
    cluster.restart()
    cluster.call(f"sbatch --test-only --wrap=true {request}")  # Lets the plugin see the node without its affinity.
    cluster.start_slurmd("n1")
    cluster.await_registration()
    assert cluster.outcome(request) == "2: n1[4-5 200M gpu:1(0)]"


def test_count_changed_by_an_admin(private):
    cluster = private(Site("GresTypes=scratch\nNodeName=n1 CPUs=8 RealMemory=8000 Gres=scratch:10", live=False))
    cluster.start("--gres=scratch:6")
    assert [cluster.attempt("--gres=scratch:8"), cluster.attempt("--gres=scratch:14")] == [BUSY, NEVER]
    cluster.run("scontrol update NodeName=n1 Gres=scratch:20")
    cluster.start("--gres=scratch:14").cancel()
    cluster.run("scontrol update NodeName=n1 Gres=scratch:7")
    assert [cluster.attempt("--gres=scratch:2"), cluster.attempt("--gres=scratch:8")] == [BUSY, NEVER]
