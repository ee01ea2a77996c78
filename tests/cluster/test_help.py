# SPDX-License-Identifier: GPL-2.0-or-later
"""Every subcommand explains itself: --help, --version and bash completion."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.berth_only

PREFIX = Path(os.environ.get("BERTH_PREFIX", "/nonexistent")).resolve()


def berth(*arguments):
    return subprocess.check_output([PREFIX / "bin/berth", *arguments], text=True)


def completions(*typed):
    words = [str(PREFIX / "bin/berth"), *typed]
    script = f"""
        . {shlex.quote(str(PREFIX / "share/bash-completion/completions/berth"))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(typed)}
        _berth {shlex.join([words[0], words[-1], words[-2]])}
        echo "${{COMPREPLY[@]}}"
    """
    return subprocess.check_output(["bash", "-c", script], text=True).split()


@pytest.fixture
def commands():
    names = re.findall(r"(?m)^  ([a-z]+) ", berth("--help"))
    assert {"try", "doctor"} <= set(names)
    return names


def test_help_and_version(commands):
    for command in commands:
        assert berth(command, "--help").startswith(f"Usage: berth {command}")
        assert berth(command, "--version") == berth("--version")


def test_completion(commands):
    assert set(completions("")) == {*commands, "--help", "--version"}
    assert completions("doc") == ["doctor"]
    assert completions("try", "--j") == ["--jobs", "--json"]
    assert completions("try", "--jobs", "") == []
