# SPDX-License-Identifier: GPL-2.0-or-later
"""berth try, as an admin runs it. Whole trials mostly sleep, so they all run side by side."""

import gzip
import json
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness import stock_folder

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()
PLUGIN = "lib/berth/cons/select_cons_tres.so"
SITES = Path(__file__).resolve().parents[3] / "shared/data/sites"
PATIENCE = 300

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


def swf(*jobs):
    """Each job is (processors, seconds)."""
    lines = [f"{i} 0 0 60 {size} -1 -1 {size} {seconds} -1 1 1 1 1 1 1 -1 -1" for i, (size, seconds) in enumerate(jobs)]
    return "; a comment\n" + "\n".join(lines) + "\n"


class Trial:
    """One run of berth try, in a folder of its own that holds `files`."""

    def __init__(self, files, *arguments, prefix=PREFIX, env=None, **options):
        self.dir = Path(tempfile.mkdtemp(prefix="try-", dir="/tmp"))
        self.dir.chmod(0o755)
        self.tmp = self.dir / "tmp"
        self.tmp.mkdir()
        self.tmp.chmod(0o777)
        for name, content in files.items():
            path = self.dir / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.replace("$DIR", str(self.dir)).encode())
            path.chmod(0o755)
        if callable(prefix):
            prefix = prefix(self.dir)
        self.prefix = prefix
        self.process = subprocess.Popen(
            [prefix / "bin/berth", "try", *arguments], cwd=self.dir, text=True, start_new_session=True,
            env={**os.environ, "TMPDIR": str(self.tmp), **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        self.out = self.err = None

    def finish(self):
        if self.out is None:
            self.out, self.err = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode

    def text(self):
        assert self.finish() == 0, self.err
        return self.out

    def report(self):
        return json.loads(self.text())

    def processes(self):
        """The /proc folders of the live processes in its session."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                state, _, _, session = (folder / "stat").read_text().rpartition(")")[2].split()[:4]
                if int(session) == self.process.pid and state != "Z":
                    found.append(folder)
        return found

    def wait_for(self, progress):
        assert any(progress in line for line in self.process.stderr), f"it ended before {progress}"

    def controller(self):
        while self.process.poll() is None:
            for folder in self.processes():
                with suppress(OSError):
                    if (folder / "comm").read_text() == "slurmctld\n" and tcp_sockets([folder]):
                        return folder
            time.sleep(0.02)
        pytest.fail("no controller was seen")

    def leftovers(self):
        return self.processes() + list(self.tmp.iterdir())

    def close(self):
        self.process.terminate()
        self.finish()
        shutil.rmtree(self.dir)


def tcp_sockets(processes):
    """The local and remote addresses of these processes' sockets, in /proc/net's spelling."""
    inodes = set()
    for folder in processes:
        with suppress(OSError):
            for descriptor in (folder / "fd").iterdir():
                with suppress(OSError):
                    inodes.update(re.findall(r"socket:\[(\d+)", os.readlink(descriptor)))
    tables = [path for path in map(Path, ["/proc/net/tcp", "/proc/net/tcp6"]) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {(row[1].split(":")[0], row[2].split(":")[0]) for row in rows if row[9] in inodes}


def copy_of_berth(folder):
    prefix = folder / "my apps"
    shutil.copytree(PREFIX / "bin", prefix / "bin")
    shutil.copytree(PREFIX / "lib/berth", prefix / "lib/berth")
    return prefix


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
PluginDir=/site/plugins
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


@pytest.fixture(scope="module")
def trials(decoy):
    port = decoy.getsockname()[1]
    # Three nodes start. The job for all four must wait, and only the short one fits before it.
    log = swf((8, 7200), (16, 7200), (32, 3600), (8, 30000), (8, 600), (-1, 60), (33, 60), (1, 90000))
    sacct = """\
timelimit|JobName|JobID|ReqTRES|NNodes|ReqMem
01:00:00|a|b|1|cpu=2,mem=12G,node=2|2|12G
|batch|1.batch||1|
30:00|c|2|cpu=1,node=1|1|6Gn
UNLIMITED|d|3_1|cpu=2,node=1|1|3000Mc
1-00:00:00|too long|4|cpu=1,node=1|1|1G
01:00:00|too big|5|cpu=1,node=1|1|9G
01:00:00|no GPU here|6|cpu=1,gres/gpu=1,node=1|1|1G
01:00:00|no memory left|7|cpu=1,node=1|1|4G
""".replace("\n", "\r\n")
    linear = SMALL.replace("cons_tres", "linear").replace("CR_Core_Memory", "CR_Memory")
    user = pwd.getpwnam("daemon")
    ordinary = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
    with_log = ["slurm.conf", "--jobs", "log"]
    started = {
        "swf": Trial({"slurm.conf": SMALL, "log": gzip.compress(log.encode())}, *with_log, "--json"),
        "sacct": Trial({"slurm.conf": SMALL, "log": sacct}, *with_log, "--json"),
        "linear": Trial({"slurm.conf": linear, "log": swf(*[(1, 600)] * 6)}, *with_log, prefix=copy_of_berth,
                        **ordinary),
        "production": Trial(production_site(port), "slurm.conf", "--json", env={
            "SLURM_CONF": "/nonexistent", "SLURM_CONF_SERVER": f"127.0.0.1:{port}", "SBATCH_PARTITION": "none"}),
    }
    if SITES.exists():
        started["galaxy"] = Trial({}, SITES / "galaxy-lln/slurm.conf", "--json")
    yield started
    for trial in started.values():
        trial.close()


def test_both_sides_start_and_backfill_the_same_log(trials):
    report = trials["swf"].report()
    for side in report["stock"], report["berth"]:
        assert side["jobs_started"] == 2
        assert (side["backfill"]["depth"], side["backfill"]["jobs_started"]) == (3, 1)


def test_skipped_jobs_are_counted_by_reason(trials):
    jobs = trials["swf"].report()["jobs"]
    assert (jobs["taken"], jobs["skipped"], jobs["refused_by_berth"]) == (5, 3, {})
    assert list(jobs["skipped_because"].values()) == [1, 1, 1]


def test_each_side_ran_its_own_plugin(trials):
    report = trials["swf"].report()
    assert report["berth"]["plugin"] == str((PREFIX / PLUGIN).resolve())
    assert not report["stock"]["plugin"].startswith(str(PREFIX / "lib/berth"))


def test_sacct_columns_are_found_by_name(trials):
    report = trials["sacct"].report()
    assert (report["jobs"]["taken"], report["jobs"]["skipped"]) == (4, 3)
    assert report["stock"]["jobs_started"] == report["berth"]["jobs_started"] == 3


def test_a_linear_site_gets_whole_nodes_and_is_told_to_drain(trials):
    text = trials["linear"].text()
    assert re.search(r"Jobs started +4 +4\n", text)
    assert text.index("mkdir -p") < text.index("Drain") < text.index("PluginDir=")
    assert "SelectType=select/cons_tres\n" in text and "SelectTypeParameters=CR_Core_Memory\n" in text


def test_the_steps_name_the_folder_where_berth_now_is(trials):
    trial = trials["linear"]
    assert f'PluginDir="{trial.prefix}/lib/berth/cons:/' in trial.text()


def test_the_steps_keep_the_sites_plugin_dir_and_avoid_a_build_folder(trials):
    steps = trials["production"].report()["steps"]
    prefix = "/usr/local" if (PREFIX.parent / "config.status").exists() else PREFIX
    assert [f"PluginDir={prefix}/lib/berth/cons:/site/plugins"] in [step["lines"] for step in steps]
    assert "Drain" not in str(steps)


def test_made_up_jobs_fill_the_largest_partition_and_leave_a_queue(trials):
    report = trials["production"].report()
    assert (report["cluster"]["nodes"], report["cluster"]["partition"]) == (4, "many")
    assert report["jobs"]["skipped"] == 0
    for side in report["stock"], report["berth"]:
        assert side["jobs_started"] > 0 and side["backfill"]["depth"] > 0


def test_a_production_file_runs_no_script_and_contacts_nothing(trials, decoy):
    trial = trials["production"]
    assert set(SCRIPT_KEYS) <= set(trial.report()["cluster"]["left_out"])
    assert not (trial.dir / "touched").exists()
    with pytest.raises(BlockingIOError):
        decoy.accept()


def test_a_real_site(trials):
    if "galaxy" not in trials:
        pytest.skip(f"needs {SITES}")
    report = trials["galaxy"].report()
    assert report["cluster"]["select_type"] == "select/cons_res"
    assert report["berth"]["jobs_started"] > 0


def test_nothing_is_left_after_success(trials):
    for trial in trials.values():
        assert trial.finish() == 0, trial.err
        assert trial.leftovers() == []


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
    trial = start({"slurm.conf": SMALL}, "slurm.conf", env={"SLURM_CLUSTERS": "real", "SBATCH_QOS": "real"})
    trial.wait_for("starting jobs")
    assert b"=real" not in (trial.controller() / "environ").read_bytes()
    loopback = f"{socket.htonl(socket.INADDR_LOOPBACK):08X}"
    sockets = tcp_sockets(trial.processes())
    assert sockets and sockets <= {(loopback, "00000000"), (loopback, loopback)}


@pytest.mark.parametrize("number, moment", [
    (signal.SIGINT, "checking"), (signal.SIGINT, "starting jobs"), (signal.SIGTERM, "queueing"),
    (signal.SIGHUP, "queueing")])
def test_nothing_is_left_after_a_signal(start, number, moment):
    trial = start({"slurm.conf": SMALL}, "slurm.conf")
    trial.wait_for(moment)
    os.killpg(trial.process.pid, number)
    assert trial.finish() == -number
    assert trial.leftovers() == []


def test_a_controller_that_dies_is_reported(start):
    trial = start({"slurm.conf": SMALL}, "slurm.conf")
    trial.wait_for("starting jobs")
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
    "no header": ({"log": "17|a|4\n"}, r"log:1: .*header of 'sacct --parsable2'"),
    "lost column": ({"log": "JobID|NCPUS\n1|2\n3\n"}, r"log:3: the header has 2 columns"),
    "commas": ({"log": "JobID,NCPUS\n1,2\n"}, r"log:1: .*\| between columns"),
    "row of totals": ({"log": "JobID|NCPUS\n1|2\nTotal|2\n"}, r"log:3: JobID is 'Total', not the id of a job"),
    "log in UTF-16": ({"log": "NCPUS\n1\n".encode("utf-16")}, r"log:1: .*not ASCII or UTF-8"),
    "control character": ({"log": "NCPUS\n\033[2J\n"}, r"log:2: NCPUS is '\?\[2J'"),
    "bad time": ({"log": "NCPUS|Timelimit\n1|soon\n"}, r"log:2: Timelimit is 'soon'"),
    "bad memory": ({"log": "NCPUS|ReqMem\n1|4,5G\n"}, r"log:2: ReqMem is '4,5G'"),
    "nothing fits": ({"log": swf((999, 60))}, r"log: none of the jobs can run in partition main"),
}


@pytest.mark.parametrize("files, message", BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_is_named_with_line_and_cause(start, files, message):
    trial = start({"slurm.conf": SMALL, "log": swf((1, 60)), **files}, "slurm.conf", "--jobs", "log")
    assert trial.finish() == 1
    assert re.search(f"(?m)^berth: {message}", trial.err), trial.err
    assert trial.out == "" and trial.leftovers() == []


@pytest.mark.parametrize("arguments, status, expected", [
    (["--help"], 0, "try"), (["--version"], 0, "for Slurm"), (["try", "--help"], 0, "--jobs FILE"),
    ([], 2, "Usage"), (["fly"], 2, "not a command"), (["try", "--jobs"], 2, "--help"),
    (["try", "a", "b"], 2, "one slurm.conf"), (["try", "/nonexistent"], 1, "/nonexistent: No such file")])
def test_the_command_line(arguments, status, expected):
    done = subprocess.run([PREFIX / "bin/berth", *arguments], capture_output=True, text=True)
    assert done.returncode == status
    assert expected in (done.stderr if status else done.stdout)
