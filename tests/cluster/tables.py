# SPDX-License-Identifier: GPL-2.0-or-later
"""Tables of cases. A row is requests and a result, as Cluster.outcome takes and gives them, and then any marks."""

import pytest

from harness import program, stock_folder

ACCOUNTING = pytest.mark.skipif(not all(map(program, ["slurmdbd", "mariadbd", "my_print_defaults"]))
                                or not (stock_folder() / "accounting_storage_mysql.so").exists(),
                                reason="needs slurmdbd with MySQL, mariadb-server-core and mariadb-client-core")
NEW = pytest.mark.since(23, 11)
OLD_DIFFERS = pytest.mark.stock_fails("stock 22.05 differs from later releases", before=(24, 11))


def fault(reason, **releases):
    return pytest.mark.stock_fails(reason, **releases)


def old_fault(reason):
    return fault(reason, before=(24, 11))


def new_fault(reason):
    return fault(reason, since=(24, 11))


def table(*rows):
    cases = [pytest.param(requests, expected, marks=marks, id=requests) for requests, expected, *marks in rows]
    return pytest.mark.parametrize("requests, expected", cases)
