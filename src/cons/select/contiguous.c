/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds one run of consecutive nodes for a job. */
#include "cons/select/contiguous.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>

struct window {
	size_t first, end;
	size_t run; /* the length of the whole run of usable nodes that it lies in */
	uint64_t weight;
	struct berth_amount amount;
};

static const struct berth_candidate_group *group_of(const struct berth_search *search, size_t node)
{
	return &search->scratch->groups[search->scratch->group_of_node[node]];
}

static void count_node(const struct berth_search *search, struct window *window, size_t node,
		       int sign)
{
	berth_amount_add(&window->amount, &group_of(search, node)->node_fit, sign);
	window->weight += sign * group_of(search, node)->weight;
}

/* As many nodes as are wanted, then the lightest, then the one that breaks the shortest run. */
static bool better(const struct window *a, const struct window *b,
		   const struct berth_job_totals *job_totals)
{
	uint64_t size_a = berth_max(a->end - a->first, 1);
	uint64_t size_b = berth_max(b->end - b->first, 1);

	if (berth_min(size_a, job_totals->wanted_nodes) !=
	    berth_min(size_b, job_totals->wanted_nodes))
		return size_a > size_b;
	if (a->weight / size_a != b->weight / size_b)
		return a->weight / size_a < b->weight / size_b;
	return a->run < b->run;
}

static void slide(const struct berth_search *search, const struct berth_job_totals *job_totals,
		  struct window window, struct window *best)
{
	const uint64_t *required = search->scratch->chosen;
	size_t count = search->cluster->node_count;
	size_t run_end = window.first + window.run;
	size_t last_start = search->pick_count ? berth_bits_next(required, count, 0) : count;
	size_t least_end = search->pick_count ? berth_bits_previous(required, count) + 1 : 0;

	for (; window.first < run_end && window.first <= last_start; window.first++) {
		while (window.end < run_end && window.amount.nodes < job_totals->max_nodes &&
		       (window.end < least_end || window.amount.nodes < job_totals->wanted_nodes ||
			!berth_covers(&window.amount, &job_totals->least)))
			count_node(search, &window, window.end++, 1);
		if (window.end >= least_end && berth_covers(&window.amount, &job_totals->least) &&
		    (!best->end || better(&window, best, job_totals) ||
		     (search->pick_count && !better(best, &window, job_totals))))
			*best = window;
		count_node(search, &window, window.first, -1);
	}
}

bool berth_fill_contiguous(struct berth_search *search, const struct berth_job_totals *job_totals)
{
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;
	struct window best = { 0 };

	berth_bits_clear_all(scratch->run_scope, count);
	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &scratch->groups[i];

		scratch->run_scope[group->word] |= group->nodes;
		for (uint64_t nodes = group->nodes; nodes; nodes &= nodes - 1)
			scratch->group_of_node[64 * group->word + __builtin_ctzll(nodes)] = i;
	}
	for (size_t first, end = 0;
	     (first = berth_bits_next(scratch->run_scope, count, end)) < count;) {
		end = berth_bits_next_clear(scratch->run_scope, count, first);
		slide(search, job_totals,
		      (struct window){ .first = first, .end = first, .run = end - first }, &best);
	}
	for (size_t node = best.first; node < best.end; node++)
		if (!berth_bits_test(scratch->chosen, node))
			berth_pick(search, group_of(search, node), node);
	return best.end > 0;
}
