# SPDX-License-Identifier: GPL-2.0-or-later
"""A stand-in for Cray's ALPS: apbasil, apkill and aprun, with state and with faults on demand.

The three programs are one shell script that passes its input to a thread of the test, as the real ones
pass theirs to apsched. So a request can take effect after its sender has died.
"""

from __future__ import annotations

import os
import pwd
import signal
import socketserver
import threading
import time
import xml.etree.ElementTree as ET
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness import numbers

CLIENT = r"""#!/bin/bash
exec 9<>/dev/tcp/127.0.0.1/PORT
[[ $0 == */apbasil ]] && input=$(cat)
printf '%s\0' "${0##*/}" $$ "$*" "$input" >&9
read -r status <&9
cat <&9
exit "$status"
"""
PROTOCOLS = {"1.0.0": 0, "1.2.0": 1, "3.1.0": 1, "4.0.0": 2, "5.1.0": 3, "6.2.0": 4}
LAST_ID = 4095


class Refusal(Exception):
    def __init__(self, message, source="BACKEND", kind="PERMANENT"):
        super().__init__(message)
        self.source, self.kind = source, kind


@dataclass
class Node:
    cores: int = 4
    threads: int = 1
    memory: int = 8000
    gpus: int = 0
    gpus_down: int = 0
    state: str = "UP"
    role: str = "BATCH"
    architecture: str = "XT"


@dataclass
class Application:
    apid: int
    stubborn: bool = False  # Only KILL ends it.
    ended: threading.Event = field(default_factory=threading.Event)


@dataclass
class Reservation:
    id: int
    batch_id: str
    nids: list[int]
    user: str = "root"
    account: str | None = None
    shapes: list[dict] = field(default_factory=list)
    made: float = field(default_factory=time.monotonic)
    session: int | None = None
    released: bool = False
    switched_out: bool = False
    switching: str | None = None  # IN or OUT, from when that is accepted until it is done.
    applications: list[Application] = field(default_factory=list)


