# SPDX-License-Identifier: GPL-2.0-or-later
"""berth why: what it says, and that each change that it suggests does start the job."""

import random
import re
import shlex

import pytest

from asking import AS_ORDINARY_USER, BERTH, await_queue_length, needs_root, ordinary_berth
from harness import BUSY, NEVER, Job, Site, until
from saving import each_refusal, each_saving
from tables import NEW

pytestmark = pytest.mark.berth_only

SITE = Site("""
GresTypes=gpu
PrivateData=jobs,reservations
NodeName=s1 Sockets=2 CoresPerSocket=8 RealMemory=16384 CpuSpecList=0,8
NodeName=g[1-3] Sockets=2 CoresPerSocket=8 RealMemory=102400 Gres=gpu:big:4 Features=fast
NodeName=c[1-2] Sockets=2 CoresPerSocket=4 RealMemory=8192
PartitionName=main Nodes=g[1-3],c[1-2] Default=YES MaxTime=120
PartitionName=spec Nodes=s1 AllowGroups=root,$USER
""", gres="""
NodeName=g[1-3] Name=gpu Type=big File=$DIR/dev[0-1] Cores=0-7
NodeName=g[1-3] Name=gpu Type=big File=$DIR/dev[2-3] Cores=8-15
""")
SOCKET_AND_GPU = "--nodelist=g1 --cpus-per-task=8 --gres=gpu:1 --gres-flags=enforce-binding"
LITTLE_MEMORY_LEFT = ["-w g1 --mem=52G -J secret", "-w g2 --mem=52G -J secret"]


def why(cluster, subject, berth=BERTH):
    return cluster.run(f"{berth} why {subject}" if isinstance(subject, Job) else f"{berth} why -- -t 60 {subject}")


def suggestions(options, answer):
    """The options as each suggestion that promises a start would have them. They must be written --name=value."""
    for edit in re.findall(r"(?m)^(With.*) it could start now[.,]", answer):
        given, _, dropped = re.sub("^Without", "without", edit).partition("without")
        changed = {word.split("=")[0] for word in (given + dropped).split()}
        yield " ".join([word for word in options.split() if word.split("=")[0] not in changed] +
                       [word for word in given.split() if word.startswith("--")])


def try_suggestions(cluster, options, answer):
    """Gives how many there were."""
    changed = list(suggestions(options, answer))
    for other in changed:
        job = cluster.attempt(other)
        assert isinstance(job, Job), f"{options} -> {other}: {job}\n{answer}"
        job.cancel()
    return len(changed)


@pytest.mark.parametrize("options, sentences", [
    ("--partition=spec --nodes=1 --ntasks=16",
     ["Asks for 16 CPUs on one node; the largest has 14 after 2 specialised cores.", "With --ntasks=14 it could"]),
    ("--nodes=1 --ntasks=20", ["the largest has 16.", "With --nodes=2 it could", "With --ntasks=16 it could"]),
    ("--mem=200G", ["Asks for 200G of memory on one node; the largest has 100G.", "With --mem=100G it could"]),
    ("--gres=gpu:5", ["Asks for 5 GPUs on one node; the largest has 4.", "With --gres=gpu:4 it could"]),
    ("--gpus-per-node=tiny:1", ["1 tiny GPU on one node; the largest has 0.", "With --gpus-per-node=1 it could"]),
    ("--gpus=13", ["13 GPUs in all", "hold 12 together", "With --gpus=12 it could"]),
    ("--ntasks=70", ["70 CPUs in all", "hold 64 together", "With --ntasks=64 it could"]),
    ("--nodes=4 --constraint=fast", ["partition main has 3 that it may use", "2 lack the features",
                                     "With --nodes=3 it could", "Without --constraint it could"]),
    ("--nodes=4 --ntasks-per-node=12", ["Needs 4 nodes with 12 CPUs; only 3 have that."]),
    ("--nodes=1 --ntasks=2 --cpus-per-task=10 --gpus=1", ["lack 20 CPUs (the most is 16)", "--cpus-per-task=8 it"]),
    ("--cpus-per-task=20 --mem=200G", ["With --cpus-per-task=16 --mem=100G it could"]),
])
def test_a_job_that_can_never_run(shared, options, sentences):
    cluster = shared(SITE)
    answer = why(cluster, options)
    assert "can never run" in answer and all(sentence in answer for sentence in sentences), answer
    assert try_suggestions(cluster, options, answer)


