# SPDX-License-Identifier: GPL-2.0-or-later
"""berth try, as an admin runs it. Time is simulated, so the figures of a small replay are exact."""

import gzip
import html
import os
import re
import signal
import socket
import subprocess

import pytest

from harness import stock_folder
from trial import PATIENCE, PLUGIN, PREFIX, UNHURRIED, Trial, copy_of_berth, ordinary_user, tcp_sockets

SMALL = """\
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
NodeName=n[1-4] Sockets=2 CoresPerSocket=4 RealMemory=8000
PartitionName=main Nodes=ALL MaxTime=10:00:00 Default=YES
"""

SCRIPT_KEYS = ["PrologSlurmctld", "EpilogSlurmctld", "Prolog", "Epilog", "ResumeProgram", "SuspendProgram",
               "ResumeFailProgram", "MailProg", "HealthCheckProgram", "SlurmctldPrimaryOnProg",
               "SlurmctldPrimaryOffProg"]


def swf(*jobs, submits=()):
    """Each job is (processors, seconds), and takes as long as it asks for."""
    lines = [f"{i} {dict(enumerate(submits)).get(i, 0)} 0 {seconds} {size} -1 -1 {size} {seconds} -1 1 1 1 1 1 1 -1 -1"
             for i, (size, seconds) in enumerate(jobs)]
    return "; a comment\n" + "\n".join(lines) + "\n"


@pytest.fixture(scope="module", autouse=True)
def installed():
    if not (PREFIX / "bin/berth").exists():
        pytest.fail(f"no berth in {PREFIX}: set BERTH_PREFIX", pytrace=False)


@pytest.fixture
def start():
    trials = []

    def start_trial(*arguments, **options):
        trials.append(Trial(*arguments, **options))
        return trials[-1]

    yield start_trial
    for trial in trials:
        trial.close()


@pytest.fixture(scope="module")
def decoy():
    """Stands for the site's controller, database and nodes."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def production_site(port):
    conf = f"""\
ClusterName=real
SlurmctldHost=localhost
SlurmctldPort={port}
SlurmdPort={port}
SlurmUser=nobody
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1 AccountingStoragePort={port}
StateSaveLocation=$DIR/touched
SlurmctldLogFile=$DIR/touched
JobSubmitPlugins=lua
PluginDir=/usr/lib/berth/shadow/:/site/plugins
PreemptType=preempt/qos
PreemptMode=CANCEL
selecttype = select/cons_tres  # as ever
SelectTypeParameters=CR_Core_Memory
Include /nonexistent/slurm/parts/%c.conf
PartitionName=few Nodes=n1 AllowGroups=staff
PartitionName=many Nodes=n[1-4] State=DOWN \\
    PreemptMode=CANCEL