class Gate:
    """A fault that holds a request until the test opens it. ALPS acts on it then, whether or not its sender lives."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()


class Alps:
    """nodes are by nid, in ALPS's order. A fault is a Gate, seconds of delay, or one of FAULTS."""

    FAULTS = ("transient", "permanent", "hang", "cut", "lost", "garbage", "other nodes")

    def __init__(self, folder, nodes, engine="5.1.0"):
        self.folder, self.nodes, self.engine = folder, nodes, engine
        self.lock = threading.RLock()
        self.reservations, self.history = {}, []
        self.requests = []  # (method, the reservation's id or None), as ALPS acted on them
        self.callers = set()  # (method, the program that ran apbasil)
        self.signals = []  # (signal, apid, time)
        self.launches = []  # (aprun's arguments, its Reservation or None if it was refused)
        self.offences = []  # What a correct client never causes.
        self.faults = defaultdict(list)  # By method, each for one request.
        self.choose_fault = lambda method: None  # For the other requests.
        self.reuse_ids, self.hold_claims, self.confirm_within = False, False, 300
        self.slow_switches = False  # While it is set, a SWITCH is accepted and does not finish.
        self.refuse_repeats = False  # Of a SWITCH that has been carried out.
        self.last_id, self.last_apid, self.gates = 0, 1000, []
        self._serve()

    def _serve(self):
        alps = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                data = b""
                with suppress(OSError):
                    while data.count(b"\0") < 4 and (more := self.request.recv(65536)):
                        data += more
                    if data.count(b"\0") == 4:
                        program, pid, arguments, text, _ = data.decode().split("\0")
                        status, output = getattr(alps, f"_{program}")(int(pid), arguments, text)
                        self.request.sendall(f"{status}\n{output}".encode())

        class Server(socketserver.ThreadingTCPServer):
            daemon_threads, request_queue_size = True, 128

        self.server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()
        for name in ("apbasil", "apkill", "aprun"):
            (self.folder / name).write_text(CLIENT.replace("PORT", str(self.server.server_address[1])))
            (self.folder / name).chmod(0o755)

    def close(self):
        self.calm()
        for reservation in self.history:
            for application in reservation.applications:
                application.ended.set()
        self.server.shutdown()
        self.server.server_close()

    # For tests

    def gate(self, method=None):
        """Hold the next request of this method. With none, the gate is for choose_fault to give."""
        self.gates.append(Gate())
        if method:
            self.faults[method].append(self.gates[-1])
        return self.gates[-1]

    def calm(self):
        """End all faults."""
        self.faults.clear()
        self.choose_fault = lambda method: None
        while self.gates:
            self.gates.pop().opened.set()
        with self.lock:
            self.hold_claims = self.slow_switches = self.refuse_repeats = False
            self._tidy()

    def of(self, job):
        """The job's reservation, or None."""
        with self.lock:
            return next((each for each in self.reservations.values() if each.batch_id == str(job)), None)

    def methods(self, reservation):
        return [method for method, target in self.requests if target is reservation]

    def add(self, batch_id, nids, **rest):
        with self.lock:
            start = 0 if self.reuse_ids else self.last_id
            self.last_id = next(number for step in range(LAST_ID)
                                if (number := (start + step) % LAST_ID + 1) not in self.reservations)
            reservation = self.reservations[self.last_id] = Reservation(self.last_id, batch_id, nids, **rest)
            self.history.append(reservation)
            return reservation

    def launch(self, reservation, stubborn=False):
        with self.lock:
            self.last_apid += 1
            reservation.applications.append(Application(self.last_apid, stubborn))
            return reservation.applications[-1]

    # The programs

    def _aprun(self, pid, arguments, _):
        """Lasts until it is killed if its first word is sleep or stubborn, even if aprun itself dies."""
        session = os.getsid(pid)
        with self.lock:
            reservation = next((each for each in self.reservations.values()
                                if each.session == session and not each.released), None)
            self.launches.append((arguments, reservation))
            if not reservation:
                return 1, "apsched: no confirmed reservation for this session\n"
            if not arguments.startswith(("sleep", "stubborn")):
                return 0, f"ran in {reservation.id}\n"
            application = self.launch(reservation, arguments.startswith("stubborn"))
        application.ended.wait()
        return 1, "killed\n"

    def _apkill(self, _, arguments, __):
        option, apid = map(int, arguments.split())
        with self.lock:
            for reservation in self.reservations.values():
                for application in reservation.applications:
                    if application.apid != apid:
                        continue
                    self.signals.append((signal.Signals(-option), apid, time.monotonic()))
                    if -option == signal.SIGKILL or (-option in (signal.SIGTERM, signal.SIGINT) and
                                                     not application.stubborn):
                        application.ended.set()
                        reservation.applications.remove(application)
                        self._tidy()
                        return 0, ""
                    return 0, ""
        return 1, "apkill: no such application\n"

    def _apbasil(self, pid, arguments, text):
        try:
            request = ET.fromstring(text)
        except ET.ParseError as error:
            self.offences.append(f"{error}: {text}")
            return 1, self._failure("", "UNDEFINED", Refusal(str(error), "PARSER"))
        protocol, method = request.get("protocol", ""), request.get("method", "UNDEFINED")
        name = request.get("type", "") if method == "QUERY" else method
        with suppress(OSError):
            parent = Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[1]
            self.callers.add((name, Path(f"/proc/{parent}/comm").read_text().strip()))
        with self.lock:
            fault = self.faults[name].pop(0) if self.faults[name] else self.choose_fault(name)
        if fault == "hang":
            self.gate().opened.wait()
            return 1, ""
        if isinstance(fault, Gate):
            fault.reached.set()
            fault.opened.wait()
        if isinstance(fault, float):
            time.sleep(fault)
        try:
            if fault in ("transient", "permanent"):
                raise Refusal(f"apsched is in a {fault} mood", kind=fault.upper())
            with self.lock:
                self._tidy()
                answer = self._answer(name, request, arguments)
        except Refusal as refusal:
            if refusal.source == "SYNTAX":
                self.offences.append(f"{refusal}: {text}")
            return 1, self._failure(protocol, method, refusal)
        if fault == "other nodes":
            answer = answer.replace('node_id="', 'node_id="9')
        reply = self._response(protocol, f'method="{method}" status="SUCCESS"', answer)
        return 0, {"cut": reply[:len(reply) // 2], "lost": "", "garbage": "Segmentation fault\n"}.get(fault, reply)

    @staticmethod
    def _response(protocol, attributes, body):
        return (f'<?xml version="1.0"?>\n<BasilResponse protocol="{protocol}">\n'
                f'<ResponseData {attributes}>\n{body}\n</ResponseData>\n</BasilResponse>\n')

    def _failure(self, protocol, method, refusal):
        message = ET.Element("Message", severity="ERROR")
        message.text = f"ALPS error: {refusal}"
        attributes = f'method="{method}" status="FAILURE" error_class="{refusal.kind}" error_source="{refusal.source}"'
        return self._response(protocol, attributes, ET.tostring(message, encoding="unicode"))

    # BASIL

    def _tidy(self):
        for each in list(self.reservations.values()):
            if each.switching and not self.slow_switches:
                each.switched_out, each.switching = each.switching == "OUT", None
            expired = each.session is None and time.monotonic() - each.made > self.confirm_within
            if (expired or each.released) and not self._claims(each):
                del self.reservations[each.id]

    def _claims(self, reservation):
        return len(reservation.applications) + self.hold_claims

    @staticmethod
    def _check(element, required, optional=""):
        """Attributes that the protocol in use lacks are as wrong as missing ones."""
        given, needed = set(element.attrib), set(required.split())
        if wrong := (needed - given) | (given - needed - set(optional.split())):
            raise Refusal(f"{element.tag} has or lacks {sorted(wrong)}", "SYNTAX")

    def _answer(self, name, request, arguments):
        minors = {f"1.{minor}": minor for minor in range(PROTOCOLS[self.engine] + 1)}
        handler = getattr(self, f"_answer_{name.lower()}", None)
        if arguments or request.tag != "BasilRequest" or request.get("protocol") not in minors or not handler:
            raise Refusal("unknown protocol or method", "SYNTAX")
        return handler(request, minors[request.get("protocol")])

    def _answer_engine(self, request, _):
        self._check(request, "protocol method type")
        offered = ",".join(f"1.{minor}" for minor in range(PROTOCOLS[self.engine], -1, -1))
        support = f' basil_support="{offered}"' if self.engine > "1.3" else ""
        return f'<Engine name="ALPS" version="{self.engine}"{support}/>'

    def _node(self, nid, node, minor):
        holder = self._holder(nid)
        held = f'<ProcessorAllocation reservation_id="{holder.id}"/>' if holder else ""
        count = node.threads if minor >= 3 else node.cores * node.threads
        inside = "".join(f'<Processor ordinal="{n}">{held}</Processor>' for n in range(count))
        inside = f"<ProcessorArray>{inside}</ProcessorArray>"
        if minor >= 3:
            units = "".join(f'<ComputeUnit ordinal="{n}">{inside}</ComputeUnit>' for n in range(node.cores))
            inside = f"<ComputeUnitArray>{units}</ComputeUnitArray>"
        inside += f'<MemoryArray><Memory type="OS" page_size_kb="4" page_count="{node.memory * 256}"/></MemoryArray>'
        if minor >= 1:
            inside = f'<SegmentArray><Segment ordinal="0">{inside}<LabelArray/></Segment></SegmentArray>'
        if minor >= 3:
            inside = f'<SocketArray><Socket ordinal="0">{inside}</Socket></SocketArray>'
        if minor >= 2 and node.gpus:
            states = ["DOWN"] * node.gpus_down + ["UP"] * (node.gpus - node.gpus_down)
            gpus = "".join(f'<Accelerator ordinal="{n}" type="GPU" state="{each}"/>'
                           for n, each in enumerate(states))
            inside += f"<AcceleratorArray>{gpus}</AcceleratorArray>"
        return (f'<Node node_id="{nid}" name="c0-0c0s{nid // 4}n{nid % 4}" architecture="{node.architecture}" '
                f'role="{node.role}" state="{node.state}">{inside}</Node>\n')

    @staticmethod
    def _listing(reservation, minor):
        element = ET.Element("Reservation", reservation_id=str(reservation.id), user_name=reservation.user,
                             account_name=reservation.account or "DEFAULT")
        if minor >= 1:
            element.set("batch_id", reservation.batch_id)
            array = ET.SubElement(element, "ApplicationArray")
            ET.SubElement(array, "Application", application_id=str(reservation.id), time_stamp="0")
            for application in reservation.applications:
                ET.SubElement(array, "Application", application_id=str(application.apid), time_stamp="1358437232")
        return ET.tostring(element, encoding="unicode")

    def _answer_inventory(self, request, minor):
        self._check(request, "protocol method type")
        self.requests.append(("INVENTORY", None))
        nodes = "".join(self._node(nid, node, minor) for nid, node in self.nodes.items())
        listed = "".join(self._listing(each, minor) for each in self.reservations.values())
        return f"<Inventory><NodeArray>\n{nodes}</NodeArray><ReservationArray>{listed}</ReservationArray></Inventory>"

    def _holder(self, nid):
        return next((each for each in self.reservations.values()
                     if nid in each.nids and (each.switching or not each.switched_out)), None)

    def _place(self, param, minor):
        """The nodes that one ReserveParam takes, and its numbers."""
        self._check(param, "architecture width", "depth nppn" + " nppcu" * (minor >= 3))
        order = ["MemoryParamArray", "NodeParamArray"] + ["AccelParamArray"] * (minor >= 2)
        lists = param.findall("NodeParamArray/NodeParam")
        if len(lists) != 1 or [child.tag for child in param] != [tag for tag in order if param.find(tag) is not None]:
            raise Refusal("ReserveParam has the wrong children", "SYNTAX")
        shape = {key: int(value) for key, value in param.items() if key != "architecture"}
        shape |= {"size_mb": int(memory.get("size_mb")) for memory in param.iter("MemoryParam")}
        shape |= {"gpu_mb": int(gpu.get("memory_mb", 0)) for gpu in param.iter("AccelParam")}
        if min(shape["width"], shape.get("depth", 1), shape.get("size_mb", 1)) < 1:
            raise Refusal("a number is out of range", "SYNTAX")
        nids, left = [], shape["width"]
        for nid in numbers(lists[0].text):
            if not (node := self.nodes.get(nid)) or node.role != "BATCH" or node.architecture != "XT":
                raise Refusal(f"node {nid} is no batch node")
            if (holder := self._holder(nid)) and holder.switching:
                self.offences.append(f"node {nid} was asked for while job {holder.batch_id} was being switched")
            if node.state != "UP" or holder:
                raise Refusal(f"node {nid} is not available", kind="TRANSIENT")
            room = node.cores * (shape.get("nppcu") or node.threads) // shape.get("depth", 1)
            tasks = shape.get("nppn") or room
            lacks_gpu = "gpu_mb" in shape and node.gpus == node.gpus_down
            if tasks > room or tasks * shape.get("size_mb", 0) > node.memory or lacks_gpu:
                raise Refusal(f"claim exceeds the resources of node {nid}")
            nids += [nid] * (left > 0)
            left -= tasks
        if left > 0:
            raise Refusal("the width exceeds the nodes given")
        return nids, shape

    def _answer_reserve(self, request, minor):
        self._check(request, "protocol method")
        if (array := request.find("ReserveParamArray")) is None or not len(array):
            raise Refusal("nothing to reserve", "SYNTAX")
        self._check(array, "user_name" + " batch_id" * (minor >= 1), "account_name")
        try:
            pwd.getpwnam(array.get("user_name"))
        except KeyError:
            raise Refusal("unknown user") from None
        if minor >= 1 and self.of(array.get("batch_id")):
            self.offences.append(f"job {array.get('batch_id')} asked for a second reservation")
        placed = [self._place(param, minor) for param in array]
        made = self.add(array.get("batch_id", "UNKNOWN"), [nid for nids, _ in placed for nid in nids],
                        user=array.get("user_name"), account=array.get("account_name"),
                        shapes=[shape for _, shape in placed])
        self.requests.append(("RESERVE", made))
        if self.engine < "1.3":
            return f'<Reserved reservation_id="{made.id}" admin_cookie="0" alloc_cookie="0"/>'
        nodes = "".join(f'<ReservedNode node_id="{nid}"/>' for nid in made.nids)
        return f'<Reserved reservation_id="{made.id}"><ReservedNodeArray>{nodes}</ReservedNodeArray></Reserved>'

    def _find(self, element, method, complaint):
        if not (reservation := self.reservations.get(int(element.get("reservation_id")))):
            raise Refusal(f"apsched: {complaint} {element.get('reservation_id')}")
        self.requests.append((method, reservation))
        return reservation

    def _answer_confirm(self, request, minor):
        key = "pagg_id" if minor and self.engine > "1.3" else "admin_cookie"
        self._check(request, f"protocol method reservation_id {key}" + " job_name" * (minor == 0))
        reservation, session = self._find(request, "CONFIRM", "cannot find resId"), int(request.get(key))
        if reservation.released or reservation.session not in (None, session):
            raise Refusal("the reservation is released, or confirmed for another session")
        if any(each.session == session and each is not reservation for each in self.reservations.values()):
            raise Refusal("the session already has a reservation")
        reservation.session = session
        return f'<Confirmed reservation_id="{reservation.id}" pagg_id="{session}"/>' if minor >= 2 else "<Confirmed/>"

    def _answer_release(self, request, minor):
        self._check(request, "protocol method reservation_id")
        reservation = self._find(request, "RELEASE", "No entry for resId")
        reservation.released = True
        self._tidy()
        claims = f' reservation_id="{reservation.id}" claims="{self._claims(reservation)}"'
        return f"<Released{claims * (minor >= 2)}/>"

    def _answer_switch(self, request, minor):
        element = request.find("ReservationArray/Reservation")
        if minor < 2 or element is None or element.get("action") not in ("IN", "OUT"):
            raise Refusal("no such SWITCH", "SYNTAX")
        reservation = self._find(element, f"SWITCH {element.get('action')}", "No entry for resId")
        if reservation.switching:
            raise Refusal("the last switch has not finished", kind="TRANSIENT")
        if self.refuse_repeats and reservation.switched_out == (element.get("action") == "OUT"):
            raise Refusal("there is nothing to switch")
        is_blocked = any(self._holder(nid) not in (None, reservation) for nid in reservation.nids)
        if element.get("action") == "IN" and is_blocked:
            self.offences.append(f"job {reservation.batch_id} was switched in on top of another")
            raise Refusal("the nodes are in use", kind="TRANSIENT")
        reservation.switching = element.get("action")
        self._tidy()
        return f'<ReservationArray><Reservation reservation_id="{reservation.id}" status="SUCCESS"/></ReservationArray>'

    def _answer_status(self, request, minor):
        self._check(request, "protocol method type")
        if minor < 2 or (element := request.find("ReservationArray/Reservation")) is None:
            raise Refusal("no such QUERY", "SYNTAX")
        self._check(element, "reservation_id")
        reservation = self.reservations.get(number := int(element.get("reservation_id")))
        self.requests.append(("STATUS", reservation))
        if not reservation or reservation.switching:
            status = "SWITCH" if reservation else "INVALID"
        else:
            status = "EMPTY" if not reservation.applications else "SUSPEND" if reservation.switched_out else "RUN"
        return f'<ReservationArray><Reservation reservation_id="{number}" status="{status}"/></ReservationArray>'
