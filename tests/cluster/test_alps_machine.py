# SPDX-License-Identifier: GPL-2.0-or-later
"""The ALPS plugin and the machine: nodes, orphans, old engines, GPUs and doctor."""

import json
import re
import subprocess
from dataclasses import replace
from signal import SIGKILL

import pytest

from alps_emulator import Node
from cray import PREFIX, cray_site, nid
from harness import until

pytestmark = pytest.mark.berth_only

WATCHFUL = "SchedulerParameters=$EAGER,inventory_interval=1\n"


def test_nodes_follow_the_inventory(make_cray):
    nodes = {1: Node(), 2: Node(), 3: Node(), 4: Node(cores=2), 5: Node(cores=2), 6: Node(), 7: Node(), 9: Node()}
    cray = make_cray(cray_site(7, WATCHFUL + "SlurmdTimeout=10\nReturnToService=0"), nodes=nodes)
    cray.expect_error("DOWN: |nid0000[45]")
    cray.node_is(4, r"IDLE\+DRAIN", "other CPUs")
    cray.node_is(5, r"IDLE\+DRAIN", "other CPUs")
    # What Slurm writes when a drained node's slurmd is lost. To wait for that would take half a minute.
    reason = "ALPS finds other CPUs or less memory than slurm.conf : Not responding"
    cray.run(f"scontrol update NodeName={nid(5)} State=DOWN Reason='{reason}'")
    rebooted = "ALPS marked it DOWN : reboot issued : reboot complete"  # With nextstate=DOWN.
    cray.run(f"scontrol update NodeName={nid(7)} State=DOWN Reason='{rebooted}'")
    cray.application(unreleased := cray.submit(f"-w {nid(6)}", cray.expand("$DIR/aprun sleep")))
    cray.alps.hold_claims = True
    unreleased.cancel()
    assert "lacks 1 of ALPS's batch nodes, such as nid00009" in cray.log()
    job = cray.submit(f"--no-requeue -w {nid(1)}").reaches("RUNNING")
    cray.run(f"scontrol update NodeName={nid(2)} State=DRAIN Reason=fan")
    cray.run(f"scontrol update NodeName={nid(3)} State=DOWN Reason=mine")
    for number in (1, 2, 3):
        nodes[number].state = "SUSPECT"
    until(lambda: "entered SUSPECT mode" in cray.run(f"sinfo -h -R -n {nid(1)} -o %E"))
    cray.node_is(1, "DOWN", "entered SUSPECT mode")
    cray.node_is(2, r"DOWN\+DRAIN")
    job.reaches("NODE_FAIL")
    cray.node_is(5, "DOWN", "Reason=Not responding [")  # Slurm's doing, and so for ReturnToService to end.
    cray.node_is(6, r"IDLE\+COMPLETING\+DRAIN", "has not released")
    cray.alps.calm()
    cray.alps.nodes = {number: Node() for number in nodes}
    cray.node_is(6, "IDLE")
    cray.node_is(1, "IDLE")
    cray.node_is(2, r"IDLE\+DRAIN", "Reason=fan [")
    cray.node_is(4, "IDLE")
    assert "Reason" not in cray.node(nid(1))
    cray.node_is(3, "DOWN", "Reason=mine")
    cray.node_is(7, "DOWN", rebooted)
    cray.node_is(5, "DOWN", "Reason=Not responding [")
    cray.submit("-N2", "true").reaches("COMPLETED")


def test_orphans_are_released_and_others_reservations_hide_their_nodes(make_cray):
    cray = make_cray(cray_site(3, WATCHFUL), cray_conf="SyncTimeout=3")
    cray.expect_error("ALPS still holds")
    orphan, foreign = cray.alps.add("4711", [1]), cray.alps.add("UNKNOWN", [2])
    application = cray.alps.launch(orphan, stubborn=True)
    until(lambda: orphan.id not in cray.alps.reservations)
    assert [entry[:2] for entry in cray.alps.signals] == [(SIGKILL, application.apid)]
    assert cray.submit("-N2").reaches("RUNNING")["NodeList"] == "nid[00001,00003]"
    cray.node_is(2, r"IDLE\+DRAIN", "not Slurm's")
    until(lambda: re.search(r"error: berth: ALPS still holds \S*00002", cray.log()))
    assert not foreign.released
    del cray.alps.reservations[foreign.id]
    cray.node_is(2, "IDLE")


