# SPDX-License-Identifier: GPL-2.0-or-later
"""From the first job on, none takes the cores or memory of a node's other GPUs if another node would strand fewer."""

import pytest

from harness import ASLEEP, Site
from tables import fault

STRANDS = fault("stock ignores what a choice strands")


def site(*nodes):
    lines = "".join(f"NodeName={node} Sockets=1 Gres=gpu:4\n" for node in nodes)
    return Site(f"GresTypes=gpu\n{lines}", gres="Name=gpu File=$DIR/dev[0-3]")


CORES = site("few CoresPerSocket=24 RealMemory=64000", "many CoresPerSocket=64 RealMemory=64000")
MEMORY = site("few CoresPerSocket=32 RealMemory=96000", "many CoresPerSocket=32 RealMemory=256000")
PAIRS = site("few[1-2] CoresPerSocket=24 RealMemory=64000", "many[1-2] CoresPerSocket=64 RealMemory=64000")
THREE = site(*(f"{name} CoresPerSocket={cores} RealMemory=64000"
               for name, cores in [("large", 64), ("little", 24), ("middle", 48)]))


@STRANDS
@pytest.mark.parametrize("nodes, options, chosen", [
    (CORES, "-c22 --gres=gpu:1", ["many"]),
    (CORES, "-n22 --gres=gpu:1", ["many"]),
    (CORES, "--gpus=1 --cpus-per-gpu=22", ["many"]),
    (CORES, "-n2 -c11 --gpus-per-task=1", ["many"]),
    (CORES, "-c22", ["many"]),
    (CORES, "-n22", ["many"]),
    (MEMORY, "--mem=90000 --gres=gpu:1", ["many"]),
    (MEMORY, "--mem-per-gpu=90000 --gpus=1", ["many"]),
    (MEMORY, "-c2 --mem-per-cpu=45000", ["many"]),
    (PAIRS, "-N2 -c22 --gres=gpu:1", ["many1", "many2"]),
    (PAIRS, "-N2 -n44 --gpus=2", ["many1", "many2"]),
    (PAIRS, "-N2 --ntasks-per-node=22", ["many1", "many2"]),
    (PAIRS, "-n44 --ntasks-per-node=22 --gres=gpu:1", ["many1", "many2"]),
    (PAIRS, "-n86 --gres=gpu:1", ["many1", "many2"]),
    (PAIRS, "-n86", ["many1", "many2"]),
    (PAIRS, "-N2 -n26 --gres=gpu:1", ["many1", "many2"]),
    (PAIRS, "-N2 -n24", ["many1", "many2"]),
    (THREE, "-n86 --gres=gpu:1", ["large", "middle"]),
    (THREE, "-n86", ["large", "middle"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_first_job(private, nodes, options, chosen):
    assert private(nodes).start(options).nodes == chosen


def test_rest_that_strands_nothing_takes_the_smallest_node(private):
    assert private(THREE).start("-n68").nodes == ["large", "little"]


@STRANDS
def test_every_gpu_can_still_be_used(private):
    cluster = private(CORES)
    cluster.start("-c22 --gres=gpu:1")
    assert sorted(cluster.start("-c6 --gres=gpu:1").nodes[0] for _ in range(7)) == ["few"] * 4 + ["many"] * 3


@STRANDS
@pytest.mark.parametrize("options", ["-c22 --gres=gpu:1", "-c22"])
def test_history_of_only_such_jobs_and_a_restart(private, options):
    cluster = private(CORES.plus(ASLEEP))
    for _ in range(8):
        assert cluster.start(options).nodes == ["many"]
        cluster.clear()
    cluster.restart()
    assert cluster.start(options).nodes == ["many"]