""" + "".join(f"{key}=$DIR/script\n" for key in SCRIPT_KEYS)
    return {
        "slurm.conf": "\ufeff" + conf.replace("\n", "\r\n"),
        "parts/real.conf": f"NodeName=n[1-4] NodeAddr=127.0.0.[1-4] Port={port} CPUs=8 RealMemory=8000 State=DRAIN\n",
        "script": "#!/bin/sh\ntouch $DIR/touched\n",
    }


GPU_SITE = SMALL + """\
GresTypes=gpu
NodeName=g1 CPUs=8 RealMemory=8000 Gres=gpu:old:2
NodeName=g2 CPUs=8 RealMemory=8000 Gres=gpu:new:2 Features=fast
PartitionName=gpu Nodes=g[1-2]
"""
GPU_SITE = GPU_SITE.replace("Nodes=ALL", "Nodes=n[1-4]")
# The first job gets all the CPUs of g2, so the second waits for its other GPU, and the third for its feature.
GPU_LOG = """\
timelimit|JobName|JobID|Partition|Submit|ElapsedRaw|ReqTRES|AllocCPUS|Constraints|Start
01:00:00|a|b|1|gpu|0|3600|cpu=1,gres/gpu:new=1,node=1|8||0
|batch|1.batch||0|3600||8||0
01:00:00|c|2|gpu|0|3600|cpu=1,gres/gpu:new=1,node=1|1||0
01:00:00|d|3|gpu|0|3600|cpu=1,node=1|1|fast|fast|0
UNLIMITED|e|4||36000|60|cpu=1,gres/gpu=1,node=1|1||0
01:00:00|f|5|main|0|60|cpu=1,node=1|1||0
1-00:00:00|too long|6|main|0|60|cpu=1,node=1|1||0
01:00:00|too big|7|main|0|60|cpu=1,mem=9G,node=1|1||0
01:00:00|retired|8|old|0|60|cpu=1,node=1|1||0
01:00:00|never ran|9|main|0|0|cpu=1,node=1|0||None
""".replace("\n", "\r\n")

TIERS = """\
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
NodeName=n[1-4] CPUs=1
PartitionName=requeue Nodes=n1 PreemptMode=REQUEUE
PartitionName=cancel Nodes=n2 PreemptMode=CANCEL
PartitionName=suspend Nodes=n3 PreemptMode=SUSPEND OverSubscribe=FORCE:1
PartitionName=grace Nodes=n4 PreemptMode=CANCEL GraceTime=1000
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF OverSubscribe=FORCE:1
"""
TIERS_LOG = """\
Partition|NNodes|Submit|ElapsedRaw|TimelimitRaw
requeue|1|0|20000|600
cancel|1|0|20000|600
suspend|1|0|20000|600
grace|1|0|20000|600
urgent|4|10000|5000|600
urgent|1|100000|1|1
"""
MARKUP = "<script>&\"'"
COLUMNS = "stock", "berth", "tuned"
WITH_LOG = "slurm.conf", "--jobs", "log"


@pytest.fixture(scope="module")
def trials(decoy):
    port = decoy.getsockname()[1]
    # Three nodes start. The job for all four must wait, and only the short one fits before it.
    log = swf((8, 7200), (16, 7200), (32, 3600), (8, 7300), (8, 3000), (-1, 60), (33, 60), (1, 90000),
              submits=(0, 0, 300, 600, 900))
    # The site's backfill does not look as far as the short job.
    shallow = SMALL + "SchedulerParameters=bf_max_job_test=2,bf_max_job_user=1\n"
    linear = SMALL.replace("cons_tres", "linear").replace("CR_Core_Memory", "CR_Memory")
    started = {
        "swf": Trial({"slurm.conf": shallow, "log": gzip.compress(log.encode())}, *WITH_LOG, "--json"),
        "gpu": Trial({"slurm.conf": GPU_SITE, MARKUP: GPU_LOG}, "slurm.conf", "--jobs", MARKUP, "--json",
                     "--html", "page"),
        "tiers": Trial({"slurm.conf": TIERS, "log": TIERS_LOG}, *WITH_LOG, "--json"),
        "linear": Trial({"slurm.conf": linear, "log": swf(*[(1, 3600)] * 8)}, *WITH_LOG, prefix=copy_of_berth,
                        **ordinary_user()),
        "production": Trial(production_site(port), "slurm.conf", "--json", "--only=berth", env={
            "SLURM_CONF": "/nonexistent", "SLURM_CONF_SERVER": f"127.0.0.1:{port}", "SBATCH_PARTITION": "none"}),
    }
    yield started
    for trial in started.values():
        trial.close()


def test_the_sites_backfill_is_kept_and_the_tuned_one_goes_deeper(trials):
    report = trials["swf"].report()
    for side in "stock", "berth":
        assert report[side]["mean_wait_seconds"] == (6900 + 10200 + 9900) / 5
        assert report[side]["longest_backfill_depth"] <= 2
    assert report["tuned"]["mean_wait_seconds"] == (6900 + 10200) / 5
    assert report["tuned"]["large_jobs_mean_wait_seconds"] == 6900
    assert report["stretch"]["complete"] and report["tuning"]["stock_backfill"]["depth"] == 3


def test_only_a_difference_beyond_the_noise_is_a_gain(trials):
    report = trials["swf"].report()
    assert report["tuned"]["beside_stock"]["mean_wait_seconds"] == "better"
    assert "mean_wait_seconds" not in report["berth"]["beside_stock"]


def test_tuning_is_recommended_only_where_it_helped(trials):
    helped, did_not = trials["swf"].report(), trials["gpu"].report()
    assert helped["tuning"]["recommended"] and not did_not["tuning"]["recommended"]
    assert helped["steps"][-1]["lines"] == [
        "SchedulerParameters=bf_max_job_test=10000,bf_job_part_count_reserve=1,bf_continue"]
    assert "ran without your bf_max_job_user" in str(helped["cluster"]["notes"])
    assert "SchedulerParameters" not in str(did_not["steps"])


def test_skipped_jobs_are_counted_by_reason(trials):
    for name, taken, skipped in ("swf", 5, 3), ("gpu", 5, 4):
        jobs = trials[name].report()["jobs"]
        assert (jobs["taken"], jobs["skipped"], jobs["refused_by_berth"]) == (taken, skipped, {})
        assert list(jobs["skipped_because"].values()) == [1] * skipped


def test_each_column_ran_its_own_plugin(trials):
    report = trials["swf"].report()
    assert report["berth"]["plugin"] == report["tuned"]["plugin"] == str((PREFIX / PLUGIN).resolve())
    assert not report["stock"]["plugin"].startswith(str(PREFIX / "lib/berth"))


@pytest.mark.parametrize("column", COLUMNS)
def test_partitions_gpu_types_constraints_and_exclusivity_count(trials, column):
    report = trials["gpu"].report()
    assert report["cluster"]["partitions"] == ["main", "gpu"]
    assert report[column]["mean_wait_seconds"] == 2 * 3600 / 5
    # Use is measured from 3,600 s to 36,000 s, in which one job has one of the four GPUs for an hour.
    assert report[column]["gpu_utilisation"] == pytest.approx(3600 / 4 / 32400)


@pytest.mark.parametrize("column", COLUMNS)
def test_jobs_are_requeued_cancelled_suspended_and_given_grace(trials, column):
    figures = trials["tiers"].report()[column]
    assert figures["jobs_preempted"] == 4
    # The urgent job waits out the grace time, and the requeued one for both.
    assert figures["mean_wait_seconds"] == pytest.approx((1000 + 6000) / 6, abs=2)
    # From 10,000 s on: the urgent job, a whole run again, the suspended job's rest, and the grace time.
    assert figures["cpu_utilisation"] == pytest.approx((20000 + 20000 + 10000 + 1000) / 4 / 90000, abs=1e-4)


def test_the_page_stands_alone_and_site_text_stays_text(trials):
    trial = trials["gpu"]
    trial.text()
    page = (trial.dir / "page").read_text()
    assert MARKUP in html.unescape(page) and not re.search("<script|src=|href=|url\\(", page)
    assert page.count("<polyline") == 3 * 3 and "nan" not in page


def test_a_linear_site_gets_whole_nodes_and_is_told_to_drain(trials):
    text = trials["linear"].text()
    assert re.search(r"Wait, mean( +30.0 min){3} ", text)
    assert text.index("mkdir -p") < text.index("Drain") < text.index("PluginDir=") < text.index("In short:")
    assert "SelectType=select/cons_tres\n" in text and "SelectTypeParameters=CR_Core_Memory\n" in text


def test_the_steps_name_the_folder_where_berth_now_is(trials):
    trial = trials["linear"]
    assert f'PluginDir="{trial.prefix}/lib/berth/cons:/' in trial.text()


def test_the_steps_keep_the_sites_plugin_dir_and_avoid_a_build_folder(trials):
    steps = trials["production"].report()["steps"]
    prefix = "/usr/local" if (PREFIX.parent / "config.status").exists() else PREFIX
    assert [f"PluginDir={prefix}/lib/berth/cons:/site/plugins"] in [step["lines"] for step in steps]
    assert "Drain" not in str(steps)


def test_made_up_jobs_go_to_every_partition_and_leave_a_queue(trials):
    report = trials["production"].report()
    assert (report["cluster"]["nodes"], report["cluster"]["partitions"]) == (4, ["many", "few"])
    assert report["jobs"]["skipped"] == 0 and report["jobs"]["made_up_times"] and report["stock"] is None
    assert report["berth"]["jobs_started"] == report["jobs"]["taken"] and report["berth"]["mean_wait_seconds"] > 0


def test_a_production_file_runs_no_script_and_contacts_nothing(trials, decoy):
    trial = trials["production"]
    assert set(SCRIPT_KEYS) <= set(trial.report()["cluster"]["left_out"])
    assert not (trial.dir / "touched").exists()
    with pytest.raises(BlockingIOError):
        decoy.accept()


def test_a_good_run_shows_only_progress_and_leaves_nothing(trials):
    for trial in trials.values():
        assert trial.finish() == 0, trial.err
        assert re.fullmatch(r"(\[ *\d+ s\] .*\n)+", trial.err)
        assert trial.leftovers() == []


def test_load_partition_and_set_and_a_cons_res_site(start):
    conf = GPU_SITE.replace("cons_tres", "cons_res")
    log = "Partition;ReqTRES;Submit;Elapsed\nmain;cpu=1;0;01:00\n" + "".join(
        f"gpu;cpu=8,gres/gpu=1,node=1;{submit};10:00:00\n" for submit in (0, 0, 72000))
    report = start({"slurm.conf": conf, "log": log}, *WITH_LOG, "--json", "--only=tuned", "-p", "gpu", "--load=4",
                   "--set", "bf_max_job_test=7", "--set=SelectTypeParameters=CR_CPU").report()
    assert report["jobs"]["skipped_because"] == {"In a partition that was not chosen": 1}
    assert report["tuned"]["mean_wait_seconds"] == (36000 - 72000 / 4) / 3
    assert report["tuned"]["stranded_gpu_hours"] == 2 * 5
    assert {"bf_max_job_test=7", "SelectTypeParameters=CR_CPU"} <= set(report["tuning"]["settings"])
    assert "Drain" not in str(report["steps"]) and "SelectType=select/cons_tres" in str(report["steps"])


def test_a_log_without_times_is_said_to_get_made_up_ones_and_a_shells_child_is_not_awaited(tmp_path):
    (tmp_path / "slurm.conf").write_text(SMALL)
    (tmp_path / "log").write_text("NCPUS\n8\n8\n")
    command = ["bash", "-c", 'exec "$0" try "$@" 2> >(cat)', PREFIX / "bin/berth", UNHURRIED, *WITH_LOG]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=True)
    assert "no submit times" in done.stdout and "Run times are made up for 2 jobs" in done.stdout
    assert "so use and waits are not ours" in " ".join(done.stdout.partition("In short:")[2].split())


def test_lost_jobs_are_no_gain_and_the_summary_tells_how_the_jobs_were_changed(start):
    files = {"slurm.conf": SMALL, "log": swf(*[(32, 36000)] * 3, (1, 60), (99, 60), submits=(0, 10, 20, 30))}
    report = start(files, *WITH_LOG, "--json", "--load=2", "--set=DefMemPerCPU=2000").report()
    assert report["tuned"]["mean_wait_seconds"] < report["berth"]["mean_wait_seconds"]
    assert "mean_wait_seconds" not in report["tuned"]["beside_stock"] and not report["tuning"]["recommended"]
    for words in "Of its 5 jobs, 1 were left out", "2 times as fast", "far more than", "cannot be compared":
        assert words in " ".join(report["summary"])


def test_a_job_from_before_the_logs_period_does_not_lengthen_it(start):
    # By 1,000,000 s, ten minutes before the first end, the old job has 3,000 s left.
    log = ("NCPUS|Submit|Start|ElapsedRaw\n32|5|983000|20000\n"
           "1|1000000|1000000|600\n1|1009999|1009999|600\n")
    report = start({"slurm.conf": SMALL, "log": log}, *WITH_LOG, "--json", "--only=berth").report()
    assert (report["stretch"]["seconds"], report["berth"]["mean_wait_seconds"]) == (10000, pytest.approx(2999 / 3))
    assert "begins with 1 job from before" in str(report["cluster"]["notes"])


@pytest.mark.parametrize("limit, last_start", [("default_queue_depth=2", 1020), ("sched_max_job_start=1", 1140)])
def test_the_periodic_pass_starts_what_a_quick_one_left(start, limit, last_start):
    files = {"slurm.conf": SMALL + f"SchedulerParameters={limit},bf_interval=10000\n",
             "log": swf((32, 1010), *[(8, 9000)] * 4, submits=(0, 10, 10, 10, 10))}
    report = start(files, *WITH_LOG, "--json", "--only=berth").report()
    assert report["berth"]["p95_wait_seconds"] == last_start - 10


def test_a_threaded_job_keeps_its_cores_where_each_task_gets_one(start):
    conf = SMALL.replace("Memory\n", "Memory,CR_ONE_TASK_PER_CORE\n").replace("Sockets=2", "ThreadsPerCore=2")
    log = "NNodes|ReqCPUS|AllocCPUS|Submit|ElapsedRaw\n" + "1|4|4|0|600\n" * 6 + "1|8|8|0|600\n"
    report = start({"slurm.conf": conf, "log": log}, *WITH_LOG, "--json", "--only=berth").report()
    assert report["jobs"]["taken"] == 7 and report["berth"]["p95_wait_seconds"] == 0


# Far more than stock could get through while a test waits. Jobs of one size start in order under any scheduler.
ENDLESS = {"slurm.conf": SMALL, "log": swf(*[(8, 600)] * 1100) + "".join(
    f"{i} {100 * i} 0 {600 + i % 997} 8 -1 -1 8 3600 -1 1 1 1 1 1 1 -1 -1\n" for i in range(1, 20000))}


def test_when_time_runs_out_every_column_covers_the_same_stretch(start):
    report = start(ENDLESS, *WITH_LOG, "--json", "--time=1").report()
    assert not report["stretch"]["complete"] and 0 < report["stretch"]["seconds"] < 2000000
    assert 0 < report["stock"]["jobs_started"] < report["jobs"]["taken"]
    assert len({(report[column]["jobs_started"], report[column]["mean_wait_seconds"]) for column in COLUMNS}) == 1
    assert "only once a minute" in str(report["cluster"]["notes"])


def test_a_log_that_there_was_no_time_to_check_is_not_called_complete(start):
    log = "NCPUS|ReqMem\n1|1\n" + "".join(f"1|{9000 + i}\n" for i in range(200000))
    report = start({"slurm.conf": SMALL, "log": log}, *WITH_LOG, "--json", "--only=berth", "--time=1").report()
    assert report["jobs"]["taken"] == 1 and not report["stretch"]["complete"]


needs_yaml = pytest.mark.skipif(
    not all((stock_folder() / f"serializer_{name}.so").exists() for name in ("json", "yaml")),
    reason="needs a Slurm built with JSON and YAML")
TWO_ISLANDS = """\
- topology: plain
  cluster_default: true
  flat: true
