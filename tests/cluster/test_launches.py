# SPDX-License-Identifier: GPL-2.0-or-later
"""Real srun, salloc and sbatch: an allocation is right only if its steps launch."""

import random
import re
import shlex
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from harness import Job, Site, numbers, release, until
from tables import NEW, fault, new_fault

NO_CPUS_FOR_THE_STEP = fault("stock leaves the step without CPUs", since=(24, 11), before=(25, 11))
PAIR = Site("GresTypes=gpu\nNodeName=n[1-2] CPUs=4 RealMemory=8000 Gres=gpu:2", gres="Name=gpu File=$DIR/dev[0-1]")


@NO_CPUS_FOR_THE_STEP
def test_a_range_of_nodes_gets_no_more_than_its_step_has_tasks(shared):
    nodes = shared(PAIR).run("srun -N1-2 --ntasks-per-node=1 printenv SLURM_JOB_NUM_NODES").split()
    assert nodes == (["1"] if release() < (23, 11) else ["2", "2"])


@NO_CPUS_FOR_THE_STEP
def test_gpus_bring_no_node_for_which_the_step_has_no_task(shared):
    done = shared(PAIR).call("srun --immediate=2 --gpus=4 --ntasks-per-node=1 printenv SLURM_JOB_NUM_NODES")
    # 22.05 allows no more nodes than tasks, and from 26.05 srun itself asks for no more than one.
    if (23, 11) <= release() < (26, 5):
        assert done.stdout.split() == ["2", "2"]
    else:
        assert "Unable to allocate resources" in done.stderr


def four_nodes(threads=1, near=True, conf=""):
    """Each has 8 cores and 4 GPUs."""
    node = f"Sockets=2 CoresPerSocket=4 ThreadsPerCore={threads} RealMemory=32000 Gres=gpu:4 Features=a"
    gres = "Name=gpu File=$DIR/dev[0-1] Cores=0-3\nName=gpu File=$DIR/dev[2-3] Cores=4-7"
    return Site(f"GresTypes=gpu\nNodeName=n[1-4] {node}\n{conf}", gres if near else "Name=gpu File=$DIR/dev[0-3]")


FOUR = four_nodes()
CAPPED = four_nodes(conf="MaxMemPerCPU=4000")
REPORT = "sh -c 'echo task $SLURMD_NODENAME $SLURM_JOB_ID'"


@dataclass
class Launch:
    tasks: list  # On each node, most first.
    bill: str
    unusable: bool = False  # It got an allocation in which no step could be made.


def launch(cluster, line):
    """Runs one step by srun, salloc or sbatch."""
    client = line.split()[0]
    if client == "sbatch":
        done = cluster.call(f"{line} --parsable -o out --wrap {shlex.quote(f'srun --immediate=5 {REPORT}')}")
        if done.returncode:
            return Launch([], "")
        job = Job(cluster, done.stdout.strip())
        until(lambda: job.state == "PENDING" and job["Reason"] != "None" or job.state in ("COMPLETED", "FAILED"))
        text = "" if job.state == "PENDING" else (cluster.dir / "out").read_text()
    else:
        step = "" if client == "srun" else "srun --immediate=5"
        done = cluster.call(f"{line} --immediate=2 {step} {REPORT}")
        text = done.stdout + done.stderr
    tasks = re.findall(r"(?m)^task (\S+) (\d+)", text)
    cluster.clear()
    if not tasks:
        return Launch([], "", "Unable to create step" in text)
    shown = cluster.run(f"scontrol show job {tasks[0][1]}")
    return Launch(sorted(Counter(node for node, _ in tasks).values(), reverse=True),
                  re.findall(r"(?m)^ *(?:Alloc)?TRES=(\S+)", shown)[0])


def ragged_cpus():
    """24.11 and 25.05 give CPUs for -n tasks, and the others for --ntasks-per-node on each node."""
    return [6, 6, 5] if (24, 11) <= release() < (25, 11) else [8, 8, 8]


@pytest.mark.parametrize("client", [pytest.param("srun", marks=[NEW, NO_CPUS_FOR_THE_STEP]), "salloc", "sbatch"])
def test_a_range_of_nodes_runs_tasks_on_all_of_them(shared, client):
    assert launch(shared(FOUR), f"{client} -N2-4 --ntasks-per-node=2").tasks == [2] * 4


def test_the_last_node_has_room_for_the_step(shared):
    assert sum(launch(shared(FOUR), "salloc -n12 --ntasks-per-node=8").tasks) >= 12


@fault("stock leaves the job waiting", since=(25, 11))
def test_the_last_node_has_gpus_for_the_step(shared):
    assert sum(launch(shared(FOUR), "salloc -N2 -n5 --ntasks-per-node=3 --gpus-per-task=1").tasks) >= 5


