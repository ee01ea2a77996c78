# SPDX-License-Identifier: GPL-2.0-or-later
"""Throw-away Slurm clusters on loopback, run by whoever runs the tests."""

from __future__ import annotations

import functools
import os
import pwd
import re
import select
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

import sanitizer

BUSY, NEVER = "busy", "never"
PATIENCE = 45  # Seconds; only ever used up by a test that fails.
PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"
USER = pwd.getpwuid(os.getuid()).pw_name

# A site's own line for one of these keys takes its place.
DEFAULTS = """
ClusterName=test
SlurmctldHost=primary(127.0.0.1)
SlurmUser=$USER
SlurmdUser=$USER
AuthInfo=socket=$DIR/munge.socket
StateSaveLocation=$DIR/state
SlurmctldPidFile=$DIR/slurmctld.pid
SlurmctldDebug=info
SlurmdSpoolDir=$DIR/spool-%n
SlurmdPidFile=$DIR/slurmd-%n.pid
SlurmdParameters=config_overrides
SlurmdTimeout=0
ReturnToService=2
MessageTimeout=30
KillWait=1
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerParameters=$EAGER
PartitionName=main Nodes=ALL Default=YES
"""
EAGER = "sched_interval=1,sched_min_interval=0,batch_sched_delay=0,bf_interval=1"

# Cloud nodes that are forever powering up take jobs, and need no slurmd.
CLOUD = """
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=60000
ResumeTimeout=60000
ResumeRate=0
PrivateData=cloud
"""
# Such nodes take no more jobs after a restart. With this line they stay powered down instead, and do.
ASLEEP = "SuspendTime=-1"


@functools.cache
def program(name):
    return shutil.which(name, path=PATH)


@functools.cache
def release():
    """The installed Slurm's, as (year, month)."""
    text = subprocess.check_output([program("slurmctld"), "-V"], text=True)
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", text).groups()))


@functools.cache
def stock_folder():
    prefix = Path(program("slurmctld")).resolve().parents[1]
    return next(path for depth in ("", "*/") for path in prefix.glob(f"lib*/{depth}slurm*/select_linear.so")).parent


def numbers(ranges):
    """'0-2,7' gives [0, 1, 2, 7]."""
    spans = re.findall(r"(\d+)(?:-(\d+))?", ranges)
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]


def hosts(hostlist):
    """'a[1-2],b1' gives ['a1', 'a2', 'b1']."""
    names = []
    for stem, ranges in re.findall(r"([\w-]+)(?:\[([\d,-]+)\])?", hostlist):
        names += [f"{stem}{number:0{len(span.split('-')[0])}}" for span in ranges.split(",")
                  for number in numbers(span)] or [stem]
    return names


