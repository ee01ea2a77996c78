/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a cluster. Later layers keep their data here too, behind pointers that the index
 * never follows.
 */
#ifndef BERTH_CONS_INDEX_CLUSTER_DATA_H
#define BERTH_CONS_INDEX_CLUSTER_DATA_H

#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/index/preemptees.h"
#include "cons/index/state.h"
#include "cons/index/view.h"

#include <berth/decide.h>

#include <stddef.h>

struct berth_cluster {
	uint32_t node_count, words;
	uint64_t version;     /* changes whenever anything derived may be out of date */
	uint64_t clock;	      /* counts uses, for the caches */
	bool short_of_memory; /* an allocation failed, so what is derived may be wrong */
	struct berth_node_entry *nodes;
	struct berth_node_alloc *moving; /* holds one while it changes place in its list */
	uint64_t *present;		 /* the nodes that are no hole */
	uint64_t *changed;		 /* see berth_cluster_changed() */
	struct berth_shape_table *shapes;
	struct berth_memo *memos;
	size_t memo_count; /* a power of two */
	struct berth_fit_work *fit;
	struct berth_scratch *scratch;
	struct berth_packing *packing;
	struct berth_topology *topologies;
	struct berth_topology *topology; /* the query's; NULL for a flat network */
	struct berth_node_class **classes;
	uint32_t class_count;
	struct {
		uint32_t cpus, cores, sockets, slots;
	} most;		      /* on any node */
	uint32_t fewest_cpus; /* that any node has for jobs */
	struct berth_preemptee *preemptees;
	uint32_t preemptee_count;
	struct berth_victim *victims; /* of the last decision */
	struct berth_job_table jobs;
	struct berth_state_table states;
	struct berth_node_usage node_usage;
	uint32_t view_count;
	struct berth_view views[BERTH_VIEWS];
};

/* A caller's set of nodes, in which NULL stands for every node. */
static inline const uint64_t *berth_nodes_or_all(const struct berth_cluster *cluster,
						 const uint64_t *nodes)
{
	return nodes ? nodes : cluster->present;
}

#endif
