/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job that has totals of both tasks and GRES, on a fixed number of nodes, may
 * need some nodes that are rich in the one and some that are rich in the other.
 * No order of the nodes finds that mixture, so picks are swapped until it is met.
 */
#include "cons/select/balance.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <string.h>

/* Each round scans the whole candidate list, for the best swap. */
#define MOST_ROUNDS 32

/* Different node fits among the picks that are weighed in one round. */
#define MOST_NODE_FITS 16

struct swap {
	struct berth_node_fit out;
	const struct berth_candidate_group *in;
	double lack;
};

static double part_lacking(int64_t have, int64_t job_totals)
{
	return have < job_totals ? (double)(job_totals - have) / (double)job_totals : 0;
}

static double lack_of(const struct berth_amount *have, const struct berth_amount *job_totals)
{
	double lack = part_lacking(have->tasks, job_totals->tasks);

	for (int i = 0; i < BERTH_TOTALS; i++)
		lack += part_lacking(have->gres_totals[i], job_totals->gres_totals[i]);
	return lack;
}

static double lack_after(struct berth_amount have, const struct berth_amount *job_totals,
			 const struct berth_node_fit *out, const struct berth_node_fit *in)
{
	berth_amount_add(&have, out, -1);
	berth_amount_add(&have, in, 1);
	return lack_of(&have, job_totals);
}

static bool same_node_fit(const struct berth_node_fit *a, const struct berth_node_fit *b)
{
	return a->tasks == b->tasks &&
	       !memcmp(a->gres_totals, b->gres_totals, sizeof(a->gres_totals));
}

static uint32_t list_node_fits(const struct berth_search *search, uint32_t first,
			       struct berth_node_fit *node_fits)
{
	uint32_t count = 0;

	for (uint32_t i = first; i < search->pick_count && count < MOST_NODE_FITS; i++) {
		uint32_t place = 0;

		node_fits[count] = search->scratch->picks[i].node_fit;
		while (!same_node_fit(&node_fits[place], &node_fits[count]))
			place++;
		count += place == count;
	}
	return count;
}

/* Its `in` is NULL if no swap helps. */
static struct swap best_swap(const struct berth_search *search,
			     const struct berth_job_totals *job_totals,
			     const struct berth_pick_bounds *bounds, uint32_t first)
{
	struct swap best = { .lack = lack_of(&search->picked, &job_totals->least) };
	struct berth_node_fit node_fits[MOST_NODE_FITS];
	uint32_t count = list_node_fits(search, first, node_fits);

	for (uint32_t i = bounds->first; i < berth_min(bounds->end, search->group_count); i++) {
		const struct berth_candidate_group *group = &search->scratch->groups[i];

		for (uint32_t o = 0; o < count && berth_nodes_in_bounds(search, bounds, group);
		     o++) {
			double lack = lack_after(search->picked, &job_totals->least, &node_fits[o],
						 &group->node_fit);

			if (lack < best.lack || (lack == best.lack && best.in &&
						 berth_is_better(search, group, best.in)))
				best = (struct swap){ node_fits[o], group, lack };
		}
	}
	return best;
}

void berth_balance(struct berth_search *search, const struct berth_job_totals *job_totals,
		   const struct berth_pick_bounds *bounds, uint32_t first)
{
	const struct berth_amount *least = &job_totals->least;
	struct berth_pick *picks = search->scratch->picks;

	for (int round = 0; round < MOST_ROUNDS && !berth_covers(&search->picked, least) &&
			    !berth_is_over_budget(search);
	     round++) {
		struct swap swap = best_swap(search, job_totals, bounds, first);

		search->effort += search->group_count + search->pick_count;
		if (!swap.in)
			return;
		for (uint32_t i = search->pick_count; i-- > first;) {
			uint64_t nodes = berth_nodes_in_bounds(search, bounds, swap.in);
			struct berth_pick last = picks[search->pick_count - 1];

			if (!nodes || !same_node_fit(&picks[i].node_fit, &swap.out) ||
			    lack_after(search->picked, least, &swap.out, &swap.in->node_fit) >=
				    lack_of(&search->picked, least))
				continue;
			picks[search->pick_count - 1] = picks[i];
			picks[i] = last;
			berth_unpick(search, search->pick_count - 1);
			berth_pick(search, swap.in, 64 * swap.in->word + __builtin_ctzll(nodes));
		}
	}
}
