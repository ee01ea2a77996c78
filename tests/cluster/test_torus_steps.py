# SPDX-License-Identifier: GPL-2.0-or-later
"""Steps on boxes inside a job's block."""

import re
import signal

import pytest

from harness import hosts, release, until
from torus import BERTH, TorusCluster, TorusSite

pytestmark = pytest.mark.berth_only

RING = TorusSite("NodeName=n[0-7] CPUs=2 RealMemory=1000 Gres=gpu:1\nGresTypes=gpu", gres="Name=gpu File=$DIR/dev0",
                 berth="Torus=pod Dims=2x4 Kind=ring Nodes=n[0-7]")
MIDPLANES = TorusSite("NodeName=bgq0000,bgq0001 CPUs=512 RealMemory=64000",
                      bluegene="LayoutMode=DYNAMIC\nIONodesPerMP=16")
MIDPLANE = TorusSite("NodeName=bgq0000 CPUs=1024 Sockets=1 CoresPerSocket=1024 RealMemory=64000\nDefMemPerCPU=10",
                     bluegene=MIDPLANES.bluegene)
# Says where it is, and stays until it is told to go.
STAY = """#!/bin/sh
[ $SLURM_PROCID = 0 ] && echo $SLURM_STEP_NODELIST $BERTH_STEP_CORNER $BERTH_STEP_GEOMETRY $BERTH_STEP_CNODES >$1.at
exec sleep 600
"""
WHERE = "sh -c 'echo $SLURM_PROCID $SLURMD_NODENAME'"


@pytest.fixture(scope="module")
def ring_cluster(shim):
    cluster = TorusCluster(RING, shim)
    cluster.write("stay", STAY, mode=0o755)
    yield cluster
    cluster.close()


@pytest.fixture
def ring(ring_cluster):
    yield ring_cluster
    ring_cluster.clear()
    ring_cluster.check()
    assert not re.search("underflow|mismatch", ring_cluster.log())


def begin(cluster, name, command):
    (cluster.dir / f"{name}.at").unlink(missing_ok=True)
    cluster.spawn(name, f"{command} $DIR/stay {name}")


def place_of(cluster, name):
    """The words that the step has written, once it has."""
    path = cluster.dir / f"{name}.at"
    return until(lambda: path.exists() and path.read_text().split(), f"step {name}: {cluster.log(name)}")


def nodes_by_task(text):
    return [node for _, node in sorted((int(task), node) for task, node in map(str.split, text.splitlines()))]


def test_steps_started_together_get_boxes_of_their_own_and_free_them_however_they_end(ring):
    job = ring.start("-N8")
    run = f"{BERTH} block run -j {job}"
    for name in "abcd":
        begin(ring, name, f"{run} 1x2,norotate --")
    places = {name: place_of(ring, name) for name in "abcd"}
    assert sorted(places.values()) == [
        ["n[0-1]", "0x0", "1x2"], ["n[2-3]", "0x2", "1x2"], ["n[4-5]", "1x0", "1x2"], ["n[6-7]", "1x2", "1x2"]]
    assert "no box of 1 is free" in ring.call(f"{run} 1 -I -- true").stderr

    begin(ring, "e", f"{run} 2 --")
    until(lambda: "waiting for a free box" in ring.log("e"), "the fifth step to wait")
    ring.stop("b", signal.SIGKILL)
    assert place_of(ring, "e") == places["b"]
    job.cancel()


def test_tasks_are_laid_over_the_box_from_its_corner(ring):
    job = ring.start("-N8")
    run = f"{BERTH} block run -j {job}"
    begin(ring, "middle", f"srun --jobid={job} -N4 -w n[1-2,5-6]")
    place_of(ring, "middle")
    assert nodes_by_task(ring.run(f"{run} 2x2 -- {WHERE}")) == ["n3", "n0", "n7", "n4"]
    assert nodes_by_task(ring.run(f"{run} 4 -n6 -- {WHERE}")) == ["n3", "n3", "n0", "n0", "n7", "n4"]
    assert nodes_by_task(ring.run(f"{run} 4 --ntasks-per-node 2 -m cyclic -- {WHERE}")) == ["n3", "n0", "n7", "n4"] * 2
    assert nodes_by_task(ring.run(f"{run} 4 -m block:block -- {WHERE}")) == ["n0", "n3", "n4", "n7"]
    assert ring.run(f"{run} 4 -n1 --export=NONE -- /usr/bin/printenv BERTH_STEP_CORNER") == "0x3\n"
    assert nodes_by_task(ring.run(f"{run} 2 -c2 --exclusive -- {WHERE}")) == ["n0", "n4"]
    assert ring.call(f"{run} 1 -- sh -c 'exit 7'").returncode == 7
    for words, message in {
        "9 -- true": "no box of 9 fits in the nodes of job",
        "2x2x2 -- true": "a shape has 2 sides",
        "2 -n5 -- true": "the box has CPUs for 4 tasks",
        "2 -lN1 -- true": "the box decides the nodes",
        "2 true": "needs -- and a command",
    }.items():
        assert message in ring.call(f"{run} {words}").stderr


