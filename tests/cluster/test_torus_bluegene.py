# SPDX-License-Identifier: GPL-2.0-or-later
"""The torus plugin where a node is a Blue Gene/Q midplane."""

import os
import re
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from harness import ASLEEP, BUSY, NEVER, until
from torus import BERTH, TorusSite, block_of

pytestmark = pytest.mark.berth_only

DYNAMIC = "LayoutMode=DYNAMIC\nIONodesPerMP=16\nMloaderImage=/firmware\n"
ROW = TorusSite("NodeName=bgq0000,bgq0001,bgq0002,bgq0003 CPUs=512 RealMemory=64000", live=False, bluegene=DYNAMIC)
SHARED = replace(ROW, bluegene=DYNAMIC + "AllowSubBlockAllocations=Yes")
BOOT = """#!/bin/sh
echo "$@" >>$DIR/boots
until [ -e $DIR/status ]; do sleep 0.05; done
exit $(cat $DIR/status)
"""


def test_small_blocks_and_wires(torus):
    cluster = torus(ROW)
    assert cluster.place("-N2") == "bgq:0x0x0x0-1:TTTT"
    assert cluster.place("-N2 --network=conn=mesh") == BUSY
    small = cluster.start("-n33")
    assert block_of(small) == "bgq:0x0x0x2:TTTT:N00-N01" and small["NumCPUs"] == "64"
    assert cluster.place("--network=cnodes=256") == "bgq:0x0x0x2:TTTT:N08-N15"
    assert cluster.place("-n300") == "bgq:0x0x0x3:TTTT"
    assert cluster.place("-N1") == BUSY
    assert cluster.usage("bgq0002")[0] == 320
    assert cluster.berth(f"block steps -j {small} 32 32 1").splitlines() == [
        "bgq0002[00000x01311] Corner=0x0x0x0x0 CPU_IDs=0-3,8-11,16-19,24-27,32-35,40-43,48-51,56-59",
        "bgq0002[10000x11311] Corner=1x0x0x0x0 CPU_IDs=128-131,136-139,144-147,152-155,160-163,168-171,176-179,184-187",
        "no room"]


def test_a_small_block_gets_its_share_of_memory(torus):
    cluster = torus(ROW.plus("DefMemPerCPU=0"))
    cluster.submit("-n32 --array=1-20")
    until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the array to start")
    assert [cluster.usage(name) for name in ("bgq0000", "bgq0001", "bgq0002")] == [(512, 64000), (128, 16000), (0, 0)]
    assert cluster.outcome("-n32 --mem=5000 -w bgq0001").endswith(" 5000M]")
    assert cluster.start("-N2").shares["bgq0002"].memory == 64000
    assert "It could start now" in cluster.berth("why -- -n64")
    assert cluster.place("-n32 --mem=0") == BUSY


def test_a_share_of_the_default_memory_is_not_shared_again(torus):
    cluster = torus(ROW.plus("DefMemPerCPU=0\nPartitionName=main Nodes=ALL Default=YES DefMemPerNode=32000"))
    job = cluster.submit("-n64")
    assert job.reaches("RUNNING").holding.endswith(" 4000M]") and job["MinMemoryNode"] == "4000M"
    cluster.run(f"scontrol requeuehold {job}")
    job.reaches("PENDING").update("StartTime=now")
    cluster.run(f"scontrol release {job}")
    assert job.reaches("RUNNING").holding.endswith(" 4000M]")


def test_each_block_boots_its_own_image(torus):
    cluster = torus(replace(ROW, berth="BootProgram=$DIR/boot", bluegene="""
        IONodesPerMP=2
        MPs=0000 MloaderImage=/first
        MloaderImage=/usual
        MPs=0001
        MPs=0002 256CNBlocks=2 MloaderImage=/small"""))
    cluster.write("boot", BOOT, mode=0o755)
    cluster.write("status", "0")
    cluster.start_all("-w bgq0000", "-w bgq0001", "-n256")
    boots = cluster.dir / "boots"
    until(lambda: boots.exists() and boots.read_text().count("\n") == 3, "the boots")
    assert sorted(line.split()[1:] for line in boots.read_text().splitlines()) == [
        ["bgq0000", "/first"], ["bgq0001", "/usual"], ["bgq0002", "/small"]]


def test_the_state_file_of_the_first_release_opens(torus):
    """A controller with the plugin of commit 7eed1b5 wrote the file, and its `berth block list` showed the same."""
    cluster = torus(replace(ROW, bluegene="LayoutMode=DYNAMIC\nIONodesPerMP=4").plus(ASLEEP))
    written = Path(__file__).with_name("torus_state_1").read_text()
    state = cluster.dir / "state/berth_torus/state"
    cluster.stop("slurmctld")
    state.write_text(written)
    cluster.start_controller()
    # The controller saves what it has read before it answers.
    cluster.berth("block repair bgq0000 A")
    assert state.read_text() == written and not state.with_suffix(".damaged").exists()
    listing = cluster.berth("block list")
    assert "Error(Free)" in listing and "from bgq0002 along dimension 4" in listing
    assert cluster.place("-n128") == "bgq:0x0x0x2:TTTT:N00-N03"
    assert cluster.place("-w bgq0003") == BUSY


