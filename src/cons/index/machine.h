/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A machine's nodes, sorted into classes. */
#ifndef BERTH_CONS_INDEX_MACHINE_H
#define BERTH_CONS_INDEX_MACHINE_H

#include <berth/cluster.h>

/* Nodes of equal capacity. */
struct berth_node_class {
	struct berth_node node;
	uint32_t index;
	uint32_t cores;
	uint32_t words;	       /* in a set of its cores */
	uint32_t usable_cores; /* not specialised */
	uint32_t alloc_size;
	uint32_t node_count;
	uint32_t least_weight; /* of its nodes */
	bool affine;	       /* some device is attached to particular sockets */
	bool wide;	       /* some device is attached to several */
	uint64_t *general;     /* cores open to any job */
	uint64_t *restricted;  /* cores open to jobs with GPUs; NULL if there are none */
	uint64_t hash;
};

/* Fills in the cluster's nodes and classes. False if memory is short. */
bool berth_machine_read(struct berth_cluster *cluster, const struct berth_machine *machine);

/* Frees those, and the nodes' allocations. Safe after a failed start, or none. */
void berth_machine_free(struct berth_cluster *cluster);

#endif
