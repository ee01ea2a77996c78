/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A node's usage under a view key. A cluster has one, which each call here overwrites. */
#ifndef BERTH_CONS_INDEX_NODE_USAGE_H
#define BERTH_CONS_INDEX_NODE_USAGE_H

#include "cons/index/node_entry.h"
#include "cons/index/view_key.h"

#include <berth/decide.h>

/* A node's usage, added up one node allocation at a time. */
struct berth_node_usage {
	const struct berth_node_entry *node_entry;
	const struct berth_view_key *view_key;
	uint64_t memory;
	uint32_t flags;
	uint64_t *taken;     /* cores that the view key forbids */
	uint64_t *busy;	     /* cores that any job is on */
	uint64_t *partition; /* cores that the key's partition is on */
	uint64_t *temp;	     /* a set of cores for use within one function */
	uint64_t *slots;     /* the use of each */
	uint16_t *depths;    /* by core: the partition's jobs that share it */
};

/* False if memory is short. */
bool berth_node_usage_init(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_node_usage_free(struct berth_cluster *cluster);

/* What has become of an allocation by a moment. One that has ended counts as killed. */
enum berth_eviction berth_eviction_at(const struct berth_node_alloc *alloc,
				      const struct berth_view_key *view_key,
				      const struct berth_moment *moment);

/* The usage of a node as if it were empty. It must not be a hole. */
struct berth_node_usage *berth_node_usage_begin(struct berth_cluster *cluster, uint32_t node,
						const struct berth_view_key *view_key);

/* Adds what is left of one allocation at a moment. */
void berth_node_usage_add(struct berth_node_usage *node_usage, const struct berth_node_alloc *alloc,
			  const struct berth_moment *moment);

/* The usage of a node by all its allocations at a moment. */
struct berth_node_usage *berth_node_usage_at(struct berth_cluster *cluster, uint32_t node,
					     const struct berth_view_key *view_key,
					     const struct berth_moment *moment);

/* Adds what the overlay takes of the node, if anything. */
void berth_node_usage_withhold(struct berth_node_usage *node_usage, uint32_t node,
			       const struct berth_overlay *overlay);

#endif
