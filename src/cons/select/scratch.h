/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that queries work in, so that few of them allocate. */
#ifndef BERTH_CONS_SELECT_SCRATCH_H
#define BERTH_CONS_SELECT_SCRATCH_H

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"

#include <berth/cluster.h>
#include <berth/layout.h>
#include <berth/network.h>

#include <stddef.h>

struct berth_scratch {
	/* Sets of nodes, all in `sets`. */
	uint64_t *sets;
	uint64_t *candidates;	   /* that the query allows now */
	uint64_t *chosen;	   /* picked so far */
	uint64_t *ungathered;	   /* candidates that gathering has yet to look at */
	uint64_t *touched;	   /* candidates that have a would-be victim */
	uint64_t *to_price;	   /* those of them that are in no barred block */
	uint64_t *leaf_scope;	   /* under the leaves that the job is tried on; else empty */
	uint64_t *segment_scope;   /* open to the next segment */
	uint64_t *run_scope;	   /* that could be in a contiguous run */
	uint64_t *split_scope;	   /* among which a split is sought */
	uint64_t *split_nodes;	   /* that the split uses */
	uint64_t *filtered;	   /* that the node filter leaves */
	uint64_t *selector_shown;  /* that the node selector may choose from */
	uint64_t *selector_trial;  /* its answer, which may be a failure */
	uint64_t *selector_choice; /* its last success */

	/* By node. */
	uint32_t *group_of_node; /* its place in the candidate list, for --contiguous */
	uint32_t *pick_of_node;	 /* its place among the picks, while sorting or unmarking */
	uint32_t *filter_tasks;	 /* what the node filter is shown... */
	struct berth_node_fit *filter_fits; /* ...and may ask for */

	/* The candidate list. */
	struct berth_candidate_group *groups;
	struct berth_candidate_group **heap;
	uint32_t *sampled; /* groups counted, for each class */

	/* By pick. */
	struct berth_pick *picks, *unsorted_picks;
	struct berth_task_quota *quotas;
	uint32_t *most_tasks; /* that each could take, while its quota is lower */
	uint32_t *turns;      /* the picks, in the order in which they are filled */
	struct berth_share *shares;
	uint64_t *details; /* the shares' cores and slots */
	uint64_t *counts;  /* the limit and the count of each GRES; grown when needed */
	size_t count_capacity;

	/* The last query, if it looked ahead. The numbers tell whether its pointers still hold. */
	struct {
		struct berth_search search; /* without its query and request */
		uint64_t version, view_serial;
		uint64_t shape_serial; /* 0 for no such query */
	} looked_ahead;

	/* For the functions of <berth/network.h>. */
	struct berth_job_totals filter_totals;
	uint32_t last_group_count; /* what the last decision left in `groups` */
	enum berth_shortage shortage;
};

/* False if memory is short. */
bool berth_scratch_init(struct berth_cluster *cluster);

/* Accepts NULL, and what a failed start has left. */
void berth_scratch_free(struct berth_scratch *scratch);

#endif
