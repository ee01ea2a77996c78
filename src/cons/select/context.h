/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One query in progress. Every question goes the same way: *gather* the nodes that can take a part
 * of the job at some moment, *choose* among them, and *distribute* the job over those chosen.
 */
#ifndef BERTH_CONS_SELECT_CONTEXT_H
#define BERTH_CONS_SELECT_CONTEXT_H

#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"

#include <berth/decide.h>

/* Which nodes come first. The later orders put weight second, so that a job may fit at all. */
enum berth_order {
	BERTH_BY_PREFERENCE,
	BERTH_BY_SHORTFALL, /* all that hold an even part of the job are equal */
	BERTH_BY_SIZE,
};

struct berth_search {
	struct berth_cluster *cluster;
	struct berth_scratch *scratch;
	const struct berth_query *query;
	const struct berth_request *request;
	struct berth_shape *shape;
	struct berth_job_totals job_totals;
	struct berth_view *view;
	struct berth_moment moment;
	uint32_t group_count;
	struct berth_amount gathered;
	uint32_t pick_count;
	struct berth_amount picked;
	enum berth_order order;
	enum berth_reach reach;	  /* of the last try at distributing */
	uint64_t effort;	  /* groups and nodes that choosing has handled so far */
	uint64_t split_effort;	  /* steps that splits have taken so far */
	uint32_t failed_pick;	  /* the pick on which distributing last failed, or UINT32_MAX */
	bool smallest_size_first; /* of a list of sizes */
	bool no_route;		  /* the network has stood in the way */
};

/* In groups and nodes handled: only a job of thousands of nodes comes near it. */
#define BERTH_EFFORT_BUDGET (UINT64_C(1) << 18)

/* No request may stall the caller. Past this effort, retries that seldom help are left out. */
static inline bool berth_is_over_budget(const struct berth_search *search)
{
	return search->effort > BERTH_EFFORT_BUDGET;
}

/* Whether no explicit policy says which of the nodes of one weight comes first. */
static inline bool berth_has_own_choice(const struct berth_search *search)
{
	return !(search->shape->key.demand.flags & BERTH_LEAST_LOADED_NODE) &&
	       !(search->request->flags & BERTH_LAST_NODES_FIRST);
}

#endif
