# SPDX-License-Identifier: GPL-2.0-or-later
"""The life of batch and interactive jobs under the ALPS plugin."""

import re
import shlex
import subprocess
import time
from signal import SIGCONT, SIGHUP, SIGKILL, SIGSTOP, SIGTERM, SIGUSR1

import pytest

from alps_emulator import Node
from cray import FOLDER, Cray, cray_site, nid
from harness import USER, release, until

pytestmark = pytest.mark.berth_only

SITE = cray_site(4, sizes="CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000", conf="""
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PartitionName=main Nodes=ALL Default=YES
PartitionName=urgent Nodes=ALL PriorityTier=2
""")
ALPS_ORDER = [3, 1, 4, 2]
PRINT_ID = "/usr/bin/printenv BASIL_RESERVATION_ID"


@pytest.fixture(scope="module")
def machine(shim):
    cluster = Cray(SITE, shim, nodes={number: Node(cores=2, threads=2) for number in ALPS_ORDER})
    yield cluster
    cluster.close()


@pytest.fixture
def cray(machine):
    yield machine
    machine.clear()
    until(lambda: machine.node_states() == {"idle"}, "the plugin to hear of the releases")
    machine.check()


def start(cray, kind, options="-N1", script="exec sleep 600"):
    return cray.submit(options, cray.expand(script)) if kind == "batch" else cray.interact(options, script)[0]


def signals_to(cray, application):
    return [number for number, apid, _ in cray.alps.signals if apid == application.apid]


def test_only_this_plugin_needs_expat():
    def needs_expat(path):
        return "libexpat" in subprocess.check_output(["readelf", "-d", path], text=True)
    assert {path.parent for path in FOLDER.parent.glob("*/*.so") if needs_expat(path)} == {FOLDER}


def test_batch_job_runs_in_its_reservation(cray):
    account = "a\"/><b&c='$(true)"
    script = cray.expand("echo $BASIL_RESERVATION_ID; $DIR/aprun true")
    job = cray.submit(f"-N2 --mem=1000 --ntasks-per-core=1 --export=ALL,BASIL_RESERVATION_ID=999 "
                      f"-A {shlex.quote(account)}", script).reaches("COMPLETED")
    cray.all_released()
    made = cray.alps.history[-1]
    assert cray.output(job) == f"{made.id}\nran in {made.id}\n"
    assert job["SystemComment"] == f"resId={made.id}"
    assert (made.batch_id, made.user, made.account) == (job.id, USER, account)
    assert made.shapes == [{"width": 4, "depth": 1, "nppn": 2, "nppcu": 1, "size_mb": 500}]
    assert cray.alps.methods(made) == ["RESERVE", "CONFIRM", "RELEASE"]


@pytest.mark.parametrize("options, nppn, nppcu", [
    ("--hint=multithread", 4, 0), ("--hint=nomultithread", 2, 1), ("--threads-per-core=2", 4, 2),
    ("--threads-per-core=2 --ntasks-per-core=1", 2, 1)])
def test_every_limit_on_threads_becomes_nppcu(cray, options, nppn, nppcu):
    shape, = cray.reservation(cray.submit(options)).shapes
    assert (shape["width"], shape["nppn"], shape["nppcu"]) == (nppn, nppn, nppcu)


def test_sruns_own_tasks_have_the_id(cray):
    stale = {"BASIL_RESERVATION_ID": "999", "SLURM_BERTH_ALPS": "4711:999"}
    output = cray.run(f"srun -N2 --hint=nomultithread {PRINT_ID}", **stale)
    assert output.split() == [str(cray.alps.history[-1].id)] * 2
    assert cray.alps.history[-1].shapes[0]["nppcu"] == 1


