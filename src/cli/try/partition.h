/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The partition that takes the jobs, as the controller understands it. */
#ifndef BERTH_CLI_TRY_PARTITION_H
#define BERTH_CLI_TRY_PARTITION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct node {
	uint32_t cpus; /* those that one job can have */
	uint32_t megabytes;
	uint32_t gpus;
};

/* A limit that is not set is UINT32_MAX. */
struct partition {
	char *name;
	struct node *nodes;
	size_t nnodes;
	size_t cluster_nodes; /* in all partitions or none */
	bool exclusive;
	uint32_t min_job_nodes;
	uint32_t max_job_nodes;
	uint32_t max_minutes;
	uint32_t max_megabytes_per_cpu;
};

/* Asks for the default partition, or else the largest. It has no nodes if all are empty. */
void partition_load(struct partition *partition);

#endif
