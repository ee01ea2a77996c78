/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes nodes from the candidate list, best first. */
#include "cons/select/fill.h"

#include "cons/cost/preference.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/state.h"
#include "cons/select/balance.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/decide.h>

static void sift_down(const struct berth_search *search, size_t size, size_t place)
{
	struct berth_candidate_group **heap = search->scratch->heap;
	struct berth_candidate_group *group = heap[place];

	for (size_t child; (child = 2 * place + 1) < size; place = child) {
		if (child + 1 < size && berth_is_better(search, heap[child + 1], heap[child]))
			child++;
		if (!berth_is_better(search, heap[child], group))
			break;
		heap[place] = heap[child];
	}
	heap[place] = group;
}

static bool would_complete(const struct berth_search *search,
			   const struct berth_job_totals *job_totals,
			   const struct berth_candidate_group *group)
{
	struct berth_amount sum = search->picked;

	berth_amount_add(&sum, &group->node_fit, 1);
	return sum.nodes >= job_totals->wanted_nodes && berth_covers(&sum, &job_totals->least);
}

/* The cost of the GPUs that the tasks not yet picked for would strand on a node of the group. */
static int64_t stranding_of_rest(const struct berth_search *search,
				 const struct berth_candidate_group *group,
				 const struct berth_job_totals *job_totals)
{
	if (!(group->state->flags & BERTH_HAS_FREE_GPU) || search->query->question == BERTH_EVER)
		return 0;

	const struct berth_memo memo = { .state = group->state, .node_fit = group->node_fit };
	int64_t rest = job_totals->least.tasks - search->picked.tasks;

	return berth_stranding_cost(search->cluster, search->shape, &memo, rest > 0 ? rest : 1);
}

/*
 * What is left of a job after its large nodes goes on the smallest that can finish it, of those
 * where it strands the least.
 */
static const struct berth_candidate_group *tightest(const struct berth_search *search,
						    const struct berth_job_totals *job_totals,
						    const struct berth_pick_bounds *bounds,
						    const struct berth_candidate_group *best)
{
	bool far = best->node_fit.far;
	int64_t least = stranding_of_rest(search, best, job_totals);

	for (uint32_t i = bounds->first; i < berth_min(bounds->end, search->group_count); i++) {
		const struct berth_candidate_group *group = &search->scratch->groups[i];

		if (group->weight != best->weight ||
		    group->node_fit.idles_gpus != best->node_fit.idles_gpus ||
		    group->node_fit.far > far)
			continue;

		bool tighter = group->node_fit.shortfall > best->node_fit.shortfall ||
			       (group->node_fit.shortfall == best->node_fit.shortfall &&
				berth_is_better(search, group, best));

		if (!(tighter || least > 0) || !berth_nodes_in_bounds(search, bounds, group) ||
		    !would_complete(search, job_totals, group))
			continue;

		int64_t stranding = stranding_of_rest(search, group, job_totals);

		if (stranding < least || (stranding == least && tighter)) {
			best = group;
			least = stranding;
		}
	}
	return best;
}

/* True once there is no call for more nodes. */
static bool take_from(struct berth_search *search, const struct berth_job_totals *job_totals,
		      const struct berth_pick_bounds *bounds,
		      const struct berth_candidate_group *group)
{
	for (uint64_t nodes; (nodes = berth_nodes_in_bounds(search, bounds, group));) {
		if (group->grade > 1 && search->pick_count >= job_totals->wanted_nodes &&
		    would_complete(search, job_totals, group)) {
			group = tightest(search, job_totals, bounds, group);
			nodes = berth_nodes_in_bounds(search, bounds, group);
		}
		berth_pick(search, group,
			   64 * group->word + (search->request->flags & BERTH_LAST_NODES_FIRST
						       ? 63 - __builtin_clzll(nodes)
						       : __builtin_ctzll(nodes)));
		if (search->pick_count >= job_totals->max_nodes ||
		    berth_picks_complete(search, job_totals))
			return true;
	}
	return false;
}

static void take_in_order(struct berth_search *search, const struct berth_job_totals *job_totals,
			  const struct berth_pick_bounds *bounds)
{
	struct berth_candidate_group **heap = search->scratch->heap;
	const struct berth_candidate_group *best = NULL;
	size_t size = 0;

	for (uint32_t i = bounds->first; i < berth_min(bounds->end, search->group_count); i++) {
		struct berth_candidate_group *group = &search->scratch->groups[i];

		if (!berth_nodes_in_bounds(search, bounds, group))
			continue;
		heap[size++] = group;
		if (!best || berth_is_better(search, group, best))
			best = group;
	}
	/* Most jobs are done with the best group, and need no heap. */
	if (!best || take_from(search, job_totals, bounds, best))
		return;
	for (size_t place = size / 2; place--;)
		sift_down(search, size, place);
	while (size && !take_from(search, job_totals, bounds, heap[0])) {
		heap[0] = heap[--size];
		sift_down(search, size, 0);
	}
}

bool berth_fill(struct berth_search *search, const struct berth_job_totals *job_totals,
		const struct berth_pick_bounds *bounds)
{
	uint32_t count = search->pick_count;
	enum berth_order order = search->order;
	/* Even parts are not enough beside a small node already picked, or on fewer nodes. */
	enum berth_order last = count || job_totals->max_nodes < search->job_totals.wanted_nodes
					? BERTH_BY_SIZE
					: BERTH_BY_SHORTFALL;

	if (count >= job_totals->max_nodes || berth_picks_complete(search, job_totals))
		return count <= job_totals->max_nodes &&
		       berth_covers(&search->picked, &job_totals->least);
	take_in_order(search, job_totals, bounds);
	while (search->order < last && search->pick_count == job_totals->max_nodes &&
	       !berth_covers(&search->picked, &job_totals->least)) {
		berth_unpick(search, count);
		search->order++;
		take_in_order(search, job_totals, bounds);
	}
	search->order = order;
	if (job_totals->least.gres_totals[0] && search->pick_count == job_totals->max_nodes)
		berth_balance(search, job_totals, bounds, count);
	if (berth_covers(&search->picked, &job_totals->least))
		return true;
	berth_unpick(search, count);
	return false;
}
