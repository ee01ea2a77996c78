# SPDX-License-Identifier: GPL-2.0-or-later
"""The shadow plugin: stock decides as it would alone, and Berth's differences are logged."""

import json
import re
from contextlib import closing
from pathlib import Path

import pytest

from harness import ASLEEP, BUSY, NEVER, Cluster, Job, Site, until
from test_doctor import PREFIX, assert_faults, examine
from test_loading import exported

pytestmark = pytest.mark.berth_only

TOP = Path(__file__).parents[2]
SITE = Site("""
GresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:4
NodeName=n[3-4] Sockets=1 CoresPerSocket=6 RealMemory=8000 Features=plain
PartitionName=main Nodes=ALL Default=YES DefMemPerGPU=700
PartitionName=least Nodes=ALL LLN=YES
""", gres="NodeName=n[1-2] Name=gpu File=$DIR/dev[0-3]", live=False)
REQUESTS = ["-n1", "-n3 -c2", "--gres=gpu:1", "-N2 --gpus=3", "--mincpus=3 -n1", "--gpus=1 --cpus-per-gpu=2",
            "-N1 --exclusive", "-n4 --mem-per-cpu=900", "--gres=gpu:4", "-n40", "-N2 --overcommit -n9"]
SHORT = "-n1 -c3 --mincpus=4"  # Stock gives it three CPUs.


@pytest.fixture(scope="module")
def shadow(plugin):
    return plugin.with_name("shadow")


@pytest.fixture(scope="module")
def running(shadow, shim):
    cluster = Cluster(SITE, shadow, shim)
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(running):
    yield running
    running.clear()
    running.check()


def lines_for(cluster, job):
    return re.findall(f"berth: shadow: JobId={job}: (.*)", cluster.log())


def rows_for(cluster, job):
    return re.findall('; see "(.*)" in', "\n".join(lines_for(cluster, job)))


def history(cluster):
    """What each request gets, with the first jobs ending on the way, and what the nodes then show."""
    jobs, outcomes = [], []
    for options in REQUESTS * 2:
        job = cluster.attempt(options)
        if isinstance(job, Job):
            jobs.append(job)
            job = job.holding, re.findall(r"(?:CPUs/Task|MinMemory\w+|\w+PerTres|MinCPUsNode)=\S+", job.show())
        elif jobs:
            jobs.pop(0).cancel()
        outcomes.append(job)
    return outcomes, [(cluster.usage(node), cluster.node(node).get("GresUsed")) for node in cluster.nodes]


def test_stock_decides_as_it_would_alone(cluster, private):
    assert history(cluster) == history(private(SITE, stock=True))


def test_a_request_that_berth_cannot_read_is_a_difference(shadow, shim):
    kinds = [f"g{kind}x" for kind in range(33)]
    gres = ",".join(f"{kind}:1" for kind in kinds)
    site = Site(f"GresTypes={','.join(kinds)}\nMaxMemPerCPU=1000\nNodeName=n1 CPUs=8 RealMemory=8000 Gres={gres}")
    cluster = Cluster(site, shadow, shim)

    def is_reported():
        """Not so while the node has only just registered, since Berth may not have seen that yet."""
        job = cluster.start(f"--gres={gres}")
        job.cancel()
        return "only stock starts it" in "".join(lines_for(cluster, job))

    try:
        until(is_reported, "the difference to be logged")
        cluster.check()
    finally:
        cluster.close()


def test_exports_what_the_deciding_plugin_does(shadow, plugin):
    assert exported(shadow) == exported(plugin)


def test_another_bill_is_logged_with_the_request_both_answers_and_its_row(cluster):
    job = cluster.start(f"{SHORT} -w n3")
    assert job.holding == "3: n3[0-2 300M]"
    # Later releases work a count of nodes out.
    assert [line.replace(" --nodes=1", "") for line in lines_for(cluster, job)] == [
        "another bill: sbatch --partition=main --ntasks=1 --cpus-per-task=3 --mincpus=4 --mem-per-cpu=100 "
        "--nodelist=n3; stock: on n3, 3 CPUs, 300 MB; Berth: on n3, 4 CPUs, 400 MB; "
        'see "--mincpus, MaxCPUsPerNode" in differences.md']


