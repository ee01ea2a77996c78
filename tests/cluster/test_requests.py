# SPDX-License-Identifier: GPL-2.0-or-later
"""A job's own options: counts, memory, whole nodes and distribution."""

import pytest

from harness import BUSY, NEVER, Site, release, until
from tables import NEW, OLD_DIFFERS, old_fault, table

PLAIN = Site("NodeName=n[1-6] Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=8000")
THREADS = Site("NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000")


@table(
    ("-w n1 -n3", "3: n1[0-1,4 300M]"),
    ("-w n1 -c3", "3: n1[0-2 300M]"),
    ("-w n1 -n2 -c3", "6: n1[0-5 600M]", OLD_DIFFERS),
    ("-c9", NEVER),
    ("-n49", NEVER),
    ("-n13 -c4", NEVER),
    ("-w n1 --mincpus=5", "5: n1[0-2,4-5 500M]"),
    ("-w n[1-2] -N2 --mincpus=3", "6: n1[0-1,4 300M] n2[0-1,4 300M]"),
    ("-w n1 -n4; -w n1 --mincpus=5", BUSY),
    ("-w n[1-2] -N2 --ntasks-per-node=3", "6: n1[0-2 300M] n2[0-2 300M]", OLD_DIFFERS),
    ("-w n[1-2] -N2 --ntasks-per-node=2 -c3", "12: n1[0-5 600M] n2[0-5 600M]", OLD_DIFFERS),
    ("-w n1 -n6; -w n[1-2] -N2 --ntasks-per-node=3", BUSY),
    ("-w n1 -n6; -w n[1-2] -N2 -n9", "9: n1[3,7 200M] n2[0-6 700M]"),
    ("-w n1 -n5; -w n[1-2] -N2 -n3 -c3", "9: n1[3,6-7 300M] n2[0-5 600M]", OLD_DIFFERS),
    ("-w n1 -n4 --ntasks-per-socket=2", "4: n1[0-1,4-5 400M]"),
    ("-w n1 -N1 -n3 --ntasks-per-socket=1", NEVER),
    ("-w n1 -n2 --sockets-per-node=2", "2: n1[0,4 200M]"),
    ("-w n1 --sockets-per-node=3", NEVER),
    ("-w n1 -n3 --cores-per-socket=3", "3: n1[0-1,4 300M]"),
    ("-w n1 --cores-per-socket=5", NEVER),
    ("-w n1 -n4; -w n1 --cores-per-socket=3", BUSY),
    ("-w n1 -n4 -m block:block; -w n1 -n2 --sockets-per-node=2", BUSY),
    ("-w n1 -N1 -n20 --overcommit", "1: n1[0 100M]"),
    ("-w n[1-2] -N2 -n20 --overcommit", "2: n1[0 100M] n2[0 100M]"),
)
def test_counts(shared, requests, expected):
    assert shared(PLAIN).outcome(requests) == expected


@table(
    ("-w n1 -n3 --ntasks-per-core=1", "6: n1[0-3,8-9 600M]"),
    ("-w n1 -n4 --ntasks-per-core=2", "4: n1[0-1,8-9 400M]"),
    ("-w n1 -N1 -n9 --ntasks-per-core=1", NEVER),
    ("-w n1 -n3 --threads-per-core=1", "6: n1[0-3,8-9 300M]"),
    ("-w n1 -n2 -c2 --threads-per-core=1", "8: n1[0-7 400M]"),
    ("-w n1 -n2 --threads-per-core=1 --mem-per-cpu=1000", "4: n1[0-1,8-9 2000M]"),
    ("-w n1 -n3 --hint=nomultithread", "6: n1[0-3,8-9 300M]"),
    ("-w n1 -n8 --threads-per-core=1; -w n1 -n1", BUSY),
    ("-w n1 --threads-per-core=3", NEVER),
    ("-w n1 -n1 --mem-per-cpu=1000", "2: n1[0-1 2000M]"),
    ("-w n[1-2] -N2 --ntasks-per-node=3", "8: n1[0-3 400M] n2[0-3 400M]", OLD_DIFFERS),
    ("-w n1 -n2 -c3", "6: n1[0-5 600M]"),
)
def test_threads(shared, requests, expected):
    assert shared(THREADS).outcome(requests) == expected


@table(
    ("-w n1 --mem=3000", "1: n1[0 3000M]"),
    ("-w n[1-2] -N2 --mem=3000", "2: n1[0 3000M] n2[0 3000M]"),
    ("--mem=8001", NEVER),
    ("-w n1 --mem=5000; -w n1 --mem=3000", "1: n1[1 3000M]"),
    ("-w n1 --mem=5000; -w n1 --mem=3001", BUSY),
    ("-w n1 --mem=0", "1: n1[0 8000M]"),
    ("-w n1 --mem=1; -w n1 --mem=0", BUSY),
    ("-w n1 --mem=0; -w n1 --mem=1", BUSY),
    ("-w n1 -n4 --mem-per-cpu=2000", "4: n1[0-1,4-5 8000M]"),
    ("-w n1 -N1 -n5 --mem-per-cpu=2000", NEVER),
    ("-w n[1-2] -N2 -n6 --mem-per-cpu=2000", "6: n1[0-1,4-5 8000M] n2[0,4 4000M]"),
    ("-w n1 --mem=5000; -w n[1-2] -N2 -n5 --mem-per-cpu=2000", "5: n1[1 2000M] n2[0-1,4-5 8000M]"),
    ("-w n1 --mem=5000; -w n[1-2] -N2 -n6 --mem-per-cpu=2000", BUSY),
)
def test_memory(shared, requests, expected):
    assert shared(PLAIN).outcome(requests) == expected


