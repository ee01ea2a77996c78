# SPDX-License-Identifier: GPL-2.0-or-later
"""berth why with a queue, preemption, gang scheduling, blocks and pasted input. Each promise is put to the test."""

import json
import re
import subprocess

import pytest

from asking import AS_ORDINARY_USER, BERTH, await_fresh_plans, await_queue_length, changed, needs_root, ordinary_berth
from harness import BUSY, NEVER, Job, Site, release, stock_folder, until
from tables import NEW

pytestmark = pytest.mark.berth_only

NODES = """
GresTypes=gpu
NodeName=n[1-2] CPUs=4 RealMemory=8000 Gres=gpu:2 Features=a
NodeName=n[3-4] CPUs=4 RealMemory=8000 Features=b
"""
SITE = Site(NODES + """
Licenses=solver:2
PrivateData=cloud,jobs
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=main Nodes=ALL Default=YES MaxTime=600 PriorityTier=2 PreemptMode=OFF
PartitionName=spare Nodes=ALL PriorityTier=1 Hidden=YES
""", live=False)


def ask(cluster, words, berth=BERTH):
    answer = json.loads(cluster.run(f"{berth} why --json {words}"))
    return answer | {"text": "\n".join(answer["text"])}


def expect(cluster, words, verdict, *sentences):
    answer = ask(cluster, words)
    assert answer["verdict"] == verdict and all(sentence in answer["text"] for sentence in sentences), answer["text"]
    return answer


def starts(cluster, options):
    cluster.submit(options).reaches("RUNNING").cancel()


def planned(cluster, options):
    job = cluster.submit(options)
    until(lambda: "SchedNodeList=n" in job.show(), "backfill's plan")
    return job


def test_a_job_that_cannot_run_is_in_nobodys_way(shared):
    cluster = shared(SITE)
    stuck = cluster.submit("-N4 -t 2000").waits_for("PartitionTimeLimit")
    assert expect(cluster, "-- -n1 -t 10", "now")["text"] == "It could start now."
    starts(cluster, "-n1 -t 10")
    expect(cluster, stuck, "never", "over the 600 minutes", "With --time=600 it could start now.")


def test_no_suggestion_rests_on_which_nodes_a_new_plan_gets(private):
    """With `wide` gone, the next job may get c[2-3,7], or leave them to the last, and then they are needed sooner."""
    cluster = private(Site("""
        GresTypes=gpu
        NodeName=g[1-4] CPUs=8 RealMemory=32768 Gres=gpu:4
        NodeName=c[1-7] CPUs=8 RealMemory=16384
        """, live=False))
    for nodes, count, tasks, minutes in (("c[2-3,7]", 3, 7, 290), ("c4,g3", 2, 8, 200), ("c[5-6]", 2, 8, 60),
                                         ("g[1-2,4]", 3, 3, 100), ("c1", 1, 6, 120)):
        cluster.start(f"-w {nodes} -N{count} --ntasks-per-node={tasks} -t {minutes}")
    cluster.run("scontrol create reservation Users=daemon StartTime=now+77minutes Duration=100 Nodes=c5")
    options = "--nodes=8 --ntasks-per-node=5 --time=290"
    _, _, wide, *_ = map(cluster.submit, (
        "-N4 --ntasks-per-node=8 --gres=gpu:2 -t 100", "-w c[1,6] -N2 --exclusive -t 200", options,
        "-N6 --ntasks-per-node=8 -t 200", "-N3 --ntasks-per-node=6 --gres=gpu:2 -t 100",
        "-N3 --ntasks-per-node=6 -t 130"))
    await_fresh_plans(cluster)
    suggestions = expect(cluster, wide, "later")["suggestions"]
    wide.cancel()
    for suggestion in suggestions:
        starts(cluster, changed(options, suggestion))