def test_the_index_follows_stock_so_that_only_stock_starts_on_scattered_nodes(cluster):
    first = cluster.start("-w n[2-3] -N2 --exclusive")
    job = cluster.start("-p least -N2 --contiguous")
    assert job.nodes == ["n1", "n4"]
    [line] = lines_for(cluster, job)
    assert re.fullmatch('only stock starts it: .* --contiguous; stock: on .*; Berth: no; see "--contiguous" .*', line)
    assert cluster.attempt("-w n2") == BUSY
    first.cancel()
    assert lines_for(cluster, first) == lines_for(cluster, cluster.start("-w n2 -n8")) == []


def test_the_index_follows_a_shrink(shadow, shim):
    with closing(Cluster(SITE.plus(ASLEEP), shadow, shim)) as cluster:
        for job in cluster.start_all(*["-N2 -w n[1-2] --ntasks-per-node=4 --gres=gpu:2"] * 2):
            job.update("NodeList=n2")
        cluster.start("-w n1 -n8 --gres=gpu:4")
        assert cluster.attempt("-w n2") == BUSY
        assert re.findall("berth: shadow: .*", cluster.log()) == []


@pytest.mark.since(24, 11)
def test_the_cap_of_a_socket_counts_other_jobs_on_every_node(shadow, shim):
    site = Site("NodeName=n[1-3] Sockets=1 CoresPerSocket=8 RealMemory=8000\n"
                "PartitionName=main Nodes=ALL Default=YES MaxCPUsPerSocket=4", live=False)
    with closing(Cluster(site, shadow, shim)) as cluster:
        *_, last = cluster.start_all("-w n[2-3] -N2", "-w n3 -c2", "-N3 -c2")
        assert rows_for(cluster, last) == ["MaxCPUsPerSocket"]


@pytest.mark.since(24, 5)
def test_a_bill_on_cores_that_stock_has_lost_has_its_row(shadow, shim):
    site = Site("GresTypes=gpu\nNodeName=n[1-3] Sockets=1 CoresPerSocket=12 RealMemory=8000 Gres=gpu:1",
                gres="Name=gpu File=$DIR/dev0 Cores=0-11", live=False).plus(ASLEEP)
    with closing(Cluster(site, shadow, shim)) as cluster:
        short, wide = cluster.start_all("-w n3", "-N2 -w n[1-2] --ntasks-per-node=9")
        wide.update("NodeList=n2")
        short.cancel()
        job = cluster.start("-w n1 -c3 --gres=gpu:1 --gres-flags=enforce-binding")
        assert (job["NumCPUs"], rows_for(cluster, job)) == ("3", ["A job that has shrunk"])


SOCKETS = Site(f"""
{ASLEEP}
SelectTypeParameters=CR_Socket_Memory
GresTypes=gpu
NodeName=n[1-3] Sockets=2 CoresPerSocket=10 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:8
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
""", gres="Name=gpu File=$DIR/dev[0-3] Cores=0-9\nName=gpu File=$DIR/dev[4-7] Cores=10-19", live=False)
SPARE_SOCKET = "-N2 --ntasks-per-node=3 --gpus=8"


@pytest.mark.since(24, 11)
def test_a_socket_for_gpus_that_go_elsewhere_has_its_row(shadow, shim):
    with closing(Cluster(SOCKETS, shadow, shim)) as cluster:
        job = cluster.start(SPARE_SOCKET)
        assert (job["NumCPUs"], rows_for(cluster, job)) == ("80", ["--gpus with CR_Socket"])
        assert "; Berth: on n[1-2], 60 CPUs" in lines_for(cluster, job)[0]
        job.cancel()
        named = cluster.start(f"{SPARE_SOCKET} -w n[1-2]")
        assert (named["NumCPUs"], lines_for(cluster, named)) == ("60", [])
        named.cancel()
        assert cluster.attempt("-N3 --ntasks-per-node=4 --gpus=6 -w n[1-3]") == NEVER
        assert re.search('only Berth accepts it: .* see "--gpus with CR_Socket"', cluster.log())


