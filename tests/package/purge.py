# SPDX-License-Identifier: GPL-2.0-or-later
"""Purges the installed packages under a running cluster. Only for the chroot of scripts/test-package."""

from pathlib import Path

from harness import BUSY, Site

SITE = Site("NodeName=n[1-2] CPUs=4 RealMemory=8000")


def test_cluster_goes_on_under_stock_with_the_line_still_in_slurm_conf(private):
    cluster = private(SITE)
    running, waiting = cluster.start("-N2 -n8"), cluster.submit("-N2 -n8")
    holding = running.holding
    cluster.run("berth doctor")

    cluster.run("dpkg --purge " + " ".join(path.name.split("_")[0] for path in Path("/packages").glob("*.deb")))
    assert {path.name for path in Path("/usr/lib/berth").iterdir()} == {"cons", "named", "shadow", "torus", "alps"}
    assert not list(Path("/usr/lib/berth").glob("*/*.so"))
    assert running.state == "RUNNING"

    cluster.plugin = None  # What the restart must find loaded. slurm.conf stays as it is.
    cluster.restart()
    assert "/usr/lib/berth/cons:" in cluster.run("scontrol show config")
    assert (running.holding, cluster.attempt("-n1")) == (holding, BUSY)
    assert running.step("-N2 -n2 printenv SLURMD_NODENAME") == ["n1", "n2"]
    running.cancel()
    waiting.reaches("RUNNING")
