# SPDX-License-Identifier: GPL-2.0-or-later
"""Any user can ask for anything, and the controller must answer. --odd-requests and --seed set what is asked."""

import random
import re
from collections import Counter

import pytest

import sites
from audit import audit

pytestmark = [pytest.mark.berth_only, pytest.mark.soak]

EDGES = [0, 255, 256, 257, 4096, 32767, 32768, 65533, 65534, 65535, 65536, 65537, 2**24, 2**31 - 1]
WIDE_EDGES = [2**31, 2**32 - 3, 2**32 - 1, 2**32, 2**48, 2**63 - 1, 2**63, 2**64 - 3]
NO_NODES = "-N0 --bb=none"  # Slurm takes -N0 only with a burst buffer.
# In these, # is a count and % one that may need 64 bits.
OPTIONS = """
    -N# -N# -N#-# -N0 -N1-#:# -n# -n# -c# -c# --mincpus=# --ntasks-per-node=# --ntasks-per-socket=# --ntasks-per-core=#
    --sockets-per-node=# --cores-per-socket=# --threads-per-core=# -B#:#:# --core-spec=# --thread-spec=#
    --mem=% --mem-per-cpu=% --tmp=# -O -s --exclusive --exclusive=user --contiguous --spread-job --use-min-nodes
    --hint=nomultithread --switches=# --switches=#@# -mplane=# -mcyclic:fcyclic -mblock:block,Pack -marbitrary
    --time-min=# -t# -Lsolver:# -purgent -prequeue,main --no-kill --array=1-3
""".split() + [NO_NODES]
GRES = """
    --gres=gpu:% --gres=gpu:a:%,gpu:b:% --gres=shard:% --gpus=% --gpus=a:%,b:% --gpus-per-node=% --gpus-per-socket=%
    --gpus-per-task=% --ntasks-per-gpu=# --cpus-per-gpu=# --mem-per-gpu=% --gres-flags=enforce-binding
    --gres-flags=disable-binding -pshare
""".split()
SEGMENTS = "--segment=# --segment=# --segment=# --exclusive=topo".split()
SHAPES = """
    --network=geometry=# --network=geometry=#x#x# --network=geometry=#x#x#x# --network=geometry=%x%x%x%x%x%x%x%x%
    --network=cnodes=% --network=conn=mesh --network=geometry=#x#x#,norotate,conn=torus --network=geometry=x,,=
""".split()
UPDATES = """
    NumNodes=# NumNodes=#-# NumCPUs=# NumCPUs=#-# NumTasks=# CPUsPerTask=# MinCPUsNode=# TasksPerNode=# ReqCores=#
    ReqSockets=# ReqThreads=# MinMemoryNode=% MinMemoryCPU=% Gres=gpu:% Contiguous=yes OverSubscribe=yes Switches=#
""".split()
KNOWN = [
    NO_NODES, f"{NO_NODES} --exclusive --mem=0", f"{NO_NODES} --gres=gpu:1 -n2",
    "-n65536 -c65533", "-n2147483647 -c65533 -O", "-N1 -n2147483647 -O",
    "-N16 --ntasks-per-node=65533 -c65533", f"-c2 --mem-per-cpu={2**62}", f"-n4 --gpus-per-task={2**62}",
    f"--gpus=4 --mem-per-gpu={2**62}", "--gpus=65536 --cpus-per-gpu=65533 --ntasks-per-gpu=65533",
    "-N" + ",".join(map(str, range(1, 3000, 3))), "-N1-65533:1 --contiguous",
]


def fill(template, choices):
    def count(mark):
        edges = EDGES + WIDE_EDGES * (mark[0] == "%")
        return str(choices.choice(edges if choices.random() < 0.25 else [1, 1, 2, 2, 3, 4, 5, 8, 12, 16, 48]))
    return re.sub("[#%]", count, template)


def odd_request(choices, options, nodes):
    words = [fill(template, choices) for template in choices.sample(options, choices.randint(1, 5))]
    if choices.random() < 0.15:
        words.append(choices.choice(["-w", "-x"]) + ",".join(choices.sample(nodes, choices.randint(1, 9))))
    if choices.random() < 0.05:
        words.append("-N" + ",".join(map(str, sorted(choices.sample(range(1, 400), choices.randint(2, 200))))))
    return " ".join(words)


@pytest.mark.parametrize("site, options", [
    pytest.param(sites.FLAT.plus("AllowSpecResourcesUsage=YES"), OPTIONS + GRES, id="flat"),
    pytest.param(sites.TREE, OPTIONS + GRES, id="tree"),
    pytest.param(sites.BLOCKS, OPTIONS + GRES + SEGMENTS * 3, id="blocks", marks=pytest.mark.since(24, 5)),
    pytest.param(sites.CELLS.plus("JobSubmitPlugins=berth_torus"), OPTIONS + SHAPES * 2, id="cells"),
    pytest.param(sites.BLUE_GENE, OPTIONS + SHAPES * 2, id="blue_gene"),
    pytest.param(sites.CRAY, OPTIONS, id="alps"),
])
def test_controller_answers_and_keeps_its_books(any_plugin, pytestconfig, site, options):
    cluster, choices, tally = any_plugin(site), random.Random(pytestconfig.getoption("seed")), Counter()
    requests = KNOWN + [odd_request(choices, options, cluster.nodes)
                        for _ in range(pytestconfig.getoption("odd_requests"))]
    started = set()

    def ask(command):
        try:
            done = cluster.call(command)
            assert "timed out" not in done.stderr and "contact" not in done.stderr, done.stderr
        except BaseException:
            print(command)
            raise
        return done

    for number, request in enumerate(requests, 1):
        ask(f"sbatch --test-only -t 60 {request} --wrap=true")
        changes = " ".join(fill(template, choices) for template in choices.sample(UPDATES, 2))
        held = choices.random() < 0.25
        if job := ask(f"sbatch --parsable {'--hold' * held} -o /dev/null -t 60 {request} --wrap=true").stdout.strip():
            tally["accepted"] += 1
            if held:
                tally["updated"] += not ask(f"scontrol update JobId={job} {changes}").returncode
                ask(f"scontrol release {job}")
        if number % 40 == 0 or number == len(requests):
            cluster.await_backfill()
            running = [job.id for job in audit(cluster).values() if job.active]
            started.update(running)
            ask("scancel --user=$USER --state=PENDING")
            ask(f"scancel {' '.join(choices.sample(running, len(running) * 2 // 3))}")
    print(f"{len(requests)} requests, {len(started)} jobs started; {dict(tally)}")
    cluster.clear()
    cluster.submit("-N1").reaches("RUNNING")
    cluster.stop("slurmctld")  # A leak is reported only at a clean exit.
    assert started