@pytest.mark.since(24, 11)
@pytest.mark.parametrize("partition, shrinks_again", [("other", False), ("main", True)])
def test_a_shrink_explains_nothing_where_stock_has_its_cores(shadow, shim, partition, shrinks_again):
    with closing(Cluster(SOCKETS, shadow, shim)) as cluster:
        short, wide = cluster.start_all(f"-p {partition} -w n3", "-N3")
        wide.update("NodeList=n[2-3]")
        short.cancel()
        if shrinks_again:
            wide.update("NodeList=n3")
        cluster.forecast("-n1")
        wide.cancel()
        assert rows_for(cluster, cluster.start(SPARE_SOCKET)) == ["--gpus with CR_Socket"]


def test_a_start_that_gang_scheduling_clears_room_for_is_no_loss(shadow, shim):
    site = Site("NodeName=n1 CPUs=2 RealMemory=8000\nPreemptType=preempt/partition_prio\nPreemptMode=CANCEL,GANG\n"
                "PartitionName=low Nodes=ALL Default=YES\nPartitionName=high Nodes=ALL PriorityTier=2", live=False)
    with closing(Cluster(site, shadow, shim)) as cluster:
        _, urgent = cluster.start_all("-n2", "-p high -n2")
        assert rows_for(cluster, urgent) == ["Victims with GANG"]


def test_a_difference_is_logged_once_however_often_the_job_is_tested(cluster):
    cluster.start("-N4 --exclusive")
    job = cluster.submit("-N1 -w n1 -n1 --mem-per-cpu=5000 --mincpus=2")
    cluster.await_backfill()
    cluster.await_backfill()
    assert len([line for line in lines_for(cluster, job) if line.startswith("only stock accepts it")]) == 1


def test_stats_counts_a_difference_and_knows_that_it_has_a_row(cluster):
    def bills():
        stats = json.loads(cluster.run(f"{PREFIX}/bin/berth stats --json"))
        assert (stats["mode"], stats["shadow_off"]) == ("shadow", None)
        return stats["disagreements"]["other_bill"], stats["unexplained"]["other_bill"]
    total, unexplained = bills()
    cluster.start(f"{SHORT} -w n3")
    assert bills() == (total + 1, unexplained)


def test_a_users_text_stays_text(cluster):
    cluster.run("scontrol update NodeName=n4 AvailableFeatures=%s%n ActiveFeatures=%s%n")
    job = cluster.start(f"{SHORT} -C %s%n")
    assert " --constraint=%s%n; " in lines_for(cluster, job)[0]


def test_doctor_tells_the_modes_apart(cluster, shadow, plugin):
    assert_faults(examine(cluster))
    assert f"runs Berth in shadow mode, and stock decides: {shadow}/select_cons_tres.so" in examine(cluster).stdout
    cluster.plugin = plugin
    cluster.configure()
    try:
        assert_faults(examine(cluster), "controller: .*in shadow mode.*does not lead to the shadow.*restart slurmctld")
    finally:
        cluster.plugin = shadow
        cluster.configure()


def test_every_row_that_the_plugin_names_is_in_the_manual():
    cells = re.findall(r"(?m)^\|(?: [\d., ]+ \|)? ([^|]+)", (TOP / "doc/differences.md").read_text().replace("`", ""))
    subjects = re.findall(r'(?m)^\t{ "([^"]+)"', (TOP / "src/slurm/shadow/known.c").read_text())
    assert len(subjects) > 20
    assert [subject for subject in subjects if not any(cell.startswith(subject) for cell in cells)] == []


def test_a_fault_switches_berths_half_off_until_a_reconfigure(plugin, shim):
    folder = plugin.with_name("saboteur-shadow")
    if not folder.exists():
        pytest.skip("needs the plugin that `make check-cluster` builds")
    cluster = Cluster(Site("NodeName=n1 Sockets=1 CoresPerSocket=32 RealMemory=8000"), folder, shim)
    try:
        for count, damage in enumerate(["cores", "starve-index"], 1):
            cluster.start("-c1")
            damaged = cluster.start(f"-c1 --comment={damage}")
            assert damaged.shares["n1"].cpus
            assert len(re.findall("error: .*berth: shadow: .*comparing is off", cluster.log())) == count
            assert lines_for(cluster, cluster.start(SHORT)) == []
            cluster.reconfigure()
            assert len(lines_for(cluster, cluster.start(SHORT))) == 1
    finally:
        cluster.close()
