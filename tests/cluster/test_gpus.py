# SPDX-License-Identifier: GPL-2.0-or-later
"""Every way of asking for GPUs, on nodes named by the job."""

import pytest

from harness import BUSY, NEVER, Site, release
from tables import OLD_DIFFERS, fault, new_fault, old_fault, table

PLAIN = Site("""
GresTypes=gpu
NodeName=n[1-3] Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=gpu:4
""", gres="Name=gpu File=$DIR/dev[0-3]")
NEAR = Site(PLAIN.conf, gres="""
Name=gpu File=$DIR/dev[0-1] Cores=0-3
Name=gpu File=$DIR/dev[2-3] Cores=4-7
""")
TYPED = Site("""
GresTypes=gpu
NodeName=mixed Sockets=2 CoresPerSocket=6 RealMemory=16000 Gres=gpu:fast:4,gpu:slow:2
NodeName=mig Sockets=1 CoresPerSocket=8 RealMemory=16000 Gres=gpu:1g.5gb:2,gpu:3g.20gb:1
""", gres="""
NodeName=mixed Name=gpu Type=fast File=$DIR/dev[0-1] Cores=0-5
NodeName=mixed Name=gpu Type=fast File=$DIR/dev[2-3] Cores=6-11
NodeName=mixed Name=gpu Type=slow File=$DIR/dev4 Cores=0-5
NodeName=mixed Name=gpu Type=slow File=$DIR/dev5 Cores=6-11
NodeName=mig Name=gpu Type=1g.5gb MultipleFiles=$DIR/dev0,$DIR/dev1
NodeName=mig Name=gpu Type=1g.5gb MultipleFiles=$DIR/dev0,$DIR/dev2
NodeName=mig Name=gpu Type=3g.20gb MultipleFiles=$DIR/dev0,$DIR/dev3
""")
SPLITS = fault("stock spreads a job with any GRES over the sockets", before=(26, 5))
ONE_SOCKET = fault("stock binds a job to one of its GPU's sockets")
LINKS = new_fault("stock takes the worst linked devices first")


@table(
    ("-w n1 --gres=gpu:2", "1: n1[0 100M gpu:2(0-1)]"),
    ("-w n1 --gres=gpu", "1: n1[0 100M gpu:1(0)]"),
    ("--gres=gpu:5", NEVER),
    ("-w n1 --gres=gpu:3; -w n1 --gres=gpu:1", "1: n1[1 100M gpu:1(3)]"),
    ("-w n1 --gres=gpu:3; -w n1 --gres=gpu:2", BUSY),
    ("-w n1 --gres=gpu:4; -w n1", "1: n1[1 100M]"),
    ("-w n[1-2] -N2 --gpus-per-node=3", "2: n1[0 100M gpu:3(0-2)] n2[0 100M gpu:3(0-2)]"),
    ("-w n1 --gpus=3", "1: n1[0 100M gpu:3(0-2)]"),
    ("-w n[1-2] -N2 --gpus=8", "2: n1[0 100M gpu:4(0-3)] n2[0 100M gpu:4(0-3)]"),
    ("-w n[1-2] -N2 --gpus=5", "2: n1[0 100M gpu:4(0-3)] n2[0 100M gpu:1(0)]"),
    ("-w n1 --gpus=3; -w n[1-2] -N2 --gpus=4", "2: n1[1 100M gpu:1(3)] n2[0 100M gpu:3(0-2)]"),
    ("--gpus=13", NEVER),
    ("-w n1 -n3 --gpus-per-task=1", "3: n1[0,4-5 300M gpu:3(0-2)]", OLD_DIFFERS),
    ("-w n1 -n2 -c2 --gpus-per-task=2", "4: n1[0-1,4-5 400M gpu:4(0-3)]"),
    ("-w n[1-2] -N2 -n6 --gpus-per-task=1", "6: n1[0-1,4-5 400M gpu:4(0-3)] n2[0,4 200M gpu:2(0-1)]"),
    ("-w n1 --gpus=3; -w n[1-2] -N2 -n5 --gpus-per-task=1", "5: n1[4 100M gpu:1(3)] n2[0-1,4-5 400M gpu:4(0-3)]"),
    ("-w n1 -N1 -n3 --gpus-per-task=2", NEVER),
    ("-w n1 --gpus=2 --ntasks-per-gpu=3", "6: n1[0-2,4-6 600M gpu:2(0-1)]"),
    ("-w n1 -n6 --ntasks-per-gpu=2", "6: n1[0-2,4-6 600M gpu:3(0-2)]"),
    ("-w n1 --gpus=2 --cpus-per-gpu=3", "6: n1[0-2,4-6 600M gpu:2(0-1)]"),
    ("-w n1 -N1 --gpus=3 --cpus-per-gpu=3", NEVER),
    ("-w n1 -n4; -w n1 -N1 --gpus=2 --cpus-per-gpu=3", BUSY),
    ("-w n1 --gpus=3 --mem-per-gpu=2000", "1: n1[0 6000M gpu:3(0-2)]"),
    ("-w n1 -N1 --gpus=3 --mem-per-gpu=6000", NEVER),
    ("-w n1 --mem=9000; -w n1 -N1 --gpus=2 --mem-per-gpu=4000", BUSY),
    ("-w n1 --exclusive", "8: n1[0-7 800M gpu:4(0-3)]"),
    ("-w n1 --exclusive --gres=gpu:1", "8: n1[0-7 800M gpu:4(0-3)]"),
)
def test_counts(shared, requests, expected):
    assert shared(PLAIN).outcome(requests) == expected


