/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A *state* sums up a node as far as fitting cares, and is shared by all nodes that are alike. */
#ifndef BERTH_CONS_INDEX_STATE_H
#define BERTH_CONS_INDEX_STATE_H

#include "cons/index/machine.h"
#include "cons/index/node_usage.h"

#include <berth/cluster.h>

#include <stddef.h>

enum berth_state_flag {
	BERTH_HAS_OWN_CORES = 1 << BERTH_OWN_CORES,
	BERTH_HAS_FOREIGN_SHARER = 1 << BERTH_SHARED_CORES,
	BERTH_HAS_OWN_NODES = 1 << BERTH_OWN_NODES,
	BERTH_HAS_JOB = 1 << 3,
	BERTH_HAS_GRES_USED = 1 << 4,
	BERTH_HAS_FREE_GPU = 1 << 5,
	BERTH_COUNTS_PARTITION = 1 << 6,
};

/*
 * The use of each slot follows, and then 16-bit counts by socket: free general
 * cores, free restricted cores if the class has any, and the partition's cores if the
 * view counts them. Equal states have equal addresses.
 */
struct berth_state {
	const struct berth_node_class *node_class;
	uint64_t memory_used;
	uint32_t weight;
	uint32_t free_cpus;
	uint32_t flags;
	uint32_t size; /* bytes */
	uint64_t used[];
};

/* Free cores by socket that are open to any job. */
static inline const uint16_t *berth_state_general(const struct berth_state *state)
{
	return (const uint16_t *)(state->used + state->node_class->node.slot_count);
}

/* Free restricted cores by socket. Only for a class that has some. */
static inline const uint16_t *berth_state_restricted(const struct berth_state *state)
{
	return berth_state_general(state) + state->node_class->node.sockets;
}

/* The partition's cores by socket. Only with BERTH_COUNTS_PARTITION. */
static inline const uint16_t *berth_state_partition(const struct berth_state *state)
{
	return berth_state_restricted(state) +
	       (state->node_class->restricted ? state->node_class->node.sockets : 0);
}

/* Every state, stored once, in memory that is all released together. */
struct berth_state_table {
	const struct berth_state **table;
	size_t table_size, count;
	struct berth_chunk *chunks, *spare;
	size_t chunk_used, bytes;
	struct berth_state *draft; /* the one being looked up */
	char *full;		   /* for each class, a state with nothing free */
};

/* False if memory is short. */
bool berth_states_init(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_states_free(struct berth_cluster *cluster);

/* Whether most of the states' memory is sure to be dead. */
bool berth_states_need_clearing(const struct berth_cluster *cluster);

/* Forgets every state. Views and memos must then be cleared too. */
void berth_states_clear(struct berth_cluster *cluster);

/* Memory that lasts as long as the states. If short, sets short_of_memory and gives NULL. */
void *berth_states_allocate(struct berth_cluster *cluster, size_t size);

/* The state for a usage. If memory is short, sets short_of_memory and gives a full node. */
const struct berth_state *berth_state_of(struct berth_cluster *cluster,
					 const struct berth_node_usage *node_usage);

#endif
