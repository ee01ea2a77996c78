/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes and partitions, as the controller understands them. */
#ifndef BERTH_CLI_TRY_CLUSTER_H
#define BERTH_CLI_TRY_CLUSTER_H

#include <stdio.h>

#include "cli/try/jobs.h"

struct partition {
	const char *name;
	struct partition_limits limits;
	uint32_t *nodes; /* indexes */
	struct node_class {
		struct node_size size;
		uint32_t count;
	} * classes; /* of nodes of one size */
	size_t nclasses;
	bool is_chosen; /* by -p, or for want of it */
	bool has_jobs;
};

struct capacity {
	uint64_t nodes, cpus, gpus;
};

struct cluster {
	struct node_size *nodes;
	uint32_t nnodes;
	struct partition *partitions; /* the default one first; none is empty */
	size_t npartitions;
};

/* Reads a CLUSTER_FILE, and closes it. */
void cluster_read(struct cluster *cluster, FILE *file);

/* Chooses the partitions in a list with commas, or all for NULL. Exits if one does not exist. */
void cluster_choose(struct cluster *cluster, const char *names);

/* NULL if there is none of this name. One that ends in + is the start of just one name. */
struct partition *find_partition(const struct cluster *cluster, const char *name);

/* How many of its nodes have at least this much. */
uint32_t count_nodes(const struct partition *partition, struct node_size least);

/* Of the nodes in partitions that have jobs. */
struct capacity used_capacity(const struct cluster *cluster);

#endif