def test_a_step_can_fill_any_node(shared):
    job = shared(FOUR).start("-N3 -n17 --ntasks-per-node=8")
    assert [len(share.cpus) for share in job.shares.values()] == ragged_cpus()
    assert len(job.step(f"-N1 -n{ragged_cpus()[-1]} -w {job.nodes[-1]} hostname")) == ragged_cpus()[-1]


def cpus_of(job):
    return sorted((len(share.cpus) for share in job.shares.values()), reverse=True)


def test_spread_job(shared):
    assert cpus_of(shared(FOUR).start("-n16 --spread-job")) == ([4] * 4 if release() >= (25, 5) else [7, 7, 1, 1])


@pytest.mark.since(25, 5)
def test_spread_job_with_a_total_of_gpus(shared):
    assert cpus_of(shared(FOUR).start("-N1-3 -n3 -c2 -G4 --spread-job")) == [2, 2, 2]


@new_fault("stock leaves the job waiting")
def test_memory_over_the_cap_leaves_a_cpu_for_each_task(shared):
    job = shared(CAPPED).attempt("-N2 -n7 --mem=10G")
    assert isinstance(job, Job) and cpus_of(job) == [4, 3]


@pytest.mark.since(24, 11)
def test_memory_over_the_cap_is_billed_by_the_tasks(shared):
    assert cpus_of(shared(CAPPED).start("-N1-2 -n5 --mem=19000")) == [3, 2]


@pytest.mark.since(24, 11)
def test_memory_over_the_cap_deals_tasks_evenly(shared):
    assert cpus_of(shared(CAPPED).start("-N2 -n8 --mem=10G")) == [4, 4]


@pytest.mark.parametrize("options, change, cpus", [("-n8", "NumTasks=2", 8), ("-n1", "NumCPUs=6", 6),
                                                   ("-N1 -n1 -c2", "MinCPUsNode=6", 6)])
def test_an_update_leaves_the_cpus_that_the_script_counts_on(shared, options, change, cpus):
    if release() >= ((23, 11) if "NumTasks" in change else (24, 11)):
        pytest.skip("later releases go by the count of tasks")
    cluster = shared(FOUR)
    job = cluster.submit(f"-H {options}")
    job.update(change)
    cluster.run(f"scontrol release {job}")
    assert cpus_of(job.reaches("RUNNING")) == [cpus]


@fault("stock leaves the last node one CPU, and half the memory")
def test_memory_per_cpu_over_the_cap_reaches_every_node(shared):
    job = shared(CAPPED).start("-N2 -n2 --mem-per-cpu=6000")
    assert [share.memory for share in job.shares.values()] == [6000] * 2


def test_a_counted_feature_with_a_total_of_gpus(shared):
    assert launch(shared(FOUR), "srun -N4 -n4 -G16 -C a*2").tasks == [1] * 4


@pytest.mark.parametrize("options", ["-N1-2 -n5 -c3 --gres=gpu:1 --ntasks-per-gpu=1",
                                     "-N1 -n2 --gpus-per-task=1 --gpus-per-node=1"])
def test_tasks_that_the_gpus_cannot_serve_are_refused(shared, options):
    assert "error: Batch job submission failed" in shared(FOUR).call(f"sbatch {options} --wrap=true").stderr


@pytest.mark.since(24, 11)
def test_fewer_cpus_per_task_after_an_update(shared):
    cluster = shared(FOUR)
    job = cluster.submit("-H -n1 -c8")
    job.update("CPUsPerTask=4")
    cluster.run(f"scontrol release {job}")
    assert cpus_of(job.reaches("RUNNING")) == [4]


@fault("stock refuses the job", since=(24, 11), before=(25, 11))
def test_exclusive_nodes_put_tasks_per_node_aside(shared):
    assert launch(shared(FOUR), "srun -N1 -n4 --ntasks-per-node=3 --exclusive").tasks == [4]


def test_tasks_that_outgrow_a_socket_get_more_nodes(shared):
    assert cpus_of(shared(FOUR).start("-n4 -c4 --gres=gpu:2")) == [4] * 4


def test_enforced_binding_brings_the_cores_beside_the_gpus(shared):
    job = shared(FOUR).start("-N2 --gres=gpu:1 --gres-flags=enforce-binding")
    assert cpus_of(job) == ([1, 1] if release() < (24, 11) else [4, 4])


@pytest.mark.parametrize("options, gpus", [("-N2 -n4", [2, 2]), ("-N3 -n6", [2, 2, 2]), ("-N3 -n9", [4, 3, 2])])
def test_gpus_for_each_task_follow_tasks_that_fill_cores(shared, options, gpus):
    job = shared(four_nodes(2)).start(f"{options} --gpus-per-task=1")
    assert [len(share.gpus) for share in job.shares.values()] == gpus


