# SPDX-License-Identifier: GPL-2.0-or-later
"""SelectTypeParameters: the unit that is given out, and whether memory is counted."""

from harness import BUSY, NEVER, Site
from tables import table

NODES = """
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000
NodeName=cores CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000
"""


def site(parameters):
    return Site(f"SelectTypeParameters={parameters}\n{NODES}")


@table(
    ("-w n1 -n1", "2: n1[0-1 200M]"),
    ("-w n1 -n3", "4: n1[0-1,8-9 400M]"),
    ("-w n1 -n2 -c3", "6: n1[0-5 600M]"),
    ("-w n1 -n16", "16: n1[0-15 1600M]"),
    ("-w n1 -N1 -n17", NEVER),
    ("-w n1 -n1; -w n1 -n1", "2: n1[2-3 200M]"),
    ("-w n1 -n13; -w n1 -n2", "2: n1[14-15 200M]"),
    ("-w n1 -n13; -w n1 -N1 -n3", BUSY),
    ("-w n1 --mem=8000; -w n1 --mem=1", BUSY),
    ("-w cores -n3", "3: cores[0-3,8-9 300M]"),
    ("-w cores -n7; -w cores -n1", "1: cores[14-15 100M]"),
    ("-w cores -n8; -w cores -n1", BUSY),
)
def test_core_memory(shared, requests, expected):
    assert shared(site("CR_Core_Memory")).outcome(requests) == expected


@table(
    ("-w n1 -n3", "4: n1[0-1,8-9 0M]"),
    ("-w n1 --mem=8000; -w n1 --mem=8000", "2: n1[2-3 0M]"),
    ("-w n1 -n15; -w n1 -n1", BUSY),
)
def test_core(shared, requests, expected):
    assert shared(site("CR_Core")).outcome(requests) == expected


@table(
    ("-w n1 -n1", "1: n1[0-1 100M]"),
    ("-w n1 -n3", "3: n1[0-3 300M]"),
    ("-w n1 -n2 -c3", "6: n1[0-5 600M]"),
    ("-w n1 -n1; -w n1 -n1", "1: n1[2-3 100M]"),
    ("-w n1 -n4 --threads-per-core=1", "4: n1[0-7 400M]"),
    ("-w n1 -n15; -w n1 -n1", BUSY),
    ("-w n1 --mem=8000; -w n1 --mem=1", BUSY),
    ("-w n1 -n3 --mem-per-cpu=1000", "3: n1[0-3 3000M]"),
)
def test_cpu_memory(shared, requests, expected):
    assert shared(site("CR_CPU_Memory")).outcome(requests) == expected


@table(
    ("-w n1 -n3", "3: n1[0-3 0M]"),
    ("-w n1 --mem=8000; -w n1 --mem=8000", "1: n1[2-3 0M]"),
    ("-w n1 -n16; -w n1 -n1", BUSY),
)
def test_cpu(shared, requests, expected):
    assert shared(site("CR_CPU")).outcome(requests) == expected


@table(
    ("-w n1 -n1", "8: n1[0-7 800M]"),
    ("-w n1 -n8", "16: n1[0-15 1600M]"),
    ("-w n1 -n9", "16: n1[0-15 1600M]"),
    ("-w n1 -n1; -w n1 -n1", "8: n1[8-15 800M]"),
    ("-w n1 -n1; -w n1 -n1; -w n1 -n1", BUSY),
    ("-w n1 --mem=8000; -w n1 --mem=1", BUSY),
    ("-w n[1-2] -N2 -n4", "24: n1[0-7 800M] n2[0-15 1600M]"),
)
def test_socket_memory(shared, requests, expected):
    assert shared(site("CR_Socket_Memory")).outcome(requests) == expected


@table(
    ("-w n1 -n1", "8: n1[0-7 0M]"),
    ("-w n1 --mem=8000; -w n1 --mem=8000", "8: n1[8-15 0M]"),
)
def test_socket(shared, requests, expected):
    assert shared(site("CR_Socket")).outcome(requests) == expected


@table(
    ("-w n1 -n3", "6: n1[0-3,8-9 600M]"),
    ("-w n1 -n2 -c2", "4: n1[0-3 400M]"),
    ("-w n1 -n4 --ntasks-per-core=2", "4: n1[0-1,8-9 400M]"),
    ("-w n1 -N1 -n9", NEVER),
)
def test_one_task_per_core(shared, requests, expected):
    assert shared(site("CR_Core_Memory,CR_ONE_TASK_PER_CORE")).outcome(requests) == expected


@table(
    ("-w n1 -n6", "6: n1[0-5 600M]"),
    ("-w n1 -n6 -m block:cyclic", "6: n1[0-3,8-9 600M]"),
    ("-w n1 -n2; -w n1 -n8", "8: n1[8-15 800M]"),
)
def test_block_by_default(shared, requests, expected):
    assert shared(site("CR_Core_Memory,CR_CORE_DEFAULT_DIST_BLOCK")).outcome(requests) == expected


@table(
    ("-n4 -m block:block", "4: n1[8-11 400M]"),
    ("-n8 -m block:block", "8: n1[8-15 800M]"),
    ("-n4", "4: n1[0,4,8,12 400M]"),
    ("-n2 -m block:block; -n8 -m block:block", "8: n1[0-7 800M]"),
    ("-n16", "16: n1[0-15 1600M]"),
)
def test_boards(shared, requests, expected):
    boards = Site("NodeName=n1 Boards=2 SocketsPerBoard=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=8000")
    assert shared(boards).outcome(requests) == expected
