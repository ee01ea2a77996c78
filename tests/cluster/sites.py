# SPDX-License-Identifier: GPL-2.0-or-later
"""Uneven clusters of cloud nodes, for the soaks and the random requests, and the jobs that suit each."""

from dataclasses import replace

from cray import cray_site
from harness import ASLEEP, Site
from torus import TorusSite

POLICY = ASLEEP + """
SchedulerParameters=$EAGER,default_queue_depth=5000,bf_max_job_test=200,permit_job_expansion,inventory_interval=2
MinJobAge=2
Licenses=solver:5000
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
"""


def partitions(nodes):
    return f"""
        PartitionName=main Nodes={nodes} Default=YES
        PartitionName=requeue Nodes={nodes} PreemptMode=REQUEUE
        PartitionName=urgent Nodes={nodes} PriorityTier=2 PreemptMode=OFF
    """


FLAT = Site(POLICY + partitions("ALL") + """
GresTypes=gpu,shard
NodeName=n[0-31] Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=64000
NodeName=n[32-55] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=48000 Weight=2
NodeName=n[56-63] Sockets=4 CoresPerSocket=18 ThreadsPerCore=1 RealMemory=256000 Weight=3
NodeName=n[64-79] Sockets=2 CoresPerSocket=12 ThreadsPerCore=2 RealMemory=96000 Gres=gpu:a:4,shard:32
NodeName=n[80-95] Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=128000 Gres=gpu:a:2,gpu:b:6
PartitionName=share Nodes=n[24-39,64-67] OverSubscribe=FORCE:2
""", live=False, gres="""
NodeName=n[64-79] Name=gpu Type=a File=$DIR/dev[0-1] Cores=0-11
NodeName=n[64-79] Name=gpu Type=a File=$DIR/dev[2-3] Cores=12-23
NodeName=n[64-79] Name=shard Count=32
NodeName=n[80-95] Name=gpu Type=a File=$DIR/dev[0-1]
NodeName=n[80-95] Name=gpu Type=b File=$DIR/dev[2-7]
""")
TREE = replace(FLAT.plus("TopologyPlugin=topology/tree"), topology="".join(
    f"SwitchName=leaf{leaf} Nodes=n[{12 * leaf}-{12 * leaf + 11}]\n" for leaf in range(8)) + """
SwitchName=left Switches=leaf[0-2]
SwitchName=right Switches=leaf[3-7]
SwitchName=top Switches=left,right
""")
GANG = replace(TREE, conf=TREE.conf.replace("PreemptMode=CANCEL", "PreemptMode=CANCEL,GANG\nSchedulerTimeSlice=5")
               .replace("FORCE:2", "FORCE:2 PreemptMode=SUSPEND"))
BLOCKS = replace(FLAT.plus("TopologyPlugin=topology/block"), topology="".join(
    f"BlockName=block{block} Nodes=n[{12 * block}-{12 * block + 11}]\n" for block in range(8)) + "BlockSizes=12,24,96")

CELLS = TorusSite(POLICY + partitions("ALL") + "NodeName=n[0-191] CPUs=4 RealMemory=8000", live=False,
                  berth="Torus=ring Dims=4x4x8 Kind=ring Nodes=n[0-127]\n"
                        "Torus=wired Dims=4x4x4 Kind=wired Nodes=n[128-191]")
MIDPLANES = [f"bgq0{x}{y}{z}" for x in range(2) for y in range(2) for z in range(4)]
BLUE_GENE = TorusSite(POLICY + partitions("ALL") + f"NodeName={','.join(MIDPLANES)} CPUs=512 RealMemory=64000",
                      live=False, berth="BootProgram=/bin/true",
                      bluegene="LayoutMode=DYNAMIC\nIONodesPerMP=16\nMloaderImage=/firmware\n"
                               "AllowSubBlockAllocations=Yes")
CRAY = replace(cray_site(48, POLICY + partitions("ALL")), live=False)


def cons_request(random):
    def maybe(chance, *options):
        return random.choice(options) if random.random() < chance else ""
    partition = random.choice(["main"] * 5 + ["requeue", "requeue", "share", "share", "urgent"])
    if random.random() < 0.25:
        count, size = 6, random.choice(["-N2", "-N2-5", "-N3 --ntasks-per-node=2", "-n40", "-N4 -n9", "-N8"])
    else:
        count, size = random.choice([20, 60, 120]), random.choice(["-n1", "-n1", "-n1", "-N1 -n2", "-c2", "-c3"])
    gres = maybe(0.3, "--gres=gpu:1", "--gres=gpu:b:2", "--gpus-per-task=1 -n2", "--gres=shard:1", "--gres=shard:3",
                 "--gres=shard:2", "--gres=gpu:a:1 --gres-flags=enforce-binding")
    extra = maybe(0.3, "--spread-job", "--contiguous", "--switches=1@1", "--threads-per-core=1", "-m cyclic:block",
                  "--ntasks-per-core=1", "-L solver", "--no-kill", "--exclusive")
    count = 3 if extra == "--exclusive" or partition == "urgent" else count
    return f"-a 1-{count} -p {partition} {size} {gres} {extra} {maybe(0.5, '--mem=3000', '--mem-per-cpu=1500')}"


def small_jobs(random):
    return f"-a 1-{random.randint(300, 700)} {random.choice(['', '--mem=700', '-p requeue', '--mem-per-cpu=300'])}"


def whole_node_request(*sizes):
    return lambda random: f"-a 1-{random.randint(2, 8)} -p {random.choice(['main', 'requeue'])} {random.choice(sizes)}"


cells_request = whole_node_request("-N1", "-N1", "-N2", "-N4", "-N3-8", "-n10", "-N4 --network=conn=mesh",
                                   "-N8 --network=geometry=2x2x2")
blue_gene_request = whole_node_request("-n1", "-n4", "-n16", "-n33", "-n100", "--network=cnodes=256", "-N1", "-N2",
                                       "-N2 --network=conn=mesh")
cray_request = whole_node_request("-N1", "-N1", "-N2", "-n9")
