# SPDX-License-Identifier: GPL-2.0-or-later
"""berth stats and its alert rules, and what berth why tells from the ring."""

import ctypes
import json
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from cray import cray_site
from harness import ASLEEP, BUSY, NEVER, Cluster, Site, until
from torus import BERTH, TorusSite

pytestmark = pytest.mark.berth_only

RULES = Path(__file__).parents[2] / "doc/berth-alerts.yml"
KINDS = [f"g{kind}x" for kind in range(33)]
SITE = Site(f"""
GresTypes={",".join(KINDS)}
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=n[1-3] CPUs=8 RealMemory=8000
NodeName=heavy CPUs=8 RealMemory=8000 Weight=5 Gres={",".join(f"{kind}:1" for kind in KINDS)}
PartitionName=low Nodes=n[1-3] Default=YES
PartitionName=grace Nodes=n[1-3] GraceTime=600
PartitionName=lln Nodes=n[1-3] LLN=YES
PartitionName=all Nodes=ALL
PartitionName=middle Nodes=n[1-3] PriorityTier=2
PartitionName=high Nodes=n[1-3] PriorityTier=3
""", live=False)
RESTARTABLE = SITE.plus(ASLEEP)
NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def stats(cluster):
    return json.loads(cluster.run(f"{BERTH} stats --json"))


def why(cluster, job):
    return cluster.run(f"{BERTH} why {job}")


def metrics(text):
    """The samples, by name and labels other than the cluster."""
    samples = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {re.sub(r'\{cluster="test"\}|cluster="test",', "", name): float(value) for name, value in samples}