def test_nodes_that_alps_withholds_do_not_look_idle(make_cray):
    """With SlurmdTimeout=0 and the default SyncTimeout, so that no timeout does it."""
    cray = make_cray(cray_site(3, WATCHFUL))
    foreign = cray.alps.add("UNKNOWN", [1])
    cray.alps.nodes[2].state = "ADMIN"
    cray.node_is(1, r"IDLE\+DRAIN", "not Slurm's")
    cray.node_is(2, r"IDLE\+DRAIN", "node is ADMINDOWN")
    assert "drained" in cray.why("-- -N2")
    assert f"Nodes={nid(3)} " in cray.reserve("NodeCnt=1")
    cray.run("scontrol delete ReservationName=held")
    cray.run(f"scontrol update NodeName={nid(2)} State=DRAIN Reason=fan")
    cray.alps.nodes[2].state, foreign.released = "UP", True
    cray.submit("-N2", "true").reaches("COMPLETED")
    cray.node_is(2, r"IDLE\+DRAIN", "Reason=fan [")
    assert "Reason" not in cray.node(nid(1))


def await_review(cray, number):
    """Until Berth has acted on an inventory from after this call, as a spare node shows."""
    cray.alps.nodes[number].role = "INTERACTIVE"
    cray.node_is(number, r"IDLE\+DRAIN", "mode not BATCH")


def test_berths_drain_neither_hides_nor_undoes_slurms(make_cray, tmp_path):
    (epilog := tmp_path / "epilog").touch(0o755)
    cray = make_cray(cray_site(5, f"{WATCHFUL}Epilog={epilog}\nRebootProgram=/bin/true\nResumeTimeout=600"))
    epilog.write_text(cray.expand("#!/bin/sh\nwhile [ -e $DIR/stall ]; do /bin/sleep 0.1; done\nexit 1\n"))
    (cray.dir / "stall").touch()
    cray.reservation(job := cray.submit(f"-w {nid(1)}"))
    cray.run(f"scancel {job}")
    cray.alps.nodes[1].state = cray.alps.nodes[2].state = "SUSPECT"
    cray.alps.hold_claims = True
    cray.alps.add("4711", [3])  # As a restart finds the reservation of a job that has just ended.
    await_review(cray, 4)
    assert "not Slurm's" not in cray.log()
    cray.node_is(2, r"IDLE\+DRAIN")
    cray.run(f"scontrol reboot ASAP {nid(2)}")
    (cray.dir / "stall").unlink()
    cray.node_is(1, r"\S*DRAIN\S*", "Epilog error")
    cray.alps.calm()
    cray.alps.nodes[1].state = cray.alps.nodes[2].state = "UP"
    await_review(cray, 5)
    cray.node_is(1, r"IDLE\+DRAIN", "Epilog error")
    cray.node_is(2, r"\w+\+DRAIN\+REBOOT\w+")
    cray.node_is(3, "IDLE")


def test_a_node_that_a_ping_would_bring_back_goes_down_only_to_end_its_job(make_cray):
    cray = make_cray(cray_site(2, WATCHFUL + "SlurmdTimeout=3\nReturnToService=2"))
    cray.expect_error(f"{nid(1)} DOWN")
    cray.reservation(job := cray.submit(f"--no-requeue -w {nid(1)}"))
    cray.alps.nodes = {1: Node(state="DOWN"), 2: Node(state="DOWN")}
    job.reaches("NODE_FAIL")
    cray.node_is(2, r"IDLE\+DRAIN", "ALPS marked it DOWN")
    assert f"{nid(2)} DOWN" not in cray.log()


