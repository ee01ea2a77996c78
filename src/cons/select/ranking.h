/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which groups of the candidate list may be picked from, and which first. */
#ifndef BERTH_CONS_SELECT_RANKING_H
#define BERTH_CONS_SELECT_RANKING_H

#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"

#include <stddef.h>

/* Limits on which groups may be picked. */
struct berth_pick_bounds {
	const uint64_t *scope; /* NULL for all nodes */
	uint64_t weight;       /* the heaviest allowed */
	uint32_t shortfall;    /* the worst allowed */
	uint32_t first, end;   /* the part of the candidate list to look in */
};

#define BERTH_ANY_NODE ((struct berth_pick_bounds){ NULL, UINT64_MAX, UINT32_MAX, 0, UINT32_MAX })

/* The nodes of a group that are within the bounds and not yet picked. */
static inline uint64_t berth_nodes_in_bounds(const struct berth_search *search,
					     const struct berth_pick_bounds *bounds,
					     const struct berth_candidate_group *group)
{
	if (group->weight > bounds->weight || group->node_fit.shortfall > bounds->shortfall)
		return 0;
	return group->nodes & ~search->scratch->chosen[group->word] &
	       (bounds->scope ? bounds->scope[group->word] : UINT64_MAX);
}

/* Whether to take from `a` before `b`, in the search's order. */
bool berth_is_better(const struct berth_search *search, const struct berth_candidate_group *a,
		     const struct berth_candidate_group *b);

#endif