def test_gpus_of_nodes_that_a_job_cannot_have_are_not_named(shared):
    cluster = shared(SITE)
    cluster.start_all(SOCKET_AND_GPU, SOCKET_AND_GPU.replace("g1", "g2"))
    answer = why(cluster, "--nodes=1 --nodelist=g1 --gres=gpu:3 --gres-flags=enforce-binding")
    assert "1 GPU on g1 is idle but out of reach" in answer, answer


@pytest.mark.parametrize("load, options, sentences", [
    (LITTLE_MEMORY_LEFT, "--nodes=2 --gres=gpu:4 --mem=64G",
     ["Needs 2 nodes with 4 free GPUs. 3 have them, but 2 of those lack 64G of memory.", "With --mem=48G it could"]),
    ([SOCKET_AND_GPU], "--nodelist=g1 --gres=gpu:3 --gres-flags=enforce-binding",
     ["1 GPU on g1 is idle but out of reach", "With --gres=gpu:2 it could", "Without --gres-flags=enforce-binding it"]),
    (["-N5"], "--exclusive", ["all of those lack all their cores free", "Without --exclusive it could"]),
    (["-N3 -C fast --ntasks-per-node=10"], "--nodes=1 --ntasks=12", ["the most free on any is 8", "With --nodes=2 it"]),
    (["-w g2 -n16"], "--nodes=2 --gres=gpu:1 --contiguous", ["consecutive", "Without --contiguous it could"]),
    (["-N3 --gres=gpu:3"], "--ntasks=4 --gpus-per-task=1", ["4 GPUs in all", "3 free together", "With --ntasks=3 it"]),
])
def test_a_job_that_waits(shared, load, options, sentences):
    cluster = shared(SITE)
    running = cluster.start_all(*load)
    foreseen = why(cluster, options)
    job = cluster.submit(options).waits_for("Resources")
    answer = why(cluster, job)
    job.cancel()
    for text in (foreseen, answer):
        assert all(sentence in text for sentence in sentences), text
        assert re.search(r"Expected start [-\d ]*\d\d:\d\d\.", text), text
    assert try_suggestions(cluster, options, answer)
    assert "is running" in why(cluster, running[0])


def random_options(dice):
    nodes = dice.choice([None, 1, 1, 2, 3])
    tasks = dice.choice([None, (nodes or 1) * dice.randint(1, 6)])
    gpus = dice.choice([None, None, f"--gres=gpu:{dice.randint(1, 4)}", f"--gpus={(nodes or 1) * dice.randint(1, 3)}",
                        tasks and "--gpus-per-task=1"])
    return " ".join(filter(None, [
        nodes and f"--nodes={nodes}", tasks and f"--ntasks={tasks}", gpus,
        dice.choice([None, f"--cpus-per-task={dice.randint(2, 6)}"]),
        dice.choice([None, f"--mem={dice.randint(1, 70)}G", f"--mem-per-cpu={dice.randint(1, 9)}G"]),
        gpus and dice.choice([None, "--gres-flags=enforce-binding"]),
        dice.choice([None] * 6 + ["--exclusive"])]))


@pytest.mark.parametrize("seed", range(3))
def test_seeded_requests_get_the_controllers_answer(shared, seed):
    cluster, dice = shared(SITE), random.Random(seed)
    cluster.start_all(SOCKET_AND_GPU, f"-w g2 -c{dice.randint(2, 12)} --gres=gpu:2 --mem=60G", "-w c1 -c3")
    tried = 0
    for options in (random_options(dice) for _ in range(20)):
        answer, outcome = why(cluster, options), cluster.attempt(options)
        expected = {BUSY: "have to wait", NEVER: "can never run"}[outcome] if outcome in (BUSY, NEVER) else "It could"
        assert expected in answer, f"{options}: {outcome}\n{answer}"
        if isinstance(outcome, Job):
            outcome.cancel()
        tried += try_suggestions(cluster, options, answer)
    assert tried


