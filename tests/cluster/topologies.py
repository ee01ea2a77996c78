# SPDX-License-Identifier: GPL-2.0-or-later
"""Topologies of the sixteen nodes n0 to n15, as topology.yaml has them."""

import json

import pytest

from harness import stock_folder

YAML = pytest.mark.skipif(not all((stock_folder() / f"serializer_{kind}.so").exists() for kind in ("yaml", "json")),
                          reason="needs Slurm's YAML and JSON plugins")
FOURS = [f"n[{first}-{first + 3}]" for first in range(0, 16, 4)]
COLUMNS = [f"n[{first},{first + 4},{first + 8},{first + 12}]" for first in range(4)]
BOXES = [(1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)]
KINDS = {
    "flat": {"flat": True},
    "blocks": {"block": {"block_sizes": [4, 8, 16],
                         "blocks": [{"block": f"b{i}", "nodes": nodes} for i, nodes in enumerate(FOURS)]}},
    "columns": {"tree": {"switches": [{"switch": "top", "children": "s[0-3]"},
                                      *({"switch": f"s{i}", "nodes": nodes} for i, nodes in enumerate(COLUMNS))]}},
    "rings": {"ring": {"rings": [{"ring": "r0", "nodes": "n[0-7]"}, {"ring": "r1", "nodes": "n[8-15]"}]}},
    "torus": {"torus3d": {"toruses": [{"name": "t0", "nodes": "n[0-15]", "dims": {"x": 4, "y": 2, "z": 2},
                                       "placements": [{"dims": dict(zip("xyz", box))} for box in BOXES]}]}},
}


def topology_file(*kinds):
    """For a site's files. The first kind is the cluster's default."""
    return "topology.yaml", json.dumps([{"topology": kind, "cluster_default": kind == kinds[0], **KINDS[kind]}
                                        for kind in kinds])


def partitions(*kinds):
    """A partition for each kind, under its name."""
    return "".join(f"PartitionName={kind} Nodes=ALL Topology={kind}\n" for kind in kinds)
