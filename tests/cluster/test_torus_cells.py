# SPDX-License-Identifier: GPL-2.0-or-later
"""The torus plugin where a node is one cell."""

import re
import signal
from dataclasses import replace

import pytest

from harness import BUSY, NEVER, hosts, until
from torus import BERTH, TorusSite, block_of

pytestmark = pytest.mark.berth_only

POD = TorusSite("NodeName=n[0-63] CPUs=2 RealMemory=1000", live=False,
                berth="Torus=pod Dims=4x4x4 Kind=ring Nodes=n[0-63]")
LINE = TorusSite("NodeName=n[0-5] CPUs=2 RealMemory=1000", live=False, berth="Torus=w Dims=6 Kind=wired Nodes=n[0-5]")
LIVE = TorusSite("NodeName=n[0-3] CPUs=2 RealMemory=1000 Gres=gpu:2\nGresTypes=gpu", gres="Name=gpu File=$DIR/dev[0-1]",
                 berth="Torus=w Dims=1x4 Kind=wired Nodes=n[0-3]")


def test_shapes(torus):
    cluster = torus(POD)
    first = cluster.start("-N16 --network=geometry=2x2x4,conn=torus,norotate")
    assert block_of(first) == "pod:0-1x0-1x0-3:MMT"
    assert first.nodes == hosts("n[0-7,16-23]")
    assert cluster.place("-N4") == "pod:0x2x0-3:TTT"
    assert cluster.place("-N2 -w n60,n63") == "pod:3x3x3-0:TTM"
    assert cluster.place("-N5") == NEVER
    assert cluster.place("-N5-7") == "pod:1x2-3x0-2:TMM"
    by_tasks = cluster.start("-n9")
    assert block_of(by_tasks) == "pod:2x0-1x0-2:TMM"
    assert cluster.place("-N4 --network=geometry=2x2x2") == NEVER
    assert cluster.place("-N4 --network=geometry=2y2") == NEVER
    assert cluster.place("-N24") == BUSY
    assert "It waits for a shape: it has 30 nodes" in cluster.berth("why -- -N24")
    assert "nearest sizes are 4 and 6" in cluster.berth("why -- -N5")
    first.cancel()
    by_tasks.cancel()
    assert cluster.place("-N24") == "pod:2-3x0-2x0-3:MMT"
    assert re.search(r"pod:2-3x0-2x0-3:MMT +Busy +24 ", cluster.berth("block list"))


def test_nodes_outside_the_torus_and_weights(torus):
    cluster = torus(TorusSite("""
        NodeName=n[0-1] CPUs=2 RealMemory=1000 Weight=9
        NodeName=n[2-3],login CPUs=2 RealMemory=1000
        PartitionName=main Nodes=n[0-3] Default=YES
        PartitionName=login Nodes=login""", live=False, berth="Torus=m Dims=4 Kind=mesh Nodes=n[0-3]"))
    assert cluster.place("-N2") == "m:2-3:M"
    assert cluster.outcome("-p login -n1 ; -p login -n1") == "1: login[1 100M]"
    assert cluster.attempt("-p login --network=geometry=1") == NEVER
    assert "m has 4 places" in cluster.berth("doctor")


def test_start_times_count_wires_and_backfill_keeps_them_free(torus):
    cluster = torus(LINE)
    holder = cluster.start("-N2 -t 100 --network=conn=mesh")
    assert cluster.forecast("-N2 -x n[0-1]") == (holder.end, ["n2", "n3"])
    waiting = cluster.submit("-N2 -t 10 -w n[0-1]")
    until(lambda: waiting["StartTime"].isdigit(), "a plan")
    assert f"n[2-3] are free, but job {holder} has a wire" in cluster.berth("why -- -N2")
    assert "It waits for nodes that it names, which are not all free" in cluster.berth(f"why {waiting}")
    long = cluster.submit("-N2 -t 105 --network=conn=mesh")
    short = cluster.submit("-N2 -t 50 --network=conn=mesh").reaches("RUNNING")
    assert long.state == "PENDING"
    cluster.run(f"scancel {short} {holder}")
    assert block_of(waiting.reaches("RUNNING")) == "w:0-1:T"


def test_preemption_takes_the_holder_of_a_wire_and_nobody_else(torus):
    cluster = torus(LINE.plus("""
        PreemptType=preempt/partition_prio
        PreemptMode=CANCEL
        PartitionName=main Nodes=ALL Default=YES
        PartitionName=urgent Nodes=ALL PriorityTier=2"""))
    bystander, holder = cluster.start_all("-w n2", "-w n[0-1]")
    urgent = cluster.submit("-p urgent -w n[4-5]").reaches("RUNNING")
    assert (block_of(urgent), bystander.state) == ("w:4-5:T", "RUNNING")
    assert holder.state in ("PREEMPTED", "CANCELLED")


def test_job_submit_rounds_up_and_explains(torus):
    cluster = torus(POD.plus("JobSubmitPlugins=berth_torus\nEnforcePartLimits=ALL\n"
                             "PartitionName=main Nodes=ALL Default=YES MaxNodes=17"))
    assert len(cluster.start("-N5").nodes) == 6
    assert len(cluster.start("-N7 -n7").nodes) == 8
    assert len(cluster.start("--network=geometry=2x2x2").nodes) == 8
    for options, message in {
        "-N17": "Node count specification invalid",
        "-N65": "the largest has 64",
        "--network=geometry=2x2": "one value for each dimension (pod is 4x4x4)",
        "--network=geometry=5x1x1": "no block has that shape",
        "--network=geometry=2x0x1": "at least 1",
    }.items():
        assert message in cluster.call(f"sbatch {options} --wrap=true").stderr


