#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks berth why about random jobs on busy clusters, submits them, and watches whether it told the truth.

BERTH_PREFIX names the installed Berth. The tests run a few cases; run this file for many.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from asking import BERTH, changed
from harness import PATIENCE, Cluster, Job, Site, until

ACCOUNTS = (
    "add qos low Priority=1",
    "add qos high Priority=10 Preempt=low MaxTRESPerJob=cpu=16",
    "add qos capped Priority=5 MaxJobsPerUser=3",
    "add qos brief Priority=8 MaxWall=45 GrpTRES=cpu=12,mem=24G",
    "add qos side MaxTRESPerAccount=cpu=14 MaxTRESPerJob=node=2",
    "add qos metered MaxTRESMinsPerJob=cpu=600 MaxSubmitJobsPerUser=3",
    "add qos strict MaxTRESMinsPerJob=cpu=600 Flags=DenyOnLimit",
    "add qos free UsageFactor=0 Flags=UsageFactorSafe MaxTRESMinsPerJob=cpu=1",
    "add account science",
    "add account physics,biology Parent=science",
    "add account arts GrpTRES=cpu=20",
    "add account others",
    "add user $USER Account=physics,biology,arts QOS=normal,low,high,capped,brief,metered,strict,free",
    "modify user $USER set DefaultAccount=physics",
    "modify user $USER where Account=biology set MaxJobs=4",
)
# z1 is drained, so a job for it keeps backfill going and is in nobody's way.
MACHINE = """
GresTypes=gpu
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=qos,limits
Licenses=solver:4
NodeName=g[1-2] Sockets=1 CoresPerSocket=8 RealMemory=32768 Gres=gpu:4 Features=a
NodeName=g[3-4] Sockets=1 CoresPerSocket=8 RealMemory=32768 Gres=gpu:4 Features=b
NodeName=c[1-4] Sockets=1 CoresPerSocket=8 RealMemory=16384 Features=a
NodeName=c[5-8] Sockets=1 CoresPerSocket=8 RealMemory=16384 Features=b
NodeName=z1 CPUs=1 RealMemory=1000
PartitionName=parked Nodes=z1 PriorityTier=0 Hidden=YES
PartitionName=main Nodes=g[1-4],c[1-8] Default=YES MaxTime=300 PriorityTier=2 $KEPT
PartitionName=urgent Nodes=g[1-2],c[1-3] MaxTime=130 PriorityTier=3 AllowQos=normal,high,brief $KEPT
PartitionName=spare Nodes=g[2-4],c[4-8] MaxTime=300 PriorityTier=1 QOS=side
"""
WEIGHTS = "PriorityType=priority/multifactor\nPriorityWeightQOS=10000\nPriorityWeightJobSize=1000\n"
POLICIES = (
    WEIGHTS + "PreemptType=preempt/qos\nPreemptMode=CANCEL",
    "PriorityType=priority/basic\nPreemptType=preempt/partition_prio\nPreemptMode=CANCEL",
    WEIGHTS + "SchedulerParameters=$EAGER,bf_max_job_test=24,bf_node_space_size=500",
    "PriorityType=priority/basic\nSchedulerParameters=$EAGER,bf_job_part_count_reserve=3",
)
SITES = [Site(MACHINE.replace("$KEPT", "PreemptMode=OFF" * ("partition_prio" in policy)) + policy,
              live=False, accounts=ACCOUNTS) for policy in POLICIES]
CASES_IN_A_SCENE = 25
BOOTING = threading.Semaphore(2)  # A new database is heavy on the disk.


def random_job(dice, times, widths):
    nodes, gpus = dice.choice(widths), dice.random() < 0.35

    def now_and_then(chance, *choices):
        return dice.choice(choices) if dice.random() < chance else None

    nodes = nodes and min(nodes, 4 if gpus else 12)
    return " ".join(filter(None, [
        f"--time={dice.choice(times)}",
        f"--nodes={nodes} --ntasks-per-node={dice.randint(1, 8)}" if nodes else f"--ntasks={dice.randint(1, 10)}",
        gpus and (f"--gres=gpu:{dice.randint(1, 4)}" if nodes else f"--gpus={dice.randint(1, 4)}"),
        now_and_then(0.4, *(f"--mem={size}G" for size in (2, 6, 12, 20)), "--mem-per-cpu=2G"),
        now_and_then(0.4, "--partition=urgent", "--partition=spare", "--partition=spare", "--partition=spare,main"),
        now_and_then(0.5, "--qos=low", "--qos=low", "--qos=high", "--qos=capped", "--qos=brief"),
        now_and_then(0.4, "--account=biology", "--account=arts"),
        now_and_then(0.15, "--constraint=a", "--constraint=b", "--constraint=[a|b]", "--constraint=[a|b]"),
        now_and_then(0.1, "--licenses=solver:2", "--licenses=solver:3"),
        now_and_then(0.08, "--exclusive"),
        now_and_then(0.05, "--reservation=ours"),
        now_and_then(0.05, "--nice=3000"),
    ]))