@pytest.mark.parametrize("free", ["n[1-2]", "n[3-4]"])
def test_a_plan_behind_a_job_that_is_submitted_anew_may_move(shared, free):
    """With the first job gone, the second has all four nodes to choose from."""
    cluster = shared(SITE)
    cluster.start(f"-w {free} -N2 --ntasks-per-node=2 -t 60")
    cluster.start(f"-x {free} -N2 --ntasks-per-node=4 -t 60")
    first = planned(cluster, f"-w {free} -N2 --ntasks-per-node=4 -t 90")
    planned(cluster, "-N2 --ntasks-per-node=4 -t 90")
    await_fresh_plans(cluster)
    for suggestion in expect(cluster, first, "later")["suggestions"]:
        assert any(word.startswith("--time=") for word in suggestion["with"]), suggestion["text"]


def test_a_job_that_waited_for_a_reservation_may_stop_the_queue_when_it_is_next_tried(private):
    """Behind `first` it keeps its old reason. Once that is gone, it finds n1 held whole, and waits for resources."""
    cluster = private(Site(NODES + "PartitionName=main Nodes=ALL Default=YES", live=False))
    cluster.run("scontrol create reservation ReservationName=r Users=daemon StartTime=now Duration=100 Nodes=n4")
    cluster.start("-w n2 -n1 -t 50")
    first = cluster.submit("-N3 --ntasks-per-node=4 -t 200 --begin=now+1hour")
    second = planned(cluster, "-N4 -t 60")
    until(lambda: "ReqNodeNotAvail" in second.show(), "the main scheduler")
    first.update("StartTime=now")
    first.waits_for("Resources")
    cluster.submit("-w n1 --exclusive -t 30").reaches("RUNNING")
    await_fresh_plans(cluster)
    for suggestion in expect(cluster, first, "later")["suggestions"]:
        assert any(word.startswith("--time=") for word in suggestion["with"]), suggestion["text"]


@pytest.mark.since(25, 11)
def test_preemption_for_an_earlier_choice_is_not_promised(shared):
    cluster = shared(SITE)
    cluster.start_all("-p spare -w n1 -n4", "-w n3 -n4")
    expect(cluster, "-- -t 10 -N2 -C [a|b]", "unknown", "only for the last choice")
    expect(cluster, "-- -t 10 -N2 -C [b|a]", "now", "It would preempt 1 job.")
    starts(cluster, "-t 10 -N2 -C [b|a]")


@pytest.mark.skipif(release() >= (24, 11), reason="backfill rounds the end of a plan up")
def test_a_hidden_plan_may_overlap_the_next_by_backfills_rounding(private):
    """The array's first task is planned on n[3-4], until moments after the plan of the job ahead begins there."""
    cluster = private(Site(NODES, live=False))
    cluster.start("-w n[1-3] -N3 --exclusive -t 60")
    planned(cluster, "-w n[1-2] -N2 --exclusive -t 200")
    planned(cluster, "-N4 --exclusive -t 100")
    planned(cluster, "-N2 --exclusive -t 200 --array=1-2")
    await_fresh_plans(cluster)
    expect(cluster, "-- -t 140", "later")


def test_preemption(shared):
    cluster = shared(SITE)
    cluster.start("-p spare -N2 --gres=gpu:2")
    expect(cluster, "-- -p spare -t 10 --gres=gpu:1", "later", "With --partition=main it could start now.")
    expect(cluster, "-- -t 10 --gres=gpu:1", "now", "It would preempt 1 job.")
    starts(cluster, "-t 10 --gres=gpu:1")


def test_the_gap_before_a_planned_job(shared):
    cluster = shared(SITE)
    running = cluster.start("-w n[1-3] --exclusive")
    planned(cluster, "-N4 --exclusive")
    answer = expect(cluster, "-- --time=120", "later", "is planned to start there", "before a planned job")
    assert answer["cause"] == "queue" and abs(answer["expected_start"] - running.end - 3600) <= 120
    (suggestion,) = answer["suggestions"]
    assert re.fullmatch(r"--time=5[4-8]", *suggestion["with"])
    starts(cluster, changed("--time=120", suggestion))


