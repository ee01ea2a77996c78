# SPDX-License-Identifier: GPL-2.0-or-later
"""A text file as people save it."""

import pytest

SAVINGS = {
    "CR LF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
    "blanks": lambda text: text.replace("\n", " \n\n\t\n").encode(),
    "Latin-1 comment": lambda text: text.replace("\n", "\n# café\n", 1).encode("latin-1"),
}
REFUSALS = {
    "UTF-16": (lambda text: text.encode("utf-16"), ":1: this is not ASCII or UTF-8 text"),
    "CR": (lambda text: text.replace("\n", "\r").encode(), ":1: lines must end in LF or CR LF"),
    "long line": (lambda text: b"#" * 2**20 + text.encode(), ":1: the line is longer than 1048576 bytes"),
}

each_saving = pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
each_refusal = pytest.mark.parametrize("save, cause", REFUSALS.values(), ids=REFUSALS)
