# SPDX-License-Identifier: GPL-2.0-or-later
"""What Slurm sees of the plugin: its symbols, and that every Slurm program can load it."""

import ipaddress
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import Site, stock_folder

SITE = Site("NodeName=n[1-2] Sockets=1 CoresPerSocket=4 RealMemory=8000")
IDENTITY = {"plugin_name", "plugin_type", "plugin_version", "plugin_id", "init", "fini"}


def exported(folder):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", folder / "select_cons_tres.so"], text=True)
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def test_exports_the_identity_and_entry_points(plugin):
    wanted = IDENTITY | {"select_p_job_test", "select_p_node_init", "select_p_select_nodeinfo_set_all"}
    assert wanted <= exported(plugin or stock_folder())


@pytest.mark.stock_fails("stock exports its internals")
def test_exports_nothing_else(plugin):
    assert {name for name in exported(plugin or stock_folder()) if not name.startswith("select_p_")} == IDENTITY


def test_binds_lazily_because_clients_lack_the_controllers_functions(plugin):
    library = (plugin or stock_folder()) / "select_cons_tres.so"
    assert not re.search(r"\bNOW\b|BIND_NOW", subprocess.check_output(["readelf", "-d", library], text=True))


@pytest.mark.parametrize("command", ["sinfo -N -l", "squeue", "scontrol show node", "scontrol show config", "sdiag"])
def test_clients_load_it_quietly(shared, command):
    cluster = shared(SITE)
    cluster.start("-N2")
    done = cluster.call(command)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.berth_only
def test_controller_says_that_it_is_loaded(shared):
    assert re.search("(?i)berth", shared(SITE).log().replace("/berth-", ""))


def test_daemons_listen_on_loopback_alone(shared):
    cluster = shared(SITE)
    links = {os.readlink(fd) for daemon in cluster.daemons.values()
             for fd in Path(f"/proc/{daemon.pid}/fd").iterdir() if fd.exists()}
    rows = [row.split() for name in ("tcp", "tcp6") if (table := Path("/proc/net", name)).exists()
            for row in table.read_text().splitlines()[1:]]
    bound = [row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in links]
    assert [str(ipaddress.ip_address(bytes.fromhex(address)[::-1])) for address in bound] == ["127.0.0.1"] * 3
