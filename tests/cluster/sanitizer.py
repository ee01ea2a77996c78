# SPDX-License-Identifier: GPL-2.0-or-later
"""Plugins built with a sanitizer, installed under BERTH_SANITIZED. Only slurmctld loads them, and the runtime."""

import functools
import os
import re
import subprocess
from pathlib import Path

PREFIX = os.environ.get("BERTH_SANITIZED") and Path(os.environ["BERTH_SANITIZED"]).resolve()
OURS = r"/lib/berth/\w+/\w+\.so"
# Backfill reads SchedulerParameters with no lock, and so races with whoever has made the text, even Slurm itself.
UNLOCKED_READ = r"Read of size \d+ at \S+ by thread T\d+:\n(.*libtsan.*\n)+.* slurm_xstr(case)?str .*\n\n"
FRAME = "stack_trace_format='    #%n %f %S %m'"


def twin(folder):
    """The sanitized form of a plugin's folder."""
    return PREFIX / "lib/berth" / folder.name if PREFIX and folder else folder


@functools.cache
def runtime():
    needs = subprocess.check_output(["ldd", PREFIX / "lib/berth/cons/select_cons_tres.so"], text=True)
    return re.search(r"=> (\S+/lib[at]san\.so\S*)", needs)[1]


def environment(folder, preload, census=False):
    """Slurm itself leaks and races, so neither may end it: findings() picks out Berth's.

    With a census, all that is still allocated at the exit is listed as if it had leaked.
    """
    common = f"log_path={folder}/sanitizer:{FRAME}"
    return {
        "LD_PRELOAD": f"{runtime()} {preload}",
        "ASAN_OPTIONS": f"{common}:abort_on_error=1:disable_coredump=1:quarantine_size_mb=64:hard_rss_limit_mb=4000",
        "LSAN_OPTIONS": "exitcode=0" + ":use_globals=0:use_stacks=0:use_tls=0:use_registers=0" * census,
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:exitcode=0:report_thread_leaks=0:history_size=4",
    }


def _concerns_berth(report):
    if "ThreadSanitizer" in report:
        # Where a thread began or a mutex was made says nothing of who is at fault.
        stacks = [part for part in report.split("\n\n") if not re.match(r"\s*(Thread T|Mutex M\S+ \S+ created)", part)]
        return re.search(OURS, "".join(stacks)) and not re.search(UNLOCKED_READ, report)
    return "AddressSanitizer" in report and "LeakSanitizer" not in report


def findings(folder):
    """Every memory error, and the leaks and races in which Berth has a part."""
    found = []
    for path in folder.glob("sanitizer.*"):
        for report in re.split(r"(?m)^={18,}\n", path.read_text(errors="replace")):
            if "detected memory leaks" in report:
                found += [leak for leak in report.split("\n\n") if re.search(OURS, leak)]
            elif _concerns_berth(report):
                found.append(report)
    return found


def take_census(folder):
    """The bytes that Berth's calls had allocated, and not freed, when the controller ended."""
    found = findings(folder)
    assert all(re.match(r"\s*(Ind|D)irect leak", finding) for finding in found), found
    for path in folder.glob("sanitizer.*"):
        path.unlink()
    return sum(int(re.search(r"leak of (\d+)", finding)[1]) for finding in found)
