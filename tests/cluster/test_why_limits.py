# SPDX-License-Identifier: GPL-2.0-or-later
"""berth why with a real slurmdbd: limits, and a short run of watching.py."""

from contextlib import closing

import pytest

from harness import Cluster, until
from tables import ACCOUNTING
from watching import SITES, Watch

pytestmark = [pytest.mark.berth_only, ACCOUNTING]

WIDE = "--time=200 --nodes=10 --ntasks-per-node=1 --qos=high"


@pytest.fixture(scope="module")
def shared_watch(plugin, shim):
    with closing(Cluster(SITES[0], plugin, shim)) as cluster:
        yield Watch(cluster, seed=6)
        cluster.check()


@pytest.fixture
def watch(shared_watch):
    yield shared_watch
    shared_watch.clear()


@pytest.mark.parametrize("load, options, verdict, sentences", [
    ("", "-q capped --gres=gpu:4", "never",
     ["QOS capped allows 2 GPUs for each user, and it asks for 4.", "With --gres=gpu:2 it could start now."]),
    ("-q capped --gres=gpu:2", "-q capped --gres=gpu:1", "later",
     ["QOS capped allows 2 GPUs for each user, and you hold 2."]),
    ("-A arts -n16", "-A arts -n6", "later",
     ["Account arts allows 20 CPUs in all, and its jobs hold 16; it asks for 6 more.",
      "With --ntasks=4 it could start now."]),
    ("", "-N3 --gres=gpu:4", "never", ["Account science allows 11 GPUs in all, and it asks for 12."]),
    ("", "-q capped --gres=gpu:1 --exclusive", "never",
     ["QOS capped allows 2 GPUs for each user, and it would be given 4.", "Without --exclusive it could start now."]),
    ("", "-q capped --mem=20G --exclusive", "never", ["2 GPUs for each user, and it would be given 4."]),
    ("", "-p spare -n10 --exclusive", "never", ["QOS side allows 14 CPUs for each account, and it would be given 16."]),
    ("", "-q brief -n10 --mem=14G", "never", ["QOS brief allows 24G of memory in all", "28G"]),
    ("", "-q capped -n10 --gres=gpu:2", "never", ["QOS capped allows 2 GPUs for each user", " 4."]),
    ("", "-q brief -t 50", "never",
     ["QOS brief allows 45 minutes for each job, and it asks for 50.", "With --time=45 it could start now."]),
    ("", "-p spare -N3", "never", ["QOS side allows 2 nodes for each job, and it asks for 3."]),
    ("", "-p urgent -q low", "never",
     ["Partition urgent does not take QOS low", "With --partition=main it could start now."]),
    ("-q metered", "-q metered --array=1-5:2", "later",
     ["QOS metered allows 3 submitted jobs for each user, and you have 1; it asks for 3 more."]),
    ("", "-q metered --array=1-4", "never", ["3 submitted jobs for each user, and it asks for 4."]),
    ("-q low -N4 --gres=gpu:1 --mem=30G", "-q high --mem=20G", "now", ["It would preempt 1 job."]),
])
def test_limits_with_figures(watch, load, options, verdict, sentences):
    if load:
        watch.cluster.start(f"-J watched {load}")
    answer = watch.ask(f"-- -t 30 {options}")
    assert answer["verdict"] == verdict and all(sentence in " ".join(answer["text"]) for sentence in sentences), answer


@pytest.mark.parametrize("options", ["-q strict -n4", "-q free -n4 -t 30"])
def test_limits_on_minutes_that_let_a_job_start(watch, options):
    assert watch.ask(f"-- {options}")["text"] == ["It could start now."]
    watch.submit(options).reaches("RUNNING")


def test_no_time_limit_is_shortened_without_deny_on_limit(watch):
    assert "QOS metered allows 600 CPU-minutes for each job, and it asks for 1200." in watch.ask(
        "-- -q metered -n4")["text"]
    watch.submit("-q metered -n4").waits_for("QOSMaxCpuMinutesPerJob")


