# SPDX-License-Identifier: GPL-2.0-or-later
"""A seeded history of jobs and mishaps, with an audit after every stage.

The seed fixes what is asked. The controller's timing decides which jobs each mishap meets.
"""

import itertools
import random
import re
import signal
import time
from collections import Counter
from contextlib import suppress

from audit import SHARING_PARTITION, audit, read_nodes
from harness import Job, until

IDLE_STAGES = 15  # With no job started, before the scheduler is taken for stuck.


class Soak:
    """request(random) gives the options of a job array, and filler(random) those of one that leads each batch.

    A mishap is a method that says whether it took effect.
    """

    def __init__(self, cluster, seed, request, mishaps, filler=None):
        self.cluster, self.random, self.request = cluster, random.Random(seed), request
        self.mishaps, self.filler = mishaps, filler
        self.jobs, self.started, self.withheld = {}, set(), set()
        self.deck, self.down, self.dynamic, self.reserved = [], [], [], []
        self.gang = "GANG" in cluster.site.conf
        self.tally, self.serials = Counter(), itertools.count()

    def run(self, jobs, kills):
        """Until that many jobs have been seen running, and each mishap has taken effect."""
        last_progress = 0
        while len(self.started) < jobs or self.tally["kills"] < kills or self._unmet():
            before = len(self.started)
            if before >= jobs:
                self.deck = self._unmet()
            self.stage()
            if self.tally["kills"] < min(kills, (kills + 1) * len(self.started) // jobs):
                self.kill_controller()
            last_progress = self.tally["stages"] if before < len(self.started) and before < jobs else last_progress
            assert self.tally["stages"] - last_progress < IDLE_STAGES, f"no progress: {self}"
        self.empty()

    def __str__(self):
        return f"{len(self.started)} jobs started, {len(self._preempted())} preempted; {dict(self.tally)}"

    def _unmet(self):
        unmet = [mishap for mishap in self.mishaps if not self.tally[mishap.__name__]]
        return unmet or ([] if self._preempted() else [Soak.preempt])

    def _preempted(self):
        """From the log, since their records are soon purged."""
        return set(re.findall(r"preempted JobId=(?:\d+_\d+\()?(\d+)", self.cluster.log()))

    def stage(self):
        for _ in range(3):
            self.deck = self.deck or self.random.sample(self.mishaps, len(self.mishaps))
            mishap = self.deck.pop()
            self.tally[mishap.__name__] += bool(mishap(self))
        self.cancel_some()
        self.submit_some()
        self.await_scheduler()
        self.look()
        self.tally["stages"] += 1

    def await_scheduler(self):
        """An audit is dear, and would only be repeated if jobs started in the middle of it."""
        time.sleep(0.6)

    def look(self):
        self.jobs = audit(self.cluster, self.gang)
        self.started.update(job.id for job in self.active())

    def active(self):
        return [job for job in self.jobs.values() if job.active]

    def some(self, items, count):
        return self.random.sample(items, min(count, len(items)))

    def does(self, command):
        """The jobs have moved on since the last look, so Slurm may well refuse."""
        return self.cluster.call(command).returncode == 0

    def submit(self, options):
        return self.does(f"sbatch -o /dev/null -t {self.random.choice([60, 90, 240, 1000])} {options} --wrap=true")

    def submit_some(self):
        if self.filler:
            self.submit(self.filler(self.random))
        for _ in range(10):
            options = self.request(self.random)
            if self.reserved and self.random.random() < 0.1:
                options += f" --reservation={self.random.choice(self.reserved)}"
            self.submit(options)

    def cancel_some(self):
        arrays = sorted({job["ArrayJobId"] or job.id for job in self.active()}, key=int)
        cancelled = self.some(arrays, len(arrays) // 3) + [job.id for job in self.some(self.active(), 10)]
        if cancelled:
            self.does(f"scancel {' '.join(cancelled)}")
        # A job that cannot start holds up its partition.
        if self.random.random() < 0.85:
            self.does("scancel --user=$USER --state=PENDING")

    def kill_controller(self):
        cluster, saved, mark = self.cluster, self.active(), f"mark{self.tally['kills']}."
        state = cluster.dir / "state/job_state"
        cluster.submit(f"--hold -J {mark}")
        until(lambda: mark.encode() in _content(state), "the jobs to be saved")
        self.submit_some()
        time.sleep(self.random.random() / 2)
        cluster.stop("slurmctld", signal.SIGKILL)
        cluster.start_controller()
        self.withheld.clear()
        self.look()
        preempted = self._preempted()
        for old in saved:
            new = self.jobs.get(old.id)
            if new and new.active and new["Restarts"] == old["Restarts"]:
                assert new.holdings == old.holdings, (old, new)
                # Its block, or its reservation in ALPS.
                assert old["SystemComment"] in (new["SystemComment"], "resId=none"), (old, new)
                self.tally["survivals"] += 1
            else:
                assert old.id in preempted, f"a saved job is lost: {old} is now {new}"
        self.tally["kills"] += 1

    def empty(self):
        """Shows that all is given back: in the books, and to a job that takes every node whole."""
        cluster = self.cluster
        cluster.clear()
        self.look()
        while self.down:
            self._revive()
        for name, node in read_nodes(cluster).items():
            gpus = sum(map(int, re.findall(r"gpu:\w+:(\d+)", node["Gres"])))
            self.submit(f"-w {name} --exclusive --mem={node['RealMemory']}" + f" --gres=gpu:{gpus}" * bool(gpus))

        def unfilled():
            return {name: node["State"] for name, node in read_nodes(cluster).items() if name not in self.withheld
                    and (node["CPUAlloc"], node["AllocMem"]) != (node["CPUTot"], node["RealMemory"])}
        with suppress(TimeoutError):
            until(lambda: not unfilled())
        assert not unfilled(), (unfilled(), cluster.run("squeue -t PD -o '%i %n %r'"))
        cluster.clear()

    # Mishaps

    def preempt(self):
        """Aimed at a busy node, as Berth would rather find a free one."""
        victims = [job for job in self.active() if job["Partition"] in ("main", "requeue")]
        sent = any([self.submit(f"-p urgent --exclusive -w {next(iter(job.holdings))}")
                    for job in self.some(victims, 2)])
        # The stage goes on to cancel what is pending, and can beat the scheduler's next pass every time.
        deadline = time.monotonic() + 3
        while sent and not self._preempted() and time.monotonic() < deadline:
            time.sleep(0.1)
        return sent

    def suspend(self):
        """Not one that may be waiting its turn, of which Slurm would tell no plugin, and still show CONFIGURING."""
        jobs = [job for job in self.active() if not (self.gang and job["Partition"] == SHARING_PARTITION)]
        ids = [job.id for job in self.some(jobs, 5) if job.state != "SUSPENDED"]
        return any([self.does(f"scontrol suspend {id}") for id in ids])

    def resume(self):
        ids = [job.id for job in self.active() if job.state == "SUSPENDED"]
        if not ids:
            self.suspend()
        return any([self.does(f"scontrol resume {id}") for id in self.some(ids, 5)])

    def take_turns(self):
        """For gang scheduling: twice as many jobs as fit. It takes effect once one is seen to wait its turn."""
        self.submit(f"-a 1-8 -p share -c 8 -w n{self.random.randint(24, 39)}")
        return any(job.awaits_turn for job in self.active())

    def requeue(self):
        return any([self.does(f"scontrol requeue {job.id}") for job in self.some(self.active(), 3)])

    def retime(self):
        return any([self.does(f"scontrol update JobId={job.id} TimeLimit={self.random.randrange(60, 2000)}")
                    for job in self.some(self.active(), 3)])

    def shrink(self):
        """Under stock too, Slurm gives no job the nodes that an exclusive one has shed, until it rereads its state."""
        wide = self.some([job for job in self.active() if len(job.holdings) > 1], 3)
        self.withheld.update(name for job in wide if job.is_exclusive for name in job.holdings)
        sizes = {job.alone: self.random.randrange(1, len(job.holdings)) for job in wide}
        return any([self.does(f"scontrol update JobId={job} NumNodes={size}") for job, size in sizes.items()])

    def expand(self):
        options = "-p urgent --mem=500 " + self.random.choice(["", "--gres=gpu:1"])
        self.does("scancel --user=$USER --state=PENDING")
        first = self.cluster.attempt(f"{options} -N{self.random.randint(1, 2)}")
        if not isinstance(first, Job):
            return False
        second = self.cluster.attempt(f"{options} -N{self.random.randint(1, 3)} --dependency=expand:{first}")
        return isinstance(second, Job) and self.does(f"scontrol update JobId={second} NumNodes=0")

    def reserve(self):
        if len(self.reserved) > 1:
            name = self.reserved.pop(0)
            self.does(f"scancel --reservation={name}")
            self.does(f"scontrol delete ReservationName={name}")
        name = f"r{next(self.serials)}"
        size = self.random.choice(["NodeCnt=2", "NodeCnt=4", "NodeCnt=2 CoreCnt=4", "CoreCnt=6"])
        start = self.random.choice(["now Flags=IGNORE_JOBS", "now", "now+2hours"])
        made = self.does(f"scontrol create reservation ReservationName={name} Users=$USER Duration=600 {size} "
                         f"StartTime={start}")
        self.reserved += [name] * made
        return made

    def _revive(self):
        name = self.down.pop(0)
        # RESUME would wait for a slurmd.
        self.does(f"scontrol update NodeName={name} State=IDLE")

    def fail_node(self):
        if len(self.down) > 1:
            self._revive()
        self.down.append(self.random.choice([name for name in self.cluster.nodes if name not in self.down]))
        return self.does(f"scontrol update NodeName={self.down[-1]} State=DOWN Reason=soak")

    def change_nodes(self):
        """Adds a dynamic node, in the slot of a deleted one if there are enough."""
        if len(self.dynamic) > 2:
            self.does(f"scontrol update NodeName={self.dynamic[0]} State=DOWN Reason=soak")
            if self.does(f"scontrol delete NodeName={self.dynamic[0]}"):
                self.tally["deletions"] += 1
            else:
                self.down.append(self.dynamic[0])
            del self.dynamic[0]
        name, cores = f"d{next(self.serials)}", self.random.choice([4, 10, 70])
        if not self.does(f"scontrol create NodeName={name} Sockets=1 CoresPerSocket={cores} CPUs={cores} "
                         "RealMemory=32000 State=CLOUD"):
            return False
        self.dynamic.append(name)
        # Or 24.11 never offers a reused slot.
        for state in "DOWN Reason=soak", "IDLE":
            self.does(f"scontrol update NodeName={name} State={state}")
        return self.submit(f"-a 1-4 -w {name}")

    def change_weight(self):
        return self.does(f"scontrol update NodeName={self.random.choice(self.cluster.nodes)} "
                         f"Weight={self.random.randint(1, 4)}")

    def reconfigure(self):
        """Rarely, since it makes the index anew and so would hide a slow drift."""
        if self.tally["reconfigure"] and self.random.random() < 0.7:
            return False
        self.cluster.reconfigure()
        self.withheld.clear()
        return True


COMMON = [Soak.preempt, Soak.suspend, Soak.resume, Soak.requeue, Soak.retime, Soak.reserve, Soak.fail_node,
          Soak.change_weight]


def _content(path):
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
