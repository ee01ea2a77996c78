/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Publishes what is in use on each node, for sinfo and scontrol. */
#ifndef BERTH_SLURM_USAGE_H
#define BERTH_SLURM_USAGE_H

#include "slurm/compat/release.h"

/* A node's usage as Slurm's commands receive it. */
struct select_nodeinfo {
	uint16_t cpus;
	uint64_t memory;
	char *tres;
	double weighted_tres;
};

/* Updates the nodes that have changed, or gives SLURM_NO_CHANGE_IN_DATA. Takes lock_index(). */
int report_usage(void);

#endif
