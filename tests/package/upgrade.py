# SPDX-License-Identifier: GPL-2.0-or-later
"""Changes Slurm's packages under a running cluster. Only for the chroot of scripts/test-package."""

import subprocess
from pathlib import Path

from harness import BUSY, Site

SITE = Site("NodeName=n[1-2] CPUs=4 RealMemory=8000")
CONS, NAMED = Path("/usr/lib/berth/cons"), Path("/usr/lib/berth/named")


def shell(command):
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, done.stdout[-5000:]
    return done.stdout


def slurm_version():
    return shell("dpkg-query -W -f '${Version}' slurmctld")


def test_upgrades(private):
    first, cluster = slurm_version(), private(SITE)
    running, waiting = cluster.start("-N2 -n8"), cluster.submit("-N2 -n8")
    holding = running.holding

    def assert_nothing_is_lost():
        assert (running.holding, waiting.state, cluster.attempt("-n1")) == (holding, "PENDING", BUSY)

    # The plugins that are selected by name hold Slurm back, and are not removed to let it through.
    shell("apt-get -y full-upgrade")
    assert slurm_version() == first and list(NAMED.glob("*.so"))
    shell("apt-get -y --allow-remove-essential purge berth-plugins berth-alps")

    assert "From its next start slurmctld runs stock" in shell("apt-get -y upgrade")
    assert slurm_version() != first
    cluster.plugin = None  # What the restart must find loaded. slurm.conf stays as it is.
    cluster.expect_error("built for another")
    cluster.restart()
    assert_nothing_is_lost()
    assert "stands aside for stock" in cluster.call("berth doctor").stdout
    assert "built for another" in " ".join(cluster.run("berth stats").split())

    shell("berth-rebuild")
    cluster.plugin = CONS
    cluster.restart()
    assert_nothing_is_lost()
    cluster.run("berth doctor")

    # By name, Slurm and Berth change together.
    shell("cd /var/cache/berth && apt-get -y install ./berth-plugins_*.deb ./berth-alps_*.deb")
    cluster.switch(NAMED)
    shell(f"berth-rebuild {first}")
    assert slurm_version() == first
    cluster.restart()
    assert_nothing_is_lost()
    cluster.run("berth doctor")
    running.cancel()
    waiting.reaches("RUNNING")