@pytest.mark.parametrize("kind", ["batch", "interactive"])
def test_every_step_has_the_id(cray, kind):
    steps = f"srun {PRINT_ID}; srun --export=NONE {PRINT_ID}"
    job = start(cray, kind, script=f"({steps}) >ids; mv ids ids-$SLURM_JOB_ID; exec sleep 600")
    until((ids := cray.dir / f"ids-{job}").exists)
    assert ids.read_text().split() + job.step(PRINT_ID) == [str(cray.reservation(job).id)] * 3


def test_sallocs_own_command_has_the_id(cray):
    enclosing = {"SLURM_JOB_ID": "4711", "BASIL_RESERVATION_ID": "999", "SLURM_BERTH_ALPS": "4711:999"}
    assert cray.run(f"salloc {PRINT_ID}", **enclosing).split() == [str(cray.alps.history[-1].id)]


def test_a_step_has_the_id_though_srun_lacks_the_spank_plugin(cray):
    cray.write("bare.conf", (cray.dir / "slurm.conf").read_text() + "PlugStackConfig=/dev/null")
    output = cray.run(f"srun {PRINT_ID}", SLURM_CONF=str(cray.dir / "bare.conf"))
    assert output.split() == [str(cray.alps.history[-1].id)]


def test_interactive_job_starts_only_once_confirmed(cray):
    gate = cray.alps.gate("CONFIRM")
    job, salloc = cray.interact("-N1", "$DIR/aprun true")
    until(gate.reached.is_set)
    assert job.state == "CONFIGURING"
    assert "waiting for ALPS to reserve" in cray.why(job)
    gate.opened.set()
    assert f"ran in {cray.alps.history[-1].id}" in salloc.output()
    assert cray.alps.history[-1].session == salloc.pid
    job.reaches("COMPLETED")


def test_each_task_of_an_array_has_its_own_reservation(cray):
    before = len(cray.alps.launches)
    cray.submit("-a 1-3", cray.expand("$DIR/aprun $SLURM_JOB_ID"))
    until(lambda: len(cray.alps.launches) == before + 3)
    assert all(job == reservation.batch_id for job, reservation in cray.alps.launches[before:])


def test_nodes_are_whole_and_chosen_in_alps_order(cray):
    pair = cray.submit("-n5").reaches("RUNNING")
    single = cray.submit("-n1").reaches("RUNNING")
    assert (pair["NodeList"], single["NodeList"]) == ("nid[00001,00003]", nid(4))
    assert single["NumCPUs"] == "4"


@pytest.mark.parametrize("kind", ["batch", "interactive"])
@pytest.mark.parametrize("method", ["RESERVE", "CONFIRM"])
def test_cancel_while_alps_is_at_work(cray, kind, method):
    gate, made, launches = cray.alps.gate(method), len(cray.alps.history), len(cray.alps.launches)
    cray.expect_error("CONFIRM failed")
    job = start(cray, kind, "-N4", "sleep 600 && $DIR/aprun true")
    until(gate.reached.is_set)
    cray.run(f"scancel {job}")
    gate.opened.set()
    job.reaches("CANCELLED")
    until(lambda: len(cray.alps.history) > made and not cray.alps.reservations)
    cray.submit("-N4", "true").reaches("COMPLETED")
    assert len(cray.alps.launches) == launches


def test_cancel_while_pending_never_reaches_alps(cray):
    first = cray.submit("-N4").reaches("RUNNING")
    cray.submit("-N1").waits_for("Resources").cancel()
    assert cray.alps.history[-1].batch_id == first.id


@pytest.mark.parametrize("kind", ["batch", "interactive"])
def test_cancel_while_running_is_cont_term_and_later_kill(cray, kind):
    job = start(cray, kind, script="$DIR/aprun stubborn")
    application = cray.application(job)
    cray.run(f"scancel {job}")
    cray.all_released()
    assert signals_to(cray, application) == [SIGCONT, SIGTERM, SIGKILL]


