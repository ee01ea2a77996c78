# SPDX-License-Identifier: GPL-2.0-or-later
"""Soaks in which other clients ask all the while, so that calls into the plugin overlap. For `scripts/soak thread`."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import sites
from soak import COMMON, Soak
from torus import BERTH

pytestmark = [pytest.mark.berth_only, pytest.mark.soak]

# These reach select_p_select_nodeinfo_set_all() and its pack, a will-run test, and select_p_job_ready().
QUESTIONS = ["sinfo -N -O CPUsState,AllocMem", "scontrol show node", "sbatch --test-only -N2 --wrap=true",
             "sbatch --test-only -p urgent --exclusive --wrap=true", "timeout 0.2 scontrol wait_job $JOB"]
ACTIONS = [f"{BERTH} block break bgq0112 Z", f"{BERTH} block repair bgq0112 Z"]


@pytest.mark.parametrize("site, request_, actions", [
    pytest.param(sites.TREE, sites.cons_request, [], id="cons"),
    pytest.param(sites.BLUE_GENE, sites.blue_gene_request, ACTIONS, id="torus"),
    pytest.param(sites.CRAY, sites.cray_request, [], id="alps"),
])
def test_calls_that_overlap(any_plugin, pytestconfig, site, request_, actions):
    cluster, finished = any_plugin(site), threading.Event()
    soak = Soak(cluster, pytestconfig.getoption("seed"), request_, [*COMMON, Soak.reconfigure])

    def keep_asking(commands):
        answers = Counter()
        while not finished.wait(0.1):
            for command in commands:
                job = next((job.id for job in soak.active()), "1")
                answers[command] += cluster.call(command.replace("$JOB", job)).returncode in (0, 124)
        return answers

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(keep_asking, commands) for commands in [QUESTIONS] * 3 + [actions]]
        try:
            soak.run(pytestconfig.getoption("soak_jobs") // (2 if site is sites.TREE else 20), kills=0)
        finally:
            finished.set()
    answers = sum((asker.result() for asker in askers), Counter())
    print(soak, f"and {answers.total()} answers")
    cluster.stop("slurmctld")
    assert answers.keys() == {*QUESTIONS, *actions}