@pytest.fixture
def promtool():
    if not shutil.which("promtool"):
        pytest.skip("needs promtool, from the prometheus package")

    def run(*words, text=""):
        done = subprocess.run(["promtool", *words], input=text, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return run


def test_counts(shared):
    cluster = shared(SITE)
    before = stats(cluster)
    cluster.start("-N3 -n24")
    assert (cluster.attempt("-n1"), cluster.attempt("-N1 -c9")) == (BUSY, NEVER)
    cluster.forecast("-n1")
    after = stats(cluster)
    assert (after["mode"], after["plugin"], after["starts"] - before["starts"]) == ("deciding", "cons", 1)
    assert (after["failed_checks"], "disagreements" in after) == (0, False)
    for question, outcome in ("now", "yes"), ("ever", "yes"), ("when", "yes"):
        assert after["questions"][question][outcome] > before["questions"][question][outcome]
    for question in after["questions"].values():
        assert sum(bucket["count"] for bucket in question["histogram"]) == question["yes"] + question["no"]
        assert question["seconds"] > 0
    assert after["decisions"] == sum(question["yes"] + question["no"] for question in after["questions"].values())
    samples = metrics(cluster.run(f"{BERTH} stats --prometheus"))
    assert (samples["berth_up"], samples["berth_starts_total"]) == (1, after["starts"])
    assert "is deciding for cluster test, with the cons plugin" in cluster.run(f"{BERTH} stats")


def test_a_refusal_is_counted_by_name(shared):
    cluster = shared(SITE)
    cluster.expect_error("kinds of GRES")
    assert stats(cluster)["refused"]["gres_kinds"] == 0
    assert cluster.call(f"sbatch -p all --gres={','.join(KINDS)} --wrap=true").returncode
    assert stats(cluster)["refused"]["gres_kinds"] > 0


@pytest.mark.parametrize("load, options, words", [
    ([], "-w n2", "it named them"),
    ([], "-n1", r"order of nodes settled it.*runner-up was n2 .* behind n1"),
    (["-w n2 -n6"], "-n1", r"strands the least.*was n1 \(Weight 1, 8 free CPUs\), behind n2 \(Weight 1, 2 free"),
    (["-w n1 -n6", "-w n3"], "-p lln", r"LLN takes.*runner-up was n3 .* behind n2"),
    (["-w n1 -n8", "-w n2 -n8"], "-n1", "no other had room"),
    (["-N2 -n16"], "-p all", r"lower Weight.*runner-up was heavy \(Weight 5"),
    ([], "-N2 --contiguous", "--contiguous needs"),
])
def test_why_a_job_got_its_nodes(shared, load, options, words):
    cluster = shared(SITE)
    cluster.start_all(*load)
    assert re.search(words, why(cluster, cluster.start(options)), re.S)


def test_each_task_of_an_array_has_its_record(shared):
    cluster = shared(SITE)
    array = cluster.submit("--array=1-2 -w n1")
    until(lambda: "PENDING" not in cluster.run("squeue -h -o %T"))
    assert all("it named them" in why(cluster, f"{array}_{task}") for task in (1, 2))


def test_why_a_job_was_preempted(shared):
    cluster = shared(SITE)
    before = stats(cluster)["victims"]
    spared, victim = cluster.start_all("-p middle -N2 -n16 -w n1,n3", "-p grace -n8")
    urgent = cluster.submit("-p high -n1")
    until(lambda: stats(cluster)["victims"] > before, "a victim")
    asked = stats(cluster)["questions"]["now"]["yes"]
    until(lambda: stats(cluster)["questions"]["now"]["yes"] > asked, "Slurm to ask again")
    assert stats(cluster)["victims"] == before + 1
    answer = why(cluster, victim)
    assert f"preempted for job {urgent}, which needed room on n2" in answer
    assert f"Taken was job {victim}: PriorityTier 1, 1 node, 8 CPUs" in answer
    assert f"spared was job {spared}: PriorityTier 2, 2 nodes, 16 CPUs" in answer
    assert "preempted" not in why(cluster, spared)


def test_only_admins_can_read(shared):
    if os.geteuid():
        pytest.skip("needs root, to become another user")
    cluster = shared(SITE)
    job = cluster.start("-n1")
    berth = shutil.copy(BERTH, cluster.dir)
    done = cluster.call(f"{NOBODY} {berth} stats --prometheus")
    assert (done.returncode, done.stdout) == (1, "") and "only root and SlurmUser" in done.stderr
    assert cluster.run(f"{NOBODY} {berth} why {job}") == f"Job {job} is not waiting: it is running.\n"


def test_only_the_live_plugin_of_this_controller_is_shown(shared, private, plugin):
    neighbour, cluster = shared(SITE), private(RESTARTABLE, stock=True)
    assert stats(cluster) == {"mode": "absent", "cluster": "test", "decisions": 0, "built_for_another": None}
    assert metrics(cluster.run(f"{BERTH} stats --prometheus"))["berth_up"] == 0
    cluster.switch(plugin.with_name("named"))
    assert (stats(cluster)["plugin"], stats(neighbour)["plugin"]) == ("named", "cons")
    cluster.stop("slurmctld", signal.SIGKILL)
    assert stats(cluster)["mode"] == "absent"


def test_jobs_start_without_shared_memory(private, tmp_path):
    cluster = private(RESTARTABLE)
    source = "#include <errno.h>\nint shmget(void) { errno = ENOSPC; return -1; }"
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.run([*compiler, "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "full.so"], input=source, text=True,
                   check=True)
    cluster.env["LD_PRELOAD"] += f" {tmp_path}/full.so"
    cluster.expect_error("no shared memory")
    cluster.restart()
    cluster.start("-n1")
    assert "no shared memory" in cluster.log() and stats(cluster)["mode"] == "absent"


def test_a_reconfigure_keeps_counts_and_records(private):
    cluster = private(RESTARTABLE)
    cluster.stop("slurmctld")
    cluster.run("slurmctld")  # As a daemon: with -D it would leave no old process to copy from.
    until(lambda: stats(cluster)["mode"] == "deciding")
    job = cluster.start("-w n1")
    cluster.run("scontrol reconfigure")
    cluster.start("-w n2")
    assert stats(cluster)["starts"] == 2 and "it named them" in why(cluster, job)


def test_shadow(plugin, shim):
    with closing(Cluster(RESTARTABLE, plugin.with_name("shadow"), shim)) as cluster:
        job = cluster.start("-n1")
        figures = stats(cluster)
        assert why(cluster, job) == f"Job {job} is not waiting: it is running.\n"
    assert (figures["mode"], figures["verdict"], figures["shadow_off"]) == ("shadow", "too early", None)
    assert figures["decisions"] > 0 and figures["compared"]["now"]["stock_seconds"] > 0
    for kind in "only_stock_starts", "only_berth_starts", "other_bill":
        assert figures["disagreements"][kind] == 0


def test_shadow_counts_the_jobs_that_start_and_not_the_answers(plugin, shim):
    with closing(Cluster(SITE, plugin.with_name("shadow"), shim)) as cluster:
        cluster.start("-p grace -N3 -n24")
        cluster.submit("-p high -n1")
        until(lambda: stats(cluster)["questions"]["now"]["yes"] > 2, "Slurm to ask again for the waiting job")
        assert stats(cluster)["starts"] == 1
        assert "nothing against it in 1 start," in cluster.run(f"{BERTH} stats")


@pytest.mark.parametrize("site, name, words", [
    (TorusSite("NodeName=n[0-3] CPUs=2 RealMemory=1000", live=False, berth="Torus=w Dims=4 Kind=wired Nodes=n[0-3]"),
     "torus", "best free block"),
    (cray_site(2), "alps", "ALPS's order"),
], ids=["torus", "alps"])
def test_other_plugins(any_plugin, site, name, words):
    cluster = any_plugin(site)
    job = cluster.submit("-N1").reaches("RUNNING")  # Under ALPS it waits for the first inventory.
    figures = stats(cluster)
    assert (figures["mode"], figures["plugin"], figures["starts"]) == ("deciding", name, 1)
    assert words in why(cluster, job)


@pytest.mark.soak
def test_a_backup_is_deciding_only_while_it_is_in_charge(private):
    cluster = private(RESTARTABLE.plus("""
        SlurmctldHost=primary(127.0.0.1)
        SlurmctldHost=backup(127.0.0.2)
        SlurmctldTimeout=5
    """))
    cluster.start_backup()
    cluster.hand_over()
    until(lambda: stats(cluster)["mode"] == "deciding", "the backup's figures")
    # Under stock, so that the only figures on this host are the backup's.
    cluster.plugin = None
    cluster.configure()
    (cluster.dir / "slurmctld.pid").unlink(missing_ok=True)
    cluster.start_controller()
    until(lambda: stats(cluster)["mode"] == "absent", "the backup to hand back")


# A segment of the test's own, laid out as in src/stats/segment.h.

HEADER = struct.Struct("=QII64s")
STATE = struct.Struct("=IIqQ32s256s")
NOW_YES, STARTS, FAILED_CHECKS, DISAGREEMENTS, WORDS = 0, 45, 48, 63, 81
SIZE = HEADER.size + STATE.size + 8 * WORDS + 16 + 4096 * 176 + 1024 * 136
SHADOW = 2


@contextmanager
def forged(folder, body, cluster="test"):
    """Gives a function that runs berth stats on a controller whose memory holds this after its header."""
    libc = ctypes.CDLL(None)
    libc.shmat.restype = ctypes.c_void_p
    segment = libc.shmget(0, ctypes.c_size_t(SIZE), 0o600)
    assert segment >= 0
    memory = ctypes.c_void_p(libc.shmat(segment, None, 0))
    libc.shmctl(segment, 0, None)
    port = 65536 + os.getpid()
    whole = HEADER.pack(0x5354534854524542, 2, port, cluster.encode()) + body[:SIZE - HEADER.size]
    ctypes.memmove(memory, whole, len(whole))
    (folder / "slurm.conf").write_text(
        f"ClusterName={cluster}\nSlurmctldPort={port}\nSlurmUser={os.geteuid()}\nStateSaveLocation={folder}\n")
    try:
        yield lambda *form: subprocess.check_output([BERTH, "stats", folder / "slurm.conf", *form], text=True)
    finally:
        libc.shmdt(memory)


def shadow_body(counts, off=b""):
    words = (counts.get(place, 0) for place in range(WORDS))
    return STATE.pack(SHADOW, bool(off), 0, 0, b"1", off) + struct.pack(f"={WORDS}Q", *words)


@pytest.mark.parametrize("counts, off, verdict, words", [
    ({NOW_YES: 5000, STARTS: 99}, b"", "too early", "nothing against it in 99 starts"),
    ({STARTS: 100}, b"", "safe", "is safe"),
    ({STARTS: 100, DISAGREEMENTS: 1, DISAGREEMENTS + 3: 1}, b"", "safe", "is safe"),
    ({STARTS: 100, DISAGREEMENTS: 1, DISAGREEMENTS + 2: 4, DISAGREEMENTS + 4: 2}, b"", "safe", "In 3 explained cases"),
    ({STARTS: 100, DISAGREEMENTS + 1: 1}, b"", "not safe", "1 unexplained disagreement"),
    ({DISAGREEMENTS + 5: 2}, b"", "not safe", "2 unexplained disagreements"),
    ({STARTS: 100, FAILED_CHECKS: 1}, b"", "not safe", "has had a fault"),
    ({STARTS: 100}, b"no memory", "not safe", "half is off: no memory"),
])
def test_verdict(tmp_path, counts, off, verdict, words):
    with forged(tmp_path, shadow_body(counts, off)) as run:
        assert json.loads(run("--json"))["verdict"] == verdict
        assert words in run()
        assert metrics(run("--prometheus"))[f'berth_shadow_verdict{{verdict="{verdict}"}}'] == 1


def test_nothing_is_said_of_what_has_not_happened(tmp_path):
    with forged(tmp_path, shadow_body({})) as run:
        assert not re.search("Speed-up|explained case", run())


@pytest.mark.parametrize("place, heartbeat, mode", [
    (1, struct.pack("!QQ", 0, 1), "shadow"), (1, struct.pack("!QQ", 0, 0), "absent"),
    (2, struct.pack("!QQ", 0, 1), "absent"), (1, b"", "shadow"), (0, struct.pack("!QQ", 0, 1), "shadow"),
], ids=["in charge", "handed back", "handed to another backup", "not known", "primary"])
def test_the_heartbeat_says_whether_a_backup_is_in_charge(tmp_path, place, heartbeat, mode):
    (tmp_path / "heartbeat").write_bytes(heartbeat)
    with forged(tmp_path, STATE.pack(SHADOW, False, 0, place, b"1", b"")) as run:
        assert json.loads(run("--json"))["mode"] == mode


RUBBISH = struct.pack("=I", SHADOW) + b'\xff"\n\x1b\\%s' * SIZE


def test_rubbish_stays_text(tmp_path):
    with forged(tmp_path, RUBBISH) as run:
        assert json.loads(run("--json"))["shadow_off"].count("%s") > 30
        assert all(line.isprintable() for line in (run() + run("--prometheus")).split("\n"))


def test_promtool_accepts_the_metrics(shared, promtool, tmp_path):
    texts = [shared(SITE).run(f"{BERTH} stats --prometheus")]
    for body in shadow_body({}), RUBBISH:
        with forged(tmp_path, body) as run:
            texts.append(run("--prometheus"))
    texts.append(run("--prometheus"))
    assert "berth_up{cluster=\"test\"} 0" in texts[-1]
    for text in texts:
        promtool("check", "metrics", text=text)
    exported = {name.split("{")[0] for text in texts for name in metrics(text)}
    assert set(re.findall(r"berth_\w+", RULES.read_text())) <= exported


def test_alerts_fire_for_a_sick_cluster_only(promtool, tmp_path):
    alerts = {  # A series, and its value each minute where all is well and where it is not.
        "BerthNotLoaded": ("berth_up{%s}", "1x30", "0x30"),
        "BerthFiguresStale": ("berth_read_time_seconds{%s}", "0+60x30", "0x30"),
        "BerthFailedCheck": ("berth_failed_checks_total{%s}", "3x30", "0x20 1x10"),
        "BerthShortOfMemory": ("berth_memory_failures_total{%s}", "0x30", "0x20 1x10"),
        "BerthRefusesRequests": ("berth_refused_total{%s}", "0x30", "0x20 1x10"),
        "BerthSlow": ('berth_decision_seconds_sum{%s,question="when"}', "0+1x30", "0+30x30"),
        "BerthShadowOff": ("berth_shadow_off{%s}", "0x30", "1x30"),
        "BerthNotSafeToSwitch": ('berth_shadow_verdict{%s,verdict="not safe"}', "0x30", "1x30"),
    }
    assert set(alerts) == set(re.findall(r"alert: (\w+)", RULES.read_text()))
    series = [{"series": 'berth_up{cluster="well",instance="backup"}', "values": "0x30"}]
    for name, well, sick in alerts.values():
        series += [{"series": name % 'cluster="well"', "values": well},
                   {"series": name % 'cluster="sick"', "values": sick}]
    firing = {"expr": 'count by (alertname, cluster) (ALERTS{alertstate="firing"})', "eval_time": "30m",
              "exp_samples": [{"labels": f'{{alertname="{alert}",cluster="sick"}}', "value": 1} for alert in alerts]}
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    promtool("check", "rules", RULES)
    promtool("test", "rules", tmp_path / "test.yml")
