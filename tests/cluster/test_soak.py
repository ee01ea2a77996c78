# SPDX-License-Identifier: GPL-2.0-or-later
"""Each plugin through a long history. --soak-jobs, --soak-kills and --seed set it; -s shows what happened."""

import time

import pytest

import sanitizer
import sites
from harness import release
from soak import COMMON, Soak

pytestmark = [pytest.mark.berth_only, pytest.mark.soak]

# From 25.05, no job can be expanded until its nodes have booted.
CONS = [*COMMON, Soak.shrink] + [Soak.expand] * (release() < (25, 5))
# Slurm's gang scheduler survives neither a new node nor a job that is resumed on another's cores.
GANG = [mishap for mishap in CONS if mishap != Soak.resume] + [Soak.take_turns, Soak.reconfigure]
JOBS_TO_SETTLE = 40000
SMALLEST_BLOCK = 16  # Bytes: what any one xmalloc() left behind for each job would exceed.


def run(soak, config, share=1, kills=None):
    try:
        soak.run(config.getoption("soak_jobs") // share, config.getoption("soak_kills") if kills is None else kills)
    finally:
        print(soak)
    # A leak is reported only at a clean exit.
    soak.cluster.stop("slurmctld")
    assert soak.tally["survivals"] or not soak.tally["kills"]


@pytest.mark.parametrize("site, mishaps", [
    pytest.param(sites.TREE, [*CONS, Soak.change_nodes, Soak.reconfigure], id="plain"),
    pytest.param(sites.GANG, GANG, id="gang"),
])
def test_cons(private, pytestconfig, site, mishaps):
    cluster = private(site.plus("MaxNodeCount=104\nTreeWidth=65533"))
    run(Soak(cluster, pytestconfig.getoption("seed"), sites.cons_request, mishaps, sites.small_jobs), pytestconfig)


def test_memory_stays_flat(private, pytestconfig):
    """Counts the plugin's own bytes, since slurmctld's resident size creeps up under stock too."""
    jobs = pytestconfig.getoption("soak_jobs")
    if jobs < JOBS_TO_SETTLE or not sanitizer.PREFIX or release() > (22, 5):
        pytest.skip(f"needs ASan, --soak-jobs={JOBS_TO_SETTLE}, and a Slurm that leaves the index alone at its exit")

    def held_after(count):
        cluster = private(sites.TREE)
        cluster.census = True
        cluster.restart()
        Soak(cluster, pytestconfig.getoption("seed"), sites.cons_request, CONS, sites.small_jobs).run(count, kills=0)
        time.sleep(14)  # For Slurm to purge the jobs, with what the plugin has put in their records.
        cluster.stop("slurmctld")
        return sanitizer.take_census(cluster.dir)

    early, late = held_after(jobs // 5), held_after(jobs)
    print(f"the plugin holds {early} bytes after {jobs // 5} jobs, and {late} after {jobs}")
    assert 0 < early and late - early < SMALLEST_BLOCK * (jobs - jobs // 5)


@pytest.mark.parametrize("site, request_", [
    pytest.param(sites.CELLS, sites.cells_request, id="cells"),
    pytest.param(sites.BLUE_GENE, sites.blue_gene_request, id="blue_gene"),
])
def test_torus(torus, pytestconfig, site, request_):
    mishaps = [*COMMON, Soak.shrink, Soak.reconfigure]
    run(Soak(torus(site), pytestconfig.getoption("seed"), request_, mishaps), pytestconfig, share=10)


def test_alps(make_cray, pytestconfig):
    cluster, mishaps = make_cray(sites.CRAY), [*COMMON, Soak.reconfigure]
    run(Soak(cluster, pytestconfig.getoption("seed"), sites.cray_request, mishaps), pytestconfig, share=20)
