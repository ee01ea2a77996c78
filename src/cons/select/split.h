/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where devices decide a job's cores, the tasks that a node holds depend on its part
 * of the job's GRES totals. A *split* gives each node a part, so that the totals are
 * met and the tasks have room. It is sought only after simpler divisions have failed.
 */
#ifndef BERTH_CONS_SELECT_SPLIT_H
#define BERTH_CONS_SELECT_SPLIT_H

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/machine.h"
#include "cons/index/state.h"
#include "cons/select/context.h"

struct berth_split_node {
	const struct berth_state *state;
	struct berth_node_fit node_fit;
	uint32_t node;
	uint32_t least_tasks;
	uint32_t tasks;			    /* that it holds with its part; 0 if it is left out */
	uint32_t gres_totals[BERTH_TOTALS]; /* its part */
	const uint32_t *table;		    /* the tasks that it holds with each possible part */
};

struct berth_split {
	struct berth_search *search;
	struct berth_split_node *nodes;
	uint32_t count;
	uint32_t table_count;
	struct berth_split_table *tables;
};

/* Whether the devices that the job gets on such a node can decide its cores there. */
bool berth_split_matters(const struct berth_shape *shape,
			 const struct berth_node_class *node_class);

/* False once the query has used up its time for splits. */
bool berth_split_has_time(const struct berth_search *search);

/*
 * Starts with the picks, in their order. False if time or memory is short, or the
 * job has too many totals. It must be freed all the same.
 */
bool berth_split_begin(struct berth_split *split, struct berth_search *search);

/* Accepts whatever berth_split_begin() has left. */
void berth_split_free(struct berth_split *split);

/* Uses each of the first `count` nodes. Quick at any size, but may fall a few tasks short. */
bool berth_split_greedily(struct berth_split *split, uint32_t count);

/*
 * Uses each of the first `required` nodes, and from `least` to `most` in all; earlier ones
 * are preferred. It misses no split, but looks only at as many nodes as it has time for.
 */
bool berth_split_exactly(struct berth_split *split, uint32_t required, uint32_t least,
			 uint32_t most);

#endif