@table(
    ("-w n1 --exclusive", "8: n1[0-7 800M]"),
    ("-w n1 --exclusive --mem=500", "8: n1[0-7 500M]"),
    ("-w n[1-2] -N2 -n3 --exclusive --mem=0", "16: n1[0-7 8000M] n2[0-7 8000M]"),
    ("-w n1 --exclusive; -w n1", BUSY),
    ("-w n1; -w n1 --exclusive", BUSY),
    ("-w n1 --exclusive=user; -w n1", "1: n1[1 100M]"),
)
def test_exclusive(shared, requests, expected):
    assert shared(PLAIN).outcome(requests) == expected


@table(
    ("-w n[1-3] -N3 -n10", "10: n1[0-7 800M] n2[0 100M] n3[0 100M]"),
    ("-w n[1-3] -N3 -n10 -m block", "10: n1[0-7 800M] n2[0 100M] n3[0 100M]"),
    ("-w n[1-3] -N3 -n10 -m cyclic", "10: n1[0-7 800M] n2[0 100M] n3[0 100M]"),
    ("-w n[1-3] -N3 -n10 -m plane=3", "10: n1[0-7 800M] n2[0 100M] n3[0 100M]"),
    ("-w n[1-3] -N3 -n10 --spread-job", "10: n1[0-1,4-5 400M] n2[0-1,4 300M] n3[0-1,4 300M]" if release() >= (25, 5)
     else "10: n1[0-7 800M] n2[0 100M] n3[0 100M]"),
    ("-w n1 -n6; -w n[1-3] -N3 -n12 -m cyclic", "12: n1[3,7 200M] n2[0-7 800M] n3[0,4 200M]"),
    ("-w n1 -n4 -m block:block", "4: n1[0-3 400M]"),
    ("-w n1 -n4 -m block:cyclic", "4: n1[0-1,4-5 400M]"),
    ("-w n1 -n2 -c2 -m block:cyclic", "4: n1[0-3 400M]"),
    ("-w n1 -n2 -c2 -m block:fcyclic", "4: n1[0-3 400M]"),
    ("-w n1 -n1; -w n1 -n3 -m block:block", "3: n1[1-3 300M]"),
    ("-w n1 -n1; -w n1 -n4 -m block:block", "4: n1[4-7 400M]"),
    ("-w n[1-2] -N2 -n6 -m cyclic:block", "6: n1[0-4 500M] n2[0 100M]"),
    ("-w n1,n2,n2,n2 -n4 -m arbitrary", "4: n1[0 100M] n2[0-1,4 300M]", NEW),
)
def test_distribution(shared, requests, expected):
    assert shared(PLAIN).outcome(requests) == expected


@pytest.mark.parametrize("busy, options, nodes, cpus", [
    ("", "-N2", 2, 2),
    ("", "-n9", 2, 9),
    ("", "-n48", 6, 48),
    ("", "-n5 -c5", 5, 25),
    ("", "-n6 --ntasks-per-node=2", 3, 6),
    ("", "-n6 --mem-per-cpu=4000", 3, 6),
    ("", "-N2-4", 4, 4),
    ("", "-N2-4 -n3", 3, 3),
    ("", "-N2-4 --use-min-nodes", 2, 2),
    ("n[1-3]", "-N2-4", 3, 3),
    ("", "-n4 --spread-job", 4, 4),
    ("", "-n12 --spread-job", 6, 12),
    ("", "-n9 --exclusive", 2, 16),
    pytest.param("", "-N1,2,4", 4, 4, marks=NEW),
    pytest.param("n[1-3]", "-N1,2,4", 2, 2, marks=NEW),
    pytest.param("n1", "-N2-6:2", 4, 4, marks=NEW),
    pytest.param("", "-n4 -c6 --exclusive --mem=0", 4, 32, marks=old_fault("stock splits a task between whole nodes")),
])
def test_size_when_the_nodes_are_not_named(shared, busy, options, nodes, cpus):
    cluster = shared(PLAIN)
    if busy:
        cluster.start(f"-w {busy} --exclusive")
    job = cluster.start(options)
    assert (len(job.nodes), int(job["NumCPUs"])) == (nodes, cpus)


@pytest.mark.skipif(release() == (23, 11), reason="before 23.11.6, the controller drops -x where there is -w")
def test_named_nodes_are_among_those_given(shared):
    nodes = shared(PLAIN).start("-N4 -w n2,n6 -x n1,n3").nodes
    assert nodes == ["n2", "n4", "n5", "n6"]


def test_contiguous_takes_one_unbroken_run(shared):
    cluster = shared(PLAIN)
    cluster.start("-w n3 --exclusive")
    assert cluster.attempt("-N4 --contiguous") == BUSY
    assert cluster.start("-N3 --contiguous").nodes == ["n4", "n5", "n6"]


def test_array_tasks_get_their_own_cores_and_wait_their_turn(shared):
    cluster = shared(PLAIN)
    array = cluster.submit("-w n1 -c2 --array=1-5")

    def running():
        return cluster.run("squeue -h -r -t R -o %K").split()

    until(lambda: len(running()) == 4)
    tasks = [type(array)(cluster, f"{array}_{index}") for index in range(1, 6)]
    assert sorted(cpu for task in tasks[:4] for cpu in task.shares["n1"].cpus) == list(range(8))
    freed = tasks[1].shares
    tasks[1].cancel()
    until(lambda: "5" in running())
    assert tasks[4].shares == freed