def test_jobs_and_nodes_say_that_there_is_no_inventory(make_cray):
    cray = make_cray(cray_site(1, WATCHFUL), cray_conf="apbasil=$DIR/later")
    cray.expect_error("cannot run")
    cause = "waiting for ALPS: no recent inventory: cannot run .*/later: Permission denied"
    cray.run(f"scontrol update NodeName={nid(1)} Comment='rack 4'")
    cray.write("later", "#!/bin/sh\nexec $DIR/apbasil")
    until(lambda: re.fullmatch(f"It would have to wait.\nNo job can start, since all are {cause}.*\n",
                               cray.why("-- -N1")))
    assert re.match(f"rack 4; {cause}", cray.run("sinfo -h -O Comment:200"))
    first, second = cray.submit(""), cray.submit("")
    until(lambda: re.search(cause, cray.run(f"squeue -h -j {first} -O system_comment:200")))
    assert re.search(cause, cray.why(second))
    (cray.dir / "later").chmod(0o755)
    first.reaches("RUNNING")
    until(lambda: "ALPS" not in cray.run("squeue -h -O Reason:99,system_comment:200") + cray.why(second))
    assert cray.run("sinfo -h -O Comment:200").strip() == "rack 4"


def test_a_job_says_that_its_first_node_repeats_the_confirm(make_cray):
    """It is an array's last task, whose id also stands for the other."""
    cray = make_cray(cray_site(2, WATCHFUL))
    job = cray.submit("--hold -a 1-2")
    job.update("AdminComment=checked")
    cray.run(f"scontrol release {job}_1")
    until(lambda: any(each.session for each in cray.alps.history))
    cray.alps.faults["CONFIRM"].append("transient")
    gate = cray.alps.gate("CONFIRM")

    def shown():
        return sorted(cray.run("squeue -h -O Reason:|,admin_comment:").splitlines())

    cray.run(f"scontrol release {job}_2")
    until(gate.reached.is_set)
    cause = "waiting for ALPS: CONFIRM failed: ALPS error: apsched is in a transient mood"
    assert f"its script is {cause}" in cray.why(f"{job}_2")
    until(lambda: shown() == ["None|checked", f"{cause}|checked; {cause}"])
    gate.opened.set()
    until(lambda: shown() == ["None|checked"] * 2)
    assert "is running" in cray.why(f"{job}_2")


def test_an_old_cray_conf_with_include_and_infinite(make_cray):
    files = ("site.conf", "apbasilTimeout=INFINITE\nInclude $DIR/more.conf"), ("more.conf", "SubAllocate=Yes")
    site = cray_site(1, "SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE",
                     "CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000")
    cray = make_cray(replace(site, files=files), nodes={1: Node(cores=2, threads=2)},
                     cray_conf="SyncTimeout=UNLIMITED\nInclude site.conf")
    cray.submit("-n1", cray.expand("$DIR/aprun true")).reaches("COMPLETED")
    assert cray.alps.history[-1].shapes[0].items() >= {"width": 1, "nppcu": 1}.items()
    assert faults_found_by_doctor(cray) == []


@pytest.mark.parametrize("engine, protocol", [("1.0.0", "1.0"), ("1.2.0", "1.1"), ("4.0.0", "1.2"), ("6.2.0", "1.4")])
def test_other_engines(make_cray, engine, protocol):
    cray = make_cray(cray_site(1), engine=engine, cray_conf="SubAllocate=Yes")
    cray.alps.faults["RESERVE"].append("lost")
    cray.expect_error("RESERVE failed")
    cray.submit("-n2 -c2 --mem=600", cray.expand("$DIR/aprun true")).reaches("COMPLETED")
    cray.all_released()
    [made] = cray.alps.history
    assert made.shapes[0].items() >= {"width": 2, "depth": 2, "nppn": 2, "size_mb": 300}.items()
    assert f"speaking BASIL {protocol}" in cray.log()