def test_a_box_is_held_even_where_it_has_no_task(ring):
    run = f"{BERTH} block run -j {ring.start('-N8')}"
    begin(ring, "lone", f"{run} 1x4,norotate -n1 --")
    assert place_of(ring, "lone") == ["n0", "0x0", "1x4"]
    assert ring.run(f"{run} 1 -- printenv SLURMD_NODENAME") == "n4\n"


def steps_named(cluster, name):
    return cluster.run("squeue -h -s -o %j").split().count(name)


def test_a_step_that_slurm_makes_wait_keeps_its_box_and_stops_no_other(ring):
    job = ring.start("-N8 --mem=1000")
    run = f"{BERTH} block run -j {job}"
    begin(ring, "monitor", f"srun --jobid={job} -J 'a monitor' --overlap -N8 --mem=0")
    place_of(ring, "monitor")
    # This one has the memory of n0, and claims a box elsewhere.
    begin(ring, "greedy", f"srun --jobid={job} --comment=berth-box=::n7 -N1 -w n0 -n1 --exact --mem=1000")
    place_of(ring, "greedy")
    begin(ring, "patient", f"{run} 1x2,norotate -c1 --mem=1000 --")
    until(lambda: steps_named(ring, "berth-wait"), "the box to be held")
    assert ring.run(f"{run} 1 -c1 -- printenv SLURMD_NODENAME") == "n2\n"
    ring.stop("greedy", signal.SIGKILL)
    assert place_of(ring, "patient")[0] == "n[0-1]"
    until(lambda: not steps_named(ring, "berth-wait"), "the stand-in to end")


def test_a_command_waits_for_the_turn_of_another_host(ring):
    job = ring.start("-N8")
    begin(ring, "ticket", f"srun --comment=berth-turn=other -J berth-turn --jobid={job} --overlap -N1 --mem=0")
    place_of(ring, "ticket")
    begin(ring, "second", f"{BERTH} block run -j {job} 1 -c1 --")
    until(lambda: steps_named(ring, "berth-turn") == 2, "its own ticket")
    # What the other host would do with its turn.
    begin(ring, "first", f"srun --jobid={job} -N1 -w n0 -n1 --exact")
    place_of(ring, "first")
    ring.stop("ticket", signal.SIGKILL)
    assert place_of(ring, "second")[0] == "n1"


def test_a_step_inherits_the_cpus_of_a_task(ring):
    script = f"{BERTH} block run 2 -- printenv SLURM_CPUS_PER_TASK; {BERTH} block run 2 -n4 -- true"
    ring.submit("-N2 -c2 -o $DIR/out", script).reaches("FAILED")
    lines = (ring.dir / "out").read_text().splitlines()
    assert lines.count("2") == 2 and any("the box has CPUs for 2 tasks, not 4" in line for line in lines)


def test_the_options_of_a_batch_job_do_not_widen_a_step(ring):
    script = f"{BERTH} block run 4 -- {WHERE}; srun -N2 -n2 -w $({BERTH} block box 2) printenv SLURM_STEP_NODELIST"
    ring.submit("-N8 --ntasks-per-node=2 --gres=gpu:1 --mem=500 -o $DIR/out", script).reaches("COMPLETED")
    *tasks, first, second = (line for line in (ring.dir / "out").read_text().splitlines() if re.match("[0-7n]", line))
    assert nodes_by_task("\n".join(tasks)) == ["n0", "n0", "n1", "n1", "n2", "n2", "n3", "n3"]
    assert first == second and len(hosts(first)) == 2


