# SPDX-License-Identifier: GPL-2.0-or-later
"""The audit that the soaks rest on, shown made-up answers of scontrol's."""

from types import SimpleNamespace

import pytest

from audit import audit


def job(number, cpus, memory=100, gres="", partition="main", state="RUNNING", suspended="None"):
    return (f"JobId={number} JobState={state} StartTime=5 SuspendTime={suspended} Partition={partition} CoreSpec=* "
            f"Priority=0 Nodes=n1 CPU_IDs={cpus} Mem={memory} GRES={gres}")


def cluster_with(jobs, cpus=0, memory=0):
    node = f"NodeName=n1 CPUTot=4 CPUAlloc={cpus} RealMemory=1000 AllocMem={memory}"
    return SimpleNamespace(select_type="cons_tres", run=lambda words: "\n".join(jobs) if "job" in words else node)


@pytest.mark.parametrize("jobs, complaint", [
    ([job(1, "0-1"), job(2, "1-2")], "CPU 1 of n1 is given twice"),
    ([job(1, "0"), job(2, "0", partition="share")], "CPU 0 of n1 is given twice"),
    ([job(number, "0", partition="share") for number in (1, 2, 3)], "too many jobs"),
    ([job(1, "4")], "lacks a CPU"),
    ([job(1, "0", 600, state="SUSPENDED"), job(2, "0", 401)], "memory"),
    ([job(1, "0", gres="gpu:a:2(IDX:0-1)"), job(2, "1", gres="gpu:a:1(IDX:1)")], "a GPU"),
    ([job(1, "0", gres="gpu:a:1(IDX:1)"), job(2, "1", gres="shard:1(0/8,1/8)")], "a GPU"),
    ([job(1, "0", gres="shard:5(IDX:1)"), job(2, "1", gres="shard:4(IDX:1)")], "a shard"),
])
def test_what_is_given_twice_is_seen(jobs, complaint):
    with pytest.raises(AssertionError, match=complaint):
        audit(cluster_with(jobs))


@pytest.mark.parametrize("partition, complaint", [("share", "too many jobs"), ("main", "given twice")])
def test_taking_turns_excuses_no_job(partition, complaint):
    jobs = [job(number, "0", partition="share", suspended=9) for number in (1, 2)]
    cluster = cluster_with([*jobs, job(3, "0", partition=partition, suspended=9)], cpus=1, memory=300)
    assert len(audit(cluster)) == 3
    with pytest.raises(AssertionError, match=complaint):
        audit(cluster, gang=True)
