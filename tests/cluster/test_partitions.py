# SPDX-License-Identifier: GPL-2.0-or-later
"""What a partition changes: its unit, its caps, whole nodes and priority tiers."""

from harness import BUSY, NEVER, Site
from tables import NEW, fault, old_fault, table

SITE = Site("""
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES OverSubscribe=NO
PartitionName=sockets Nodes=ALL SelectTypeParameters=CR_Socket_Memory
PartitionName=nomemory Nodes=ALL SelectTypeParameters=CR_Core
PartitionName=capped Nodes=ALL MaxCPUsPerNode=5
PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE
PartitionName=high Nodes=ALL PriorityTier=5
""")


@table(
    ("-w n1 -p sockets", "4: n1[0-3 400M]"),
    ("-w n1 -p sockets; -w n1 -p sockets", "4: n1[4-7 400M]"),
    ("-w n1 -p sockets; -w n1 -p sockets; -w n1", BUSY),
    ("-w n1 -p sockets; -w n1 -n4", "4: n1[4-7 400M]"),
    ("-w n1 --mem=8000; -w n1 -p nomemory --mem=8000", "1: n1[1 0M]"),
)
def test_own_unit(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected


@table(
    ("-w n1 -p capped -n5", "5: n1[0-2,4-5 500M]"),
    ("-w n1 -p capped -N1 -n6", NEVER),
    ("-w n1 -p capped -n3; -w n1 -p capped -n2", "2: n1[2,5 200M]"),
    ("-w n1 -p capped -n3; -w n1 -p capped -N1 -n3", BUSY),
    ("-w n1 -n3; -w n1 -p capped -n5", "5: n1[2-3,5-7 500M]"),
    ("-w n1 -p capped -n5; -w n1 -n3", "3: n1[3,6-7 300M]"),
    ("-w n[1-2] -p capped -n10", "10: n1[0-2,4-5 500M] n2[0-2,4-5 500M]"),
    ("-p capped -n11", NEVER),
)
def test_cpus_per_node_cap(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected


@NEW
@table(
    ("-n4", "4: n1[0-1,4-5 400M]"),
    ("-n5", NEVER),
    ("-n4 -m block:block", "4: n1[0-1,4-5 400M]"),
    ("-n3; -n1", "1: n1[5 100M]"),
    ("-n3; -n2", BUSY, fault("stock lets a later job pass the cap")),
)
def test_cpus_per_socket_cap(shared, requests, expected):
    site = Site("""
        NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=8000
        PartitionName=main Nodes=ALL Default=YES MaxCPUsPerSocket=2
    """)
    assert shared(site).outcome(requests) == expected


@old_fault("stock starts the job with too few CPUs")
def test_cap_never_shortens_a_job(shared):
    cluster = shared(Site("""
        SelectTypeParameters=CR_Core
        NodeName=n[1-3] Sockets=1 CoresPerSocket=8 RealMemory=8000
        NodeName=n[4-5] Sockets=1 CoresPerSocket=5 RealMemory=8000
        PartitionName=main Nodes=ALL Default=YES MaxCPUsPerNode=16
    """))
    cluster.start("-w n2 -c3")
    assert [len(share.cpus) for share in cluster.start("-n4 -c5").shares.values()] == [5, 5, 5, 5]


@table(
    ("-w n1 -p whole", "8: n1[0-7 800M]"),
    ("-w n1 -p whole; -w n1", BUSY),
    ("-w n1; -w n1 -p whole", BUSY),
    ("-w n1 -p whole --oversubscribe; -w n1 -p whole --oversubscribe", BUSY),
    ("-w n1 -n8 --oversubscribe; -w n1 --oversubscribe", BUSY),
)
def test_no_sharing(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected


@table(
    ("-w n1 -n6; -w n1 -p high -n2", "2: n1[3,7 200M]"),
    ("-w n1 -n6; -w n1 -p high -N1 -n3", BUSY),
    ("-w n1 -p high -n6; -w n1 -n2", "2: n1[3,7 200M]"),
    ("-w n1 -p high -n6; -w n1 -N1 -n3", BUSY),
)
def test_tiers_never_overlap_without_preemption(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected
