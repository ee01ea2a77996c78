# SPDX-License-Identifier: GPL-2.0-or-later
"""A cluster that runs the ALPS plugin against the emulator."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import sanitizer
from alps_emulator import Alps, Node
from harness import PATIENCE, Cluster, ClusterError, Job, Site, until

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()
FOLDER = PREFIX / "lib/berth/alps"


def nid(number):
    return f"nid{number:05}"


def cray_site(count, conf="", sizes="CPUs=4 RealMemory=8000"):
    """Nodes 1 to count. A requeued job has to wait out cred_expire."""
    nodes = "".join(f"NodeName={nid(number)} {sizes}\n" for number in range(1, count + 1))
    return Site(f"SelectType=select/berth_alps\nAuthInfo=socket=$DIR/munge.socket,cred_expire=5\n{nodes}{conf}")


class Cray(Cluster):
    """nodes are the emulator's; by default they are the site's, in order."""

    def __init__(self, site, shim, nodes=None, engine="5.1.0", cray_conf=""):
        self.alps, self.clients, self.cray_conf = None, [], cray_conf
        self.machine = nodes or {int(number): Node() for number in re.findall(r"NodeName=nid(\d+)", site.conf)}, engine
        self.has_booted = False
        super().__init__(site, FOLDER, shim)
        self.has_booted = True

    def configure(self, site=None):
        super().configure(site)
        self.alps = self.alps or Alps(self.dir, *self.machine)
        self.write("cray.conf", f"apbasil=$DIR/apbasil\napkill=$DIR/apkill\n{self.cray_conf}")
        self.write("plugstack.conf", f"required {FOLDER}/spank_berth_alps.so" if self.mirrors else "")

    @property
    def mirrors(self):
        return "select/berth_alps" in self.site.conf

    def verify_plugin(self, daemon="slurmctld"):
        library = sanitizer.twin(FOLDER) / "select_berth_alps.so"
        if not self.mirrors:
            super().verify_plugin(daemon)
        elif str(library) not in Path(f"/proc/{self.daemons[daemon].pid}/maps").read_text():
            raise ClusterError(f"{daemon} has not loaded the ALPS plugin:\n{self.log(daemon)[-3000:]}")

    def node_states(self):
        """A node may be drained as soon as it has registered."""
        return {"idle" if state == "drain" and not self.has_booted else state for state in super().node_states()}

    def interact(self, options, script="exec sleep 600"):
        """Start salloc in a session of its own, as a user's login is. Returns the job and the process."""
        name = f"salloc{len(self.clients)}"
        words = ["salloc", "-t", "60", "-J", name, *shlex.split(options), "sh", "-c", self.expand(script)]
        with (self.dir / f"{name}.log").open("w") as log:
            self.clients.append(subprocess.Popen(words, env=self.env, cwd=self.dir, stdin=subprocess.DEVNULL,
                                                 stdout=log, stderr=log, start_new_session=True))
        client = self.clients[-1]
        client.output = lambda: (client.wait(PATIENCE), self.log(name))[1]
        return Job(self, until(lambda: re.search(r"job allocation (\d+)", self.log(name)), "salloc")[1]), client

    def reservation(self, job):
        """The job's, once it is confirmed."""
        return until(lambda: (found := self.alps.of(job)) and found.session and found, f"job {job}'s reservation")

    def application(self, job):
        return until(lambda: self.reservation(job).applications[:1], f"job {job}'s aprun")[0]

    def output(self, job):
        return (self.dir / f"slurm-{job}.out").read_text()

    def why(self, question):
        return self.run(f"{PREFIX}/bin/berth why {question}")

    def node_is(self, number, state, reason=""):
        """Waits for it. The state is a pattern."""
        def matches():
            text = self.run(f"scontrol show node {nid(number)}")
            return re.search(rf"State={state}(\+NOT_RESPONDING)? ", text) and reason in text
        until(matches, f"{nid(number)} to be {state}")

    def all_released(self):
        until(lambda: not self.alps.reservations, "every reservation to go")

    def check(self):
        super().check()
        assert not self.alps.offences

    def clear(self):
        self.alps.calm()
        super().clear()
        self.all_released()

    def close(self):
        super().close()
        for client in self.clients:
            client.wait()
        if self.alps:
            self.alps.close()
