# SPDX-License-Identifier: GPL-2.0-or-later
"""An index that has gone wrong is noticed, logged and made anew before anything is given twice. See saboteur.c."""

import json
import time

import pytest

from audit import audit
from harness import BUSY, Cluster, Site, until
from torus import BERTH

pytestmark = pytest.mark.berth_only

SITE = Site("""
GresTypes=gpu
NodeName=n1 Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2
NodeName=n2 Sockets=1 CoresPerSocket=4 RealMemory=8000 Gres=gpu:2 Weight=2
""", gres="Name=gpu File=$DIR/dev[0-1]", live=False)
CORES, MEMORY, GPUS = "-c2 --mem=100", "--mem=3000", "--gres=gpu:1 --mem=100"


@pytest.fixture
def cluster(plugin, shim, request):
    folder = plugin.with_name("saboteur")
    if not folder.exists():
        pytest.skip("needs the plugin that `make check-cluster` builds")
    cluster = Cluster(getattr(request, "param", SITE), folder, shim)
    yield cluster
    cluster.close()


@pytest.mark.parametrize("damage, options", [
    ("cores", CORES), ("memory", MEMORY), ("gres", GPUS), ("job", CORES), ("job", MEMORY), ("record", CORES),
    ("views", CORES), ("views", MEMORY), ("views", GPUS), ("drift", CORES),
])
def test_job_goes_elsewhere_and_the_index_is_mended(cluster, damage, options):
    first = cluster.start("-w n1 -c3 --mem=6000 --gres=gpu:2")
    started = int(time.time())  # Jobs are compared with their records once a second.
    until(lambda: time.time() > started + 1)
    assert cluster.start(f"{options} --comment={damage}").nodes == ["n2"]
    assert cluster.log().count("reloading it") == 1
    figures = json.loads(cluster.run(f"{BERTH} stats --json"))
    assert figures["failed_checks"] == 1 and figures["index_rebuilds"] >= 1
    assert cluster.attempt(f"{options} -w n1") == BUSY
    audit(cluster)
    first.cancel()
    assert cluster.outcome("-c4 --mem=8000 --gres=gpu:2") == "4: n1[0-3 8000M gpu:2(0-1)]"
    cluster.expect_error("reloading it")
    cluster.clear()
    cluster.check()


def test_a_job_that_has_gone_does_not_keep_its_node(cluster):
    cluster.start("-w n1 -c1 --mem=100")
    assert cluster.start("-w n1 -c3 --mem=100 --comment=ghost").holding == "3: n1[1-3 100M]"
    assert cluster.log().count("reloading it") == 1


@pytest.mark.parametrize("shortage", ["starve", "starve-index"])
def test_job_waits_while_memory_is_short(cluster, shortage):
    job = cluster.submit(f"-N2 --comment={shortage}").waits_for("Resources")
    assert "berth: no memory" in cluster.log()
    job.update("Comment=none")
    assert job.reaches("RUNNING").nodes == ["n1", "n2"]


# Without backfill, the first question that has memory again is a start.
@pytest.mark.parametrize("cluster", [SITE.plus("SchedulerParameters=bf_interval=-1,$EAGER")], indirect=True, ids=[""])
def test_jobs_change_and_end_while_there_is_no_index(cluster):
    ending, staying = cluster.start_all("-w n1 -c2 --gres=gpu:1", "-w n1 -c2 --gres=gpu:1")
    job = cluster.submit("-w n1 -c2 --gres=gpu:1 --comment=starve-index").waits_for("Resources")
    ending.cancel()
    staying.update("TimeLimit=5")
    assert cluster.run("sinfo -h -n n1 -o %N").split() == ["n1"]
    job.update("Comment=none")
    assert not job.reaches("RUNNING").shares["n1"].gpus & staying.shares["n1"].gpus
    audit(cluster)
