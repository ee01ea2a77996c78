/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes picked so far. */
#ifndef BERTH_CONS_SELECT_PICKS_H
#define BERTH_CONS_SELECT_PICKS_H

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/state.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"

struct berth_pick {
	uint32_t node;
	uint32_t segment; /* from 1; 0 for none */
	uint64_t weight;
	const struct berth_state *state;
	struct berth_node_fit node_fit;
};

/* Adds one node of a group to the picks. */
void berth_pick(struct berth_search *search, const struct berth_candidate_group *group,
		uint32_t node);

/* Keeps only the first `count` picks. */
void berth_unpick(struct berth_search *search, uint32_t count);

/* Whether the picks meet the totals, on as many nodes as are wanted. */
bool berth_picks_complete(const struct berth_search *search,
			  const struct berth_job_totals *job_totals);

/* Puts the picks in order of node. */
void berth_sort_picks(struct berth_search *search);

#endif