def test_a_static_layout(torus):
    cluster = torus(replace(ROW, bluegene="IONodesPerMP=4\nMPs=[0002x0003] Type=MESH\nMPs=0001 256CNBlocks=2"))
    assert [cluster.place(options) for options in ("-N3", "-N2", "-N2", "-n200", "-N4")] == [
        NEVER, "bgq:0x0x0x2-3:TTTM", BUSY, "bgq:0x0x0x1:TTTT:N00-N07", BUSY]
    assert "only LayoutMode=DYNAMIC" in cluster.call(f"{BERTH} block remove bgq[0002x0003]").stderr


def test_faults_outlive_a_crash_and_damage_spares_the_jobs(torus):
    cluster = torus(replace(SHARED, live=True))
    passing = cluster.start("-N2")
    assert f"Job {passing} is ended" in cluster.berth("block break bgq0002 Z")
    passing.reaches("CANCELLED")
    cluster.berth("block error bgq0003")
    cluster.berth("block fail bgq0002[00000]")
    assert cluster.place("-N2") == BUSY
    job = cluster.start("-N2 --network=conn=mesh -w bgq0000,bgq0001")
    cluster.restart()
    cluster.stop("slurmctld", signal.SIGKILL)
    cluster.start_controller()
    cluster.await_registration()
    assert cluster.place("-n1") == "bgq:0x0x0x2:TTTT/10000"
    assert cluster.place("-N1") == BUSY
    listing = cluster.berth("block list")
    assert "Error(Free)" in listing and "from bgq0002 along dimension 4" in listing

    cluster.stop("slurmctld")
    state = cluster.dir / "state/berth_torus/state"
    state.write_text(state.read_text()[:-30])
    cluster.expect_error("cut short.*set aside")
    cluster.start_controller()
    cluster.await_registration()
    assert state.with_suffix(".damaged").exists() and job.state == "RUNNING"
    assert cluster.place("-n1") == "bgq:0x0x0x2:TTTT/00000"
    assert cluster.place("-N1") == "bgq:0x0x0x3:TTTT"


def test_preemption_inside_a_midplane(torus):
    cluster = torus(SHARED.plus("""
        PreemptType=preempt/partition_prio
        PreemptMode=CANCEL
        PartitionName=main Nodes=bgq0000 Default=YES
        PartitionName=urgent Nodes=bgq0000 PriorityTier=2"""))
    jobs = cluster.start_all(*["-n128"] * 4)
    cluster.submit("-p urgent -n256").reaches("RUNNING")
    assert [job.state for job in jobs].count("RUNNING") == 2


def test_real_jobs_wait_for_the_boot_and_survive_a_restart(torus):
    cluster = torus(replace(SHARED, live=True, berth="BootProgram=$DIR/boot",
                            conf="NodeName=bgq0000,bgq0001 CPUs=512 RealMemory=64000"))
    cluster.write("boot", BOOT, mode=0o755)
    boots, out = cluster.dir / "boots", cluster.dir / "out"
    job = cluster.submit("-n3 -o $DIR/out", "echo $BERTH_BLOCK_CNODES; exec sleep 600").reaches("CONFIGURING")
    until(boots.exists, "the boot")
    cluster.restart()
    assert job.state == "CONFIGURING" and not out.exists()
    cluster.write("status", "0")
    until(lambda: out.exists() and out.read_text() == "00000x00030\n", "the job's output")
    assert set(boots.read_text().splitlines()) == {"bgq:0x0x0x0:TTTT bgq0000 /firmware"}

    cluster.restart()
    cluster.write("status", "1")
    assert job.shares["bgq0000"].cpus == {0, 2, 4, 6}
    assert cluster.run("srun -n1 printenv BERTH_BLOCK") == "bgq:0x0x0x0:TTTT/10000\n"
    cluster.expect_error("boot . of 3 of bgq:0x0x0x1:TTTT failed")
    unlucky = cluster.submit("-N1")
    until(lambda: "DRAIN" in cluster.node("bgq0001")["State"], "the midplane to drain")
    assert unlucky.reaches("PENDING")["Restarts"] == "1" and boots.read_text().count("bgq0001") == 3


def test_arrays_share_a_midplane_and_only_operators_act(torus):
    cluster = torus(SHARED)
    cluster.submit("--array=0-2 -n32")
    until(lambda: not cluster.run("squeue -h -t PD -o %i"), "the array to start")
    assert sorted(re.findall(r"/(\w+) Geometry", cluster.run("scontrol show job"))) == [
        "00000x00331", "10000x10331", "20000x20331"]
    if os.geteuid() == 0:
        done = cluster.call(f"setpriv --reuid=daemon --regid=daemon --clear-groups {BERTH} block error bgq0000")
        assert "for operators" in done.stderr and "Busy" in cluster.berth("block list")


def test_jobs_of_a_reboot_qos_give_way_to_clear_failed_cnodes(torus):
    accounts = "add qos spare", "add account a", "add user $USER Account=a QOS=normal,spare"
    cluster = torus(replace(SHARED, bluegene=SHARED.bluegene + "\nRebootQOSList=spare", accounts=accounts))
    normal, spare = cluster.start_all("-n1", "-n1 --qos=spare")
    cluster.berth("block fail bgq0000[33331]")
    assert spare.state == "RUNNING" and cluster.place("-n1") == "bgq:0x0x0x1:TTTT/00000"
    normal.cancel()
    spare.reaches("CANCELLED")
    assert "failed" not in cluster.berth("block list")
