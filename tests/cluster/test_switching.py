# SPDX-License-Identifier: GPL-2.0-or-later
"""From stock to Berth and back, in both forms, under a mixed load: nothing is lost or counted twice."""

import time

import pytest

from harness import BUSY, Site, fields, until

pytestmark = pytest.mark.berth_only

SITE = Site("""
GresTypes=gpu
NodeName=n[1-5] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:2
""", gres="Name=gpu File=$DIR/dev[0-1]")

# Just more than the load leaves free, and exactly what it leaves.
TOO_MUCH = ["-w n1 -N1 -n5", "-w n1 --mem=5001", "-w n1 --gres=gpu:2", "-w n2 -N1 -n3", "-w n2 --gres=gpu:1",
            "-w n3 --mem=3001", "-w n4", "-w n5 -N1 -n5", "--reservation=cores -N1 -n3"]
THE_REST = ["-w n1 -n4 --mem=5000 --gres=gpu:1", "-w n2 -n2 --mem=4000", "-w n3 -n8 --mem=3000",
            "--reservation=nodes -n8", "-w n5 -n4", "--reservation=cores -n2"]


class Load:
    def __init__(self, cluster):
        self.cluster = cluster
        cluster.reserve("Nodes=n4", name="nodes")
        cluster.reserve("Nodes=n5 CoreCnt=2", name="cores")
        self.wide, self.narrow, self.suspended, self.reserved = cluster.start_all(
            "-w n[1-2] -N2 --ntasks-per-node=4 --mem=3000 --gres=gpu:1", "-w n2 -n2 --mem=1000 --gres=gpu:1",
            "-w n3 -n8 --mem=5000", "--reservation=cores -n2")
        cluster.run(f"scontrol suspend {self.suspended}")
        # Held but for the switches: a job that waits keeps later ones from starting at once.
        self.pending = cluster.submit("--hold -w n2 -n8 --gres=gpu:2")

    def picture(self):
        cluster = self.cluster
        jobs = [(job.state, job.holding) for job in (self.wide, self.narrow, self.suspended, self.reserved)]
        nodes = [(cluster.usage(node), cluster.node(node)["GresUsed"]) for node in cluster.nodes]
        held = [fields(cluster.run(f"scontrol show reservation {name}")) for name in ("nodes", "cores")]
        reservations = [[shown[key] for key in ("State", "Nodes", "CoreCnt", "TRES", "EndTime")] for shown in held]
        return jobs, nodes, reservations, self.pending.state

    def assert_exactly_the_rest_is_free(self):
        cluster = self.cluster
        assert {options: cluster.attempt(options) for options in TOO_MUCH} == dict.fromkeys(TOO_MUCH, BUSY)
        rest = cluster.start_all(*THE_REST)
        assert rest[0].shares["n1"].cpus | self.wide.shares["n1"].cpus == set(range(8))
        assert rest[0].shares["n1"].gpus | self.wide.shares["n1"].gpus == {0, 1}
        for job in rest:
            job.cancel()
        assert self.wide.step("-N2 -n2 printenv SLURMD_NODENAME") == ["n1", "n2"]

    def finish(self):
        self.cluster.run(f"scontrol resume {self.suspended}")
        assert self.cluster.usage("n3") == (8, 5000)
        self.wide.cancel()
        self.narrow.cancel()
        assert self.pending.reaches("RUNNING").shares["n2"].gpus == {0, 1}
        self.cluster.clear()
        assert self.cluster.start("-N5 --exclusive --mem=0 --gres=gpu:2")["NumCPUs"] == "40"


def switch(load, plugin):
    """The pending job is a candidate for both schedulers while the controller starts."""
    cluster, before = load.cluster, load.picture()
    cluster.run(f"scontrol release {load.pending}")
    cluster.check()
    cluster.switch(plugin)
    switched = time.time()
    until(lambda: int(load.pending["LastSchedEval"]) > switched or load.pending.state != "PENDING", "a scheduler")
    assert load.picture() == before


@pytest.fixture(params=["cons", "named"])
def form(request, plugin):
    return plugin.with_name(request.param)


def there_and_back(load, *plugins):
    for plugin in plugins:
        load.cluster.run(f"scontrol hold {load.pending}")
        load.assert_exactly_the_rest_is_free()
        switch(load, plugin)
    load.finish()


def test_jobs_of_stocks_go_to_berth_and_back(private, form):
    there_and_back(Load(private(SITE, stock=True)), form, None)


def test_jobs_of_berths_go_to_stock_and_back(private, form):
    cluster = private(SITE, stock=True)
    cluster.switch(form)
    there_and_back(Load(cluster), None, form)


def test_jobs_go_from_stock_through_shadow_to_berth(private, plugin):
    there_and_back(Load(private(SITE, stock=True)), plugin.with_name("shadow"), plugin)