def test_no_start_is_promised_on_an_order_that_is_circular(watch):
    """high goes before low by preemption, low before normal by priority, and normal before high by tier."""
    watch.cluster.start("-J watched -t 60 -N12 --ntasks-per-node=4")
    for options in ("-N12 --ntasks-per-node=8 -t 60 -q low", "-N2 -t 200 -q low", "-N2 --ntasks-per-node=8 -t 60"):
        watch.submit(options)
    watch.settle()
    assert watch.ask("-- -t 10")["verdict"] == "now"
    watch.submit("-p spare -q high -t 60 --ntasks-per-node=7")
    watch.settle()
    assert "order of the queue may change" in watch.ask("-- -t 10")["text"][0]


def test_no_wait_is_promised_on_plans_that_will_be_made_anew(watch):
    watch.cluster.start("-J watched -t 60 -N12 --ntasks-per-node=1")
    job = watch.submit("-q capped -t 200 --gres=gpu:4")
    watch.submit("-q high -t 100 -w g[1-4] -N4 --mem=0")
    watch.settle()
    assert "With --gres=gpu:2 it could run." in watch.ask(job)["text"]


def test_suggestions_at_the_limit_on_submitted_jobs(watch):
    watch.cluster.start_all("-J watched -q metered -w c1 -n6", "-J watched -q metered -w c2")
    job = watch.submit("-q metered -t 10 -N1 -w c1 -n4").waits_for("Resources")
    assert "With --ntasks=2 it could start now." in watch.ask(job)["text"]


def test_a_limit_on_nodes_that_slurms_own_test_ignores(watch):
    """That test takes c[5-7], but the partition's QOS allows two nodes."""
    watch.cluster.start_all(*(f"-J watched -w {node} -n4" for node in ("c5", "c6", "c7")))
    options = "-t 30 -p spare -n10 -x c4,c8,g[3-4]"
    assert watch.ask(f"-- {options}")["text"] == ["It could start now."]
    watch.submit(options).reaches("RUNNING")


def test_a_plan_that_shows_the_start_in_another_partition(watch):
    """It is planned in main in an hour. In spare it could follow that plan, but is over a limit."""
    watch.cluster.start("-J watched -p spare -w c4 -n8")
    watch.submit("-t 200 -p spare,main -N2 -w c[4-5] --ntasks-per-node=4")
    watch.settle()
    assert watch.ask("-- -t 120 -w c5")["verdict"] == "later"
    assert watch.ask("-- -t 30 -w c5")["verdict"] == "now"


def test_preemption_that_lifts_a_limit_from_a_job_ahead(watch):
    """Once c1 is free, the account may have the waiting job, which is then planned there in an hour."""
    watch.cluster.start_all("-J watched -A arts -w c1 -n8 -q low", "-J watched -A arts -w c2 -n8")
    watch.submit("-t 200 -A arts -q high -N2 -w c[1-2] --ntasks-per-node=3").waits_for("AssocGrpCpuLimit")
    answer = watch.ask("-- -t 120 -q high --nice=3000 -w c1")
    assert answer["verdict"] == "unknown" and "may take that room" in answer["text"][0], answer
    assert watch.ask("-- -t 30 -q high --nice=3000 -w c1")["verdict"] == "now"


def verdicts_over_cycles(watch, options, change=lambda: None):
    """Each scheduler leaves its own reason on a job, so this asks all through two cycles of both."""
    cycles, verdicts = watch.cycles(), set()

    def ask():
        change()
        verdicts.add(watch.ask(f"-- {options}")["verdict"])
        return all(now >= then + 2 for now, then in zip(watch.cycles(), cycles))
    until(ask, "two cycles of each scheduler")
    return verdicts


