# SPDX-License-Identifier: GPL-2.0-or-later
"""berth layout, against real srun."""

import json
import random
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from asking import BERTH
from harness import Site, release
from saving import each_refusal, each_saving

pytestmark = pytest.mark.berth_only

CPUS = {"n1": 4, "n2": 4, "n3": 2, "n4": 6, "n5": 1, "n6": 3}
NODES = "\n".join(f"NodeName={name} CPUs={cpus} RealMemory=4000" for name, cpus in CPUS.items())
SITES = {"": Site(NODES), "--pack-nodes": Site(f"{NODES}\nSelectTypeParameters=CR_Core_Memory,CR_Pack_Nodes")}
DISTRIBUTIONS = ["block", "cyclic", "block,Pack", "block,NoPack", "cyclic,Pack", "*:block", "cyclic:fcyclic:block",
                 "plane=1", "plane=2", "plane=3", "plane=5", None]
REPORT = "sh -c 'echo $SLURM_PROCID $SLURMD_NODENAME'"


def drawn(text):
    return {node["name"]: node["tasks"] for node in json.loads(text)["nodes"] if node["tasks"]}


def launched(cluster, job, options, **env):
    """None if srun finds too few CPUs for its own layout."""
    layout = {}
    done = cluster.call(f"srun --jobid={job} --overlap --mem=1 {options} {REPORT}", **env)
    if "More processors requested" in done.stderr:
        return None
    assert done.returncode == 0, f"{options}: {done.stderr}"
    for task, node in sorted((int(task), node) for task, node in map(str.split, done.stdout.splitlines())):
        layout.setdefault(node, []).append(task)
    return layout