@pytest.mark.parametrize("options, nodes, gpus", [
    ("--gpus=4", 1, 4),
    ("--gpus=12", 3, 12),
    ("--gpus=6 -n6", 2, 6),
    ("-n5 --gpus-per-task=2", 3, 10),
    ("--gpus=6 --gpus-per-node=2", 3, 6),
    ("--gpus=4 --cpus-per-gpu=4", 2, 4),
])
def test_size_when_the_nodes_are_not_named(shared, options, nodes, gpus):
    shares = shared(PLAIN).start(options).shares
    assert (len(shares), sum(len(share.gpus) for share in shares.values())) == (nodes, gpus)


@table(
    ("-w n1 --gpus=2", "4: n1[0-3 2000M gpu:2(0-1)]"),
    ("-w n1 --gres=gpu:2 --cpus-per-gpu=1", "2: n1[0-1 2000M gpu:2(0-1)]"),
    ("-w n1 --gres=gpu:2 --mem=700", "4: n1[0-3 700M gpu:2(0-1)]"),
    ("-w n1 --gres=gpu:2 --mem-per-gpu=300", "4: n1[0-3 600M gpu:2(0-1)]"),
    ("-w n1 --gres=gpu:2 -p own", "6: n1[0-2,4-6 5000M gpu:2(0,2)]"),
    ("-w n1", "1: n1[0 100M]"),
)
def test_defaults(shared, requests, expected):
    site = NEAR.plus("""
        DefCpuPerGPU=2
        DefMemPerGPU=1000
        PartitionName=main Nodes=ALL Default=YES
        PartitionName=own Nodes=ALL DefCpuPerGPU=3 DefMemPerGPU=2500
    """)
    assert shared(site).outcome(requests) == expected


@table(
    ("-w n1 --gres=gpu:1 -c2", "2: n1[0-1 200M gpu:1(0)]"),
    ("-w n1 --gres=gpu:2; -w n1 --gres=gpu:1 -c2", "2: n1[4-5 200M gpu:1(2)]"),
    ("-w n1 -c4; -w n1 --gres=gpu:1", "1: n1[4 100M gpu:1(2)]"),
    ("-w n1 -c4; -w n1 --gres=gpu:4", "1: n1[4 100M gpu:4(0-3)]"),
    ("-w n1 -c4; -w n1 -n1 --gres=gpu:2 --gres-flags=enforce-binding", "1: n1[4 100M gpu:2(2-3)]"),
    ("-w n1 -c4; -w n1 --gres=gpu:3 --gres-flags=enforce-binding", BUSY),
    ("-w n1 --gres=gpu:1 -c5 --gres-flags=enforce-binding", NEVER),
    ("-w n1 -c4; -w n1 --gres=gpu:1 --gres-flags=disable-binding", "1: n1[4 100M gpu:1(2)]"),
    ("-w n1 --gres=gpu:1 -c6 --gres-flags=disable-binding", "6: n1[0-5 600M gpu:1(0)]"),
    ("-w n1 -n2 --gpus-per-socket=1 --sockets-per-node=2", "2: n1[0,4 200M gpu:2(0,2)]"),
    ("-w n1 --gpus-per-socket=2 --sockets-per-node=1", "1: n1[4 100M gpu:2(2-3)]"),
    ("-w n1 --gpus-per-socket=3 --sockets-per-node=1", NEVER),
    ("-w n1 -n8 --gpus-per-socket=1 --sockets-per-node=1 --gres-flags=enforce-binding", "8: n1[0-7 800M gpu:2(0,2)]"),
    ("-w n1 -n4 --gpus-per-task=1 --gres-flags=enforce-binding", "4: n1[0-1,4-5 400M gpu:4(0-3)]"),
    ("-w n1 --gpus=4 --cpus-per-gpu=1 --gres-flags=enforce-binding", "4: n1[0-1,4-5 400M gpu:4(0-3)]", OLD_DIFFERS),
)
def test_affinity(shared, requests, expected):
    assert shared(NEAR).outcome(requests) == expected