def test_nodes_wait_for_the_claims_to_end(cray):
    first = cray.submit("-N4")
    held = cray.reservation(first)
    cray.alps.hold_claims = True
    first.cancel()
    second = cray.submit("-N1")
    until(lambda: cray.alps.methods(held).count("RELEASE") >= 2)
    assert second.state == "PENDING"
    until(lambda: cray.node_states() <= {"comp", "drng"} and "ALPS has released it: 4 nodes" in cray.why(second))
    cray.alps.calm()
    second.reaches("RUNNING")
    until(lambda: cray.node_states() == {"idle", "alloc"})


@pytest.mark.skipif(release() > (22, 5), reason="only Slurm 22.05 tells the plugin of signals")
def test_signals_are_passed_on_and_a_fatal_one_releases(cray):
    job = cray.submit("", cray.expand("trap '' USR1 HUP; $DIR/aprun stubborn"))
    application, reservation = cray.application(job), cray.reservation(job)
    cray.run(f"scancel --batch --signal=USR1 {job}")
    until(lambda: signals_to(cray, application) == [SIGUSR1])
    assert not reservation.released
    cray.run(f"scancel --batch --signal=HUP {job}")
    until(lambda: signals_to(cray, application) == [SIGUSR1, SIGHUP])
    assert reservation.released and job.state == "RUNNING"


def test_requeue_brings_a_new_reservation(cray):
    job = cray.submit("--open-mode=append", cray.expand("echo $BASIL_RESERVATION_ID; $DIR/aprun sleep"))
    cray.application(job)
    first = cray.reservation(job)
    cray.run(f"scontrol requeue {job}")
    until(lambda: cray.alps.of(job) is not first)
    assert job["SystemComment"] == "resId=none"
    cray.application(job)
    assert re.findall(r"(?m)^\d+$", cray.output(job)) == [str(first.id), str(cray.reservation(job).id)]


@pytest.mark.parametrize("kind", ["batch", "interactive"])
def test_suspend_resume_and_cancel_while_suspended(cray, kind):
    job = start(cray, kind, script="$DIR/aprun sleep")
    application, reservation = cray.application(job), cray.reservation(job)
    for command, out in [("suspend", True), ("resume", False), ("suspend", True)]:
        cray.run(f"scontrol {command} {job}")
        until(lambda: reservation.switched_out == out)
    cray.run(f"scancel {job}")
    cray.all_released()
    assert signals_to(cray, application)[:2] == [SIGCONT, SIGTERM]


def test_a_job_that_is_suspended_before_it_has_a_reservation_still_starts(cray):
    """As happens to every job that gang scheduling adds to busy nodes."""
    gate = cray.alps.gate("RESERVE")
    job = cray.submit("", cray.expand("$DIR/aprun true"))
    until(gate.reached.is_set)
    cray.run(f"scontrol suspend {job}")
    time.sleep(0.5)  # For the plugin to look at it. CONFIGURING would hide that its cores are free.
    assert job.state == "SUSPENDED"
    cray.run(f"scontrol resume {job}")
    job.reaches("CONFIGURING")
    gate.opened.set()
    assert "ran in" in cray.output(job.reaches("COMPLETED"))


def preempt(cray):
    """Returns the victim, its reservation and the urgent job."""
    low = cray.submit("-N4 --mem=100", cray.expand("$DIR/aprun sleep"))
    cray.application(low)
    return low, cray.reservation(low), cray.submit("-N1 --mem=100 -p urgent", cray.expand("$DIR/aprun true"))


def switches(cray, reservation):
    return [method for method in cray.alps.methods(reservation) if method.startswith("SWITCH")]


def test_a_preempted_job_is_switched_out_before_the_next_reserves(cray):
    cray.alps.slow_switches = True
    low, victim, urgent = preempt(cray)
    until(lambda: cray.alps.methods(victim).count("STATUS") >= 3)
    until(lambda: "has not been switched out" in cray.why(urgent) and "SWITCH OUT is SWITCH" in cray.why(low))
    assert urgent.state == "CONFIGURING" and urgent["Reason"].startswith("waiting_for_ALPS")
    cray.alps.calm()
    assert (urgent.reaches("COMPLETED")["Restarts"], "waiting" in urgent.show()) == ("0", False)
    until(lambda: switches(cray, victim) == ["SWITCH OUT", "SWITCH IN"] and "waiting" not in low.show())


