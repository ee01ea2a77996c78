# SPDX-License-Identifier: GPL-2.0-or-later
"""Puts the clusters of tests/cluster under stopwatch.c, and lets them be large."""

import ctypes
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cluster"))

import harness  # noqa: E402

DIALS = "now", "ever", "when", "begin", "commit", "end", "report", "init", "reconfigure"
harness.PATIENCE = int(os.environ.get("BERTH_PATIENCE", 3600))


class Timed:
    """To be mixed into a Cluster of cloud nodes."""

    stopwatch = None

    def configure(self, site=None):
        """Leaves ranges of nodes as they are, since every command reads the file."""
        site, node_line = site or self.site, r"NodeName=(\S+).*"
        super().configure(replace(site, conf=re.sub(node_line, "", site.conf)))
        self.site, self.nodes = site, re.findall(node_line, site.conf)
        with (self.dir / "slurm.conf").open("a") as conf:
            conf.writelines(f"{line[0]} State=CLOUD\n" for line in re.finditer(node_line, site.conf))

    def spawn(self, name, command, **env):
        if name == "slurmctld":
            (self.dir / "sums").write_bytes(bytes(16 * len(DIALS)))
            env |= {"STOPWATCH": str(self.dir / "sums"), "STOPWATCH_PLUGIN": f"/select_{self.select_type}.so",
                    "LD_PRELOAD": f"{self.env['LD_PRELOAD']} {self.stopwatch}"}
        super().spawn(name, command, **env)

    def sums(self):
        """Each dial's calls and nanoseconds since the controller started."""
        return dict(zip(DIALS, struct.iter_unpack("QQ", (self.dir / "sums").read_bytes())))

    def controller_seconds(self):
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.daemons["slurmctld"].pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    def peak_megabytes(self):
        status = Path(f"/proc/{self.daemons['slurmctld'].pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@contextmanager
def instruments():
    """Builds the stopwatch, and gives the shim that a Cluster needs."""
    with tempfile.TemporaryDirectory() as folder:
        shim, Timed.stopwatch = Path(folder, "loopback.so"), Path(folder, "stopwatch.so")
        for library, source in (shim, HERE.parent / "cluster/loopback.c"), (Timed.stopwatch, HERE / "stopwatch.c"):
            subprocess.run(["cc", "-w", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
        yield shim
