/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One query in progress. Every question goes the same way: gather a *candidate list* of
 * the nodes that have something to node fit at some moment, *choose* among them,
 * and *distribute* what the job gets on each.
 */
#ifndef BERTH_CONS_SEARCH_H
#define BERTH_CONS_SEARCH_H

#include "cons/fit.h"

#include <berth/layout.h>
#include <berth/network.h>

/* Nodes within one word of a node set that are equally good. Lower is better, in field order. */
struct berth_candidate_group {
	uint64_t weight;
	uint32_t grade;
	uint32_t word;
	int64_t cost;
	uint64_t nodes;
	const struct berth_state *state;
	struct berth_node_fit node_fit;
};

struct berth_pick {
	uint32_t node;
	uint32_t segment; /* from 1; 0 for none */
	uint64_t weight;
	const struct berth_state *state;
	struct berth_node_fit node_fit;
};

/* Memory for any query, so that none allocates. */
struct berth_scratch {
	struct berth_fit_work fit;
	uint64_t *candidates, *ungathered, *chosen, *scope, *narrowed, *touched; /* sets of nodes */
	struct berth_candidate_group *groups;
	struct berth_candidate_group **heap;
	struct berth_pick *picks, *spare_picks;
	uint32_t *numbers; /* one for each node */
	uint32_t *sampled; /* one for each class */
	struct berth_task_quota *quotas;
	struct berth_share *shares;
	uint64_t *details; /* the shares' cores and slots */
	uint64_t *counts;  /* of GRES, for each pick and GRES request */
	size_t count_capacity;
	struct berth_job_totals filter_totals;
	enum berth_shortage shortage;
	uint64_t memo_effort; /* that this query has spent on searching nodes' devices */
};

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

/* No request may stall the caller. Past this effort, retries that seldom help are left out. */
static inline bool berth_is_over_budget(const struct berth_search *search)
{
	return search->effort > UINT64_C(1) << 18;
}

/* Whether no explicit policy says which of the nodes of one weight comes first. */
static inline bool berth_has_own_choice(const struct berth_search *search)
{
	return !(search->shape->key.demand.flags & BERTH_LEAST_LOADED_NODE) &&
	       !(search->request->flags & BERTH_LAST_NODES_FIRST);
}

/* decide.c */
bool berth_request_valid(const struct berth_request *request);
/* The view key under which the least counts as taken for a request. */
struct berth_view_key berth_loosest_view_key(const struct berth_request *request);
/* Gathers, chooses and distributes at the search's moment. */
bool berth_gather_and_choose(struct berth_search *search);

/* candidate list.c */
const struct berth_state *berth_state_at(struct berth_search *search, uint32_t node,
					 const struct berth_moment *moment);
struct berth_node_fit berth_node_fit_at(struct berth_search *search, uint32_t node,
					const struct berth_moment *moment);
/* Starts a candidate list with the candidates that are not in `skip`, which may be NULL. */
void berth_candidates_gather(struct berth_search *search, const uint64_t *skip);
void berth_candidates_add(struct berth_search *search, const struct berth_state *state,
			  uint32_t word, uint64_t nodes);
/* Gathers only as many nodes as a good choice needs. True if some may have been left out. */
bool berth_candidates_sample(struct berth_search *search);
/* At least what a candidate list would hold at present, or else enough for the job. */
struct berth_amount berth_candidates_estimate(struct berth_search *search);
/* Puts the candidate list in order of word, and within each in order of nodes. */
void berth_candidates_sort(struct berth_search *search);

/* sample.c */
struct berth_sample {
	uint32_t quotas_met; /* classes */
	bool partial;
};
/* False if the query's policy must see every node. */
bool berth_sample_begin(struct berth_search *search);
/* Counts the candidate list's groups from `first` on. True once it has enough. */
bool berth_sample_count(struct berth_search *search, struct berth_sample *sample, uint32_t first);
uint64_t berth_sample_skipped_nodes(struct berth_search *search, uint32_t word);

/* pick.c */
struct berth_pick_bounds {
	const uint64_t *scope; /* NULL for all nodes */
	uint64_t weight;       /* the heaviest allowed */
	uint32_t shortfall;    /* the worst allowed */
	uint32_t first, end;   /* the part of the candidate list to look in */
};
#define BERTH_ANY_NODE ((struct berth_pick_bounds){ NULL, UINT64_MAX, UINT32_MAX, 0, UINT32_MAX })

static inline uint64_t berth_nodes_in_bounds(const struct berth_search *search,
					     const struct berth_pick_bounds *bounds,
					     const struct berth_candidate_group *group)
{
	if (group->weight > bounds->weight || group->node_fit.shortfall > bounds->shortfall)
		return 0;
	return group->nodes & ~search->scratch->chosen[group->word] &
	       (bounds->scope ? bounds->scope[group->word] : UINT64_MAX);
}

bool berth_is_better(const struct berth_search *search, const struct berth_candidate_group *a,
		     const struct berth_candidate_group *b);
void berth_pick(struct berth_search *search, const struct berth_candidate_group *group,
		uint32_t node);
/* Keeps only the first `count` picks. */
void berth_unpick(struct berth_search *search, uint32_t count);
bool berth_picks_complete(const struct berth_search *search,
			  const struct berth_job_totals *job_totals);
/* Adds the best nodes until the need is met; or fails, and adds none. */
bool berth_fill(struct berth_search *search, const struct berth_job_totals *job_totals,
		const struct berth_pick_bounds *bounds);
void berth_sort_picks(struct berth_search *search);

/* balance.c: swaps picks from `first` on for other nodes, while that brings the need nearer. */
void berth_balance(struct berth_search *search, const struct berth_job_totals *job_totals,
		   const struct berth_pick_bounds *bounds, uint32_t first);

/* choose.c: on success the picks are in order of node, and distributed. */
bool berth_choose(struct berth_search *search);

/* node selector.c and node_selector_victims.c: berth_choose() and berth_preempt() for a query with
 * one. */
bool berth_ask_selector(struct berth_search *search);
bool berth_preempt_for_selector(struct berth_search *search, struct berth_decision *decision);

/* contiguous.c */
bool berth_fill_contiguous(struct berth_search *search, const struct berth_job_totals *job_totals);

/* distribute.c */
bool berth_distribute(struct berth_search *search);

/* place.c */
struct berth_portion {
	enum berth_reach reach;
	uint32_t tasks;
	const uint64_t *limits,
		*counts; /* of each GRES request: what it was fitted for, and gets */
};
bool berth_can_place(struct berth_fit_work *fit, const struct berth_shape *shape,
		     const struct berth_state *state, const struct berth_portion *portion);
/* Leaves the sockets' part in the scratch fit, and the rest in *share and `slots`. */
bool berth_place(struct berth_search *search, const struct berth_state *state,
		 const struct berth_portion *portion, struct berth_share *share, uint64_t *slots);

/* timeline.c: both give false if memory is short. */
bool berth_timeline_reach(struct berth_search *search, int64_t time);
/* The first time, up to `until`, at which the candidates' node fits add up to the need. */
bool berth_timeline_enough(struct berth_search *search, int64_t until, int64_t *time);

/* lookahead.c: moves the search's moment on to the earliest at which the job fits. */
bool berth_look_ahead(struct berth_search *search);
void *berth_last_to_end(const struct berth_cluster *cluster, int64_t time);

/* preempt.c */
bool berth_preempt(struct berth_search *search, bool suspend_only, struct berth_decision *decision);

#endif
