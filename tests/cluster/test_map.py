# SPDX-License-Identifier: GPL-2.0-or-later
"""berth map, against what Slurm itself reports and what jobs are given."""

import json
import random
import re
import shlex
import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from asking import AS_ORDINARY_USER, BERTH, needs_root, ordinary_berth
from harness import BUSY, Site, release, until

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
    "g1": [(8, 8, 0), (1000, 15000, 0), (1, 3, 0)],
    "g2": [(1, 0, 15), (16000, 0, 0), (1, 0, 3)],
    "c1": [(3, 0, 0), (3000, 5000, 0), (0, 0, 0)],
    "c2": [(0, 3, 0), (0, 8000, 0), (0, 0, 0)],
}


def chart_of(cluster, options="", berth=BERTH):
    return json.loads(cluster.run(f"{berth} map --json {options}"))


def figures(entry):
    return [tuple(entry[resource][part] for part in ("used", "free", "stranded"))
            for resource in ("cores", "memory", "gpus")]


def test_each_node_is_split_into_used_free_and_stranded(shared):
    cluster = shared(SITE)
    cluster.start_all(*LOAD)
    chart = json.loads(cluster.run(f"{BERTH} map --json"))
    assert {node["name"]: figures(node) for node in chart["nodes"]} == LOADED
    assert [(switch["name"], switch["nodes"]) for switch in chart["switches"]] == [("east", 2), ("west", 2)]
    assert figures(chart["totals"]) == [(12, 11, 15), (20000, 28000, 0), (2, 3, 3)]
    assert not chart["estimated"]
    text = cluster.run(f"{BERTH} map")
    assert re.search(r"g2 +#!{7} +1/16 .* ##!{6} +1/4", text)
    assert re.search(r"\n big +2 +3 +0 +0 +3 +0 +8\n", text)
    assert "6 of 8 GPUs are idle; 3 of those are free.\n  3 big stranded: no memory beside them (g2)" in text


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
    before = int(time.time()) - 1
    whole, part = chart_of(cluster), chart_of(cluster, "-p cpu")
    assert before <= whole["time"] <= time.time()
    assert [node["name"] for node in part["nodes"]] == ["c1", "c2"]
    assert [node["partitions"] for node in whole["nodes"]] == [["main"], ["main"], ["main", "cpu"], ["main", "cpu"]]
    assert whole["partitions"][1] == {"name": "cpu", "up": True, **part["totals"]}


