# SPDX-License-Identifier: GPL-2.0-or-later
"""Each plugin through a long history. --soak-jobs, --soak-kills and --seed set it; -s shows what happened."""

import statistics

import pytest

import sites
from harness import release
from soak import COMMON, Soak

pytestmark = [pytest.mark.berth_only, pytest.mark.soak]

# From 25.05, no job can be expanded until its nodes have booted.
CONS = [*COMMON, Soak.shrink] + [Soak.expand] * (release() < (25, 5))
JOBS_TO_SETTLE = 20000


def run(soak, config, share=1, kills=None):
    try:
        soak.run(config.getoption("soak_jobs") // share, config.getoption("soak_kills") if kills is None else kills)
    finally:
        print(soak)
    # A leak is reported only at a clean exit.
    soak.cluster.stop("slurmctld")
    assert soak.tally["survivals"] or not soak.tally["kills"]


def test_cons(private, pytestconfig):
    cluster = private(sites.TREE.plus("MaxNodeCount=104\nTreeWidth=65533"))
    mishaps = [*CONS, Soak.change_nodes, Soak.reconfigure]
    run(Soak(cluster, pytestconfig.getoption("seed"), sites.cons_request, mishaps, sites.small_jobs), pytestconfig)


def test_memory_stays_flat(private, pytestconfig):
    if pytestconfig.getoption("soak_jobs") < JOBS_TO_SETTLE:
        pytest.skip(f"needs --soak-jobs={JOBS_TO_SETTLE} or more")
    soak = Soak(private(sites.TREE), pytestconfig.getoption("seed"), sites.cons_request, CONS, sites.small_jobs)
    run(soak, pytestconfig, kills=0)
    count = len(soak.megabytes)
    fifths = [statistics.median(soak.megabytes[i * count // 5:(i + 1) * count // 5]) for i in range(5)]
    print("median megabytes in each fifth:", *(f"{size:.1f}" for size in fifths))
    assert fifths[4] < 1.1 * fifths[2]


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
