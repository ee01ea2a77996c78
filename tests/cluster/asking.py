# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the berth command against a test cluster, as the tests' own user or as an ordinary one."""

import os
import shutil
from pathlib import Path

import pytest

BERTH = Path(os.environ.get("BERTH_PREFIX", "/nonexistent"), "bin/berth").resolve()
AS_ORDINARY_USER = "setpriv --reuid=daemon --regid=daemon --clear-groups"

needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as a second user")


def ordinary_berth(cluster):
    """The command line of a copy that the ordinary user can reach."""
    shutil.copy(BERTH, cluster.dir / "berth")
    return f"{AS_ORDINARY_USER} $DIR/berth"