def random_step(dice, cpus):
    """Options that srun and berth layout share."""
    # From 24.11, a step whose task is wider than one of its nodes waits for ever.
    width = min(dice.choice([1, 1, 2, 2, 3]), min(cpus) if release() >= (24, 11) else 3)
    room = sum(count // width for count in cpus)
    overcommit = dice.random() < 0.25 or room < len(cpus)
    tasks = dice.randint(len(cpus), room + 6 * overcommit)
    options = [f"-n{tasks}", f"-c{width}"] + ["-O"] * overcommit
    if distribution := dice.choice(DISTRIBUTIONS):
        options.append(f"-m '{distribution}'")
    # 22.05 ignores any other cap.
    cap = dice.randint(1, 4) if release() >= (24, 11) else tasks // len(cpus)
    if dice.random() < 0.5 and sum(min(cap, count // width) for count in cpus) >= tasks:
        options.append(f"--ntasks-per-node={cap}")
    return " ".join(options)


@pytest.mark.parametrize("setting, names", [
    *(("", names) for names in ("n1,n2,n3", "n3,n4", "n1,n4,n6", "n2,n3,n4,n6", "n1,n4,n5", "n4,n5,n6")),
    *(("--pack-nodes", names) for names in ("n1,n2,n4", "n3,n4,n5,n6")),
])
def test_seeded_steps_run_where_they_are_drawn(shared, setting, names):
    cluster = shared(SITES[setting])
    cpus = [CPUS[name] for name in names.split(",")]
    job = cluster.start(f"-w {names} --exclusive")
    dice = random.Random(names)
    steps = [random_step(dice, cpus) for _ in range(40)]

    def both(options):
        allocation = f"--nodes {names} --cpus {','.join(map(str, cpus))} {setting}"
        ours = drawn(cluster.run(f"{BERTH} layout {allocation} {options} --json"))
        return options, ours, launched(cluster, job, f"-N{len(cpus)} {options}")

    with ThreadPoolExecutor(4) as pool:
        results = [result for result in pool.map(both, steps) if result[2]]
    assert len(results) >= 0.75 * len(steps)
    differences = [f"{step}: {ours}, but srun gave {theirs}" for step, ours, theirs in results if ours != theirs]
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("seed", range(6))
def test_arbitrary_steps_run_where_they_are_drawn(shared, seed):
    cluster = shared(SITES[""])
    job = cluster.start(f"-N{len(CPUS)} --exclusive")
    hosts = random.Random(seed).sample([name for name, cpus in CPUS.items() for _ in range(cpus)], 7)
    allocation = "--nodes 'n[1-6]' --cpus '4(x2),2,6,1,3' --json"
    listed = f"-n7 -m arbitrary -w {','.join(hosts)}"
    assert drawn(cluster.run(f"{BERTH} layout {allocation} {listed}")) == launched(cluster, job, listed)

    cluster.write("hosts", "# note\nn4*2\nn[1-2]\n" + "\n".join(host for host in hosts if host in ("n3", "n6")))
    env = {"SLURM_HOSTFILE": str(cluster.dir / "hosts")}
    options = "-m arbitrary" if seed % 2 else ""
    assert drawn(cluster.run(f"{BERTH} layout {allocation} {options}", **env)) == launched(cluster, job, options, **env)


def alone(options):
    """With no cluster, and no slurm.conf."""
    return subprocess.run([BERTH, "layout", *shlex.split(options)], env={"SLURM_CONF": "/nonexistent"},
                          capture_output=True, text=True)


def test_the_two_forms_of_output():
    options = "--nodes n[1-3] --cpus 4,4,2 -n 7"
    assert json.loads(alone(f"{options} --json").stdout) == {"nodes": [
        {"name": "n1", "tasks": [0, 1, 2]}, {"name": "n2", "tasks": [3, 4]}, {"name": "n3", "tasks": [5, 6]}]}
    assert alone(f"{options} -m block,Pack").stdout.split("\n") == [
        "node  tasks  ranks", "n1        4  0-3", "n2        2  4 5", "n3        1  6", ""]


@pytest.mark.parametrize("options, message", [
    ("--cpus 4", "--nodes names no host"),
    ("--nodes n[1-3]", "--cpus is missing"),
    ("--nodes n[1-3] --cpus 4,4", "2 counts for 3 nodes"),
    ("--nodes n[1-3] --cpus 4,0,4", "--cpus takes a number from 1"),
    ("--nodes n[1-3] --cpus 4(x3", "not '4(x3'"),
    ("--nodes n[3-1] --cpus 4", "not a list of hosts"),
    ("--nodes n[1-3 --cpus 4", "not a list of hosts"),
    ("--nodes n\033[1] --cpus 4", "'n?[1]' is not a list of hosts"),
    ("--nodes a[1-60000]b[1-60000] --cpus 4", "more than 1048576 nodes"),
    ("--nodes a[18446744073709551615]b[1-2] --cpus 4", "--nodes has a number that is too large"),
    ("--nodes n1,n1 --cpus 4", "names a node twice"),
    ("--nodes n1 --cpus 4 -n 99999999999", "-n takes a number from 1 to 16777216"),
    ("--nodes n1 --cpus 4 -n 4 --ntasks-per-node 3", "do not fit"),
    ("--nodes n1 --cpus 4 -m plane", "plane=4"),
    ("--nodes n1 -m arbitrary -w n1,n2", "n2, which is not among --nodes"),
    ("--nodes n1 -m arbitrary -n 2", "one host for each of 2 tasks"),
    ("-m arbitrary -w /nonexistent/hosts", "cannot read /nonexistent/hosts"),
])
def test_bad_input_is_named(options, message):
    done = alone(options)
    assert done.returncode != 0 and message in done.stderr and not done.stdout


HOSTS = "n1\nn[1-2]*2\n"


@each_saving
def test_a_host_file_however_it_was_saved(tmp_path, save):
    (tmp_path / "hosts").write_bytes(save(HOSTS))
    assert drawn(alone(f"-m arbitrary -w {tmp_path}/hosts --json").stdout) == {"n1": [0, 1, 2], "n2": [3, 4]}


@each_refusal
def test_a_host_file_that_cannot_be_read(tmp_path, save, cause):
    (tmp_path / "hosts").write_bytes(save(HOSTS))
    done = alone(f"-m arbitrary -w {tmp_path}/hosts")
    assert done.returncode == 1 and f"hosts{cause}" in done.stderr