@pytest.mark.skipif(release() >= (25, 11), reason="a GPU must be near one socket or all")
@table(
    ("--gres=gpu:pair:1 -c4 --gres-flags=enforce-binding", "4: n1[0-3 400M gpu:pair:1(0)]", ONE_SOCKET),
    ("--gres=gpu:pair:1 -c5 --gres-flags=enforce-binding", NEVER),
    ("--gres=gpu:odd:1 -c4 --gres-flags=enforce-binding", "4: n1[2-3,6-7 400M gpu:odd:1(1)]", ONE_SOCKET),
    ("--gres=gpu:odd:1 -c5 --gres-flags=enforce-binding", NEVER),
)
def test_gpu_near_several_sockets(shared, requests, expected):
    site = Site("""
        GresTypes=gpu
        NodeName=n1 Sockets=4 CoresPerSocket=2 RealMemory=16000 Gres=gpu:pair:1,gpu:odd:1
    """, gres="Name=gpu Type=pair File=$DIR/dev0 Cores=0-3\nName=gpu Type=odd File=$DIR/dev1 Cores=2-3,6-7")
    assert shared(site).outcome(requests) == expected


@old_fault("stock gives the first nodes the most GPUs")
def test_total_is_split_so_that_bound_tasks_fit(shared):
    """Only n2 gains cores by a second GPU."""
    cluster = shared(NEAR)
    cluster.start("-w n1 -n1 -c4")
    job = cluster.start("-w n[1-2] -N2 -n12 --gpus=3 --gres-flags=enforce-binding")
    assert job.holding == "12: n1[4-7 400M gpu:1(2)] n2[0-7 800M gpu:2(0,2)]"


@table(
    ("-w mixed --gres=gpu:slow:1", "1: mixed[0 100M gpu:slow:1(4)]"),
    ("-w mixed --gres=gpu:slow:2 -n2", "2: mixed[0,6 200M gpu:slow:2(4-5)]"),
    ("-w mixed --gres=gpu:slow:3", NEVER),
    ("-w mixed --gres=gpu:slow:2; -w mixed --gres=gpu:slow:1", BUSY),
    ("-w mixed --gres=gpu:6 -n2", "2: mixed[0,6 200M gpu:fast:4(0-3),gpu:slow:2(4-5)]"),
    ("-w mixed --gres=gpu:fast:4 -n2; -w mixed --gres=gpu:2 -n2", "2: mixed[1,7 200M gpu:slow:2(4-5)]"),
    ("-w mixed --gres=gpu:fast:2,gpu:slow:1", "1: mixed[0 100M gpu:fast:2(0-1),gpu:slow:1(4)]"),
    ("--gres=gpu:1g.5gb:2", "1: mig[0 100M gpu:1g.5gb:2(0-1)]"),
    ("--gres=gpu:3g.20gb:1", "1: mig[0 100M gpu:3g.20gb:1(2)]"),
    ("--gres=gpu:1g.5gb:2; --gres=gpu:1g.5gb:1", BUSY),
    ("--gres=gpu:1g.5gb:2; -w mig --gres=gpu:1", "1: mig[1 100M gpu:3g.20gb:1(2)]"),
)
def test_types(shared, requests, expected):
    assert shared(TYPED).outcome(requests) == expected


@old_fault("stock refuses or shortens a job total of several types")
def test_job_totals_of_two_types(shared):
    gpus = shared(TYPED).start("--gpus=fast:4,slow:1").shares["mixed"].gpus
    assert gpus in ({0, 1, 2, 3, 4}, {0, 1, 2, 3, 5})


@old_fault("stock counts cores for the job, not for each node")
def test_cpus_per_gpu_hold_on_every_node(shared):
    cluster = shared(Site("""
        GresTypes=gpu
        NodeName=n[1-3] Sockets=1 CoresPerSocket=6 ThreadsPerCore=2 RealMemory=16000 Gres=gpu:6
    """, gres="Name=gpu File=$DIR/dev[0-5]"))
    job = cluster.start("-N3 --gpus-per-node=5 --cpus-per-gpu=1")
    assert job.holding == "18: " + " ".join(f"{node}[0-5 600M gpu:5(0-4)]" for node in cluster.nodes)


