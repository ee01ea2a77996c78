/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A *view* gives every node's state under one view key. */
#ifndef BERTH_CONS_INDEX_VIEW_H
#define BERTH_CONS_INDEX_VIEW_H

#include "cons/index/job_table.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"

#include <berth/cluster.h>

#define BERTH_VIEWS 16

/* Nodes within one word of a node set that are in the same state. */
struct berth_state_group {
	const struct berth_state *state;
	uint64_t nodes;
	uint32_t free_cpus; /* the state's, so that a scan can pass it by unread */
};

struct berth_view {
	struct berth_view_key view_key;
	uint64_t serial; /* new whenever the view key is */
	uint64_t last_used;
	bool any_stale;
	uint32_t last_futures_node; /* the node whose futures were last made */
	uint64_t *stale;
	uint8_t *state_group_counts; /* for each word; nodes with no free core are in none */
	uint32_t *most_free;	     /* for each word: CPUs on any one node */
	struct berth_state_group *state_groups; /* the first of every word, then the second, ... */
	const struct berth_state **states;
	const struct berth_state **
		*futures; /* after 0, 1, ... node allocations end; made on demand */
};

/*
 * The view for a key, up to date. If memory is short, sets short_of_memory and may give NULL, but
 * never for the idle or the empty cluster.
 */
struct berth_view *berth_view_for(struct berth_cluster *cluster,
				  const struct berth_view_key *view_key);

/* The view for a key if there is one, or NULL. It may be stale. */
struct berth_view *berth_view_find(struct berth_cluster *cluster,
				   const struct berth_view_key *view_key);

/* A node's states after 0, 1, ... of its allocations end. NULL if memory is short. */
const struct berth_state *const *berth_view_futures(struct berth_cluster *cluster,
						    struct berth_view *view, uint32_t node);

/* Marks a job's nodes as stale, in all views or in those whose key evicts. */
void berth_views_touch(struct berth_cluster *cluster, const struct berth_job_entry *job_entry,
		       bool evicting_only);

/* Marks every node of every view as stale, and lets go of its state. */
void berth_views_reset(struct berth_cluster *cluster);

/* Safe after a failed start, or none. */
void berth_views_free(struct berth_cluster *cluster);

#endif