def test_only_gpus_that_were_asked_for_are_reserved_and_a_failed_one_drains(make_cray):
    site = cray_site(1, WATCHFUL + "GresTypes=gpu,gpu_mem", "CPUs=4 RealMemory=8000 Gres=gpu:k20:1,gpu_mem:4G")
    gres = "Name=gpu Type=k20 File=$DIR/dev0\nName=gpu_mem Count=4G Flags=CountOnly"
    cray = make_cray(replace(site, gres=gres), nodes={1: Node(gpus=1)})
    for options, gpu_mb in [("--gpus=1", 0), ("--gres=gpu:k20", 0), ("--gres=gpu:1,gpu_mem:2G", 2048), ("", None)]:
        cray.submit(options, "true").reaches("COMPLETED")
        assert cray.alps.history[-1].shapes[0].get("gpu_mb") == gpu_mb, options

    cray.expect_error("0 of its GPUs UP")
    for broken in (Node(gpus=1, gpus_down=1), Node(gpus=0)):
        cray.alps.nodes[1] = broken
        cray.node_is(1, r"IDLE\+DRAIN", "fewer working GPUs")
        assert [text.split(", ")[-1] for text in faults_found_by_doctor(cray)] == ["where ALPS finds 0 of 1 UP"]
        job = cray.submit("--gpus=1", "true")
        cray.alps.nodes[1] = Node(gpus=2, gpus_down=1)
        assert job.reaches("COMPLETED")["Restarts"] == "0"


def test_expanding_is_refused(make_cray):
    cray = make_cray(cray_site(2, "SchedulerParameters=$EAGER,permit_job_expansion"))
    job = cray.submit("").reaches("RUNNING")
    assert re.search("not supported|dependency problem", cray.call(f"sbatch -d expand:{job} --wrap=true").stderr)
    assert "ignoring permit_job_expansion" in cray.log()


def test_a_job_container_is_confirmed_rather_than_the_session(make_cray, tmp_path, monkeypatch):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "libjob.so", "-x", "c", "-"], check=True, text=True,
                   input="unsigned long long job_getjid(int pid) { return 1ULL << 40; }")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    cray = make_cray(cray_site(1))
    assert cray.reservation(cray.submit("")).session == 1 << 40


def faults_found_by_doctor(cray):
    findings = json.loads(cray.call(f"{PREFIX}/bin/berth doctor --json").stdout)["findings"]
    return [finding["text"] for finding in findings if finding["verdict"] == "fault"]


def test_doctor_and_a_bad_cray_conf(make_cray):
    cray = make_cray(cray_site(3))
    cray.submit("", "true").reaches("COMPLETED")
    assert faults_found_by_doctor(cray) == []
    good, cray.alps.nodes = cray.alps.nodes, {1: Node(memory=4000), 3: Node(state="DOWN"), 7: Node()}
    assert [text.split(": ", 1)[1] for text in faults_found_by_doctor(cray)] == [
        "1, such as nid00002", "1, such as nid00001, where ALPS finds CPUs=4 RealMemory=4000", "1, such as nid00007"]
    cray.alps.nodes = good
    for conf, fault, text in [("apbasilTimeout=1", "hang", "did not finish in 1 s"), ("", "garbage", "line 1 of the"),
                              ("apbasil=/nonexistent", None, "cannot run /nonexistent"),
                              ("SyncTimeout=soon", None, "cray.conf:3: SyncTimeout")]:
        cray.cray_conf, cray.alps.faults["ENGINE"] = conf, [fault]
        cray.configure()
        [found] = faults_found_by_doctor(cray)
        assert text in found
    cray.expect_error("cray.conf:3: SyncTimeout")
    cray.reconfigure()
    assert "cray.conf:3: SyncTimeout" in cray.log()
    cray.restart()
    until(lambda: "cray.conf has a mistake" in cray.why("-- -N1"))
    cray.cray_conf = ""
    cray.reconfigure()
    cray.submit("", cray.expand("$DIR/aprun true")).reaches("COMPLETED")
