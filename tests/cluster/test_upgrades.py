# SPDX-License-Identifier: GPL-2.0-or-later
"""Another build of the same version of Slurm, such as a security update. scripts/test-package makes a real one."""

import json
import re
import shutil

import pytest

from harness import BUSY, Site
from torus import BERTH

pytestmark = pytest.mark.berth_only

SITE = Site("NodeName=n[1-2] CPUs=4 RealMemory=8000")


def built_for_another(binary, folder, tmp_path):
    """A copy of a plugin's folder, in which the build id of one of Slurm's files is wrong."""
    copy = shutil.copytree(folder, tmp_path / "lib/berth" / folder.name)
    for library in copy.glob("*.so"):
        text, count = re.subn(rb"[0-9a-f]{8}(?= /\S+/" + binary.encode() + rb"\n)", b"0" * 8, library.read_bytes())
        assert count == 1
        library.write_bytes(text)
    return copy


@pytest.mark.parametrize("form, binary", [("cons", "slurmctld"), ("shadow", "libslurmfull.so")])
def test_stock_takes_over_with_the_jobs_and_everything_says_so(private, plugin, tmp_path, form, binary):
    cluster = private(SITE)
    job = cluster.start("-N2 -n8")
    holding = job.holding
    cluster.plugin = built_for_another(binary, plugin.with_name(form), tmp_path)
    cluster.configure()
    cluster.plugin = None  # What the restart must find loaded. slurm.conf stays as it is.
    cluster.expect_error("built for another")
    cluster.restart()
    assert (job.holding, cluster.attempt("-n1")) == (holding, BUSY)
    assert re.search(rf"built for another \S+/{binary}, .*; stock takes over", cluster.log())
    assert re.search(rf"built for another \S+/{binary}, and stands aside", cluster.call(f"{BERTH} doctor").stdout)
    figures = json.loads(cluster.run(f"{BERTH} stats --json"))
    assert figures["mode"] == "absent" and figures["built_for_another"].endswith(binary)
    assert cluster.call("sinfo").stderr == ""


def test_controller_that_names_berth_still_starts(private, plugin, tmp_path):
    cluster = private(SITE)
    cluster.expect_error("built for another")
    cluster.switch(built_for_another("slurmctld", plugin.with_name("named"), tmp_path))
    assert "so it is loaded anyway" in cluster.log()
    assert "may misread its records" in cluster.call(f"{BERTH} doctor").stdout
    cluster.start("-N2")


def test_doctor_has_what_a_report_needs(shared):
    report = json.loads(shared(SITE).call(f"{BERTH} doctor --json").stdout)
    assert report["system"].startswith("Linux ")
    assert report["settings"]["SelectTypeParameters"] == "CR_Core_Memory"
    assert "NodeName" not in report["settings"]


@pytest.mark.since(23, 11)
def test_reconfigure_alone_switches_plugins(private, plugin):
    cluster = private(SITE, stock=True)
    job = cluster.start("-N2 -n8")
    holding = job.holding
    for cluster.plugin, mode in ((plugin, "deciding"), (None, "absent")):
        cluster.reconfigure()
        assert json.loads(cluster.run(f"{BERTH} stats --json"))["mode"] == mode
        assert (job.holding, cluster.attempt("-n1")) == (holding, BUSY)
