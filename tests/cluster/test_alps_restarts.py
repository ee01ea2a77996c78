# SPDX-License-Identifier: GPL-2.0-or-later
"""The ALPS plugin across restarts and takeovers, and the way back to stock."""

from dataclasses import replace
from signal import SIGKILL

import pytest

from alps_emulator import Node
from cray import cray_site, nid
from harness import until

pytestmark = pytest.mark.berth_only


def test_a_restart_keeps_ids_resumes_starts_and_requeues_the_bereft(make_cray):
    cray = make_cray(cray_site(4), nodes={1: Node(), 2: Node(), 3: Node(), 4: Node(state="ADMIN")})
    cray.node_is(4, r"IDLE\+DRAIN", "ADMINDOWN")
    cray.expect_error("vanished")
    kept, bereft = cray.submit(""), cray.submit("")
    reservation, lost = cray.reservation(kept), cray.reservation(bereft)
    gate = cray.alps.gate("RESERVE")
    starting = cray.submit("", cray.expand("$DIR/aprun true"))
    until(gate.reached.is_set)
    cray.stop("slurmctld")
    gate.opened.set()
    until(lambda: cray.alps.of(starting))
    del cray.alps.reservations[lost.id]
    cray.alps.nodes[4].state = "UP"
    cray.start_controller()
    starting.reaches("COMPLETED")
    until(lambda: "DRAIN" not in cray.node(nid(4))["State"])
    until(lambda: bereft["Restarts"] == "1")
    cray.reconfigure()
    assert kept["SystemComment"] == f"resId={reservation.id}" and cray.alps.of(kept) is reservation
    assert [each.batch_id for each in cray.alps.history].count(starting.id) == 1
    cray.clear()


def test_a_killed_controllers_apbasil_is_waited_for(make_cray):
    cray = make_cray(cray_site(1))
    job = cray.submit("--hold", cray.expand("$DIR/aprun true"))
    cray.restart()  # Saves the job.
    gate = cray.alps.gate("RESERVE")
    cray.run(f"scontrol release {job}")
    until(gate.reached.is_set)
    cray.stop("slurmctld", SIGKILL)
    heard = len(cray.alps.requests)
    cray.start_controller()
    cray.await_registration()
    cray.run(f"scontrol release {job}")
    assert len(cray.alps.requests) == heard
    gate.opened.set()
    job.reaches("COMPLETED")


def test_only_the_controller_in_charge_talks_to_alps(make_cray):
    controllers = "SlurmctldHost=primary(127.0.0.1)\nSlurmctldHost=backup(127.0.0.2)"
    cray = make_cray(cray_site(1, f"{controllers}\nSlurmctldTimeout=5"))
    job = cray.submit("")
    reservation = cray.reservation(job)
    cray.start_backup()
    until(lambda: "background mode" in cray.log("backup"))
    assert "BASIL" not in cray.log("backup")
    cray.hand_over()
    until(lambda: "speaking BASIL" in cray.log("backup"))
    assert job["SystemComment"] == f"resId={reservation.id}" and not reservation.released
    cray.run(f"scancel {job}")
    cray.all_released()


def restart_all(cray, site, plugin):
    for name in ("slurmctld", *cray.nodes):
        cray.stop(name)
    cray.plugin = plugin
    cray.configure(site)
    cray.start_controller()
    for name in cray.nodes:
        cray.start_slurmd(name)
    cray.await_registration()


def test_the_way_back_to_stock(make_cray):
    """The steps of doc/alps.md."""
    cray = make_cray(cray_site(1))
    running = cray.submit("", "until [ -e go ]; do sleep 0.1; done")
    cray.reservation(running)
    cray.run("scontrol update PartitionName=main State=DOWN")
    queued = cray.submit("", "true")
    (cray.dir / "go").touch()
    running.reaches("COMPLETED")
    cray.all_released()

    stock = replace(cray.site, conf=cray.site.conf.replace("select/berth_alps", "select/cons_tres") +
                    "\nPartitionName=main Nodes=ALL Default=YES State=DOWN")
    cray.verify_plugin = lambda: None
    restart_all(cray, stock, cray.plugin)
    del cray.verify_plugin
    restart_all(cray, stock, None)
    cray.run("scontrol update PartitionName=main State=UP")
    queued.reaches("COMPLETED")
    assert running.state == "COMPLETED" and len(cray.alps.history) == 1