@pytest.mark.parametrize("options, reason, words", [
    ("--hold", "JobHeldUser", "on hold"),
    ("--begin=now+1hour", "BeginTime", "waiting for its begin time"),
    ("-t 500", "PartitionTimeLimit", "over the 120 minutes that partition main allows"),
])
def test_a_cause_outside_selection(shared, options, reason, words):
    cluster = shared(SITE)
    answer = why(cluster, cluster.submit(options).waits_for(reason))
    assert words in answer and "could start now" not in answer.splitlines()[0], answer
    assert ("can never run" if reason == "PartitionTimeLimit" else "there is room for it now") in answer, answer
    assert ("With --time=120 it could start now." in answer) == (reason == "PartitionTimeLimit"), answer


def test_a_partition_that_allows_no_cpus(shared):
    site = Site("NodeName=n1 CPUs=4 RealMemory=999\nPartitionName=main Nodes=ALL Default=YES MaxCPUsPerNode=0")
    cluster = shared(site)
    assert cluster.attempt("-n1") == NEVER
    assert "can never run" in why(cluster, "--ntasks=1")


@NEW
def test_tasks_that_need_a_device_each(shared):
    cluster = shared(Site("""
        GresTypes=gpu,shard
        SelectTypeParameters=CR_Core_Memory,MULTIPLE_SHARING_GRES_PJ
        NodeName=n1 CPUs=8 RealMemory=8000 Gres=gpu:2,shard:20
    """, gres="Name=gpu File=$DIR/dev[0-1]\nName=shard Count=20"))
    cluster.start("--gres=gpu:1")
    job = cluster.submit("-n2 --tres-per-task=gres/shard:1 --gres-flags=one-task-per-sharing").waits_for("Resources")
    answer = why(cluster, job)
    assert "With --ntasks=1 it could" in answer and "room for it now" not in answer, answer


def test_priority_and_arrays(shared):
    cluster = shared(SITE)
    cluster.start("-N5 --exclusive")
    cluster.submit("-N5").waits_for("Resources")
    array = cluster.submit("--array=1-4").waits_for("Priority")
    for name in (f"{array}_3", f"{array}_[1-4]"):
        assert f"Job {name} is waiting (Priority).\nAsks for 1 CPU" in cluster.run(f"{BERTH} why {name}")
    assert "no job" in cluster.call(f"{BERTH} why {array}_9").stderr


def test_reservations(shared):
    cluster = shared(SITE)
    cluster.run("scontrol create reservation ReservationName=later Users=daemon StartTime=now+30minutes "
                "Duration=60 Nodes=g[1-3]")
    answer = why(cluster, "--gres=gpu:1")
    assert "3 are reserved before it would end" in answer and re.search("With --time=2[5-9] it could", answer)
    assert try_suggestions(cluster, "--gres=gpu:1", answer)
    cluster.run("scontrol delete ReservationName=later")


@needs_root
def test_a_hidden_reservation_that_is_yet_to_begin(shared):
    cluster = shared(SITE)
    berth = ordinary_berth(cluster)
    cluster.run("scontrol create reservation ReservationName=secret Users=root StartTime=now+30minutes Duration=60 "
                "Nodes=ALL Flags=MAINT")
    await_queue_length(cluster, 0)
    answer = why(cluster, "-n1", berth)
    assert "could start now" not in answer and "secret" not in answer, answer
    assert why(cluster, "-t 10", berth) == "It could start now.\n"


def test_a_script_and_the_environment(shared):
    cluster = shared(SITE)
    cluster.write("job.sh", "#!/bin/sh\n#SBATCH -N1 -n 16 -J 'a b' # -n2\n\n#SBATCH -p main\ntrue\n#SBATCH -n1")
    assert "It could start now" in why(cluster, "job.sh --not-ours")
    assert "the largest has 14" in cluster.run(f"{BERTH} why -- job.sh", SBATCH_PARTITION="spec")
    assert "Asks for 17 CPUs" in why(cluster, "-n17 job.sh")
    assert not cluster.run("squeue -h")


SCRIPT = "#!/bin/sh\n#SBATCH -N1 -n 16\n#SBATCH -p spec\n"


@each_saving
def test_a_script_however_it_was_saved(shared, save):
    cluster = shared(SITE)
    (cluster.dir / "job.sh").write_bytes(save(SCRIPT))
    assert "Asks for 16 CPUs on one node; the largest has 14" in why(cluster, "job.sh")


@each_refusal
def test_a_script_that_cannot_be_read(shared, save, cause):
    cluster = shared(SITE)
    (cluster.dir / "job.sh").write_bytes(save(SCRIPT))
    assert f"job.sh{cause}" in cluster.call(f"{BERTH} why -- job.sh").stderr


