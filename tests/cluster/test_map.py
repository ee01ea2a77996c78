# SPDX-License-Identifier: GPL-2.0-or-later
"""berth map, against what Slurm itself reports."""

import json
import re
import shlex
from xml.etree import ElementTree

import pytest

from asking import BERTH, needs_root, ordinary_berth
from harness import Site

pytestmark = pytest.mark.berth_only

SITE = Site("""
GresTypes=gpu,shard
PrivateData=jobs
TopologyPlugin=topology/tree
NodeName=g[1-2] Sockets=2 CoresPerSocket=8 RealMemory=16000 Gres=gpu:big:4,shard:8
NodeName=c[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 CpuSpecList=0,1
PartitionName=main Nodes=ALL Default=YES
PartitionName=cpu Nodes=c[1-2]
""", gres="""
NodeName=g[1-2] Name=gpu Type=big File=$DIR/dev[0-1] Cores=0-7
NodeName=g[1-2] Name=gpu Type=big File=$DIR/dev[2-3] Cores=8-15
NodeName=g[1-2] Name=shard Count=8
""", topology="""
SwitchName=east Nodes=g[1-2]
SwitchName=west Nodes=c[1-2]
SwitchName=top Switches=east,west
""")
LOAD = ["-w g1 -c8 --gres=gpu:1 --gres-flags=enforce-binding --mem=1000 -J secret",
        "-w g2 --gres=shard:1 --mem=16000",
        "-w c1 -c6 --mem=3000"]
# Used, free and stranded, of cores, memory and GPUs.
LOADED = {
    "g1": [(8, 8, 0), (1000, 15000, 0), (1, 2, 1)],
    "g2": [(1, 0, 15), (16000, 0, 0), (1, 0, 3)],
    "c1": [(3, 0, 0), (3000, 0, 5000), (0, 0, 0)],
    "c2": [(0, 3, 0), (0, 8000, 0), (0, 0, 0)],
}


def figures(entry):
    return [tuple(entry[resource][part] for part in ("used", "free", "stranded"))
            for resource in ("cores", "memory", "gpus")]


def test_each_node_is_split_into_used_free_and_stranded(shared):
    cluster = shared(SITE)
    cluster.start_all(*LOAD)
    chart = json.loads(cluster.run(f"{BERTH} map --json"))
    assert {node["name"]: figures(node) for node in chart["nodes"]} == LOADED
    assert [(switch["name"], switch["nodes"]) for switch in chart["switches"]] == [("east", 2), ("west", 2)]
    assert figures(chart["totals"]) == [(12, 11, 15), (20000, 23000, 5000), (2, 2, 4)]
    assert not chart["estimated"]
    assert re.search(r"g1 +####\.{4} +8/16 .* ##\.{4}!! +1/4", cluster.run(f"{BERTH} map"))


@needs_root
def test_an_ordinary_user_sees_the_same_sums_and_no_job(shared):
    cluster = shared(SITE)
    cluster.start_all(*LOAD)
    text = cluster.run(f"{ordinary_berth(cluster)} map --json")
    assert {node["name"]: figures(node) for node in json.loads(text)["nodes"]} == LOADED
    assert json.loads(text)["estimated"] and "secret" not in text


def test_the_plugin_loads_quietly_in_a_client_of_libslurm(shared):
    assert not shared(SITE).call(f"{BERTH} map").stderr


def test_one_partition(shared):
    cluster = shared(SITE)
    assert [node["name"] for node in json.loads(cluster.run(f"{BERTH} map -p cpu --json"))["nodes"]] == ["c1", "c2"]


@pytest.mark.parametrize("options, message", [
    ("-p 'no\033[2J'", "no partition named 'no?[2J'"),
    ("--svg $DIR/absent/map.svg", "cannot write"),
    ("cpu", "a partition goes after -p"),
    ("--colour", "'--colour' is unknown"),
])
def test_bad_input_is_named(shared, options, message):
    done = shared(SITE).call(f"{BERTH} map {options}")
    assert done.returncode != 0 and message in done.stderr and not done.stdout


@pytest.mark.since(24, 11)
def test_blocks_group_nodes_as_switches_do(private):
    cluster = private(Site("TopologyPlugin=topology/block\nNodeName=n[1-4] CPUs=2 RealMemory=1000", live=False,
                           topology="BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n[3-4]\nBlockSizes=2,4"))
    assert [node["switch"] for node in json.loads(cluster.run(f"{BERTH} map --json"))["nodes"]] == [
        "b1", "b1", "b2", "b2"]


def test_a_large_cluster_and_odd_text(private):
    cluster = private(Site("NodeName=n[1-120] CPUs=10 RealMemory=8000", live=False))
    comment = "</title><script>&\033[31m\u009bé"
    cluster.start_all("-w n1 -c10 --mem=8000", "-w n2 -c5", "-w n3 --mem=8000")
    cluster.run(f"scontrol update NodeName=n4 State=DRAIN Reason=broken Comment={shlex.quote(comment)}")
    cluster.run(f"scontrol update NodeName=n5 Comment={shlex.quote(comment)}")
    safe = "</title><script>&?[31m??é"

    done = cluster.call(f"{BERTH} map")
    assert (done.returncode, done.stderr) == (0, "")  # Having no switches is no error.
    lines = done.stdout.splitlines()
    assert "#5Cx...." in lines[1] and len(lines) < 15 and max(map(len, lines)) <= 80
    assert safe in cluster.run(f"{BERTH} map --long")
    drained = json.loads(cluster.run(f"{BERTH} map --json --svg $DIR/map.svg"))["nodes"][3]
    assert (drained["comment"], drained["cores"]["down"]) == (safe, 10)
    picture = ElementTree.parse(cluster.dir / "map.svg")
    assert not picture.findall(".//{*}script")
    assert sum(safe in title.text for title in picture.findall(".//{*}title")) == 2
