# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures and options of the cluster tests. BERTH_PREFIX names the installed Berth under test."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

import sanitizer
from cray import Cray
from harness import Cluster, release
from torus import TorusCluster, TorusSite


def pytest_addoption(parser):
    parser.addoption("--stock", action="store_true", help="test Slurm's own cons_tres, to check the tests themselves")
    parser.addoption("--shadow", action="store_true", help="as --stock, but through the shadow plugin")
    parser.addoption("--alps-jobs", type=int, default=25, help="the size of the run with random faults in ALPS")
    parser.addoption("--soak", action="store_true", help="run the soaks, even without a sanitizer")
    parser.addoption("--soak-jobs", type=int, default=1500, help="jobs that cons must start; the others start fewer")
    parser.addoption("--soak-kills", type=int, default=1, help="how often a soak kills the controller")
    parser.addoption("--shadow-stages", type=int, default=3, help="the length of the soak in shadow mode")
    parser.addoption("--odd-requests", type=int, default=60, help="random requests for each site")
    parser.addoption("--launches", type=int, default=12, help="random launches beside stock, for each site")
    parser.addoption("--seed", type=int, default=1, help="of the soaks and the random requests")


def pytest_configure(config):
    # Unwind through the fixtures, so that the daemons are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    for item in items:
        for mark in item.iter_markers("since"):
            if release() < mark.args:
                item.add_marker(pytest.mark.skip(reason="needs Slurm {}.{:02}".format(*mark.args)))
        if item.get_closest_marker("soak") and not (sanitizer.PREFIX or config.getoption("soak")):
            item.add_marker(pytest.mark.skip(reason="runs under scripts/soak, or with --soak"))
        if not (config.getoption("stock") or config.getoption("shadow")):
            continue
        if item.get_closest_marker("berth_only"):
            item.add_marker(pytest.mark.skip(reason="needs Berth"))
        for mark in item.iter_markers("stock_fails"):
            if mark.kwargs.get("since", (0, 0)) <= release() < mark.kwargs.get("before", (99, 0)):
                item.add_marker(pytest.mark.xfail(reason=mark.args[0], raises=AssertionError, strict=True))


@pytest.fixture(scope="session")
def plugin(pytestconfig):
    """The folder of the plugin under test, or None for stock."""
    if pytestconfig.getoption("stock"):
        return None
    form = "shadow" if pytestconfig.getoption("shadow") else "cons"
    folder = Path(os.environ.get("BERTH_PREFIX", "/nonexistent"), "lib/berth", form).resolve()
    if not (folder / "select_cons_tres.so").exists():
        pytest.fail(f"no plugin in {folder}: set BERTH_PREFIX, or give --stock", pytrace=False)
    return folder


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "loopback.so"
    sources = [Path(__file__).with_name(name) for name in ["loopback.c"] + ["stale_errno.c"] * (release() == (23, 11))]
    compiler = shlex.split(os.environ.get("CC", "cc"))
    subprocess.run([*compiler, "-shared", "-fPIC", "-o", library, *sources, "-ldl"], check=True)
    return library


@pytest.fixture(scope="module")
def idle_clusters():
    clusters = {}
    yield clusters
    for cluster in clusters.values():
        cluster.close()


@pytest.fixture
def shared(idle_clusters, plugin, shim):
    """Gives an empty cluster that the file's other tests reuse. Change nothing on it but jobs and reservations."""
    taken = []

    def take(site):
        taken.append(idle_clusters.pop(site, None) or Cluster(site, plugin, shim))
        return taken[-1]

    yield take
    try:
        for cluster in taken:
            cluster.clear()
            cluster.check()
    except BaseException:
        for cluster in taken:
            cluster.close()
        raise
    idle_clusters.update((cluster.site, cluster) for cluster in taken)


def own_clusters(build):
    """The body of a fixture that gives new clusters, and checks and closes them afterwards."""
    made = []

    def make(*arguments, **options):
        made.append(build(*arguments, **options))
        return made[-1]

    yield make
    try:
        for cluster in made:
            cluster.check()
    finally:
        for cluster in made:
            cluster.close()


@pytest.fixture
def private(plugin, shim):
    """Gives a new cluster, for a test that changes or restarts it."""
    yield from own_clusters(lambda site, stock=False: Cluster(site, None if stock else plugin, shim))


@pytest.fixture
def torus(shim):
    """Gives a new cluster that runs the torus plugin."""
    yield from own_clusters(lambda site: TorusCluster(site, shim))


@pytest.fixture
def make_cray(shim):
    """Gives a new cluster that runs the ALPS plugin."""
    yield from own_clusters(lambda site, **options: Cray(site, shim, **options))


@pytest.fixture
def any_plugin(private, torus, make_cray):
    """Gives a new cluster that runs whichever plugin the site is for."""
    return lambda site: (torus if isinstance(site, TorusSite) else make_cray if "berth_alps" in site.conf
                         else private)(site)