def test_no_suggestion_takes_planned_nodes(shared):
    cluster = shared(SITE)
    cluster.start("-w n1 --gres=gpu:2")
    cluster.start("-w n2 --gres=gpu:1")
    planned(cluster, "-N2 --gres=gpu:2")
    assert not expect(cluster, "-- -t 120 --gres=gpu:2", "later", "No smaller or shorter request")["suggestions"]


@pytest.mark.parametrize("tasks", ["1-2", "1-2%1"])
def test_each_task_of_an_array_has_a_plan(shared, tasks):
    """The record shows only the last. Slurm 22.05 plans both even if they may not run together."""
    cluster = shared(SITE)
    cluster.start("-w n[1-3] --exclusive")
    planned(cluster, f"--array={tasks} -N4 --exclusive")
    await_fresh_plans(cluster)
    expect(cluster, "-- -t 90", "later", "is planned to start there")


def test_nothing_is_promised_on_a_guess_at_an_arrays_plans(shared):
    """In an hour its first task can have any three nodes."""
    cluster = shared(SITE)
    cluster.start("-w n[1-2] --exclusive")
    planned(cluster, "--array=1-2 -N3 --exclusive -t 200")
    answers = [ask(cluster, f"-- -t 90 -w {node}") for node in ("n3", "n4")]
    assert "unknown" in [answer["verdict"] for answer in answers]
    assert all("waiting job array" in answer["text"].splitlines()[0] for answer in answers
               if answer["verdict"] == "unknown")
    expect(cluster, "-- -t 30", "now")


def test_a_shorter_time_for_a_waiting_job(shared):
    cluster = shared(SITE)
    cluster.start("-w n[1-3] --exclusive")
    planned(cluster, "-N4 --exclusive")
    job = planned(cluster, "-t 120")
    (suggestion,) = expect(cluster, job, "later", "before a planned job")["suggestions"]
    job.update(f"TimeLimit={suggestion['with'][0].split('=')[1]}")
    job.reaches("RUNNING")


def test_jobs_that_the_scheduler_has_not_seen_yet(private):
    """With these settings it never does."""
    cluster = private(Site(NODES + "SchedulerParameters=bf_interval=600,sched_interval=-1", live=False))
    first = cluster.submit("-N3 --exclusive -t 100")
    expect(cluster, "-- -N2 -t 10", "later", "about to take it")
    cluster.submit("-N4 --exclusive")
    expect(cluster, "-- -t 200", "later", "is planned to start there")
    expect(cluster, "-- -t 10", "now")
    assert expect(cluster, "-- -t 95", "unknown")["text"].startswith("Cannot tell whether it would start now: ")
    expect(cluster, first, "now", "should start at the next scheduling cycle")


@pytest.mark.parametrize("setting, words", [
    ("SchedulerType=sched/builtin", "strictly in order"),
    ("SchedulerParameters=$EAGER,bf_max_job_user=1", "does not look that far"),
])
def test_a_job_that_backfill_does_not_reach(private, setting, words):
    cluster = private(Site(NODES + setting, live=False))
    cluster.start("-N3 --exclusive")
    cluster.submit("-N4").waits_for("Resources")
    assert not expect(cluster, "-- -t 10", "later", words)["suggestions"]
    expect(cluster, cluster.submit("-t 10").waits_for("Priority"), "later", words)


def test_no_start_is_promised_past_where_backfill_used_up_its_tests(private):
    """A job with --prefer is tested twice."""
    cluster = private(Site(NODES + "SchedulerParameters=$EAGER,bf_max_job_test=2,bf_node_space_size=500", live=False))
    cluster.start("-w n[1-3] -N3 --exclusive")
    planned(cluster, "-N2 --prefer=a")
    await_fresh_plans(cluster)
    expect(cluster, "-- -t 10", "unknown", "may not look that far")


def test_a_job_in_two_partitions_may_count_once_towards_backfills_depth(private):
    """Backfill skips it where it has too few nodes, so a second test is left for the new job."""
    cluster = private(Site(NODES + """
        SchedulerParameters=$EAGER,bf_max_job_test=2,bf_node_space_size=500
        PartitionName=main Nodes=ALL Default=YES
        PartitionName=small Nodes=n[1-2]
        """, live=False))
    cluster.start("-w n[1-3] -N3 --exclusive")
    planned(cluster, "-N4 -p main,small")
    await_fresh_plans(cluster)
    expect(cluster, "-- -t 10", "now")
    starts(cluster, "-t 10")


