# SPDX-License-Identifier: GPL-2.0-or-later
"""When a job will start. Start times are compared with the end times that the controller reports."""

import random
import time

import pytest

from harness import BUSY, NEVER, Site, until
from tables import NEW, fault

SITE = Site("""
Licenses=solver:3
NodeName=n[1-6] Sockets=2 CoresPerSocket=4 RealMemory=8000
""")
LATE = fault("stock ends jobs in batches")


def test_now_ever_and_never(shared):
    cluster = shared(SITE)
    blocker = cluster.start("-N6 -n43")
    assert cluster.attempt("-n6") == BUSY
    assert cluster.attempt("-n49") == NEVER
    assert "not available" in cluster.call("sbatch -N1 -n9 --wrap=true").stderr
    waiting = cluster.submit("-n6").waits_for("Resources")
    blocker.cancel()
    assert waiting.reaches("RUNNING")["NumCPUs"] == "6"


def test_job_that_fits_waits_for_nothing(shared):
    cluster = shared(SITE)
    other = cluster.start("-N6 -n42")
    assert cluster.forecast("-n6")[0] < other.end


def test_asking_takes_nothing(shared):
    cluster = shared(SITE)
    cluster.forecast("-N6 --exclusive")
    assert cluster.start("-n48")["NumCPUs"] == "48"


@pytest.mark.parametrize("options, last, nodes", [
    ("-N1 --exclusive", 0, ["n4"]),
    ("-N2 --exclusive", 1, ["n2", "n4"]),
    ("-n17", 2, ["n2", "n4", "n6"]),
    ("-w n6", 2, ["n6"]),
    pytest.param("-N3 --contiguous", 4, ["n4", "n5", "n6"], marks=LATE),
    ("-N6", 5, ["n1", "n2", "n3", "n4", "n5", "n6"]),
])
def test_waits_for_whole_nodes(shared, options, last, nodes):
    cluster = shared(SITE)
    jobs = [cluster.start(f"-w n{node} --exclusive -t {100 * (rank + 1)}")
            for rank, node in enumerate([4, 2, 6, 1, 5, 3])]
    assert cluster.forecast(options) == (jobs[last].end, nodes)


@fault("stock takes a job that is past its limit to be the first to end")
def test_job_in_overtime_ends_after_one_that_keeps_its_limit(shared):
    cluster = shared(SITE.plus("OverTimeLimit=60"))
    late, punctual = cluster.start_all("-w n1 --exclusive", "-w n2 --exclusive -t 10")
    cluster.start("-w n[3-6] -N4 --exclusive -t 600")
    late.update("EndTime=now+1")
    until(lambda: time.time() > late.end + 1, "the job to be past its limit")
    assert cluster.forecast("-N1") == (punctual.end, ["n2"])
    assert cluster.forecast("-N2") == (late.end + 3600 + 1, ["n1", "n2"])  # KillWait is 1.


def test_waits_for_memory(shared):
    cluster = shared(SITE)
    jobs = cluster.start_all("-w n1 --mem=1000 -t 100", "-w n1 --mem=3000 -t 200", "-w n1 --mem=4000 -t 300")
    assert cluster.forecast("-w n1 --mem=4000")[0] == jobs[1].end


def test_waits_for_both_sockets(shared):
    cluster = shared(SITE)
    jobs = cluster.start_all("-w n1 -n4 -m block:block -t 100", "-w n1 -n4 -m block:block -t 200")
    assert cluster.forecast("-w n1 -n2")[0] == jobs[0].end
    assert cluster.forecast("-w n1 -n2 --sockets-per-node=2")[0] == jobs[1].end


