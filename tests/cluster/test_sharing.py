# SPDX-License-Identifier: GPL-2.0-or-later
"""Oversubscription, gang scheduling and preemption by suspension."""

from harness import BUSY, Site
from tables import fault, old_fault, table

NODE = "GresTypes=gpu\nNodeName=n1 Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:1\n"
GRES = "Name=gpu File=$DIR/dev0"
SITE = Site(NODE + """
PartitionName=no Nodes=ALL OverSubscribe=NO Default=YES
PartitionName=yes Nodes=ALL OverSubscribe=YES:2
PartitionName=force Nodes=ALL OverSubscribe=FORCE:3
PartitionName=high Nodes=ALL OverSubscribe=FORCE:2 PriorityTier=2
""", GRES)
SUSPENDING = Site(NODE + """
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
PartitionName=low Nodes=ALL OverSubscribe=FORCE:1 PriorityTier=1 Default=YES
PartitionName=high Nodes=ALL OverSubscribe=FORCE:1 PriorityTier=2 PreemptMode=OFF
""", GRES)


@table(
    ("-p yes -s -c4; -p yes -s -c4", "4: n1[0-3 400M]"),
    ("-p yes -s -c4; -p yes -s -c4; -p yes -s", BUSY),
    ("-p yes -s -c4; -p yes", BUSY),
    ("-p yes -c4; -p yes -s", BUSY),
    ("-p yes -s -c2; -p yes -s -c2", "2: n1[2-3 200M]"),
    ("-p force -c4; -p force -c4; -p force -c4", "4: n1[0-3 400M]"),
    ("-p force -c4; -p force -c4; -p force -c4; -p force", BUSY),
    ("-p force -c1; -p force -c3", "3: n1[1-3 300M]"),
    ("-p force -c3; -p force -c2", "2: n1[0,3 200M]", fault("stock shares a core while another is idle")),
    ("-p force -c4 --mem=5000; -p force --mem=3001", BUSY),
    ("-p force --gres=gpu:1; -p force --gres=gpu:1", BUSY),
    ("-p no -c4; -p force", BUSY),
    ("-p force -c4; -p no", BUSY),
    ("-p high -c4; -p force", "1: n1[0 100M]"),
    ("-p high -c4; -p high -c4", "4: n1[0-3 400M]"),
)
def test_oversubscription(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected


def test_core_is_free_only_when_its_last_user_ends(shared):
    cluster = shared(SITE)
    first, second = cluster.start_all("-p force -c4", "-p force -c4")
    assert cluster.usage("n1") == (4, 800)
    first.cancel()
    assert (cluster.usage("n1"), cluster.attempt("-p no")) == ((4, 400), BUSY)
    second.cancel()
    assert cluster.outcome("-p no -c4") == "4: n1[0-3 400M]"


@old_fault("stock stops sharing once preemption is on")
def test_forced_sharing_works_beside_preemption(shared):
    site = Site(NODE + """
        PreemptType=preempt/partition_prio
        PreemptMode=CANCEL
        PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:3 PreemptMode=OFF
    """, GRES)
    assert shared(site).outcome("-c4; -c3; -c4") == "4: n1[0-3 400M]"


def test_gang_takes_turns_on_the_same_cores(private):
    cluster = private(Site(NODE + """
        PreemptMode=GANG
        SchedulerTimeSlice=5
        PartitionName=main Nodes=ALL Default=YES OverSubscribe=FORCE:2
    """, GRES))
    first, second = cluster.start("-c4"), cluster.submit("-c4")
    second.reaches("SUSPENDED")
    first.reaches("SUSPENDED")
    assert second.reaches("RUNNING").holding == first.holding
    assert cluster.attempt("-c1") == BUSY
    cluster.clear()


def test_higher_tier_suspends_a_lower(shared):
    cluster = shared(SUSPENDING)
    job = cluster.start("-c4")
    urgent = cluster.start("-p high -c2")
    job.reaches("SUSPENDED")
    assert (urgent.holding, cluster.attempt("-c1")) == ("2: n1[0-1 200M]", BUSY)
    urgent.cancel()
    assert job.reaches("RUNNING").holding == "4: n1[0-3 400M]"


@table(
    ("-c2; -p high -c2", "2: n1[2-3 200M]"),
    ("-c4 --mem=5000; -p high --mem=3001", BUSY),
    ("-c4 --gres=gpu:1; -p high --gres=gpu:1", BUSY),
    ("-p high -c4; -c1", BUSY),
    ("-p high -c4; -p high -c1", BUSY),
)
def test_what_suspension_can_free(shared, requests, expected):
    assert shared(SUSPENDING).outcome(requests) == expected