@pytest.mark.parametrize("options, verdict, words", [
    ("-N3 -C [a|b]", "never", "all its nodes are of one kind. The nodes that could serve are 2 with a, 2 with b."),
    ("-N2 -C [a|b]", "later", "The nodes that have room are 1 with a, 1 with b."),
    ("-N2 -C a|b", "now", ""),
    ("-N2 -C [a*1&b*1]", "now", ""),
    ("-N3 -C [a*2&b*1]", "later", ""),
    ("-N3 -C a*3", "never", "so many nodes of each kind"),
])
def test_constraints(shared, options, verdict, words):
    cluster = shared(SITE)
    cluster.start("-w n1,n3 --exclusive")
    expect(cluster, f"-- -t 10 {options}", verdict, words)
    if verdict == "now":
        cluster.start(options)
    else:
        assert cluster.attempt(options) == {"later": BUSY, "never": NEVER}[verdict]


def test_a_total_of_gpus_does_not_keep_a_job_to_as_many_nodes(shared):
    cluster = shared(SITE)
    cluster.start("-N2 -C a --ntasks-per-node=2")
    verdict = ask(cluster, "-- -t 10 -n4 --gpus=1")["verdict"]
    assert verdict == ("now" if isinstance(cluster.attempt("-n4 --gpus=1"), Job) else "later")


def test_gang_scheduling(private):
    cluster = private(Site("""
        PreemptMode=GANG
        NodeName=n1 CPUs=2 RealMemory=8000
        PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2
    """))
    jobs = [cluster.submit("-n2").reaches("RUNNING")]
    expect(cluster, "-- -n2", "now")
    jobs.append(cluster.submit("-n2").reaches("RUNNING", "SUSPENDED"))
    until(lambda: any(job.state == "SUSPENDED" for job in jobs), "the jobs to take turns")
    expect(cluster, "-- -n2", "later")
    expect(cluster, cluster.submit("-n2").waits_for("Resources"), "later")


@NEW
def test_blocks_and_segments(private):
    cluster = private(Site("TopologyPlugin=topology/block\nNodeName=n[1-8] CPUs=1 RealMemory=999", live=False,
                           topology="BlockName=b1 Nodes=n[1-4]\nBlockName=b2 Nodes=n[5-8]\nBlockSizes=4,8"))
    cluster.start_all("-w n1", "-w n5")
    expect(cluster, "-- -t 10 -N4", "later", "in one block", "With --nodes=3 it could start now.")
    assert cluster.attempt("-N4") == BUSY
    if release() >= (24, 5):
        expect(cluster, "-- -t 10 -N6 --segment=2", "later", "as --segment demands")
        expect(cluster, "-- -t 10 -N6 --segment=3", "now")
        assert cluster.attempt("-N6 --segment=2") == BUSY
        cluster.start("-N6 --segment=3")


@pytest.mark.skipif(release() != (23, 11), reason="only Slurm 23.11 has BlockLevels")
@pytest.mark.parametrize("levels, fitting", [
    ("", [1]), ("BlockLevels=0,2", [1]), ("BlockLevels=1", [1, 2]), ("BlockLevels=2", [1, 2, 3, 4])])
def test_block_levels_come_from_the_file(private, levels, fitting):
    blocks = "".join(f"BlockName=b{i} Nodes=n[{2 * i}-{2 * i + 1}]\n" for i in range(4))
    cluster = private(Site("TopologyPlugin=topology/block\nNodeName=n[0-7] CPUs=1 RealMemory=999", live=False,
                           topology=blocks + levels))
    cluster.start_all(*(f"-w n{node}" for node in (0, 2, 4, 6)))
    for count in range(1, 5):
        expect(cluster, f"-- -t 10 -N{count}", "now" if count in fitting else "later")
        if count in fitting:
            cluster.start(f"-N{count}").cancel()
        else:
            assert cluster.attempt(f"-N{count}") == BUSY
    assert not cluster.call(f"{BERTH} why -- -N1").stderr
    (cluster.dir / "topology.conf").unlink()
    assert "BlockLevels is taken to be 0-4: no topology.conf" in cluster.call(f"{BERTH} why -- -N1").stderr