@LATE
@pytest.mark.parametrize("parameters", ["$EAGER", "bf_window_linear=7200"])
def test_start_is_exact_among_many_jobs(shared, parameters):
    cluster = shared(SITE if parameters == "$EAGER" else SITE.plus(f"SchedulerParameters={parameters}"))
    rng = random.Random(7)
    ends = {}
    for node in cluster.nodes:
        sizes = rng.choice([(1, 1, 2, 4), (2, 2, 2, 2), (1, 3, 4), (1, 1, 1, 5)])
        jobs = [(cluster.start(f"-w {node} -c{size} -t {rng.randint(600, 660)}").end, size) for size in sizes]
        ends[node] = sorted(end for end, size in jobs for _ in range(size))  # When each core comes free.
    shapes = [(width, cores) for width in (1, 2, 5) for cores in (1, 3, 6, 8)]
    forecasts = [cluster.forecast(f"-N{width} --ntasks-per-node={cores}")[0] for width, cores in shapes]
    assert forecasts == [sorted(free[cores - 1] for free in ends.values())[width - 1] for width, cores in shapes]
    every_core = sorted(end for free in ends.values() for end in free)
    assert [cluster.forecast(f"-n{tasks}")[0] for tasks in (5, 20, 41)] == [every_core[at] for at in (4, 19, 40)]


def test_backfill_plans_the_first_job_and_starts_only_what_will_not_delay_it(shared):
    cluster = shared(SITE)
    running = cluster.start("-N5 -w n[1-5] --exclusive -t 100")
    wide = cluster.submit("-N6 --exclusive")
    until(lambda: wide["StartTime"].isdigit(), "a plan")
    long, short = cluster.submit("-t 300"), cluster.submit("-t 20")
    assert short.reaches("RUNNING").nodes == ["n6"]
    assert (int(wide["StartTime"]), long.state) == (running.end, "PENDING")


@fault("stock gives a job of one node the first that has room", since=(26, 5))
def test_busy_nodes_are_preferred_in_a_plan(shared):
    cluster = shared(SITE.plus("SchedulerParameters=bf_busy_nodes"))
    cluster.start("-w n5 -n2")
    assert cluster.forecast("-N1 -n2")[1] == ["n5"]


def test_licences_are_not_overbooked(shared):
    cluster = shared(SITE)
    holder = cluster.start("-L solver:2")
    waiting = cluster.submit("-L solver:2").waits_for("Licenses")
    assert "Used=2 " in cluster.run("scontrol show licenses")
    holder.cancel()
    waiting.reaches("RUNNING")
    assert "Used=2 " in cluster.run("scontrol show licenses")


@NEW
def test_waits_for_licences(shared):
    cluster = shared(SITE)
    jobs = cluster.start_all("-L solver:1 -t 100", "-L solver:1 -t 200", "-L solver:1 -t 300")
    assert cluster.forecast("-L solver:2")[0] == jobs[1].end


@pytest.mark.parametrize("seed", range(2))
def test_shortcuts_for_repeated_questions_change_no_plan(private, seed):
    """With DebugFlags=SelectType each of backfill's questions is decided in full, to be logged."""
    cluster = private(SITE.plus("""
        PartitionName=main Nodes=n[1-4] Default=YES
        PartitionName=share Nodes=n[3-6] OverSubscribe=YES:2
    """))
    dice = random.Random(seed)
    # These outlast any waiting job's limit, so no plan depends on the time of day.
    for node in range(1, 7):
        for memory in (3000, 5000):
            cluster.start(f"-p {'main' if node < 5 else 'share'} -w n{node} -n4 --mem={memory} "
                          f"-t {dice.randrange(100, 300)}")
    for _ in range(20):
        nodes = dice.randint(1, 3)
        cluster.submit(f"-N{nodes} -n{nodes * dice.choice([1, 4, 8])} --mem={dice.choice([1000, 4000, 8000])} "
                       f"-t {dice.randrange(5, 90)} -p {dice.choice(['main', 'share', 'share -s', 'main -w n2'])}")

    def settled_plans():
        """Backfill in 22.05 leaves some jobs without a plan, under stock too."""
        rounds = []

        def settled():
            cluster.await_backfill()
            rounds.append(cluster.run("squeue -h -t PD -S i -o '%i %S %Y'").splitlines()[:20])
            return len(rounds) > 2 and rounds[-1] == rounds[-2] and sum("N/A" in line for line in rounds[-1]) < 10
        until(settled, "the same plans from two rounds")
        return rounds[-1]

    quick = settled_plans()
    cluster.run("scontrol setdebugflags +SelectType")
    assert settled_plans() == quick
