# SPDX-License-Identifier: GPL-2.0-or-later
"""berth doctor, against real controllers and the mistakes that admins make."""

import json
import os
import pwd
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from harness import Site, release, stock_folder
from saving import each_saving

pytestmark = pytest.mark.berth_only

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()
CONS, NAMED, SHADOW = (PREFIX / "lib/berth" / name for name in ("cons", "named", "shadow"))
SITE = Site("NodeName=n[1-2] CPUs=4 RealMemory=8000", live=False)


def faults_in(done):
    """Each fault as 'check: text; fix'."""
    report = json.loads(done.stdout)
    faults = [finding for finding in report["findings"] if finding["verdict"] == "fault"]
    assert (done.returncode, report["faults"]) == (1 if faults else 0, len(faults))
    assert all(fault["fix"] for fault in faults)
    return ["{check}: {text}; {fix}".format(**fault) for fault in faults]


def assert_faults(done, *patterns):
    faults = faults_in(done)
    assert len(faults) == len(patterns) and all(map(re.search, patterns, faults)), faults


def examine(cluster):
    return cluster.call(f"{PREFIX}/bin/berth doctor --json")


@pytest.fixture
def on_a_node(tmp_path):
    """Runs doctor on a host that is no controller."""
    def run(conf, **beside):
        (tmp_path / "slurm.conf").write_text(f"SlurmctldHost=elsewhere\nSelectType=select/cons_tres\n{conf}\n")
        for name, text in beside.items():
            (tmp_path / f"{name}.conf").write_text(text)
        return subprocess.run([PREFIX / "bin/berth", "doctor", tmp_path / "slurm.conf", "--json"],
                              capture_output=True, text=True)
    return run


def test_a_healthy_controller(shared):
    cluster = shared(SITE)
    text = cluster.run(f"{PREFIX}/bin/berth doctor")
    assert f"slurmctld (pid {cluster.daemons['slurmctld'].pid}) runs Berth: {CONS}/select_cons_tres.so" in text
    assert text.endswith("0 faults.\n")


def test_the_way_from_stock_follows_its_fixes(private):
    cluster = private(SITE, stock=True)
    line = re.escape(f"set PluginDir={SHADOW}:{stock_folder()} ") + ".*cons in the place of shadow"
    assert_faults(examine(cluster), line, "controller: .*which is not Berth")
    cluster.plugin = SHADOW
    cluster.configure()
    assert_faults(examine(cluster), "controller: .*which is not Berth.*restart slurmctld")
    cluster.restart()
    assert_faults(examine(cluster))
    cluster.stop("slurmctld")
    assert_faults(examine(cluster), "slurmctld is not running")


def test_a_stale_plugin_that_slurm_passed_over(private, tmp_path):
    version = subprocess.check_output([PREFIX / "bin/berth", "--version"], text=True).split()[-1]
    year, month, micro = map(int, re.findall(r"\d+", version)[:3])
    built, other = (struct.pack("=I", year << 16 | month << 8 | number) for number in (micro, micro + 1))
    (tmp_path / "select_cons_tres.so").write_bytes((CONS / "select_cons_tres.so").read_bytes().replace(built, other))
    cluster = private(SITE.plus(f"PluginDir={tmp_path}:{stock_folder()}"), stock=True)
    assert_faults(examine(cluster), rf"version: .*built for Slurm \S+\.{micro + 1}, but Slurm is \S+\.{micro} ",
                  "controller: .*which is not Berth")


def test_a_plugin_removed_under_the_controller(private, tmp_path):
    folder = shutil.copytree(CONS, tmp_path / "lib/berth/cons")
    cluster = private(SITE, stock=True)
    cluster.switch(folder)
    (folder / "select_cons_tres.so").unlink()
    assert_faults(examine(cluster), "has no readable select_cons_tres.so", "since replaced or removed")


@pytest.mark.skipif(os.getuid() != 0, reason="needs a second user")
def test_an_ordinary_user_is_not_told_that_all_is_well(shared):
    cluster = shared(SITE)
    berth = shutil.copy(PREFIX / "bin/berth", cluster.dir)
    done = cluster.call(f"setpriv --reuid={pwd.getpwnam('daemon').pw_uid} {berth} doctor --json")
    assert "run berth doctor as root" in faults_in(done)[-1]