def test_a_plan_for_a_job_that_the_main_scheduler_passes_by(watch):
    """The GPUs of an idle node would put it over its limit, so it is planned on c1, where others may yet start."""
    watch.cluster.start_all("-J watched -t 60 -w c1 -n1", "-J watched -t 200 -w c[2-8] -N7")
    watch.submit("-t 200 -q capped -n1 --exclusive -x g[1-3],c[2-8]")
    watch.settle()
    options = "-t 120 -w c1 --nice=3000"
    assert watch.ask(f"-- {options}")["verdict"] in {"now", "unknown"}
    assert watch.outcome_of(options) == "started"


@pytest.mark.since(24, 11)
def test_a_job_over_a_limit_whose_reason_backfill_clears(watch):
    """Backfill has no plan for the first. The second waits for a reserved node, so neither stops the main scheduler."""
    watch.cluster.run("scontrol create reservation ReservationName=soon Accounts=others "
                      "StartTime=now Duration=30 Nodes=c8")
    try:
        assert len(watch.enqueue(["-t 100 -q capped -N3 --gres=gpu:1 -C [a|b]", "-t 100 -N8 -x g[1-4]"])) == 2
        options = "-t 120 -w c1 --nice=3000"
        assert verdicts_over_cycles(watch, options) <= {"now", "unknown"}
        assert watch.outcome_of(options) == "started"
    finally:
        watch.cluster.run("scontrol delete ReservationName=soon")


def test_a_job_behind_one_that_is_over_a_limit_in_another_partition(watch):
    """The first is not passed by in main, so the second does not take c5, though a job's end has it tried anew."""
    watch.cluster.start_all("-J watched -t 60 -w c4 -n1", "-J watched -t 280 -w c[1-3],g[1-3] -N6")
    watch.submit("-t 200 -p spare,main -N6 --ntasks-per-node=8")
    watch.submit("-t 200 --nice=1000 -w c5 -n8")
    watch.settle()
    options = "-t 20 -w c5 --nice=3000"
    verdicts = verdicts_over_cycles(watch, options, lambda: watch.cluster.run(f"scancel {watch.submit('--hold')}"))
    assert verdicts <= {"now", "unknown"}
    assert watch.outcome_of(options) == "started"


def test_plans_for_an_exclusive_job_that_would_be_given_too_many_gpus(watch):
    """Backfill counts only the GPU that it asks for, and so plans it in both partitions."""
    watch.cluster.start("-J watched -t 60 -w g3 -n1")
    watch.submit("-t 100 -q capped -p spare,main -w g3 --gres=gpu:1 --exclusive")
    watch.settle()
    options = "-t 120 -p spare -w g3 --nice=3000"
    assert watch.ask(f"-- {options}")["verdict"] == "later"
    assert watch.outcome_of(options) == "waited"


def test_a_total_of_gpus_on_more_nodes_than_that(watch):
    """Each node needs a GPU, but from 24.11 the limit is checked against the two that it asks for."""
    watch.cluster.start("-J watched -t 60 -N4 -w g[1-4] --ntasks-per-node=7")
    options = "-t 30 -q capped -n3 --gpus=2"
    verdict = watch.ask(f"-- {options}")["verdict"]
    assert (verdict, watch.outcome_of(options)) in {("now", "started"), ("later", "waited")}


def test_asking_submitting_and_watching(watch):
    """Each job of this scene has only one place and one plan, whichever scheduler comes to it first."""
    watch.reserve("c8", 77, "c5")
    watch.cluster.start_all("-J watched -w g[1-2] -n16 --gres=gpu:3", "-J watched -w c[1-4] -n32")
    watch.background = {watch.submit(WIDE).id: WIDE}
    watch.settle()
    watch.play_scene(cases=3)
    assert not watch.faults, "\n\n".join(watch.faults)
    assert [watch.tally[name] for name in ("now", "later", "never")] == [1, 1, 1] and watch.tally["suggestions"]