def topology_conf(text):
    """Slurm 23.11 has no BlockSizes, but levels: powers of two, by which it multiplies a block's nodes."""
    def as_levels(found):
        sizes = numbers(found[1])
        return "BlockLevels=" + ",".join(str((size // sizes[0]).bit_length() - 1) for size in sizes)
    return re.sub(r"BlockSizes=(\S+)", as_levels, text) if release() < (24, 5) else text


def fields(text):
    """The Key=value pairs that scontrol prints; the first of each key."""
    return dict(reversed(re.findall(r"(?:^|\s)([\w/:]+)=(\S*)", text)))


def until(condition, what="a condition"):
    deadline, pause = time.monotonic() + PATIENCE, 0.005
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.6, 0.25)
    return result


class ClusterError(RuntimeError):
    """The cluster is unusable, as opposed to having given a wrong answer."""


@dataclass(frozen=True)
class Site:
    """A configuration. Its texts may use $DIR, and the stand-in devices $DIR/dev0 to $DIR/dev15."""

    conf: str
    gres: str = ""
    topology: str = ""
    live: bool = True  # With a slurmd for each node; otherwise cloud nodes.
    accounts: tuple[str, ...] = ()  # Commands for sacctmgr. With any, the cluster has a slurmdbd.
    files: tuple[tuple[str, str], ...] = ()  # Names and texts of other files beside slurm.conf.

    def plus(self, lines):
        return replace(self, conf=f"{self.conf}\n{lines}")


@dataclass
class Share:
    """What a job holds on one node, in scontrol's words."""

    cpu_ids: str
    memory: int
    gres: str

    @property
    def cpus(self):
        return set(numbers(self.cpu_ids))

    @property
    def gpus(self):
        return set(numbers(",".join(re.findall(r"gpu[^(]*\(IDX:([\d,-]+)", self.gres))))

    def __str__(self):
        gres = re.sub(r"[\w.:]+:0\(IDX:\),?", "", self.gres).rstrip(",")  # Types of which the job has none.
        return " ".join(filter(None, [self.cpu_ids, f"{self.memory}M", gres.replace("IDX:", "")]))


@dataclass
class Job:
    """Every property asks the controller afresh."""

    cluster: Cluster = field(repr=False)
    id: str

    def __str__(self):
        return self.id

    def __getitem__(self, key):
        return fields(self.show())[key]

    def show(self):
        return self.cluster.run(f"scontrol -d show job {self.id}")

    @property
    def state(self):
        state = self["JobState"]
        return "RUNNING" if state == "CONFIGURING" and not self.cluster.site.live else state

    @property
    def nodes(self):
        return list(self.shares)

    @property
    def shares(self):
        return self._shares(self.show())

    @property
    def holding(self):
        """Such as '6: n1[0-3 400M gpu:1(0)] n2[0-1 200M]': the CPUs billed, then CPU ids, memory and GRES."""
        text = self.show()
        return f"{fields(text)['NumCPUs']}: " + " ".join(f"{n}[{share}]" for n, share in self._shares(text).items())

    @property
    def end(self):
        return int(self["EndTime"])

    @staticmethod
    def _shares(text):
        rows = re.findall(r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)", text)
        return {node: Share(cpus, int(memory), gres) for names, cpus, memory, gres in rows for node in hosts(names)}

    def reaches(self, *states):
        until(lambda: self.state in states, f"job {self.id} to be {' or '.join(states)}")
        return self

    def waits_for(self, *reasons):
        until(lambda: self["Reason"].startswith(reasons), f"job {self.id} to wait for {' or '.join(reasons)}")
        return self

    def update(self, changes):
        def answer():
            done = self.cluster.call(f"scontrol update JobId={self.id} {changes}")
            return None if "try again" in done.stderr else done
        done = until(answer, "the job to be open to change")
        assert done.returncode == 0, f"{changes}: {done.stderr}"

    def cancel(self):
        self.cluster.run(f"scancel {self.id}")
        self.cluster.settle()

    def step(self, options):
        """The sorted output lines of a step."""
        return sorted(self.cluster.run(f"srun --jobid={self.id} {options}").splitlines())


class Cluster:
    """plugin is the folder of one of Berth's plugins, or None for stock; shim is loopback.c, compiled."""

    def __init__(self, site, plugin, shim):
        self.site, self.plugin = site, plugin
        self.daemons, self.ports, self.sockets = {}, {}, []
        self.log_checked, self.expected_errors = 0, []
        self.census = False  # For the next controller; see sanitizer.py.
        # Not pytest's tmp_path: that is too long for a socket's name.
        self.dir = Path(tempfile.mkdtemp(prefix="berth-")).resolve()
        self.shim = self.dir / "loopback.so"
        foreign = ("SLURM", "SBATCH", "SALLOC", "SRUN", "SQUEUE", "SINFO", "SCONTROL", "SCANCEL", "SACCT", "CUDA")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
        self.env.update(PATH=PATH, SLURM_CONF=str(self.dir / "slurm.conf"), SLURM_TIME_FORMAT="%s", LC_ALL="C")
        self.env["LD_PRELOAD"] = f"{os.environ.get('LD_PRELOAD', '')} {self.shim}".strip()
        try:
            shutil.copy(shim, self.shim)
            self._boot()
        except BaseException:
            self.close()
            raise

    # Daemons

    def _boot(self):
        self.dir.chmod(0o755)
        (self.dir / "state").mkdir()
        for index in range(16):
            (self.dir / f"dev{index}").symlink_to("/dev/null")
        self.write("munge.key", os.urandom(32).hex(), mode=0o600)
        self.spawn("munged", "munged -F -f --key-file=$DIR/munge.key --socket=$DIR/munge.socket "
                   "--pid-file=$DIR/munge.pid --seed-file=$DIR/munge.seed")
        self._await("munged", (self.dir / "munge.socket").exists)
        if self.site.accounts:
            self._start_accounting()
        self.configure()
        self.start_controller()
        if self.site.live:
            for name in self.nodes:
                self.start_slurmd(name)
            until(lambda: self.node_states() == {"idle"}, "the nodes to register")
        elif ASLEEP not in self.site.conf:
            self.run(f"scontrol update NodeName={','.join(self.nodes)} State=POWER_UP")
            until(lambda: self.node_states() == {"idle#"}, "the nodes to power up")

    def _start_accounting(self):
        options = "--no-defaults --datadir=$DIR/db --tmpdir=$DIR --user=$USER --innodb-log-file-size=8M"
        self.run(f"mariadb-install-db {options} --skip-test-db --skip-name-resolve")
        # Debian 13's libmariadb rejects every query on a handle that once failed to connect for want of this.
        (self.dir / "db/slurm_acct_db").mkdir()
        self.spawn("mariadbd", f"mariadbd {options} --skip-grant-tables --skip-name-resolve --socket=$DIR/db.socket "
                   f"--bind-address=127.0.0.1 --port={self.port('mariadbd')} --innodb-flush-log-at-trx-commit=0")
        self._await("mariadbd", lambda: "ready for connections" in self.log("mariadbd"))
        self.write("slurmdbd.conf", f"""
            AuthInfo=socket=$DIR/munge.socket
            DbdHost=primary
            DbdPort={self.port('slurmdbd')}
            SlurmUser=$USER
            PidFile=$DIR/slurmdbd.pid
            StorageType=accounting_storage/mysql
            StorageHost=127.0.0.1
            StoragePort={self.port('mariadbd')}
            StorageUser=$USER
        """, mode=0o600)
        self.configure()
        self.spawn("slurmdbd", "slurmdbd -D")
        self._await("slurmdbd", lambda: self._listens("slurmdbd"))
        for command in ("add cluster test", *self.site.accounts):
            self.run(f"sacctmgr -i {command}")

    def port(self, name):
        """A port of this cluster's own. Held bound, so that only a daemon told of it can listen there."""
        if name not in self.ports:
            holder = socket.socket()
            self.sockets.append(holder)
            holder.bind(("127.0.0.1", 0))
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self.ports[name] = holder.getsockname()[1]
        return self.ports[name]

    def _listens(self, name, address="127.0.0.1"):
        row = f"{int.from_bytes(socket.inet_aton(address), 'little'):08X}:{self.port(name):04X} 00000000:0000 0A"
        # Listeners come first. The thousands of closed connections after them are slow to list.
        with open("/proc/net/tcp") as table:
            next(table)
            return any(row in line for line in takewhile(lambda line: line.split()[3] == "0A", table))

    def expand(self, text):
        return text.replace("$DIR", str(self.dir)).replace("$USER", USER).replace("$EAGER", EAGER)

    def write(self, name, text, mode=0o644):
        (self.dir / name).write_text("".join(line.strip() + "\n" for line in self.expand(text).splitlines()))
        (self.dir / name).chmod(mode)

    @property
    def select_type(self):
        """The site's own, or else the one that goes with the plugin's folder."""
        own = re.search(r"SelectType=select/(\w+)", self.site.conf)
        return own[1] if own else "berth_cons_tres" if self.plugin and self.plugin.name == "named" else "cons_tres"

    def configure(self, site=None):
        """Write the configuration files, for the next start or reconfigure."""
        self.site = site or self.site
        own = [line.strip() for line in self.site.conf.splitlines() if line.strip()]
        defaults = DEFAULTS.split("\n") + ([] if self.site.live else CLOUD.split("\n"))
        defaults += [f"SlurmctldPort={self.port('slurmctld')}", f"SlurmdPort={self.port('slurmd')}"]
        defaults += [f"SelectType=select/{self.select_type}"]
        defaults += [f"PluginDir={':'.join(str(folder) for folder in (self.plugin, stock_folder()) if folder)}"]
        if self.site.accounts:
            defaults += ["AccountingStorageType=accounting_storage/slurmdbd", "AccountingStorageHost=127.0.0.1"]
            defaults += [f"AccountingStoragePort={self.port('slurmdbd')}", "AccountingStoragePass=$DIR/munge.socket"]
        given = {line.split("=")[0] for line in own}
        lines, self.nodes = [], []
        for line in [line for line in defaults if line.split("=")[0] not in given] + own:
            if not (found := re.match(r"NodeName=(\S+)(.*)", line)):
                lines.append(line)
                continue
            for name in hosts(found[1]):
                self.nodes.append(name)
                where = f"Port={self.port(name)}" if self.site.live else "State=CLOUD"
                lines.append(f"NodeName={name}{found[2]} {where}")
        self.write("slurm.conf", "\n".join(lines))
        if self.sanitized:
            text = "\n".join(lines).replace(str(self.plugin), str(sanitizer.twin(self.plugin)))
            self.write("sanitized.conf", text if "DebugFlags" in given else f"{text}\nDebugFlags=NO_CONF_HASH")
        self.write("gres.conf", self.site.gres)
        self.write("topology.conf", topology_conf(self.site.topology))
        for name, text in self.site.files:
            self.write(name, text)
        self.write("cgroup.conf", "CgroupPlugin=disabled" if release() >= (24, 5) else "CgroupPlugin=cgroup/v1")

    def spawn(self, name, command, **env):
        # The signal covers a test run that is itself killed outright.
        words = ["setpriv", "--pdeathsig", "KILL", *shlex.split(self.expand(command))]
        with (self.dir / f"{name}.log").open("a") as log:
            self.daemons[name] = subprocess.Popen(
                words, env=self.env | env, cwd=self.dir, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def stop(self, name, how=signal.SIGTERM):
        self.daemons[name].send_signal(how)
        self.daemons[name].wait(PATIENCE)
        del self.daemons[name]

    def hand_over(self):
        """Have the backup take over, at which the primary exits."""
        primary = self.daemons.pop("slurmctld")
        self.run("scontrol takeover")
        primary.wait(PATIENCE)
        self._await("backup", lambda: "Running as primary" in self.log("backup"))
        self.verify_plugin("backup")
        self.await_registration()

    def _await(self, name, ready):
        def running_and_ready():
            self._require_running(name)
            return ready()
        until(running_and_ready, f"{name} to start")

    def _require_running(self, *names):
        for name in names:
            if name in self.daemons and (status := self.daemons[name].poll()) is not None:
                raise ClusterError(f"{name} ended with status {status}:\n{self.log(name)[-3000:]}"
                                   + "\n".join(sanitizer.findings(self.dir)))

    @property
    def sanitized(self):
        return bool(sanitizer.PREFIX and self.plugin)

    def _spawn_controller(self, name, **env):
        if not self.sanitized:
            return self.spawn(name, "slurmctld -D", **env)
        env |= sanitizer.environment(self.dir, self.env["LD_PRELOAD"], self.census)
        env["SLURM_CONF"] = str(self.dir / "sanitized.conf")
        # The runtimes of GCC 12 fail on kernels that randomise many bits of an address.
        self.spawn(name, f"setarch -R env {shlex.join(map('='.join, env.items()))} slurmctld -D")

    def start_controller(self):
        self._spawn_controller("slurmctld")
        self._await("slurmctld", lambda: self._listens("slurmctld"))
        self.run("sinfo")
        self.verify_plugin()

    def start_backup(self):
        """For a site whose second SlurmctldHost is backup(127.0.0.2)."""
        (self.dir / "slurmctld.pid").unlink()  # Or it would end the primary as a stale copy of itself.
        self._spawn_controller("backup", LOOPBACK_HOST="backup", LOOPBACK_ADDRESS="127.0.0.2")
        self._await("backup", lambda: self._listens("slurmctld", "127.0.0.2"))

    def start_slurmd(self, name, options=""):
        self.spawn(name, f"slurmd -D -N {name} {options}")

    def verify_plugin(self, daemon="slurmctld"):
        """Slurm passes silently over a plugin that it dislikes, to stock."""
        maps = Path(f"/proc/{self.daemons[daemon].pid}/maps").read_text()
        library = f"select_{self.select_type}.so"
        loaded = set(re.findall(rf"(?m)(/.*/{library})", maps))
        folders = [sanitizer.twin(self.plugin) or stock_folder()]
        folders += [stock_folder()] if self.plugin and self.plugin.name.endswith("shadow") else []
        wanted = {str((folder / library).resolve()) for folder in folders}
        if loaded != wanted:
            raise ClusterError(f"{daemon} loaded {loaded}, not {wanted}:\n{self.log(daemon)[-3000:]}")

    def restart(self):
        self.stop("slurmctld")
        self.start_controller()
        self.await_registration()

    def await_registration(self):
        """Until then the controller knows nothing of a node's devices."""
        running = ",".join(name for name in self.nodes if name in self.daemons)
        if running:
            until(lambda: "SlurmdStartTime=None" not in self.run(f"scontrol show node {running}"), "registration")

    def switch(self, plugin):
        """As the manual says: the slurmds restart only if SelectType changes."""
        old_type, self.plugin = self.select_type, plugin
        self.configure()
        self.restart()
        for name in [name for name in self.nodes if name in self.daemons and self.select_type != old_type]:
            self.stop(name)
            starts = self.log(name).count("slurmd started")
            self.start_slurmd(name)
            self._await(name, lambda: self.log(name).count("slurmd started") > starts)

    def reconfigure(self, site=None):
        self.configure(site)
        # The slurmds follow later, and from 24.11 drop what they are doing to start afresh.
        starts = {name: self.log(name).count("slurmd started") for name in self.nodes if name in self.daemons}
        self.run("scontrol reconfigure")
        if release() >= (23, 11):
            until(lambda: all(self.log(name).count("slurmd started") > count for name, count in starts.items()),
                  "the slurmds to reconfigure")
        self.await_registration()
        self.verify_plugin()

    def processes(self):
        """Whatever has this cluster's copy of the shim mapped, which includes detached slurmstepds and their jobs."""
        pids = []
        for maps in Path("/proc").glob("[0-9]*/maps"):
            with suppress(OSError):
                if bytes(self.shim) in maps.read_bytes():
                    pids.append(int(maps.parent.name))
        return pids

    def close(self):
        for daemon in self.daemons.values():
            daemon.kill()
        for daemon in self.daemons.values():
            daemon.wait()
        self.daemons.clear()
        while pids := self.processes():
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        for holder in self.sockets:
            holder.close()
        shutil.rmtree(self.dir, ignore_errors=True)

    # Health

    def log(self, name="slurmctld"):
        path = self.dir / f"{name}.log"
        return path.read_text(errors="replace") if path.exists() else ""

    def expect_error(self, pattern):
        self.expected_errors.append(pattern)

    def check(self):
        """Raise if a controller has died, or if a sanitizer, Berth or Slurm's GRES accounts have complained."""
        self._require_running("slurmctld", "backup")
        if findings := sanitizer.findings(self.dir):
            raise ClusterError("the sanitizer found:\n" + "\n".join(findings))
        text = self.log()
        lines = (text[self.log_checked:] + self.log("backup")).splitlines()
        self.log_checked, expected, self.expected_errors = len(text), self.expected_errors, []
        complaint = r"berth:|gres/.*(underflow|overallocated)" if self.plugin else r"berth:"
        errors = [line for line in lines if re.search("error:|fatal:", line) and re.search(complaint, line)]
        errors = [line for line in errors if not any(re.search(pattern, line) for pattern in expected)]
        if errors:
            raise ClusterError("the controller logged:\n" + "\n".join(errors))

    def clear(self):
        """Make ready for the next test, and prove that all that was charged has been given back."""
        self.run("scancel --user=$USER")
        until(lambda: not self.run("squeue -h -a -o %i"), "every job to end")
        for name in re.findall(r"ReservationName=(\S+)", self.run("scontrol show reservation")):
            self.run(f"scontrol delete ReservationName={name}")
        usage = self.run("sinfo -h -a -N -O NodeList,CPUsState,AllocMem,GresUsed:200")
        for node, cpus, memory, *gres in map(str.split, usage.splitlines()):
            if not cpus.startswith("0/") or memory != "0" or re.search(r":[1-9]\d*\w?(,|$|\()", "".join(gres)):
                raise ClusterError(f"{node} is in use with no job left: {cpus} {memory} {gres}")

    # Commands

    def call(self, command, **env):
        """The finished command, with both of its outputs as text."""
        words = shlex.split(self.expand(command))
        deadline, pipe = time.monotonic() + PATIENCE, subprocess.PIPE
        # In a session, as a login is. A test runner that init started has none, and ALPS needs one.
        with subprocess.Popen(words, env=self.env | env, cwd=self.dir, stdin=subprocess.DEVNULL, stdout=pipe,
                              stderr=pipe, text=True, start_new_session=True) as client:
            try:
                while time.monotonic() < deadline:
                    self._require_running("slurmctld", "backup")
                    with suppress(subprocess.TimeoutExpired):
                        outputs = client.communicate(timeout=0.5)
                        return subprocess.CompletedProcess(words, client.returncode, *outputs)
            finally:
                client.kill()
        raise TimeoutError(f"no answer to: {command}")

    def run(self, command, **env):
        done = self.call(command, **env)
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout

    def attempt(self, options):
        """Ask for an allocation at once: a Job, BUSY or NEVER."""
        words = shlex.split(self.expand(f"salloc --no-shell --immediate -t 60 {options}"))
        answer = ""
        with subprocess.Popen(words, env=self.env, cwd=self.dir, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              bufsize=0, start_new_session=True) as client:
            while select.select([client.stderr], [], [], PATIENCE)[0] and (more := client.stderr.read(4096)):
                answer += more.decode()
                # On cloud nodes salloc would now wait for a boot that never ends.
                if not self.site.live and re.search(r"Granted job allocation \d+\n", answer):
                    break
            client.kill()
        if granted := re.search(r"Granted job allocation (\d+)", answer):
            return Job(self, granted[1])
        self._require_running("slurmctld", "backup")
        passing = ("are busy|temporarily|Immediate execution|not available .down|currently unavailable|topology unit"
                   "|during topology allocation|Required nodes (lack|do not fit)")
        if re.search(passing, answer):
            return BUSY
        impossible = "configuration (is )?not available|can not be satisfied|More processors"
        assert re.search(impossible, answer), f"{options}: {answer}"
        return NEVER

    def start(self, options):
        job = self.attempt(options)
        assert isinstance(job, Job), f"{options}: {job}"
        return job

    def start_all(self, *requests):
        return [self.start(options) for options in requests]

    def outcome(self, requests):
        """Start each of the requests, separated by ';', but the last: return what that holds, BUSY or NEVER."""
        *load, last = requests.split(";")
        self.start_all(*load)
        job = self.attempt(last)
        return job.holding if isinstance(job, Job) else job

    def submit(self, options, script="exec sleep 600"):
        """Queue a batch job."""
        return Job(self, self.run(f"sbatch --parsable -t 60 {options} --wrap={shlex.quote(script)}").strip())

    def forecast(self, options):
        """When a job would start, and on which nodes."""
        answer = self.call(f"sbatch --test-only -t 60 {options} --wrap=true").stderr
        found = re.search(r"to start at (\d+) .* on nodes (\S+)", answer)
        assert found, f"{options}: {answer}"
        return int(found[1]), hosts(found[2])

    def reserve(self, options, name="held"):
        """Make a reservation that begins now, and return what scontrol shows of it."""
        self.run(f"scontrol create reservation ReservationName={name} Users=$USER StartTime=now Duration=600 {options}")
        return self.run(f"scontrol -d show reservation {name}")

    def settle(self):
        until(lambda: not self.run("squeue -h -a -t CG -o %i"), "jobs to finish completing")

    def await_backfill(self):
        """Until backfill has made a round, or the last job in the queue has started."""
        def cycles():
            return int(re.search(r"Backfilling stats.*?Total cycles: *(\d+)", self.run("sdiag"), re.S)[1])
        before, last = cycles(), self.submit("--nice=10000 -o /dev/null")
        until(lambda: cycles() > before or last.state != "PENDING", "backfill")

    def node(self, name):
        return fields(self.run(f"scontrol -d show node {name}"))

    def usage(self, name):
        """A node's allocated CPUs and memory."""
        node = self.node(name)
        return int(node["CPUAlloc"]), int(node["AllocMem"])

    def node_states(self):
        return set(self.run("sinfo -h -a -o %t").split())
