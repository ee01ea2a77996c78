# SPDX-License-Identifier: GPL-2.0-or-later
"""berth block without a cluster: made-up machines, and real blocks and files where they are at hand."""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from saving import each_refusal, each_saving
from torus import BERTH

pytestmark = pytest.mark.berth_only

DATA = Path(__file__).resolve().parents[3] / "shared/data/torus"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no {DATA}")


@pytest.fixture
def block(tmp_path):
    def run(conf, *words):
        if not isinstance(conf, Path):
            (tmp_path / "machine.conf").write_bytes(conf if isinstance(conf, bytes) else conf.encode())
            conf = tmp_path / "machine.conf"
        return subprocess.run([BERTH, "block", "--conf", conf, *words], capture_output=True, text=True, check=False)
    return run


def test_try_names_each_hindrance_and_draws(block, tmp_path):
    done = block("Torus=w Dims=2x4 Kind=mesh,wired Nodes=n[0-7]", "try", "geometry=1x2,norotate", "at=n6", "break n4 2",
                 "at=n[2-3]", "at=n[4-5]", "4", "6", "5", "--draw", "--svg", tmp_path / "w.svg")
    assert done.stdout.splitlines()[:11] == [
        "job 1 (geometry=1x2,norotate) fits in w:0x0-1:TT on n[0-1]",
        "job 2 (at=n6) fits in w:1x2:TT on n6",
        "job 3 (at=n[2-3]) waits for a wire: n[2-3] are free, but job 1 has a wire that joins them",
        "job 4 (at=n[4-5]) waits for a wire: n[4-5] are free, but a wire that joins them is broken or in error",
        "job 5 (4) waits for a shape: it has 5 nodes to choose from, but they form no block that it can use",
        "job 6 (6) waits for room: it has only 5 nodes to choose from",
        "job 7 (5) can never run: no block has 5 nodes; the nearest sizes are 4 and 6 (w is 2x4)",
        "w", "AA--", "..B.", ""]
    titles = [title.text for title in ElementTree.parse(tmp_path / "w.svg").iterfind(".//{*}title")]
    assert titles == ["n0: job 1", "n1: job 1", "n2", "n3", "n4", "n5", "n6: job 2", "n7"]


@pytest.mark.parametrize("words, message", [
    ("try", "wrong number of arguments"), ("try 2x2", "is not a request"), ("try geometry=0", "at least 1"),
    ("try at=n9", "neither a block nor"), ("error n0", "--conf goes with"), ("paint", "not an action"),
    ("list --dims 2x2", "four numbers"),
])
def test_bad_arguments(block, words, message):
    done = block("Torus=w Dims=4 Kind=ring Nodes=n[0-3]", *words.split())
    assert done.returncode == 2 and message in done.stderr


LINE = "Torus=w Dims=4 Kind=ring Nodes=n[0-3] LayoutMode=STATIC"


@pytest.mark.parametrize("conf, message", [
    (f"{LINE} dims=2x2", "1: dims is given twice: line 1 has Dims=4"),
    (f"{LINE} Shapes=1 Shapes=2", "1: Shapes is given twice"),
    (f"{LINE} Torus=v", "1: Torus is given twice"),
    (f"BootProgram=/a\n{LINE}\nBootProgram=/b", "3: BootProgram is given twice: line 1 has BootProgram=/a"),
    (f"{LINE}\nBlock=w:0-1 BootProgram=/a", "2: BootProgram cannot be set for one block"),
    ("IONodesPerMP=4\nNumpsets=8", "2: Numpsets is given twice: line 1 has IONodesPerMP=4"),
    ("Numpsets=4 MloaderImage=/a\nMloaderImage=/b", "2: MloaderImage is given twice"),
    ("Numpsets=4\nMPs=0000 MPs=0001", "2: MPs is given twice"),
    ("Numpsets=4\nMPs=0000 DefaultConnType=MESH", "2: DefaultConnType cannot be set for one block"),
])
def test_no_value_is_lost_or_spreads_to_other_blocks(block, conf, message):
    done = block(conf, "list", *["--dims=1x1x1x2"] * ("Numpsets" in conf))
    assert done.returncode == 1 and f"machine.conf:{message}" in done.stderr


def test_a_value_may_be_repeated_as_it_is(block):
    assert block(f"{LINE} Dims=4", "list").returncode == 0


TORUS = "torus=w DIMS=2X2 kind=Mesh,WIRED nodes=n[0-3] layoutmode=static\nblock=w:0x0-1:tm\n"
BLUEGENE = "ionodespermp=2 LAYOUTMODE=overlap\nmps=0001 type=small 256cnblocks=2\n"


@each_saving
def test_files_in_any_letter_case_however_they_were_saved(block, save):
    def names(done):
        return [row.split()[0] for row in done.stdout.splitlines()[1:]]

    assert names(block(save(TORUS), "list")) == ["w:0x0-1:TM", "w:0-1x0-1:MT"]
    assert names(block(save(BLUEGENE), "list", "--dims=1x1x1x2")) == [
        "bgq:0x0x0x1:TTTT:N00-N07", "bgq:0x0x0x1:TTTT:N08-N15", "bgq:0x0x0x0-1:TTTT"]


@each_refusal
def test_a_file_that_cannot_be_read(block, save, cause):
    done = block(save(TORUS), "list")
    assert done.returncode == 1 and f"machine.conf{cause}" in done.stderr


def test_odd_names_stay_text_in_a_picture(block, tmp_path):
    block(b"Torus=w Dims=2 Kind=ring Nodes=<a>&'\033,\xff", "draw", "--svg", tmp_path / "w.svg")
    assert [title.text for title in ElementTree.parse(tmp_path / "w.svg").iterfind(".//{*}title")] == ["<a>&'?", "?"]


@needs_data
def test_every_block_reserved_on_mira_can_be_built(block):
    names = set(re.findall(r"MIR-[\w-]+", (DATA / "mira-reservations.csv").read_text()))
    assert len(names) == 137
    for name in names:
        _, low, high, *extra, cnodes = name.split("-")
        spans = [f"{int(first, 16) // 4}-{int(last, 16) // 4}" for first, last in zip(low[:4], high)]
        if extra == ["0100"]:  # Passes through the middle of the second dimension.
            spans[1] = "0+2"
        done = block("LayoutMode=DYNAMIC IONodesPerMP=8", "--dims=2x3x4x4", "--draw", "try",
                     "at=bgq:" + "x".join(spans))
        assert "fits in" in done.stdout.splitlines()[0], name
        assert done.stdout.split(". free")[0].count("A") == int(cnodes) // 512, name


@needs_data
def test_the_sample_files(block):
    static = block(DATA / "bluegene-bgq-static.conf", "--dims=4x3x4x4", "list")
    assert [row.split()[2] for row in static.stdout.splitlines()[1:]] == "128 128 256 512 1024 2048 4096 98304".split()
    part = DATA / "bluegene-bgq-submidplane.conf"
    assert "IONodesPerMP is missing" in block(part, "--dims=1x1x1x1", "list").stderr
    assert block(part.read_text() + "IONodesPerMP=16", "--dims=1x1x1x1", "list").stdout.count("Free") == 16
