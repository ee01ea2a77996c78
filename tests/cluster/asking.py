# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the berth command against a test cluster, as the tests' own user or as an ordinary one."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

from harness import until

BERTH = Path(os.environ.get("BERTH_PREFIX", "/nonexistent"), "bin/berth").resolve()
AS_ORDINARY_USER = "setpriv --reuid=daemon --regid=daemon --clear-groups"

needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as a second user")


def ordinary_berth(cluster):
    """The command line of a copy that the ordinary user can reach."""
    shutil.copy(BERTH, cluster.dir / "berth")
    return f"{AS_ORDINARY_USER} $DIR/berth"


def await_queue_length(cluster, length):
    """Until the main scheduler has counted so many jobs, which is all that shows of hidden ones."""
    until(lambda: f"Last queue length: {length}\n" in cluster.run("sdiag").split("Backfilling")[0], "a cycle")


def await_fresh_plans(cluster):
    """Until backfill has begun and ended a cycle in a later second. berth why then takes its word for the plans."""
    since, job = int(time.time()), cluster.submit("--hold")

    def cycled():
        job.update(f"Comment={time.time()}")  # Backfill rests unless some job changes.
        stats = cluster.run("sdiag").split("Backfilling stats")[1]
        when = re.search(r"Last cycle when:.*?(\d+)\)?\n", stats)  # None before the first.
        return "WARNING" not in stats and when and int(when[1]) > since
    until(cycled, "a cycle of backfill")


def changed(options, suggestion):
    """The options, which must be written --name=value, as one of berth why's suggestions would have them."""
    gone = {word.split("=")[0] for word in suggestion["with"] + suggestion["without"]}
    return " ".join([word for word in options.split() if word.split("=")[0] not in gone] + suggestion["with"])