def test_a_refused_switch_does_not_count_as_done(cray):
    cray.expect_error("SWITCH OUT failed")
    cray.alps.faults["SWITCH"].append("permanent")
    _, victim, urgent = preempt(cray)
    assert urgent.reaches("COMPLETED")["Restarts"] == "0"
    requests = [request for request in cray.alps.requests if request[1] is victim or request[0] == "RESERVE"]
    reserve = requests.index(("RESERVE", cray.alps.history[-1]))
    assert requests[reserve - 2:reserve] == [("SWITCH OUT", victim), ("STATUS", victim)]


def test_a_repeated_switch_may_be_refused_though_no_application_runs(cray):
    cray.expect_error("SWITCH (OUT|IN) failed")
    job = cray.submit("-N4")
    reservation, cray.alps.refuse_repeats = cray.reservation(job), True
    cray.alps.faults["SWITCH"].append("lost")
    cray.run(f"scontrol suspend {job}")
    until(lambda: "nothing to switch" in cray.log())
    cray.submit("", "true").reaches("COMPLETED")
    cray.alps.faults["SWITCH"].append("lost")
    cray.run(f"scontrol resume {job}")
    until(lambda: switches(cray, reservation).count("SWITCH IN") >= 2)
    until(lambda: not reservation.switched_out and "waiting" not in job.show())


def test_the_node_of_a_job_that_alps_will_not_switch_out_is_drained(cray):
    job = cray.submit(f"-w {nid(1)}", cray.expand("$DIR/aprun sleep"))
    cray.application(job)
    cray.expect_error("SWITCH OUT failed")
    cray.alps.choose_fault = lambda method: "permanent" if method == "SWITCH" else None
    cray.run(f"scontrol suspend {job}")
    cray.node_is(1, r"(IDLE|MIXED)\+DRAIN", "has not switched a suspended job out")
    assert "suspended in Slurm, but not yet in ALPS: SWITCH OUT failed" in cray.why(job)
    cray.alps.calm()
    until(lambda: cray.reservation(job).switched_out and "DRAIN" not in cray.node(nid(1))["State"])


def test_a_job_says_that_apbasil_is_missing(cray):
    cray.submit("", "true").reaches("COMPLETED")
    cray.all_released()
    cray.expect_error("cannot run")
    away = (cray.dir / "apbasil").rename(cray.dir / "away")
    try:
        job = cray.submit("")
        until(lambda: re.search("waiting for ALPS: RESERVE failed: cannot run .*/apbasil", cray.why(job)))
        assert "is running" not in cray.why(job) and "apbasil" in cray.run(f"squeue -h -j {job} -o %r")
    finally:
        away.rename(cray.dir / "apbasil")
    assert "apbasil" not in job.reaches("RUNNING").show() and "is running" in cray.why(job)


@pytest.mark.parametrize("fault", ["transient", "lost", "cut"])
def test_a_passing_fault_leaves_one_reservation(cray, fault):
    made = len(cray.alps.history)
    cray.alps.faults["RESERVE"].append(fault)
    cray.expect_error("RESERVE failed")
    cray.submit("", cray.expand("$DIR/aprun true")).reaches("COMPLETED")
    assert len(cray.alps.history) == made + 1


@pytest.mark.parametrize("fault, cause", [("permanent", "permanent mood"), ("other nodes", "other nodes")])
def test_a_refused_batch_job_is_held_with_the_cause(cray, fault, cause):
    cray.alps.faults["RESERVE"].append(fault)
    cray.expect_error(cause)
    job = cray.submit("").waits_for("ALPS")
    assert (job.reaches("PENDING")["Priority"], cause in job.show()) == ("0", True)
    cray.all_released()


