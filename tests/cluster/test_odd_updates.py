# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm lets a user leave a pending job's record at odds with itself. The controller must live on."""

from harness import Site

SITE = Site("NodeName=n1 Sockets=1 CoresPerSocket=4 RealMemory=8000")


def test_no_cpus_for_each_task(private):
    cluster = private(SITE)
    job = cluster.submit("--hold")
    job.update("NumCPUs=3")
    # Newer releases refuse this.
    cluster.call(f"scontrol update JobId={job.id} CPUsPerTask=0")
    cluster.reconfigure()
    cluster.run(f"scontrol release {job.id}")
    job.reaches("RUNNING")
    assert job["NumCPUs"] == "3"
