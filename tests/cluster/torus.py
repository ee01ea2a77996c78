# SPDX-License-Identifier: GPL-2.0-or-later
"""Clusters that run the torus plugin."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from harness import Cluster, ClusterError, Site

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()
FOLDER = PREFIX / "lib/berth/torus"
BERTH = PREFIX / "bin/berth"


@dataclass(frozen=True)
class TorusSite(Site):
    berth: str = ""
    bluegene: str = ""


class TorusCluster(Cluster):
    def __init__(self, site, shim):
        super().__init__(site.plus("SelectType=select/berth_torus"), FOLDER, shim)

    def configure(self, site=None):
        super().configure(site)
        for name, text in ("berth.conf", self.site.berth), ("bluegene.conf", self.site.bluegene):
            if text:
                self.write(name, text)

    def verify_plugin(self, daemon="slurmctld"):
        banner = re.search(r"SelectType\s+= (\S+)", self.run("scontrol show config"))[1]
        if banner not in self.site.conf:
            raise ClusterError(f"{daemon} runs {banner}:\n{self.log(daemon)[-3000:]}")

    def berth(self, words):
        return self.run(f"{BERTH} {words}")

    def place(self, options):
        """The name of the block that a job starts in at once, or BUSY or NEVER."""
        job = self.attempt(options)
        return job if isinstance(job, str) else block_of(job)


def block_of(job):
    return re.search(r"SystemComment=Block=(\S+)", job.show())[1]
