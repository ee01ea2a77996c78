# SPDX-License-Identifier: GPL-2.0-or-later
"""A history under stock, with Berth in its shadow. Each difference that would harm a job must have its row."""

import re

import pytest

import sites
from audit import read_jobs
from harness import Cluster, release
from soak import COMMON, Soak

pytestmark = [pytest.mark.berth_only, pytest.mark.soak]

HARMFUL = "only stock starts it|only stock accepts it|another bill"


class UnauditedSoak(Soak):
    """Stock's counts of what is in use do not always add up."""

    def look(self):
        self.jobs = read_jobs(self.cluster)
        self.started.update(job.id for job in self.active())


def request(random):
    """Stock 24.11 can crash on --spread-job with a total of GPUs."""
    options = sites.cons_request(random)
    return options.replace("--spread-job", "") if release() == (24, 11) and "--gpus" in options else options


def test_no_difference_is_unexplained(plugin, shim, pytestconfig):
    cluster = Cluster(sites.TREE, plugin.with_name("shadow"), shim)
    try:
        mishaps = [*COMMON, Soak.shrink]
        soak = UnauditedSoak(cluster, pytestconfig.getoption("seed"), request, mishaps, sites.small_jobs)
        for _ in range(pytestconfig.getoption("shadow_stages")):
            soak.stage()
        print(soak, *re.findall("berth: shadow: .*", cluster.log()), sep="\n")
        cluster.expect_error("gres/.*(underflow|overallocated)")  # Those accounts are stock's here.
        cluster.check()
        assert len(soak.started) > 200
        assert re.findall(f".*berth: shadow: .*: (?:{HARMFUL}): .*no row in.*", cluster.log()) == []
    finally:
        cluster.close()