def limit_gpus(cluster):
    """slurmdbd knows of GPUs only once the controller has started."""
    cluster.run("sacctmgr -i modify qos capped set MaxTRESPerUser=gres/gpu=2")
    cluster.run("sacctmgr -i modify account science set GrpTRES=gres/gpu=11")
    until(lambda: "gres/gpu=11(" in cluster.run("scontrol show assoc_mgr flags=assoc"), "the limits")


class Watch:
    """One cluster. `tally` counts what was asked and tried, and `faults` describes each untruth."""

    def __init__(self, cluster, seed):
        self.cluster, self.dice = cluster, random.Random(seed)
        self.tally, self.faults = Counter(), []
        self.background, self.unstarted, self.last_try = {}, [], ""
        limit_gpus(cluster)
        cluster.run("scontrol update NodeName=z1 State=DRAIN Reason=parked")
        self.parked = cluster.submit("--partition=parked --nice=100000")

    def submit(self, options):
        """None if it is refused."""
        done = self.cluster.call(f"sbatch --parsable --job-name=watched {options} --wrap=true")
        return Job(self.cluster, done.stdout.strip()) if done.returncode == 0 else None

    def jobs(self, states):
        return set(self.cluster.run(f"squeue -h -a -n watched -t {states} -o %i").split())

    def started(self):
        return self.jobs("R,CF,CG,S")

    def cycles(self):
        return [int(count) for count in re.findall(r"Total cycles: *(\d+)", self.cluster.run("sdiag"))]

    def await_cycle(self):
        """Until each scheduler has been through the queue. Backfill rests unless some job changes."""
        before, deadline = self.cycles(), time.monotonic() + PATIENCE
        for turn in range(1000):
            if turn % 4 == 3:
                self.parked.update(f"Comment={turn}")
            time.sleep(0.6)
            if all(now > then for now, then in zip(self.cycles(), before)):
                return
            assert time.monotonic() < deadline, "the schedulers have stopped"

    def settle(self, job=None):
        """Until a whole cycle changes nothing, or the job has started. Gives whether it has."""
        before, now = None, self.started()
        while now != before and str(job) not in now:
            self.await_cycle()
            before, now = now, self.started()
        return str(job) in now

    def reserve(self, ours, minutes_to_theirs, theirs):
        self.cluster.run("scontrol create reservation ReservationName=ours Accounts=physics StartTime=now "
                         f"Duration=600 Nodes={ours}")
        self.cluster.run("scontrol create reservation ReservationName=theirs Accounts=others Duration=100 "
                         f"StartTime=now+{minutes_to_theirs}minutes Nodes={theirs}")

    def set_scene(self):
        """A random one. Which of its jobs start, and where, depends on which scheduler runs first."""
        dice = self.dice
        self.reserve(dice.choice(["c8", "g4", "c[7-8]"]), dice.choice([37, 77]), dice.choice(["c[1-2]", "g1", "c5"]))
        load = [random_job(dice, (60, 120), (None, 1, 1, 2)) for _ in range(dice.randint(6, 14))]
        queue = [random_job(dice, (100, 130, 200, 290), (2, 3, 4, 6, 8)) for _ in range(dice.randint(5, 40))]
        odd = ["--time=400", "--time=60 --hold", "--time=200 --nodes=3 --exclusive --array=1-4%2"]
        self.background = {**self.enqueue(load), **self.enqueue(queue + dice.sample(odd, 2))}

    def enqueue(self, requests):
        """All at once, so that jobs start by their priority."""
        def set_partitions(state):
            for name in ("urgent", "main", "spare"):
                self.cluster.run(f"scontrol update PartitionName={name} State={state}")
        set_partitions("DOWN")
        jobs = {job.id: options for options in requests if (job := self.submit(options))}
        set_partitions("UP")
        self.settle()
        return jobs

    def ask(self, words):
        return json.loads(self.cluster.run(f"{BERTH} why --json {words}"))

    def state(self):
        return self.cluster.run("squeue -a -S -t,-Q,i -o '%i %P %q %a %t %Q %l %D %C %m %b %f %v %W %S %N %Y %r'")

    def fault(self, answer, what, state=""):
        self.faults.append("\n".join([what, *answer["text"], state]))

    def outcome_of(self, options, replaces=None):
        """Submits it, watches, and takes it out again."""
        if not (job := self.submit(options)):
            return "refused"
        if replaces:
            self.cluster.run(f"scancel {replaces}")
        # It may have been preempted between two looks.
        started = self.settle(job) or str(job) in self.jobs("PR")
        self.last_try = "" if started else self.state() + self.cluster.run("sdiag").partition("Backfilling")[2][:900]
        self.cluster.run(f"scancel {job}")
        self.settle()
        return "started" if started else "waited"

    def check_suggestion(self, answer, index, options, job=None):
        suggestion, state = answer["suggestions"][index], self.state()
        self.tally["suggestions"] += 1
        if suggestion["command"]:
            self.cluster.run(suggestion["command"])
            outcome = "started" if self.settle(job) else "waited"
            self.settle()
        else:
            options = changed(options, suggestion)
            outcome = self.outcome_of(options, job)
        if outcome not in {"now": ["started"], "later": ["waited"]}.get(suggestion["verdict"], ["started", "waited"]):
            self.fault(answer, f"{options}: {outcome}, against: {suggestion['text']}", state + self.last_try)
        elif outcome == "waited":
            self.unstarted.append((options, suggestion["verdict"], answer))

    def check_new_job(self):
        options = random_job(self.dice, (10, 25, 45, 90, 140, 250, 320), (None, None, 1, 1, 1, 2, 2, 3, 5))
        answer, state = self.ask(f"-- {options}"), self.state()
        verdict, outcome = answer["verdict"], self.outcome_of(options)
        self.tally[verdict] += 1
        self.tally[f"{verdict}: {answer['cause']}"] += 1
        if outcome not in {"now": ["started"], "later": ["waited"], "never": ["waited", "refused"],
                           "unknown": [outcome]}[verdict]:
            self.fault(answer, f"{options}: {outcome}, against {verdict}", state + self.last_try)
        elif outcome == "waited":
            self.unstarted.append((options, verdict, answer))
        # A try may preempt, so each suggestion is asked for afresh.
        for index in range(len(answer["suggestions"])):
            if index < len((answer := self.ask(f"-- {options}"))["suggestions"]):
                self.check_suggestion(answer, index, options)

    def check_waiting_job(self, job):
        answer, options = self.ask(job), self.background[job]
        self.tally[answer["verdict"]] += 1
        self.tally[f"{answer['verdict']}: {answer['cause']}"] += 1
        if answer["verdict"] == "now":
            self.fault(answer, f"job {job}, {options}: waited, against now", self.state())
        if answer["cause"] != "hold":
            self.unstarted.append((options, answer["verdict"], answer))
        if answer["suggestions"]:
            self.check_suggestion(answer, self.dice.randrange(len(answer["suggestions"])), options, job)

    def run_alone(self, cases):
        """With nothing else in the way, those said to start later all do, and no others."""
        waiting = {job.id: case for case in cases if (job := self.submit(case[0]))}
        while waiting:
            # One that has started may have been preempted already.
            if not (started := waiting.keys() - self.jobs("PD")):
                self.settle()
                if not (started := waiting.keys() - self.jobs("PD")):
                    break
            for options, verdict, answer in (waiting.pop(job) for job in started):
                if verdict == "never":
                    self.fault(answer, f"{options}: started on an empty cluster, against never")
            self.cluster.run(f"scancel {' '.join(started)}")
        for options, verdict, answer in waiting.values():
            if verdict == "later":
                self.fault(answer, f"{options}: waited on an empty cluster, against later", self.state())
        self.clear()

    def clear(self):
        self.cluster.run("scancel --name=watched")
        self.cluster.settle()

    def play_scene(self, cases):
        for _ in range(cases):
            waiting = sorted(self.jobs("PD") & self.background.keys())
            if waiting and self.dice.random() < 0.25:
                self.check_waiting_job(self.dice.choice(waiting))
            else:
                self.check_new_job()
            self.tally["cases"] += 1
        self.clear()
        self.cluster.run("scontrol delete ReservationName=theirs")
        self.run_alone([case for case in self.unstarted if "--reservation" in case[0]])
        self.cluster.run("scontrol delete ReservationName=ours")
        self.run_alone([case for case in self.unstarted if "--reservation" not in case[0]])
        self.unstarted = []