- topology: islands
  tree:
    switches:
      - {switch: a, nodes: "n[1-2]"}
      - {switch: b, nodes: "n[3-4]"}
"""


@pytest.mark.since(25, 5)
@needs_yaml
def test_a_partition_keeps_its_topology_from_topology_yaml(start):
    conf = SMALL.replace("Default=YES", "Default=YES Topology=islands")
    files = {"slurm.conf": conf, "topology.yaml": TWO_ISLANDS, "log": swf((16, 60), (24, 60))}
    report = start(files, "slurm.conf", "--jobs", "log", "--json").report()
    assert (report["jobs"]["taken"], report["jobs"]["skipped"], report["berth"]["jobs_started"]) == (1, 1, 1)


@pytest.mark.since(25, 5)
@needs_yaml
def test_a_bad_topology_yaml_is_named(start):
    trial = start({"slurm.conf": SMALL, "topology.yaml": "- topology: [\n"}, "slurm.conf")
    assert trial.finish() == 1
    assert "topology.yaml: slurmctld refuses this file" in trial.err


def test_the_daemons_use_loopback_alone_and_a_clean_environment(start):
    trial = start(ENDLESS, *WITH_LOG, "--only=stock", env={"SLURM_CLUSTERS": "real", "SBATCH_QOS": "real"})
    trial.wait_for("replaying")
    assert b"=real" not in (trial.controller() / "environ").read_bytes()
    loopback = f"{socket.htonl(socket.INADDR_LOOPBACK):08X}"
    sockets = tcp_sockets(trial.processes())
    assert sockets and sockets <= {(loopback, "00000000"), (loopback, loopback)}


@pytest.mark.parametrize("number, moment", [
    (signal.SIGINT, "reading"), (signal.SIGTERM, "replaying"), (signal.SIGHUP, "checking")])
def test_nothing_is_left_after_a_signal(start, number, moment):
    trial = start(ENDLESS, *WITH_LOG)
    trial.wait_for(moment)
    os.killpg(trial.process.pid, number)
    assert trial.finish() == -number
    assert trial.leftovers() == []


def test_a_controller_that_dies_is_reported(start):
    trial = start(ENDLESS, *WITH_LOG, "--only=stock")
    trial.wait_for("replaying")
    os.kill(int(trial.controller().name), signal.SIGKILL)
    assert trial.finish() == 1
    assert "slurmctld" in trial.err and trial.leftovers() == []


def test_a_plugin_that_does_not_load_is_never_passed_off_as_berth(start):
    def broken_copy(folder):
        prefix = copy_of_berth(folder)
        (prefix / PLUGIN).write_text("not a library")
        return prefix

    trial = start({"slurm.conf": SMALL}, "slurm.conf", prefix=broken_copy)
    assert trial.finish() == 1
    assert trial.out == "" and "select_cons_tres.so" in trial.err


BAD_FILES = {
    "no equals sign": ({"slurm.conf": SMALL + "NodeName=x CPUs 4\n"}, r"slurm.conf:6: expected Key=Value.*CPUs"),
    "open quote": ({"slurm.conf": SMALL + 'NodeName="x\n'}, r"slurm.conf:6: .*never closed"),
    "smuggled key": ({"slurm.conf": SMALL + 'GresTypes=a"Prolog=/b\n'}, r"slurm.conf:6: .*GresTypes has a quote"),
    "missing include": ({"slurm.conf": "\nInclude gone\n"}, r"slurm.conf:2: cannot include gone: No such file"),
    "include loop": ({"slurm.conf": "Include slurm.conf\n"}, r"slurm.conf:1: .*circle"),
    "no nodes": ({"slurm.conf": ""}, r"slurm.conf: there is no NodeName"),
    "UTF-16": ({"slurm.conf": SMALL.encode("utf-16")}, r"slurm.conf:1: .*not ASCII or UTF-8"),
    "names that multiply": ({"slurm.conf": SMALL + "NodeName=a[1-9999]b[1-9999]c[1-9999]\n"},
                            r"slurm.conf:6: NodeName names more than 1048576 nodes"),
    "no topology": ({"slurm.conf": SMALL + "TopologyPlugin=topology/tree\n"}, r"slurm.conf:6: .*topology.conf"),
    "bad number": ({"slurm.conf": "Include more\n" + SMALL, "more": "#\nNodeName=x CPUs=lots\n"}, r"more:2: .*lots"),
    "unknown node": ({"slurm.conf": SMALL + "PartitionName=b Nodes=zz\nKillWait=9\n"}, r"slurm.conf:6: .*node names"),
    "bad gres": ({"gres.conf": "\nName=gpu File\n"}, r"gres.conf:2: expected Key=Value"),
    "empty log": ({"log": ""}, r"log: there is no job"),
    "short line": ({"log": swf((1, 60)) + "1 2 3\n"}, r"log:3: .*18 fields, and this has 3"),
    "word in a log": ({"log": swf(("four", 60))}, r"log:2: field 5 .*'four'"),
    "huge job": ({"log": swf((10**12, 60))}, r"log:2: field 8 is too large"),
    "cut gzip": ({"log": gzip.compress(swf((1, 60)).encode())[:-6]}, r"log:\d+: .*cut short"),
    "no header": ({"log": "17|a|4\n"}, r"log:1: .*header of sacct's output"),
    "lost column": ({"log": "JobID|NCPUS\n1|2\n3\n"}, r"log:3: the header has 2 columns"),
    "surplus column": ({"log": "JobID,NCPUS\n1,2,3\n"}, r"log:2: the header has 2 columns, and this line has 3"),
    "cell cut short": ({"log": "JobID   ReqTRES\n----- ---------\n1     cpu=4,me+\n"}, r"log:3: sacct cut ReqTRES"),
    "id cut short": ({"log": "JobID NCPUS\n----- -----\n17_1+     4\n"}, r"log:3: sacct cut JobID short"),
    "line break": ({"log": "SubmitLine|NCPUS\nsbatch --wrap=a\nb|1\n"}, r"log:2: .*leave out SubmitLine"),
    "ambiguous date": ({"log": "NCPUS|Submit\n1|01/02/2024\n"}, r"log:2: Submit is '01/02/2024', not a date like"),
    "row of totals": ({"log": "JobID|NCPUS\n1|2\nTotal|2\n"}, r"log:3: JobID is 'Total', not the id of a job"),
    "log in UTF-16": ({"log": "NCPUS\n1\n".encode("utf-16")}, r"log:1: .*not ASCII or UTF-8"),
    "control character": ({"log": "NCPUS\n\033[2J\n"}, r"log:2: NCPUS is '\?\[2J'"),
    "bad time": ({"log": "NCPUS|Timelimit\n1|soon\n"}, r"log:2: Timelimit is 'soon'"),
    "bad memory": ({"log": "NCPUS|ReqMem\n1|4,5G\n"}, r"log:2: ReqMem is '4,5G'"),
    "nothing fits": ({"log": swf((999, 60))}, r"log: none of the jobs can run: "),
}


@pytest.mark.parametrize("files, message", BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_named_with_line_and_cause(start, files, message):
    trial = start({"slurm.conf": SMALL, "log": swf((1, 60)), **files}, "slurm.conf", "--jobs", "log")
    assert trial.finish() == 1
    assert re.search(f"(?m)^berth: {message}", trial.err), trial.err
    assert trial.out == "" and trial.leftovers() == []


def test_a_setting_that_slurm_would_pass_over_is_refused(start):
    trial = start({"slurm.conf": SMALL, "log": swf((1, 60))}, *WITH_LOG, "--set=bf_resolution=99999")
    assert trial.finish() == 1 and "refuses --set bf_resolution=99999" in trial.err


@pytest.mark.parametrize("arguments, status, expected", [
    (["--help"], 0, "try"), (["--version"], 0, "for Slurm"), (["try", "--help"], 0, "--jobs FILE"),
    ([], 2, "Usage"), (["fly"], 2, "not a command"), (["try", "--jobs"], 2, "--jobs"),
    (["try", "--load=0"], 2, "a factor"), (["try", "--set=bf_windw=9"], 2, "cannot try 'bf_windw'"),
    (["try", "--set=Prolog=/bin/true"], 2, "cannot try"), (["try", "--set=bf_window=1h"], 2, "whole number"),
    (["try", "--html=/nonexistent/page"], 1, "cannot write"), (["try", "-p", "gpus"], 1, "only cpu, gpu"),
    (["try", "a", "b"], 2, "one slurm.conf"), (["try", "/nonexistent"], 1, "/nonexistent: No such file")])
def test_the_command_line(arguments, status, expected):
    done = subprocess.run([PREFIX / "bin/berth", *arguments], capture_output=True, text=True)
    assert done.returncode == status
    assert expected in (done.stderr if status else done.stdout)
