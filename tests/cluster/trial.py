# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs berth try, and watches its processes."""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()
PLUGIN = "lib/berth/cons/select_cons_tres.so"
PATIENCE = 600
UNHURRIED = "--time=1000000"  # So that no figure depends on the machine. A later --time overrides it.


class Trial:
    """One run of berth try, in a folder of its own that holds `files`."""

    def __init__(self, files, *arguments, prefix=PREFIX, env=None, **options):
        self.dir = Path(tempfile.mkdtemp(prefix="try-", dir="/tmp"))
        self.dir.chmod(0o755)
        self.tmp = self.dir / "tmp"
        self.tmp.mkdir()
        self.tmp.chmod(0o777)
        for name, content in files.items():
            path = self.dir / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.replace("$DIR", str(self.dir)).encode())
            path.chmod(0o755)
        if callable(prefix):
            prefix = prefix(self.dir)
        self.prefix = prefix
        self.process = subprocess.Popen(
            [prefix / "bin/berth", "try", UNHURRIED, *arguments], cwd=self.dir, text=True, start_new_session=True,
            env={**os.environ, "TMPDIR": str(self.tmp), **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        self.out = self.err = None

    def finish(self):
        if self.out is None:
            self.out, self.err = self.process.communicate(timeout=PATIENCE)
        return self.process.returncode

    def text(self):
        assert self.finish() == 0, self.err
        return self.out

    def report(self):
        return json.loads(self.text())

    def processes(self):
        """The /proc folders of the live processes in its session."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                state, _, _, session = (folder / "stat").read_text().rpartition(")")[2].split()[:4]
                if int(session) == self.process.pid and state != "Z":
                    found.append(folder)
        return found

    def wait_for(self, progress):
        assert any(progress in line for line in self.process.stderr), f"it ended before {progress}"

    def controller(self):
        while self.process.poll() is None:
            for folder in self.processes():
                with suppress(OSError):
                    if (folder / "comm").read_text() == "slurmctld\n" and tcp_sockets([folder]):
                        return folder
            time.sleep(0.02)
        pytest.fail("no controller was seen")

    def leftovers(self):
        return self.processes() + list(self.tmp.iterdir())

    def close(self):
        self.process.terminate()
        self.finish()
        shutil.rmtree(self.dir)


def tcp_sockets(processes):
    """The local and remote addresses of these processes' sockets, in /proc/net's spelling."""
    inodes = set()
    for folder in processes:
        with suppress(OSError):
            for descriptor in (folder / "fd").iterdir():
                with suppress(OSError):
                    inodes.update(re.findall(r"socket:\[(\d+)", os.readlink(descriptor)))
    tables = [path for path in map(Path, ["/proc/net/tcp", "/proc/net/tcp6"]) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return {(row[1].split(":")[0], row[2].split(":")[0]) for row in rows if row[9] in inodes}


def copy_of_berth(folder):
    prefix = folder / "my apps"
    shutil.copytree(PREFIX / "bin", prefix / "bin")
    shutil.copytree(PREFIX / "lib/berth", prefix / "lib/berth")
    return prefix


def ordinary_user():
    user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