def watch_cluster(seed, cases, shim):
    with BOOTING:
        cluster = Cluster(SITES[seed % len(SITES)], BERTH.parents[1] / "lib/berth/cons", shim)
    with closing(cluster):
        watch = Watch(cluster, seed)
        for done in range(0, cases, CASES_IN_A_SCENE):
            watch.set_scene()
            watch.play_scene(min(CASES_IN_A_SCENE, cases - done))
            watch.tally["false"] += len(watch.faults)
            for fault in watch.faults:
                print(f"FALSE, with seed {seed}: {fault}\n")
            print(f"seed {seed}: {watch.tally['cases']} of {cases}", flush=True)
            watch.faults = []
        cluster.check()
    return watch.tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1, help="of the first cluster")
    parser.add_argument("--clusters", type=int, default=12, help="that share the cases; they mostly wait")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile(suffix=".so") as shim, ThreadPoolExecutor(options.clusters) as pool:
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim.name, Path(__file__).with_name("loopback.c"), "-ldl"],
                       check=True)
        runs = [pool.submit(watch_cluster, options.seed + i, (options.cases + i) // options.clusters, shim.name)
                for i in range(options.clusters)]
    for broken in filter(None, (run.exception() for run in runs)):
        traceback.print_exception(broken)
    tally = sum((Counter(broken=1) if run.exception() else run.result() for run in runs), Counter())
    for name in sorted({*tally, "false", "unknown"}):
        print(f"{tally[name]:6}  {name}")
    return 1 if tally["false"] or tally["broken"] or 20 * tally["unknown"] > tally["cases"] else 0


if __name__ == "__main__":
    sys.exit(main())
