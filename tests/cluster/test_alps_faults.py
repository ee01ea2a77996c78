# SPDX-License-Identifier: GPL-2.0-or-later
"""Many jobs, random faults in ALPS, and a controller that is killed. --alps-jobs sets the size."""

import random
import re
from collections import Counter
from signal import SIGKILL

import pytest

from cray import cray_site
from harness import until

pytestmark = pytest.mark.berth_only

NODES, JOBS_PER_KILL = 12, 25
FAULTS = ["transient", "lost", "cut", "garbage", "hang", 0.3]


def test_no_reservation_is_lacking_doubled_or_left(make_cray, pytestconfig):
    count = pytestconfig.getoption("alps_jobs")
    site = cray_site(NODES, "SchedulerParameters=$EAGER,inventory_interval=2\nBatchStartTimeout=1\nMessageTimeout=4")
    cray = make_cray(site, cray_conf="apbasilTimeout=3")
    alps, faults, choices, injected = cray.alps, random.Random(1), random.Random(2), Counter()

    def choose_fault(method):
        fault = faults.choice(FAULTS) if faults.random() < 0.1 else None
        injected[fault] += 1
        return fault

    def has_run():
        return {int(arguments.split()[1]) for arguments, _ in alps.launches}

    def await_runs(wanted):
        """A killed controller forgets its latest jobs, and Slurm may then distrust a node or hold a job."""
        def progress(before):
            if len(has_run()) > before:
                return True
            if idle := cray.run("sinfo -h -N -t drain,down -o %N").split():
                cray.call(f"scontrol update NodeName={','.join(idle)} State=RESUME")
            queue = dict(line.split() for line in cray.run("squeue -h -o '%j %i:%Q'").splitlines())
            for number in set(range(submitted)) - has_run():
                if (job := queue.get(f"job{number}")) is None:
                    submit(number)
                elif job.endswith(":0"):
                    cray.call(f"scontrol release {job[:-2]}")
        while (before := len(has_run())) < wanted:
            until(lambda: progress(before), f"more than {before} jobs to run")

    def submit(number):
        # An application that sleeps outlives its script, and holds a claim until it is killed.
        script = f"$DIR/aprun true {number} $SLURM_JOB_ID"
        if number % 5 == 0:
            script = f"timeout 0.5 $DIR/aprun {choices.choice(['sleep', 'stubborn'])} {number} $SLURM_JOB_ID"
        cray.submit(f"-J job{number} -N{choices.choice([1, 1, 1, 2, 3])} -o /dev/null", cray.expand(script))

    cray.expect_error("ALPS")
    alps.reuse_ids, alps.choose_fault = True, choose_fault
    submitted = kills = 0
    while submitted < count:
        for submitted in range(submitted + 1, min(submitted + JOBS_PER_KILL, count) + 1):
            submit(submitted - 1)
        await_runs(submitted - choices.randrange(5, JOBS_PER_KILL - 5))
        cray.stop("slurmctld", SIGKILL)
        kills += 1
        cray.start_controller()
    await_runs(count)
    cray.clear()

    lacking = [arguments for arguments, reservation in alps.launches
               if not reservation or reservation.batch_id != arguments.split()[2]]
    print(f"{count} jobs, {kills} kills, {len(alps.launches)} launches, {len(alps.history)} reservations,",
          len(re.findall("released ALPS reservation", cray.log())), f"releases of orphans; faults: {dict(injected)}")
    assert (lacking, alps.offences, alps.reservations) == ([], [], {})
