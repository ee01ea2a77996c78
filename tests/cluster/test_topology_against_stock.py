# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded random requests on unevenly loaded topologies, given to stock and to Berth side by side.

What stock starts, Berth starts, and what stock lets wait, Berth does not refuse. Nodes that a ring or a torus
gives are nodes that stock would take too.
"""

import random
from dataclasses import dataclass, replace

import pytest

from harness import BUSY, NEVER, Job, Site, numbers, release
from tables import NEW
from topologies import FOURS, YAML, topology_file

NODES = "GresTypes=gpu\nNodeName=n[0-15] Sockets=1 CoresPerSocket=8 RealMemory=8000 Gres=gpu:4\n"
PLAIN = Site(NODES, "Name=gpu File=$DIR/dev[0-3]", live=False)
LEAVES = "".join(f"SwitchName=leaf{i} Nodes={nodes}\n" for i, nodes in enumerate(FOURS))
HALVES = LEAVES + "SwitchName=left Switches=leaf[0-1]\nSwitchName=right Switches=leaf[2-3]\n"
BLOCKS = LEAVES.replace("SwitchName=leaf", "BlockName=block")


def classic(plugin, topology):
    return replace(PLAIN.plus(f"TopologyPlugin=topology/{plugin}"), topology=topology)


SITES = {
    "blocks": classic("block", BLOCKS + "BlockSizes=4,8,16"),
    "large_blocks": classic("block", "BlockName=a Nodes=n[0-6]\nBlockName=b Nodes=n[7-15]\nBlockSizes=6"),
    "tree": classic("tree", HALVES + "SwitchName=top Switches=left,right"),
    "two_trees": classic("tree", HALVES),
    "dragonfly": classic("tree\nTopologyParam=dragonfly", LEAVES + "SwitchName=top Switches=leaf[0-3]"),
    "rings": replace(PLAIN, files=(topology_file("rings"),)),
    "torus": replace(PLAIN, files=(topology_file("torus"),)),
}
BINDING = ["rings", "torus"]
MARKS = {"large_blocks": [pytest.mark.since(24, 5)], **dict.fromkeys(BINDING, [pytest.mark.since(26, 5), YAML])}


@dataclass
class Request:
    options: str
    sizes: list
    tasks: int
    gpus: int

    def is_met_by(self, job):
        shares = job.shares.values()
        return (len(shares) in self.sizes and sum(len(share.cpus) for share in shares) >= self.tasks
                and sum(len(share.gpus) for share in shares) >= self.gpus)


def random_request(rng, has_segments):
    nodes = rng.choice([1, 1, 2, 2, 2, 3, 4, 4, 4, 6, 8])
    form = rng.choice(["{0}", "{0}", "{0}", "{0}-{1}", "{0}-{1}", "{0},{1}"]).format(nodes, 2 * nodes)
    options = [] if nodes == 1 and rng.random() < 0.6 else [f"-N{form}"]
    widest = nodes if options == [f"-N{nodes}"] else 2 * nodes if options else 4
    tasks = rng.randint(2 * nodes if "," in form else nodes, 6 * widest) if rng.random() < 0.5 else 0
    gpus = rng.randint(2 * nodes if "," in form else nodes, 4 * widest) if rng.random() < 0.5 else 0
    gpus = min(gpus, 4 * (tasks or 16))
    options += [f"-n{tasks}"] * bool(tasks) + [f"-G{gpus}"] * bool(gpus)
    if not gpus and rng.random() < 0.3:
        options.append(f"--gpus-per-node={rng.randint(1, 3)}")
    if has_segments and release() >= (24, 5) and rng.random() < 0.5:
        options.append(f"--segment={rng.choice([size for size in (1, 2, 3, 4, 6) if nodes % size == 0])}")
        if release() >= (25, 11):
            options += [flag for flag in ("--spread-segments", "--consolidate-segments") if rng.random() < 0.2]
    if rng.random() < 0.3:
        extras = [f"-w n{rng.randrange(16)}", f"-x n{rng.randrange(16)}", "--exclusive=topo", "--exclusive",
                  "--switches=1", "--use-min-nodes"]
        if release() < (24, 5):
            extras.remove("--exclusive=topo")
        # Stock 24.11 crashes when it spreads a total of GPUs.
        options.append(rng.choice(extras + ["--spread-job"] * (not gpus or release() >= (26, 5))))
    sizes = numbers(form) if f"-N{form}" in options else list(range(1, 17))
    return Request(" ".join(options), sizes, tasks, gpus)


def random_load(rng):
    """Jobs of one node each, which every topology places alike."""
    return [f"-N1 -w n{node} -c{rng.choice([1, 2, 4, 6, 7, 8])}" + rng.choice(["", " -G1", " -G2", " -G3"])
            for node in rng.sample(range(16), rng.randint(3, 10))]


def find_fault(request, clusters, binding, refused):
    """What is wrong with Berth's answer, if anything; and whether stock has started the job.

    A request that Berth refuses and stock lets wait is added to `refused`.
    """
    stock, berth = clusters
    theirs = stock.attempt(request.options)
    started = isinstance(theirs, Job) and request.is_met_by(theirs)
    shown = theirs.holding if started else theirs
    if isinstance(theirs, Job):
        theirs.cancel()
    ours = berth.attempt(request.options)
    if not isinstance(ours, Job):
        if (theirs, ours) == (BUSY, NEVER):
            refused.append(request)
        return f"{ours}; stock {shown}" if started else None, started
    fault = None if request.is_met_by(ours) or not berth.plugin else f"too little: {ours.holding}"
    nodes = ours.nodes
    ours.cancel()
    if binding and len(nodes) > 1 and not started:
        segments = [option for option in request.options.split() if option.startswith("--segment")]
        same = stock.attempt(f"-N{len(nodes)} -w {','.join(nodes)} {' '.join(segments)}")
        if isinstance(same, Job):
            same.cancel()
        else:
            fault = f"against the topology: {[numbers(node)[0] for node in nodes]}"
    return fault, started


@NEW
@pytest.mark.parametrize("kind", [
    pytest.param(kind, marks=MARKS.get(kind, [])) for kind in SITES])
def test_what_stock_starts(private, pytestconfig, kind):
    rng = random.Random(f"{kind} {pytestconfig.getoption('seed')}")
    clusters = private(SITES[kind], stock=True), private(SITES[kind])
    faults, refused, compared = [], [], 0
    for _ in range(max(pytestconfig.getoption("odd_requests") // 60, 1)):
        load = random_load(rng)
        for cluster in clusters:
            cluster.clear()
            cluster.start_all(*load)
        for _ in range(15):
            request = random_request(rng, "blocks" in kind or kind in BINDING)
            fault, started = find_fault(request, clusters, kind in BINDING, refused)
            compared += started
            if fault:
                faults.append(f"{request.options}: {fault}\n  beside {load}")
    # Stock accepts some requests that it can never start.
    for request in refused:
        clusters[0].clear()
        if isinstance(job := clusters[0].attempt(request.options), Job) and request.is_met_by(job):
            faults.append(f"{request.options}: refused, though stock starts it on an empty cluster")
    assert not faults, "\n".join(faults)
    assert compared >= 2
