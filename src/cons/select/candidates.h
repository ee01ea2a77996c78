/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The candidate list: the nodes that can take a part of the job at the moment of the search. */
#ifndef BERTH_CONS_SELECT_CANDIDATES_H
#define BERTH_CONS_SELECT_CANDIDATES_H

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"
#include "cons/select/context.h"

/* Nodes within one word of a node set that are equally good. Lower is better: see ranking.c. */
struct berth_candidate_group {
	uint64_t weight; /* with penalties; or the price of its victims */
	uint32_t grade;	 /* from the node fit; above 1 if it falls short or would idle GPUs */
	uint32_t word;
	/* By the packing policy, or by load under LLN; or its last victim's place in the list. */
	int64_t cost;
	uint64_t nodes;
	const struct berth_state *state;
	struct berth_node_fit node_fit;
};

/* A node's state at a moment, with the query's overlay. It uses no cache. */
const struct berth_state *berth_state_at(struct berth_search *search, uint32_t node,
					 const struct berth_moment *moment);

/* Likewise, what the node can give the search's shape. */
struct berth_node_fit berth_node_fit_at(struct berth_search *search, uint32_t node,
					const struct berth_moment *moment);

/* Starts the list afresh, with the candidates that are not in `skip`, or else all. */
void berth_candidates_gather(struct berth_search *search, const uint64_t *skip);

/* Gathers only as many nodes as a good choice needs. True if some may be left out. */
bool berth_candidates_sample(struct berth_search *search);

/* Adds nodes of one word and one state, if they are of use. */
void berth_candidates_add(struct berth_search *search, const struct berth_state *state,
			  uint32_t word, uint64_t nodes);

/* At least what the list would hold at present, or else enough for the job. */
struct berth_amount berth_candidates_estimate(struct berth_search *search,
					      const uint64_t *candidates);

/* Puts the list in order of word, and within each in order of nodes. */
void berth_candidates_sort(struct berth_search *search);

#endif