def test_a_refused_interactive_job_ends_with_the_cause(cray):
    cray.alps.faults["CONFIRM"].append("permanent")
    cray.expect_error("permanent mood")
    job, salloc = cray.interact("-N1", "echo it ran")
    assert "permanent mood" in salloc.output() and "it ran" not in salloc.output()
    job.reaches("CANCELLED")


def test_a_batch_script_never_runs_unconfirmed(cray):
    cray.alps.faults["CONFIRM"] += ["transient", "permanent"]
    job = cray.submit("", "echo it ran").reaches("FAILED")
    assert "it ran" not in cray.output(job) and "permanent mood" in cray.output(job)
    assert re.search("ended before its script could start: CONFIRM failed: .*permanent mood", cray.why(job))
    assert cray.node(job["BatchHost"])["State"].startswith("IDLE")


def test_a_late_confirm_counts_only_if_the_id_is_still_the_jobs(cray):
    cray.expect_error("vanished")
    cray.alps.faults["CONFIRM"].append("transient")
    gate = cray.alps.gate("CONFIRM")
    late = cray.submit("--no-requeue", "echo it ran")
    until(gate.reached.is_set)
    # Its reservation expires, and the next job is given the id, but has yet to confirm it.
    with cray.alps.lock:
        cray.alps.last_id = cray.alps.reservations.pop(cray.alps.of(late).id).id - 1
    slurmd = cray.daemons[late["BatchHost"]]
    slurmd.send_signal(SIGSTOP)  # Or the order to end the job would race with the check.
    try:
        second_gate = cray.alps.gate("CONFIRM")
        cray.submit("")
        until(second_gate.reached.is_set)
        late.reaches("CANCELLED", "COMPLETING")
        gate.opened.set()
        until(lambda: "no longer the job's" in cray.output(late))
    finally:
        slurmd.send_signal(SIGCONT)
    assert "it ran" not in cray.output(late)


def test_a_late_confirm_needs_no_inventory(cray):
    cray.alps.faults["CONFIRM"].append("transient")
    job = cray.submit("", "echo it ran").reaches("COMPLETED")
    assert "it ran" in cray.output(job)
    assert ("INVENTORY", "slurmstepd") not in cray.alps.callers and ("CONFIRM", "slurmstepd") in cray.alps.callers


def test_a_job_without_nodes_skips_alps(cray):
    made = len(cray.alps.history)
    job = cray.submit("-N0 --bb=capacity=1", "true").reaches("COMPLETED")
    assert len(cray.alps.history) == made and "resId" not in job.show()


def test_a_heterogeneous_job_is_refused(cray):
    made = len(cray.alps.history)
    cray.expect_error("heterogeneous")
    cray.run("sbatch -t 60 --wrap='touch it-ran' -N1 : -N1")
    until(lambda: "heterogeneous job would need" in cray.run("scontrol show job"))
    until(lambda: not cray.run("squeue -h -t CF,R"))
    assert len(cray.alps.history) == made and not (cray.dir / "it-ran").exists()


def test_resizing_is_refused(cray):
    job = cray.submit("-N2").reaches("RUNNING")
    for change in ("NumNodes=1", "NumNodes=3", f"NodeList={job['BatchHost']}"):
        assert "not supported" in cray.call(f"scontrol update JobId={job} {change}").stderr
    assert len(job.nodes) == 2


def test_slurm_answers_while_apbasil_hangs(cray):
    """With the default timeout, which is longer than the harness waits for a command."""
    running = cray.submit("")
    cray.reservation(running)
    gates = []
    cray.alps.choose_fault = lambda method: gates.append(cray.alps.gate()) or gates[-1]
    waiting = [cray.submit("") for _ in range(3)]
    cray.run(f"scancel {running}")
    until(lambda: len(gates) >= 4)
    running.reaches("CANCELLED")
    assert cray.run("squeue -h -o %T").split() == ["CONFIGURING"] * 3
    cray.alps.calm()
    for job in waiting:
        job.reaches("RUNNING")