@pytest.mark.skipif(release() >= (25, 5), reason="Slurm no longer tells the plugin of steps")
def test_a_plain_step_gets_a_box(ring):
    job = ring.start("-N6 --gres=gpu:1 --mem=1000 --network=geometry=2x3,norotate")
    srun = f"srun --jobid={job} --gres=gpu:1 --mem=600"
    begin(ring, "four", f"{srun} -N4")
    assert place_of(ring, "four") == ["n[0-1,4-5]"]
    # Slurm's own counts have moved with the step: it finds CPUs, memory and GPUs free on just the other nodes.
    assert job.step("-N2 -n4 --gres=gpu:1 --mem=600 -w n2,n6 printenv CUDA_VISIBLE_DEVICES") == ["0"] * 4
    assert "busy" in ring.call(f"{srun} -N1 -w n5 --immediate true").stderr
    ring.restart()
    ring.stop("four", signal.SIGKILL)
    assert job.step("-N6 -n12 --gres=gpu:1 --mem=600 true") == []
    assert job.step("-N2 -J 'two words' -w n0,n6 printenv SLURMD_NODENAME") == ["n0", "n6"]


def test_boxes_of_cnodes(torus):
    cluster = torus(MIDPLANES)
    cluster.write("stay", STAY, mode=0o755)
    job = cluster.start("-n32")
    run = f"{BERTH} block run -j {job}"
    cluster.berth("block fail bgq0000[00000]")
    # As on a compute node, where the state file cannot be read.
    (cluster.dir / "state/berth_torus").rename(cluster.dir / "state/hidden")
    (cluster.dir / "state/berth_torus").mkdir()
    assert "less any that have failed" in cluster.call(f"{run} 32 -- true").stderr
    for name in "abc":
        begin(cluster, name, f"{run} 1x1x2x2x2,norotate -n1 --")
    assert sorted(place_of(cluster, name)[1:] for name in "abc") == [
        ["0x1x0x0x0", "1x1x2x2x2", "01000x01111"], ["1x0x0x0x0", "1x1x2x2x2", "10000x10111"],
        ["1x1x0x0x0", "1x1x2x2x2", "11000x11111"]]
    assert "no box of 8 is free" in cluster.call(f"{run} 8 --immediate -- true").stderr
    tasks = cluster.run(f"{run} 2 -n4 -O -m cyclic -- printenv BERTH_STEP_TASK_CNODES").split()
    assert tasks == ["00100,00101,00100,00101"] * 4

    whole = cluster.start("-N1")
    assert cluster.run(f"{BERTH} block run -j {whole} 300 -n1 -- printenv BERTH_STEP_GEOMETRY") == "4x4x4x4x2\n"


def cores_of(cluster, job, command):
    """A step's, as slurmd reads them in its credential. There are no real ones to bind to."""
    seen = len(cluster.log("bgq0000"))
    cluster.run(command)
    # A ticket's lines may come among the step's, but it leaves none of the cores to the job.
    left = re.findall(r"CPU\[(\d+)\] Job alloc", cluster.log("bgq0000")[seen:])
    return job.shares["bgq0000"].cpus - set(map(int, left))


@pytest.mark.skipif(release() >= (25, 5), reason="Slurm no longer tells the plugin of steps")
def test_a_step_on_cnodes_gets_their_cores(torus):
    cluster = torus(MIDPLANE.plus("DebugFlags=CPU_Bind\nSlurmdDebug=verbose"))
    cluster.write("stay", STAY, mode=0o755)
    job = cluster.start("--network=cnodes=32")
    run = f"{BERTH} block run -j {job} 2x1x1x1x1,norotate"
    begin(cluster, "first", f"{run} --")
    assert place_of(cluster, "first")[-1] == "00000x10000"
    # Cnodes 01000 and 11000, of two cores each.
    assert cores_of(cluster, job, f"{run} -- true") == {64, 65, 320, 321}
    # Slurm takes just the other cores for free.
    rest = cores_of(cluster, job, f"srun --jobid={job} -n1 -c60 --exact true")
    assert len(rest) == 60 and not {0, 1, 256, 257} & rest


def test_the_steps_of_a_small_job_ask_for_its_share_of_memory(torus):
    cluster = torus(MIDPLANE.plus("PartitionName=main Nodes=ALL Default=YES DefMemPerNode=32000"))
    show = "sh -c 'scontrol show step $SLURM_JOB_ID.$SLURM_STEP_ID'"
    job = cluster.submit("-n64 -c2 -o $DIR/out", f"srun -n1 {show} && {BERTH} block run 8 -n1 -- {show}")
    assert job.reaches("COMPLETED", "FAILED").state == "COMPLETED"
    assert re.findall(r"mem=(\w+)", (cluster.dir / "out").read_text()) == ["4000M", "500M"]
