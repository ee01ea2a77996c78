/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each release keeps a node's usage for sinfo and scontrol. */
#ifndef BERTH_SLURM_NODE_USAGE_H
#define BERTH_SLURM_NODE_USAGE_H

#include "slurm/compat/release.h"

/* A node's usage as Slurm's commands receive it. */
struct select_nodeinfo {
	uint16_t cpus;
	uint64_t memory;
	char *tres;
	double weighted_tres;
};

/* Stores counts by TRES, and a copy of their text. False if the node has no place for them yet. */
bool publish_usage(node_record_t *node, uint64_t *counts, const char *text);

#endif