def test_types_of_gpu_that_are_numbers(private):
    cluster = private(Site("""
        GresTypes=gpu
        NodeName=n1 CPUs=4 RealMemory=8000 Gres=gpu:3090:4
        NodeName=n2 CPUs=4 RealMemory=8000 Gres=gpu:4090:1
    """, live=False))
    assert "Asks for 2 4090 GPUs on one node; the largest has 1." in why(cluster, "--gres=gpu:4090:2")


@needs_root
def test_an_ordinary_user_learns_nothing_of_hidden_jobs(shared):
    cluster = shared(SITE)
    berth = ordinary_berth(cluster)
    hidden = cluster.start_all(*LITTLE_MEMORY_LEFT)[0]
    options = "--nodes=2 --gres=gpu:4 --mem=64G"
    own = Job(cluster, cluster.run(f"{AS_ORDINARY_USER} sbatch --parsable -t 60 {options} --wrap=true").strip())
    until(lambda: "SchedNodeList=g" in own.waits_for("Resources").show(), "backfill's plan")
    await_queue_length(cluster, 1)
    answers = [why(cluster, own, berth)]
    own.cancel()
    await_queue_length(cluster, 0)
    for answer in answers + [why(cluster, options, berth)]:
        assert "2 of those lack 64G" in answer and "With --mem=48G" in answer, answer
        assert "secret" not in answer and "root" not in answer
    absent = cluster.call(f"{berth} why 999999").stderr
    assert cluster.call(f"{berth} why {hidden}").stderr == absent.replace("999999", hidden.id)
    assert "only for the groups root" in why(cluster, "-p spec", berth)


@needs_root
def test_hidden_nodes_stay_hidden(private):
    cluster = private(Site("PrivateData=cloud,nodes,partitions\nNodeName=unseen1 CPUs=7 RealMemory=4000", live=False))
    berth = ordinary_berth(cluster)
    answer = why(cluster, "-n8", berth)
    assert "PrivateData hides the nodes" in answer and "unseen" not in answer and "7" not in answer
    assert "PrivateData hides the nodes" in cluster.call(f"{berth} map").stderr


def test_nodes_that_are_down_and_the_sites_defaults(private):
    cluster = private(Site("""
        GresTypes=gpu
        NodeName=n[1-2] Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:4
        PartitionName=main Nodes=ALL Default=YES DefCpuPerGPU=4
    """, live=False))
    cluster.run("scontrol update NodeName=n2 State=DRAIN Reason=fan")
    for options, sentence in [("--nodes=2", "1 is down or drained"), ("--nodelist=n2", "n2, which is down"),
                              ("--gres=gpu:3", "Asks for 12 CPUs on one node; the largest has 8.")]:
        answer = why(cluster, options)
        assert sentence in answer and try_suggestions(cluster, options, answer), answer


@pytest.mark.parametrize("words, message", [
    ("", "one job's id"),
    ("12x", "JOBID takes a number"),
    ("slurm.conf", "a script goes after '--'"),
    ("-N1", "'--' and sbatch's options"),
    ("-- --nodez=1", "'--nodez=1' is unknown"),
    ("-- -N", "its value is missing"),
    ("-- -N 3-2", "--nodes takes a number from 3"),
    ("-- -n 99999999999", "--ntasks takes a number"),
    ("-- --mem=lots", "--mem takes a size"),
    ("-- --mem=1G --mem-per-cpu=1G", "exclude each other"),
    ("-- -x n1,a[1-1100]b[1-1000]", "--exclude names more than 1048576 nodes"),
    ("-- -t soon", "--time takes a time"),
    ("-- --time-min=40000000", "--time-min takes a time"),
    ("-- --partiton=main", "'--partiton=main' is unknown"),
    ("-- -N1" + " : -N1" * 128, "at most 128 parts"),
    ("-- --begin=whenever", "--begin takes a time"),
    ("-- -M elsewhere", "leave out --clusters"),
    ("-u no-such-user", "there is no user"),
    ("-p nowhere", "there is no partition 'nowhere'"),
    ("-p main 12", "one job's id"),
    ("-- " + shlex.quote("no\033such"), "cannot read the script no?such"),
])
def test_bad_input_is_named(shared, words, message):
    done = shared(SITE).call(f"{BERTH} why {words}")
    assert done.returncode != 0 and message in done.stderr and not done.stdout
