# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the examples of doc/torus.md as they are written."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import PATH, fields, hosts, stock_folder, until
from torus import BERTH, PREFIX, TorusSite, block_of

pytestmark = pytest.mark.berth_only

MANUAL = (Path(__file__).resolve().parents[2] / "doc/torus.md").read_text()
EXAMPLES = [re.sub(f"(?m)^{indent}", "", text) for indent, text in re.findall(r"(?ms)^( *)```\n(.*?)^ *```", MANUAL)]
# How each begins, in order. A new one needs a test here.
BEGINNINGS = ["PluginDir=", "sbatch -N16", "$ sbatch", "berth block run", "Torus=pod", "Torus=v5p", "Torus=mira",
              "NodeName=bgq", "scontrol create", "$ echo"]
WITH_BERTH = f"{BERTH.parent}:{PATH}"


def example(beginning):
    return next(text for text in EXAMPLES if text.startswith(beginning))


def commands_and_output(session):
    lines = session.splitlines(keepends=True)
    return ("".join(line[2:] for line in lines if line.startswith("$ ")),
            "".join(line for line in lines if not line.startswith("$ ")))


def shell(cluster, script):
    cluster.write("example", script)
    return cluster.call("sh -e example", PATH=WITH_BERTH)


def test_every_example_is_known():
    assert [text[:len(beginning)] for text, beginning in zip(EXAMPLES, BEGINNINGS)] == BEGINNINGS
    assert len(EXAMPLES) == len(BEGINNINGS)


def test_switching_on_jobs_and_reservations(torus):
    settings = example("PluginDir=").replace("PREFIX", str(PREFIX)).replace("SLURM_PLUGINS", str(stock_folder()))
    cluster = torus(TorusSite(f"NodeName=n[0-63] CPUs=2 RealMemory=1000\n{settings}", live=False,
                              berth="Torus=pod Dims=4x4x4 Kind=ring Nodes=n[0-63]"))
    commands, output = commands_and_output(example("$ sbatch"))
    cluster.write("job.sh", "#!/bin/sh\nsleep 600")
    assert shell(cluster, commands).stderr == output

    assert shell(cluster, example("sbatch -N16")).returncode == 0
    until(lambda: cluster.run("squeue -h -t R,CF -o %D").split() == ["16", "16"], "both jobs to start")
    assert " Geometry=2x2x4 " in cluster.run("scontrol show job")
    cluster.clear()

    assert shell(cluster, example("scontrol create")).returncode == 0
    until(lambda: "fits" in cluster.berth("block try --reservation demo 8"), "a block of 8")
    assert len(hosts(fields(cluster.run("scontrol show reservation demo"))["Nodes"])) == 8


def test_steps(torus):
    cluster = torus(TorusSite("NodeName=n[0-15] CPUs=2 RealMemory=1000",
                              berth="Torus=pod Dims=2x2x4 Kind=ring Nodes=n[0-15]"))
    cluster.write("solve", "#!/bin/sh\necho $1 $SLURM_STEP_NUM_NODES", mode=0o755)
    plain = re.search(r"`(srun -N4 .*?)`", MANUAL)[1]
    # On Slurm 25.05, the wait of dash does not return when its children have ended.
    cluster.write("job.sh", f"#!/bin/bash -e\nPATH={WITH_BERTH}\n{example('berth block run')}\n{plain}")
    cluster.run("sbatch -N16 -o out -e errors job.sh")
    until(lambda: not cluster.run("squeue -h -o %i"), "the job to end")
    lines = sorted((cluster.dir / "out").read_text().splitlines())
    assert lines == ["a 8"] * 8 + ["b 8"] * 16 + ["c 4"] * 8 + ["d 4"] * 4


def test_midplanes(torus):
    # The harness expands only one pair of brackets.
    cluster = torus(TorusSite("NodeName=login CPUs=1\nInclude $DIR/midplanes\nDefMemPerCPU=0\nSuspendTime=-1",
                              live=False, bluegene="LayoutMode=DYNAMIC IONodesPerMP=16",
                              files=(("midplanes", "NodeName=DEFAULT State=CLOUD\n" + example("NodeName=bgq")),)))
    assert block_of(cluster.start("-N96")) == "bgq:0-1x0-2x0-3x0-3:TTTT"


@pytest.mark.parametrize("beginning, size", [("Torus=pod", 512), ("Torus=v5p", 2240), ("Torus=mira", 96)])
def test_machines(tmp_path, beginning, size):
    (tmp_path / "berth.conf").write_text(example(beginning))
    assert " fits in " in subprocess.check_output([BERTH, "block", "try", "--conf", tmp_path / "berth.conf", str(size)],
                                                  text=True)


def test_try(tmp_path):
    commands, output = commands_and_output(example("$ echo"))
    assert subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env={"PATH": WITH_BERTH}, text=True) == output
