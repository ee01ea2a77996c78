# SPDX-License-Identifier: GPL-2.0-or-later
"""Cores, threads and memory that are kept for the system."""

from harness import BUSY, NEVER, Site
from tables import OLD_DIFFERS, table

SITE = Site("""
NodeName=count Sockets=2 CoresPerSocket=4 RealMemory=8000 CoreSpecCount=2
NodeName=list Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000 CpuSpecList=0-1,10-11
NodeName=memory Sockets=2 CoresPerSocket=4 RealMemory=8000 MemSpecLimit=1500
NodeName=plain Sockets=2 CoresPerSocket=4 RealMemory=8000
NodeName=threads Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000
""", live=False)
ALLOWED = SITE.plus("AllowSpecResourcesUsage=YES")


@table(
    ("-w count -n6", "6: count[0-2,4-6 600M]"),
    ("-w count -N1 -n7", NEVER, OLD_DIFFERS),
    ("-w count -n6; -w count", BUSY, OLD_DIFFERS),
    ("-w count --exclusive", "6: count[0-2,4-6 600M]", OLD_DIFFERS),
    ("-w list -n2", "2: list[2-3 200M]"),
    ("-w list -n12", "12: list[2-9,12-15 1200M]"),
    ("-w list -N1 -n13", NEVER),
    ("-w list --exclusive", "12: list[2-9,12-15 1200M]"),
    ("-w memory --mem=6500", "1: memory[0 6500M]"),
    ("-w memory --mem=6501", NEVER),
    ("-w memory --mem=0", "1: memory[0 6500M]"),
    ("-w memory --mem=6000; -w memory --mem=501", BUSY),
    ("-w plain -S2", "1: plain[0 100M]"),
)
def test_kept_by_the_node(shared, requests, expected):
    assert shared(SITE).outcome(requests) == expected


@table(
    ("-w plain -S1", "8: plain[0-6 700M]"),
    ("-w plain -S3", "8: plain[0-2,4-5 500M]"),
    ("-w plain -S2 -N1 -n7", NEVER),
    ("-w plain -S2; -w plain", BUSY),
    ("-w plain; -w plain -S2", BUSY),
    ("-w threads -S2", "16: threads[0-5,8-13 1200M]"),
    ("-w threads --thread-spec=2", "16: threads[0-15 1400M]"),
    ("-w threads --thread-spec=3", "16: threads[0-15 1300M]"),
    ("-w count -S0 -n8", "6: count[0-7 800M]"),
)
def test_kept_by_the_job(shared, requests, expected):
    assert shared(ALLOWED).outcome(requests) == expected


@table(
    ("-w count --exclusive", "6: count[1-3,5-7 600M]", OLD_DIFFERS),
    ("-w plain -S3", "8: plain[2-3,5-7 500M]"),
)
def test_lowest_cores_first(shared, requests, expected):
    assert shared(ALLOWED.plus("SchedulerParameters=spec_cores_first")).outcome(requests) == expected
