# SPDX-License-Identifier: GPL-2.0-or-later
"""Real srun, salloc and sbatch: an allocation is right only if its steps launch."""

from harness import Site, release

PAIR = Site("GresTypes=gpu\nNodeName=n[1-2] CPUs=4 RealMemory=8000 Gres=gpu:2", gres="Name=gpu File=$DIR/dev[0-1]")


def test_a_range_of_nodes_gets_no_more_than_its_step_has_tasks(shared):
    nodes = shared(PAIR).run("srun -N1-2 --ntasks-per-node=1 printenv SLURM_JOB_NUM_NODES").split()
    assert nodes == (["1"] if release() < (24, 11) else ["2", "2"])


def test_gpus_bring_no_node_for_which_the_step_has_no_task(shared):
    done = shared(PAIR).call("srun --immediate=5 --gpus=4 --ntasks-per-node=1 printenv SLURM_JOB_NUM_NODES")
    if release() < (24, 11):
        assert "configuration is not available" in done.stderr
    else:
        assert done.stdout.split() == ["2", "2"]