def test_dependencies(shared):
    cluster = shared(SITE)
    first = cluster.start("-J same")
    second = cluster.submit(f"-d afterok:{first}")
    for words in (second, f"-- -d afterany:{first}", "-- -J same -d singleton"):
        expect(cluster, words, "later", f"waiting for job {first}")
    expect(cluster, f"-- -d after:{first}", "now")
    first.cancel()
    expect(cluster, second.waits_for("DependencyNeverSatisfied"), "never", "has failed or been cancelled")


def test_a_dependency_on_the_failure_of_tasks_that_succeeded(private):
    cluster = private(Site("NodeName=n1 CPUs=2 RealMemory=999"))
    array = cluster.submit("--array=1-2", "true")
    until(lambda: not cluster.run("squeue -h"), "both tasks to end")
    expect(cluster, f"-- -d afternotok:{array}_1", "never", "has succeeded")
    expect(cluster, f"-- -d afternotok:{array}", "unknown", "have succeeded")


def test_an_array_that_is_not_yet_submitted(shared):
    expect(shared(SITE), "-- -t 10 --array=1-5", "now")


def test_a_sites_filter(private):
    if not (stock_folder() / "job_submit_lua.so").exists():
        pytest.skip("this Slurm has no Lua")
    cluster = private(Site(NODES + "JobSubmitPlugins=lua", live=False, files=(("job_submit.lua", """
        function slurm_job_submit(job)
            if job.comment == "busy" then return 5004 end
            if job.comment == "large" then job.pn_min_memory = 6000 end
            return job.script and job.work_dir == "$DIR" and slurm.SUCCESS or slurm.ERROR
        end
        function slurm_job_modify() return slurm.SUCCESS end
    """),)))
    cluster.submit("-N4 --mem=4000").reaches("RUNNING")
    expect(cluster, "-- -t 10", "now")
    expect(cluster, "-- -t 10 --comment=large", "later", "Slurm's own test")
    done = cluster.call(f"{BERTH} why -- --comment=busy")
    assert done.returncode == 1 and "timed out" in done.stderr and not done.stdout


@NEW
def test_a_job_that_is_exempt_from_preemption(private):
    cluster = private(SITE.plus("PreemptParameters=min_exempt_priority=0"))
    cluster.start("-p spare -N2 --gres=gpu:2")
    expect(cluster, "-- -t 10 --gres=gpu:1", "later")
    assert cluster.attempt("--gres=gpu:1") == BUSY


def test_licences_and_an_arrays_throttle(shared):
    cluster = shared(SITE)
    array = cluster.submit("--array=1-10%1 -L solver:2")
    until(lambda: f"{array}_[2-10%1]" in cluster.run("squeue -h -o %i"), "the first task")
    expect(cluster, f"{array}_[2-10%1]", "later", "Its array may run 1 task at a time, and 1 is running.")
    expect(cluster, "-- -L solver", "later", "Needs 1 licence of solver; the cluster has 2, with 2 in use")
    expect(cluster, "-- -L solver:3", "never", "the cluster has 2")


def test_a_reservation_is_offered_to_its_members(shared):
    cluster = shared(SITE)
    cluster.reserve("Nodes=n1", name="ours")
    cluster.run("scontrol create reservation ReservationName=theirs Users=daemon StartTime=now Duration=600 Nodes=n2")
    (suggestion,) = expect(cluster, "-- --time=10 --gres=gpu:1", "later")["suggestions"]
    assert suggestion["with"] == ["--reservation=ours"]
    starts(cluster, changed("--time=10 --gres=gpu:1", suggestion))