def test_job_submit_rounds_up_the_nodes_that_tasks_and_gpus_need(torus):
    site = replace(POD, conf="NodeName=n[0-63] CPUs=4 RealMemory=1000 Gres=gpu:1\nGresTypes=gpu",
                   gres="Name=gpu File=$DIR/dev0")
    requests = ["-N5 -w n0", "-n5 -c4", "-n5 --ntasks-per-node=1", "-n10 --ntasks-per-node=2", "-N1-5 -n5 -c3",
                "-n5 --gpus-per-task=1", "--gpus=5", "-n19"]
    without = torus(site)
    assert "no block has 5 nodes; the nearest sizes are 4 and 6" in without.berth("why -- -n5 -c4")
    assert "no block has 5 nodes" in without.berth("why -- -n5 --gpus-per-task=1")

    cluster = torus(site.plus("JobSubmitPlugins=berth_torus"))
    assert all("It could start now" in cluster.berth(f"why -- {options}") for options in ("-n5 -c4", "-N5"))
    # It has all four CPUs of each node, and so their memory.
    assert cluster.attempt("-n6 --mem-per-cpu=900") == NEVER
    assert "It can never run" in cluster.berth("why -- -n6 --mem-per-cpu=900")
    jobs = {options: cluster.submit(options) for options in requests}
    assert {options: len(job.reaches("RUNNING").nodes) for options, job in jobs.items()} == dict.fromkeys(requests, 6)
    assert cluster.attempt("-N1-4 -n5 -c4") == NEVER


def test_try_and_why_know_the_wires_that_are_kept(torus):
    cluster = torus(LINE)
    holder = cluster.start("-N2 -t 100 --network=conn=mesh")
    bystander = cluster.start("-w n5 -t 500")
    waiting = cluster.submit("-N2 -t 10 -w n[0-1]")
    until(lambda: "Planned=w:0-1:T" in waiting.show(), "the plan")
    assert "fits in w:2-3:M" in cluster.berth("block try -t 50 2,conn=mesh")
    assert f"waits behind job {waiting}" in cluster.berth("block try --time 2:00:00 2,conn=mesh")
    assert f"waits behind job {waiting}" in cluster.berth("why -- -N2 -t 120 --network=conn=mesh")

    # It can start when the waiting job ends, which is no running job's end. Backfill rounds to minutes.
    behind = cluster.submit("-N2 -t 120 --network=conn=mesh -w n[2-3]")
    until(lambda: (start := behind["StartTime"]).isdigit() and 0 <= int(start) - holder.end <= 12 * 60, "its start")
    assert holder.end + 12 * 60 < bystander.end
    waiting.cancel()
    assert "Planned" not in behind.reaches("RUNNING").show()
    until(lambda: "Planned" not in waiting.show(), "the plan to be dropped")


def test_a_mistake_never_ends_a_running_controller(torus):
    cluster = torus(TorusSite("NodeName=n[0-1] CPUs=2 RealMemory=1000", berth="Torus=r Dims=2 Kind=ring Nodes=n[0-1]"))
    running = cluster.start("-N1")
    good = cluster.site
    cluster.expect_error(r"berth.conf:1: Kind=rung|no usable torus")
    cluster.reconfigure(replace(good, berth=good.berth.replace("ring", "rung")))
    assert "berth.conf:1: Kind=rung" in cluster.log()
    job = cluster.submit("-N1")
    cluster.reconfigure(good)
    assert (block_of(running), block_of(job.reaches("RUNNING"))) == ("r:0:T", "r:1:T")


def test_real_jobs_a_crash_and_the_way_back(torus):
    cluster = torus(LIVE)
    script = f"env | grep ^BERTH_BLOCK; {BERTH} block box 1; exec sleep 600"
    job = cluster.submit("-N2 -o $DIR/out", script).reaches("RUNNING")
    until(lambda: (cluster.dir / "out").exists() and "n0" in (cluster.dir / "out").read_text(), "the job's output")
    assert sorted((cluster.dir / "out").read_text().split()) == [
        "BERTH_BLOCK=w:0x0-1:TT", "BERTH_BLOCK_CONN=TT", "BERTH_BLOCK_GEOMETRY=1x2", "BERTH_BLOCK_START=0x0", "n0"]
    assert [share.gpus for share in job.shares.values()] == [{0, 1}, {0, 1}]
    assert cluster.run("srun -N1 printenv BERTH_BLOCK") == "w:0x2:TT\n"
    cluster.spawn("step", f"srun --jobid={job} -N1 -w n0 sleep 600")
    until(lambda: cluster.berth(f"block box -j {job} 1") == "n1\n", "the step")
    cluster.stop("step", signal.SIGKILL)

    cluster.restart()
    cluster.stop("slurmctld", signal.SIGKILL)
    cluster.start_controller()
    cluster.await_registration()
    assert job.state == "RUNNING" and cluster.place("-N2") == BUSY
    cluster.run(f"scontrol suspend {job}")
    assert cluster.place("-w n1") == BUSY
    cluster.run(f"scontrol resume {job}")

    # Up to 24.11, saved jobs name the plugin: stock has to start once with it still installed.
    cluster.configure(cluster.site.plus("SelectType=select/cons_tres"))
    cluster.restart()
    for name in cluster.nodes:
        cluster.stop(name)
        cluster.start_slurmd(name)
    until(lambda: all(cluster.log(name).count("slurmd started") == 2 for name in cluster.nodes), "the slurmds")
    cluster.switch(None)
    assert job.state == "RUNNING" and cluster.start("-N2").nodes == ["n2", "n3"]
    assert job.step("-N1 -w n1 --overlap printenv SLURMD_NODENAME") == ["n1"]