@pytest.mark.skipif(release() != (23, 11), reason="other releases keep the cores beside the GPUs")
@pytest.mark.parametrize("site, options, tasks, cpus", [
    (four_nodes(2), "-N3 -c4 --gres=gpu:2", [1, 1, 1], 12),
    (four_nodes(2, False, "SelectTypeParameters=CR_CPU_Memory"), "-N2 --gpus=6", [1, 1], 2),
])
def test_enforced_binding_brings_no_spare_cpus(shared, site, options, tasks, cpus):
    launched = launch(shared(site), f"srun {options} --gres-flags=enforce-binding")
    assert launched.tasks == tasks and launched.bill.startswith(f"cpu={cpus},")


def test_enforced_binding_on_a_range_of_nodes(shared):
    job = shared(FOUR).start("-N2-4 --gres=gpu:1 --gres-flags=enforce-binding")
    assert cpus_of(job) == ([1] * 4 if release() < (24, 11) else [4] * 4)


@new_fault("stock refuses the job")
@pytest.mark.parametrize("options", ["-C a*1", "--ntasks-per-core=1"])
def test_overcommitted_tasks_have_their_gpus(shared, options):
    assert launch(shared(four_nodes(2)), f"srun -N2 -n4 -O --gpus-per-task=1 {options}").tasks == [2, 2]


@pytest.mark.since(25, 11)
def test_overcommitted_tasks_whose_cpus_were_counted_get_them(shared):
    """From 26.11, only if the tasks have GRES of their own."""
    bill = launch(shared(FOUR), "sbatch -N1-3 -n12 -c2 -O --gpus-per-node=4").bill
    assert bill.startswith("cpu=24," if release() < (26, 11) else "cpu=6,")


@pytest.mark.since(25, 5)
def test_ports_are_reserved_for_the_tasks_of_a_node(private):
    cluster = private(FOUR.plus("SlurmctldParameters=enable_stepmgr\nPrologFlags=Contain\nMpiParams=ports=21000-21099"))
    assert len(numbers(cluster.start("-N2 -n6 --ntasks-per-node=3")["ResvPorts"])) == 2 * 3 + 1


def random_line(rng):
    nodes, each = rng.choice([1, 2, 3]), rng.choice([1, 2, 3, 4])
    tasks = rng.randint(nodes, nodes * each)
    words = [rng.choice(["srun", "salloc", "sbatch"]), rng.choice([
        f"-N{nodes}", f"-n{tasks}", f"-N{nodes} -n{tasks}", f"-N{nodes}-4 -n{tasks + 3}",
        f"-N{nodes} --ntasks-per-node={each}", f"-N{nodes}-4 --ntasks-per-node={each}",
        f"-n{tasks + each} --ntasks-per-node={each}",
    ])]
    for choices in (["-c1", "-c2"], ["--mem=3000", "--mem-per-cpu=700"], ["-m block", "-m cyclic"],
                    ["--exclusive", "--spread-job", "--overcommit", "--mincpus=4", "-C a*1"],
                    ["--gres=gpu:1", "--gpus-per-node=3", "-G4", "--gpus-per-task=1",
                     "--gres=gpu:2 --gres-flags=enforce-binding"]):
        if rng.random() < 0.4:
            words.append(rng.choice(choices))
    # Stock 24.11 crashes on these.
    if release() == (24, 11) and "--spread-job" in words and words[-1] in ("-G4", "--gpus-per-task=1"):
        words.remove("--spread-job")
    return " ".join(words)


def is_like(ours, stock, line):
    """As many tasks; and from 25.11 the same bill, but for the options with a row in doc/differences.md."""
    if release() >= (25, 11) and not re.search("--mincpus|--overcommit|--spread-job.* -G", line):
        return ours == stock
    return sum(ours.tasks) == sum(stock.tasks)


@pytest.mark.parametrize("site", [FOUR, four_nodes(2, conf="SelectTypeParameters=CR_CPU_Memory"), four_nodes(2, False)],
                         ids=["cores", "cpus", "threads"])
def test_what_launches_under_stock_launches(private, pytestconfig, request, site):
    rng = random.Random(f"{pytestconfig.getoption('seed')} {request.node.callspec.id}")
    lines = [random_line(rng) for _ in range(pytestconfig.getoption("launches"))]
    clusters = private(site, stock=True), private(site)
    with ThreadPoolExecutor() as pool:
        sides = list(pool.map(lambda cluster: [launch(cluster, line) for line in lines], clusters))
    differences = [f"{line}\n  stock {stock}\n  Berth {ours}" for line, stock, ours in zip(lines, *sides)
                   if ours.unusable or stock.tasks and not is_like(ours, stock, line)]
    assert not differences, "\n".join(differences)
    assert sum(bool(stock.tasks) for stock in sides[0]) > len(lines) / 2