def test_heterogeneous_jobs(shared):
    cluster = shared(SITE)
    cluster.write("job.sh", "#!/bin/sh\n#SBATCH -t 10 -N2 -C a\n#SBATCH hetjob\n#SBATCH -N1 -C b\ntrue")
    expect(cluster, "-- job.sh", "now")
    expect(cluster, "-- -t 10 -N2 -C a : -N1 -C a", "later", "Part 0 has room.\nPart 1 must wait:")
    expect(cluster, "-- : -c5 job.sh", "never", "Part 1 can never run:", "the largest has 4")
    blocker = cluster.start("-N2 -C b --exclusive")
    job = Job(cluster, cluster.run("sbatch --parsable job.sh").strip())
    expect(cluster, f"{job}+0", "later", "Part 1 must wait:")
    blocker.cancel()
    until(lambda: not cluster.run("squeue -h -t PD"), "both parts to start")


@pytest.mark.parametrize("words", [
    "--container-image=/x.sqsh job.sh", "--container-image x.sqsh job.sh", "sbatch --container-remap-root job.sh"])
def test_options_of_spank_plugins(shared, words):
    cluster = shared(SITE)
    cluster.write("job.sh", "#!/bin/sh\n#SBATCH --container-mounts /a:/b -c5\ntrue")
    expect(cluster, f"-- {words}", "never", "Asks for 5 CPUs", "--container-mounts.")


def test_a_queue_by_cause(shared):
    cluster = shared(SITE)
    cluster.start("-w n[1-3] --exclusive")
    wide = planned(cluster, "-N4 --exclusive")
    cluster.submit("--array=1-3 -t 120")
    cluster.submit("--hold")
    cluster.submit("-p spare --hold")
    summary = json.loads(cluster.run(f"{BERTH} why --json -p main"))
    assert {row["cause"]: row["jobs"] for row in summary["causes"]} == {"queue": 3, "resources": 1, "hold": 1}
    text = cluster.run(f"{BERTH} why -u $USER")
    assert "6 jobs are waiting." in text and "2  waiting, because of a hold" in text and f"such as job {wide}\n" in text
    assert cluster.run(f"{BERTH} why -u daemon") == "0 jobs are waiting.\n"


@needs_root
def test_a_hidden_queue(shared):
    cluster = shared(SITE)
    berth = ordinary_berth(cluster)
    cluster.start("-w n[1-3] --exclusive")
    hidden = planned(cluster, "-N4 --exclusive -J secret").waits_for("Resources")
    await_queue_length(cluster, 1)
    answer = ask(cluster, "-- -t 120", berth)
    assert answer["verdict"] == "unknown" and "PrivateData hides" in answer["text"].splitlines()[0], answer
    assert cluster.run(f"{berth} why -p main") == "0 jobs that you can see are waiting.\n"
    own = Job(cluster, cluster.run(f"{AS_ORDINARY_USER} sbatch --parsable -t 120 --wrap=true").strip())
    await_queue_length(cluster, 2)
    for_own = ask(cluster, own, berth)
    shown = [answer["text"], for_own["text"], cluster.run(f"{berth} why -p main"), cluster.run(f"{berth} map --json")]
    own.cancel()
    assert for_own["verdict"] in ("unknown", "later")  # By whether backfill has planned it yet.
    assert not re.search(rf"secret|[Jj]ob {hidden}\b|planned to start", " ".join(shown)), shown


def test_a_controller_that_has_no_accounts_is_not_asked_for_them(shared, tmp_path):
    """23.11 crashes at that if errno was set at its start, so libslurm's function stands in for it here."""
    source = b"""
        struct request { void *accounts; unsigned flags; };
        int slurm_load_assoc_mgr_info(struct request *request, void *reply) {
            if (request->flags) __builtin_trap();
            return -1;
        }"""
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "crash.so", "-xc", "-"], input=source, check=True)
    cluster = shared(SITE)
    for words in ("map", "why -- -t 10"):
        done = cluster.call(f"{BERTH} {words}", LD_PRELOAD=f"{tmp_path}/crash.so {cluster.env['LD_PRELOAD']}")
        assert done.returncode == 0, done.stderr