def test_a_node_needs_only_the_empty_folder(on_a_node, tmp_path):
    folder = tmp_path / "lib/berth/cons"
    assert_faults(on_a_node(f"PluginDir={folder}/:{stock_folder()}"), f"mkdir -p '{folder}'")
    folder.mkdir(parents=True)
    assert_faults(on_a_node(f"PluginDir={folder}/:{stock_folder()}"))


def test_old_releases_need_a_named_plugin_on_every_host(on_a_node, tmp_path):
    folder = tmp_path / "lib/berth/named"
    folder.mkdir(parents=True)
    done = on_a_node(f"SelectType=select/berth_cons_tres\nPluginDir={folder}:{stock_folder()}")
    assert_faults(done, *["has no readable select_berth_cons_tres.so"] * (release() < (25, 5)))


@pytest.mark.parametrize("conf, fault", [
    ("", "not set.*set PluginDir={shadow}:{stock} "),
    ("PluginDir={stock}:/tmp:{cons}", "must come before.*set PluginDir={cons}:{stock}:/tmp "),
    ("PluginDir={cons}", "Slurm's own plugins.*set PluginDir={cons}:{stock} "),
    ("PluginDir={cons}:{cons}:{stock}", "more than one.*set PluginDir={cons}:{stock} "),
    ("PluginDir={cons}:{stock} SelectType=select/berth_cons_tres", "set PluginDir={named}:{stock} "),
    ("PluginDir={cons}:{stock} SelectType=select/linear", "select/linear, which Berth does not provide; drain"),
    ("PluginDir={cons}:{stock} SelectType=select/cons_res", "; set SelectType=select/cons_tres"),
    ("PluginDir {cons}", "slurm.conf:3: expected Key=Value"),
    ("Include gone.conf", "slurm.conf:3: cannot include"),
])
def test_a_wrong_slurm_conf(on_a_node, conf, fault):
    folders = {"cons": CONS, "named": NAMED, "shadow": SHADOW, "stock": stock_folder()}
    assert_faults(on_a_node(conf.format(**folders)), fault.format(**folders))


@pytest.mark.parametrize("beside, fault", [
    ({"berth": "# first\nTorus 4x4\n"}, "berth.conf:2: expected Key=Value"),
    ({"berth": "\n\nTours=pod"}, "berth.conf:3: unknown key Tours"),
    ({"berth": "Torus=pod Dims=2xtwo Kind=ring Nodes=n[1-4]"}, "berth.conf:1: Dims=2xtwo"),
    ({"gres": 'Name="gpu\n'}, "gres.conf:1: the quote"),
])
def test_a_wrong_file_beside_it(on_a_node, beside, fault):
    assert_faults(on_a_node(f"PluginDir={CONS}:{stock_folder()}", **beside), fault)


@each_saving
def test_an_included_file_however_it_was_saved(on_a_node, tmp_path, save):
    (tmp_path / "more").write_bytes(save(f"PLUGINDIR={CONS}:{stock_folder()}\nselecttype=select/linear\n"))
    assert_faults(on_a_node("include more"), "select/linear, which Berth does not provide")


def test_odd_text_is_still_json(on_a_node, tmp_path):
    (tmp_path / "more").write_bytes(b"SelectType=select/\033[2J\xe9")
    assert_faults(on_a_node(f"PluginDir={CONS}:{stock_folder()}\nInclude more"), r"select/\?\[2J\?, which")


def test_includes_that_multiply_are_given_up(on_a_node):
    levels = {f"level{i}": f"Include level{i + 1}.conf\n" * 10 for i in range(12)}
    assert_faults(on_a_node("Include level0.conf", **levels, level12=""), "more than 10000 files are included")


def test_no_slurm_conf():
    done = subprocess.run([PREFIX / "bin/berth", "doctor", "--json"], env={"SLURM_CONF": "/nonexistent"},
                          capture_output=True, text=True)
    assert_faults(done, "/nonexistent: No such file.*name the file")