@pytest.mark.parametrize("load, option", [
    pytest.param([], "--gres=gpu:2", marks=LINKS), pytest.param([], "--gpus=2"),
    pytest.param(["--gres=gpu:1"], "--gres=gpu:2", marks=LINKS),
])
def test_best_linked_devices(shared, load, option):
    site = Site("GresTypes=gpu\nNodeName=n1 Sockets=1 CoresPerSocket=8 RealMemory=16000 Gres=gpu:4", gres="""
        Name=gpu File=$DIR/dev0 Cores=0-7 Links=-1,0,4,1
        Name=gpu File=$DIR/dev1 Cores=0-7 Links=0,-1,0,4
        Name=gpu File=$DIR/dev2 Cores=0-7 Links=4,0,-1,1
        Name=gpu File=$DIR/dev3 Cores=0-7 Links=1,4,1,-1
    """)
    assert shared(site).start_all(*load, option)[-1].shares["n1"].gpus in ({0, 2}, {1, 3})


@pytest.mark.since(24, 5)
@table(
    ("-n4", "4: n1[2-3,6-7 400M]"),
    ("-n5", NEVER),
    ("-n4; -n1", BUSY),
    ("-n4; --gres=gpu:1 -c2", "2: n1[0-1 200M gpu:1(0)]"),
    ("-n4; --gres=gpu:2 -n4", "4: n1[0-1,4-5 400M gpu:2(0-1)]"),
    ("--gres=gpu:2 -n8", "8: n1[0-7 800M gpu:2(0-1)]"),
)
def test_cores_kept_for_gpu_jobs(shared, requests, expected):
    site = Site("""
        GresTypes=gpu
        NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=gpu:2 RestrictedCoresPerGPU=2
    """, gres="Name=gpu File=$DIR/dev0 Cores=0-3\nName=gpu File=$DIR/dev1 Cores=4-7")
    assert shared(site).outcome(requests) == expected


@table(
    ("--gres=scratch:600", "1: n1[0 100M scratch(CNT:600)]"),
    ("--gres=scratch:600; --gres=scratch:400", "1: n1[1 100M scratch(CNT:400)]"),
    ("--gres=scratch:600; --gres=scratch:401", BUSY),
    ("--gres=scratch:1001", NEVER),
    ("--gres=bandwidth:lustre:3G; --gres=bandwidth:lustre:1G", "1: n1[1 100M bandwidth:lustre(CNT:1073741824)]"),
    ("--gres=bandwidth:lustre:3G; --gres=bandwidth:2G", BUSY),
    ("--gres=dongle:2; --gres=dongle:2", "1: n1[1 100M dongle(CNT:0)]"),
    ("--gres=dongle:3", NEVER),
    ("--gres=gpu:1,scratch:10", "1: n1[0 100M gpu:1(0),scratch(CNT:10)]"),
    ("--gres=scratch:1000; --gres=gpu:1,scratch:10", BUSY),
)
def test_counted_and_unconsumed_gres(shared, requests, expected):
    site = Site("""
        GresTypes=gpu,scratch,bandwidth,dongle
        NodeName=n1 CPUs=8 RealMemory=16000 Gres=gpu:1,scratch:1000,bandwidth:lustre:4G,dongle:no_consume:2
    """, gres="""
        Name=gpu File=$DIR/dev0
        Name=scratch Count=1000 Flags=CountOnly
        Name=bandwidth Type=lustre Count=4G Flags=CountOnly
        Name=dongle Count=2 Flags=CountOnly
    """)
    assert shared(site).outcome(requests) == expected


@table(
    ("-n1 -c4 --gres=bw:10", "4: n1[0-3 400M bw(CNT:10)]", SPLITS),
    ("-n1 -c3 --gres=bw:10 --gres-flags=enforce-binding", "3: n1[0-2 300M bw(CNT:10)]", SPLITS),
    ("-n4 --gres=bw:10 -m block:block", "4: n1[0-3 400M bw(CNT:10)]"),
    ("-n1; -n1 -c4 --gres=bw:10", "4: n1[4-7 400M bw(CNT:10)]", SPLITS),
    ("-n2 --gres=bw:10", "2: n1[0,4 200M bw(CNT:10)]"),
)
def test_counted_gres_does_not_spread_a_job(shared, requests, expected):
    site = Site("""
        GresTypes=bw
        NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=bw:100
    """, gres="Name=bw Count=100 Flags=CountOnly")
    assert shared(site).outcome(requests) == expected