@pytest.mark.parametrize("options, message", [
    ("-p 'no\033[2J'", "no partition named 'no?[2J'"),
    ("--svg $DIR/absent/map.svg", "cannot write"),
    ("-t soon", "--time takes a time"),
    ("-t ''", "--time takes a time"),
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
    cluster.start("-w n1 --exclusive=topo")
    assert [node["cores"]["reserved"] for node in chart_of(cluster)["nodes"]] == [0, 2, 0, 0]
    assert cluster.attempt("-w n2") == BUSY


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


@pytest.mark.parametrize("nodes, labels", [(300, 300), (700, 0)])
def test_the_picture_names_what_it_shows_and_nothing_overlaps(private, nodes, labels):
    cluster = private(Site(f"GresTypes=gpu\nNodeName=n[1-{nodes}] CPUs=2 RealMemory=800 Gres=gpu:2", live=False))
    cluster.start("-w n7 -c2")
    cluster.run(f"{BERTH} map --svg $DIR/map.svg")
    page = ElementTree.parse(cluster.dir / "map.svg").getroot()
    texts = [text.text for text in page.findall(".//{*}text")]
    assert "2 stranded: no cores beside them (n7)" in texts
    assert sum(bool(re.fullmatch(r"n\d+", text)) for text in texts) == labels
    assert ("n1-n300" if labels else "n601-n700") in texts
    assert len(page.findall("{*}g")) == nodes and page.findall("{*}g")[6].find("{*}rect").get("class") == "stranded"
    painted = set()
    for box in page.findall("{*}g/{*}rect"):
        left, top, width, height = (int(box.get(key)) for key in ("x", "y", "width", "height"))
        points = {(x, y) for x in range(left, left + width) for y in range(top, top + height)}
        assert left + width <= int(page.get("width")) and top + height <= int(page.get("height"))
        assert points and painted.isdisjoint(points)
        painted |= points


# The causes, against what a job with the partition's defaults is given

GPUS = Site("""
GresTypes=gpu
PrivateData=jobs,reservations
NodeName=n[1-3] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:big:2,gpu:small:2
PartitionName=main Nodes=ALL Default=YES DefaultTime=120 MaxTime=1000
""", gres="""
Name=gpu Type=big File=$DIR/dev[0-1] Cores=0-3
Name=gpu Type=small File=$DIR/dev[2-3] Cores=4-7
""")
IDLE = ("free", "planned", "reserved", "stranded", "down")


def idle_gpus(chart):
    """For each node, such as '2 big free, 1 small stranded'."""
    return {node["name"]: ", ".join(f"{kind[cause]} {kind['type']} {cause}"
                                    for kind in node["gpu_types"] for cause in IDLE if kind[cause])
            for node in chart["nodes"]}


def whys(chart, name):
    return {cause["why"] for node in chart["nodes"] if node["name"] == name for cause in node["causes"]}


def both(cause):
    return f"2 big {cause}, 2 small {cause}"


def is_given(cluster, options, user=""):
    answer = cluster.call(f"{user} salloc --no-shell --immediate {options}").stderr
    if granted := re.search(r"Granted job allocation (\d+)", answer):
        cluster.run(f"scancel {granted[1]}")
        cluster.settle()
    return bool(granted)


def proven(cluster, options="", user=""):
    """The chart, once a job has been given all the GPUs that it calls free, and none has been given one more."""
    chart = chart_of(cluster, options)
    for node in chart["nodes"]:
        causes = node["causes"]
        assert sum(cause["gpus"] for cause in causes) == sum(node["gpus"][cause] for cause in IDLE[1:])
        for kind in node["gpu_types"]:
            assert kind["used"] + sum(kind[cause] for cause in IDLE) == kind["total"]
            asking, free = f"{options} -N1 -w {node['name']} --gres=gpu:{kind['type']}", kind["free"]
            assert not free or is_given(cluster, f"{asking}:{free}", user), node
            assert kind["used"] + free == kind["total"] or not is_given(cluster, f"{asking}:{free + 1}", user), node
    return chart


def test_a_gpu_is_stranded_only_if_an_ordinary_job_cannot_have_it(shared):
    cluster = shared(GPUS)
    cluster.start_all("-w n1 -c4 --gres=gpu:big:1 --gres-flags=enforce-binding", "-w n2 -c8", "-w n3 --mem=7950")
    chart = proven(cluster)
    assert idle_gpus(chart) == {"n1": "1 big free, 2 small free", "n2": both("stranded"), "n3": both("stranded")}
    assert (whys(chart, "n2"), whys(chart, "n3")) == ({"no cores beside them"}, {"no memory beside them"})
    assert chart["totals"]["memory"]["stranded"] == 0


def test_reservations(shared):
    cluster = shared(GPUS)
    cluster.reserve("Nodes=n1", "whole")
    cluster.reserve("Nodes=n2 CoreCnt=4", "half")
    cluster.run("scontrol create reservation ReservationName=later Users=$USER StartTime=now+60minutes Duration=60 "
                "Nodes=n3")
    chart = proven(cluster)
    assert idle_gpus(chart) == {"n1": both("reserved"), "n2": both("free"), "n3": both("reserved")}
    assert [node["cores"]["reserved"] for node in chart["nodes"]] == [8, 4, 8]
    assert whys(chart, "n1").pop().startswith("for whole, until ")
    assert whys(chart, "n3").pop().startswith("for later, from ")
    cluster.start("-w n2 -c4")
    assert idle_gpus(proven(cluster, "-t 30")) == {"n1": both("reserved"), "n2": both("reserved"), "n3": both("free")}


@pytest.mark.since(24, 11)
def test_a_reservation_of_gpus(private):
    cluster = private(replace(GPUS.plus("AccountingStorageTRES=gres/gpu,gres/gpu:big"), accounts=("add account a",)))
    cluster.reserve("Nodes=n1 TRES=gres/gpu=1,cpu=2")
    chart = proven(cluster)
    assert idle_gpus(chart)["n1"] == "1 big free, 1 big reserved, 2 small free" and chart["estimated"]
    cluster.start("--reservation=held --gres=gpu:1")
    assert idle_gpus(proven(cluster))["n1"] == "1 big free, 2 small free"
    cluster.clear()
    cluster.reserve("Nodes=n1 TRES=gres/gpu:big=2,cpu=2")
    assert idle_gpus(proven(cluster))["n1"].startswith("2 big reserved, ")


def plan_wide_job(cluster):
    """It needs n1 and n2, which it can have in an hour."""
    cluster.start("-w n1 --gres=gpu:big:2")
    wide = cluster.submit("-w n[1-2] --gres=gpu:big:2")
    until(lambda: "SchedNodeList=n[1-2]" in wide.show(), "backfill's plan")
    return wide


def steady_chart(cluster, expected, options="", berth=BERTH):
    """Backfill makes its plans afresh in each cycle."""
    return until(lambda: idle_gpus(chart := chart_of(cluster, options, berth)) == expected and chart, expected)


def test_planned_gpus_go_only_to_a_job_that_ends_in_time(shared):
    cluster = shared(GPUS)
    wide = plan_wide_job(cluster)
    chart = steady_chart(cluster, {"n1": "2 small planned", "n2": both("planned"), "n3": both("free")})
    assert whys(chart, "n2").pop().startswith(f"for job {wide}, at ")
    steady_chart(cluster, {"n1": "2 small free", "n2": both("free"), "n3": both("free")}, "-t 30")
    # The scheduler comes to these in order, so it has passed over the first two when the others run.
    jobs = [cluster.submit(f"-w {node} -t {minutes} --gres=gpu:small:2")
            for node, minutes in (("n1", 120), ("n2", 120), ("n3", 120), ("n1", 30), ("n2", 30))]
    for job in jobs[2:]:
        job.reaches("RUNNING")
    assert [job.state for job in jobs[:2]] == ["PENDING", "PENDING"]


def test_a_plan_ends_with_its_job(shared):
    cluster = shared(GPUS)
    plan_wide_job(cluster).cancel()
    assert idle_gpus(proven(cluster))["n2"] == both("free")


@pytest.mark.parametrize("setting", ["SchedulerType=sched/builtin",
                                     "SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=-1"])
def test_without_backfill_the_first_job_keeps_its_partition(private, setting):
    # On 23.11 a new job passes those of equal priority, which by default are all.
    setting += "\nPriorityType=priority/basic"
    cluster = private(GPUS.plus(f"{setting}\nPartitionName=urgent Nodes=n3 PriorityTier=2"))
    cluster.start("-w n1 --gres=gpu:big:2")
    wide = cluster.submit("-N3 --gres=gpu:big:2").waits_for("Resources")
    chart = chart_of(cluster)
    assert idle_gpus(chart) == {"n1": "2 small planned", "n2": both("planned"), "n3": both("free")}
    assert whys(chart, "n2") == {f"for job {wide}, which is next"}
    assert not is_given(cluster, "-t 1 -w n2 --gres=gpu:small:1")
    cluster.submit("-p urgent --gres=gpu:small:2").reaches("RUNNING")


@needs_root
def test_closed_nodes_and_partitions(private):
    cluster = private(replace(GPUS, conf=GPUS.conf.replace("n[1-3]", "n[1-6]").replace("ALL", "n[1-2]") + """
        PartitionName=shut Nodes=n[2-4] State=DOWN
        PartitionName=staff Nodes=n4 AllowGroups=root
        PartitionName=admin Nodes=n5 RootOnly=YES"""))
    cluster.run("scontrol update NodeName=n1 State=DRAIN Reason=fan")
    chart = chart_of(cluster)
    assert idle_gpus(chart) == {f"n{number}": both(cause) for number, cause in enumerate(
        ["down", "free", "down", "reserved", "reserved", "down"], 1)}
    assert [whys(chart, f"n{number}").pop() for number in (1, 3, 4, 5, 6)] == [
        "the node is drained: fan", "partition shut is down", "for the users of partition staff",
        "partition admin is for root", "the node is in no partition"]
    for node in chart["nodes"]:
        given = [is_given(cluster, f"-p {partition} -w {node['name']} --gres=gpu:1", AS_ORDINARY_USER)
                 for partition in node["partitions"]]
        assert any(given) == bool(node["gpus"]["free"]), node
    assert set(idle_gpus(proven(cluster, "-p shut")).values()) == {both("down")}
    assert idle_gpus(proven(cluster, "-p staff")) == {"n4": both("free")}
    assert "xrrx" in "".join(re.findall(r" n\d +([.xr])", cluster.run(f"{BERTH} map")))


def test_a_node_takes_no_job_while_it_completes_one(private):
    cluster = private(replace(GPUS.plus("Epilog=$DIR/epilog"), files=(
        ("epilog", "#!/bin/sh\nwhile [ ! -e $DIR/go ]; do /bin/sleep 0.05; done"),)))
    (cluster.dir / "epilog").chmod(0o755)
    cluster.run(f"scancel {cluster.start('-w n1')}")
    assert whys(chart_of(cluster), "n1") == {"the node is still completing a job"}
    assert not is_given(cluster, "-w n1 --gres=gpu:1")
    cluster.write("go", "")
    until(lambda: idle_gpus(chart_of(cluster))["n1"] == both("free"), "the epilog to end")


@needs_root
def test_a_node_that_is_kept_for_one_user(shared):
    cluster = shared(GPUS)
    cluster.start("-w n1 --exclusive=user")
    assert idle_gpus(proven(cluster, user=AS_ORDINARY_USER))["n1"] == both("reserved")


@needs_root
def test_private_plans_and_reservations_count_but_are_not_named(shared):
    cluster = shared(GPUS)
    cluster.reserve("Nodes=n3", "secret")
    plan_wide_job(cluster)
    berth = ordinary_berth(cluster)
    # 22.05 flags only the nodes that are idle.
    expected = {"n1": "2 small planned" if release() >= (24, 11) else "2 small free",
                "n2": both("planned"), "n3": both("reserved")}
    assert steady_chart(cluster, expected, berth=berth)["estimated"]
    cluster.run("install -m 666 /dev/null $DIR/private.svg")
    shown = cluster.run(f"{berth} map --json --svg $DIR/private.svg") + cluster.run(f"{berth} map")
    shown += (cluster.dir / "private.svg").read_text()
    assert "are an estimate" in shown and not re.search(r"secret|job \d", shown)


@needs_root
def test_private_partitions(private):
    cluster = private(Site("GresTypes=gpu\nPrivateData=partitions\nNodeName=n[1-2] CPUs=2 RealMemory=800 Gres=gpu:2\n"
                           "PartitionName=secret Nodes=ALL Default=YES", gres="Name=gpu File=$DIR/dev[0-1]"))
    cluster.start("-w n1 -c2")
    berth = ordinary_berth(cluster)
    chart = chart_of(cluster, berth=berth)
    assert idle_gpus(chart) == {"n1": "2 None stranded", "n2": "2 None free"}
    assert chart["estimated"] and "secret" not in json.dumps(chart)
    assert "PrivateData hides the partitions" in cluster.call(f"{berth} map -p secret").stderr


DEFAULTS = GPUS.plus("""
PartitionName=tied Nodes=ALL DefCpuPerGPU=2 DefMemPerGPU=2500
PartitionName=capped Nodes=ALL MaxCPUsPerNode=4 DefMemPerNode=3000
PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE
PartitionName=forced Nodes=ALL OverSubscribe=FORCE:2
""")


@pytest.mark.parametrize("site, partition", [
    *[(DEFAULTS, name) for name in ("tied", "capped", "whole", "forced")],
    pytest.param(DEFAULTS.plus("SelectTypeParameters=CR_Core_Memory,ENFORCE_BINDING_GRES"), "tied",
                 marks=pytest.mark.since(24, 11)),
], ids=["tied", "capped", "whole", "forced", "bound"])
def test_random_loads_under_each_kind_of_default(shared, pytestconfig, site, partition):
    cluster, dice = shared(site), random.Random(f"{pytestconfig.getoption('seed')}{partition}")
    if dice.random() < 0.5:
        cluster.reserve(f"Nodes=n1 CoreCnt={dice.randint(1, 7)}")
    for _ in range(7):
        gres = dice.choice(["", "", "--gres=gpu:big:1", "--gres=gpu:small:1"])
        cluster.attempt(f"-p {dice.choice(['main', partition])} -w n{dice.randint(1, 3)} -c{dice.randint(1, 4)} "
                        f"--mem={dice.choice([100, 1000, 2500, 4000])} {gres}")
    assert proven(cluster, f"-p {partition}")["totals"]["gpus"]["total"] == 12
