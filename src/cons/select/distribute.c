/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Divides a job's GRES among its nodes, and makes its shares. */
#include "cons/select/distribute.h"

#include "cons/cost/preference.h"
#include "cons/fit/cores.h"
#include "cons/fit/cpus.h"
#include "cons/fit/gres.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/place.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "cons/select/split.h"
#include "cons/select/tasks.h"
#include "core/array.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

#include <stdlib.h>
#include <string.h>

struct strategy {
	enum berth_reach reach;
	bool even; /* GRES totals are split evenly, instead of as much as possible on each node */
	bool by_quota; /* GRES for each task leave later nodes the tasks that their cores hold */
};

static uint64_t *limits_of(const struct berth_search *search, uint32_t pick)
{
	return search->scratch->counts + 2 * (size_t)pick * search->shape->key.gres_count;
}

static uint64_t *counts_of(const struct berth_search *search, uint32_t pick)
{
	return limits_of(search, pick) + search->shape->key.gres_count;
}

static bool grow_counts(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	size_t capacity = 2 * (size_t)search->pick_count * search->shape->key.gres_count;

	if (capacity <= scratch->count_capacity)
		return true;

	uint64_t *counts = berth_array_grow(scratch->counts, scratch->count_capacity, capacity,
					    sizeof(*counts));

	if (!counts) {
		search->cluster->short_of_memory = true;
		return false;
	}
	scratch->counts = counts;
	scratch->count_capacity = capacity;
	return true;
}

/* The most of `left` that one of `nodes` nodes may have, if each is to have some. */
static uint64_t part_of(uint64_t left, uint64_t nodes, bool even)
{
	return berth_max(even ? berth_divide_up(left, nodes) : berth_less(left, nodes - 1), 1);
}

/*
 * Gives each node its part of the GRES totals, in turn. That fixes how many
 * tasks it can take, which goes in its quota's room, and how many it should,
 * which goes in its quota's tasks.
 */
static bool divide_gres(struct berth_search *search, const struct strategy *strategy)
{
	const struct berth_shape *shape = search->shape;
	struct berth_fit_work *fit = search->cluster->fit;
	uint32_t gres_count = shape->key.gres_count;
	uint64_t tasks = berth_job_tasks(search);
	const uint32_t *turns = search->scratch->turns;
	uint64_t left[BERTH_MAX_GRES];

	for (uint32_t g = 0; g < gres_count; g++)
		left[g] = shape->gres_requests[g].basis == BERTH_PER_JOB
				  ? shape->gres_requests[g].each
				  : 0;
	for (uint32_t turn = 0; turn < search->pick_count; turn++) {
		uint32_t i = turns[turn];
		const struct berth_state *state = search->scratch->picks[i].state;
		uint32_t nodes = search->pick_count - turn;
		uint64_t *limits = limits_of(search, i);
		uint64_t kept = strategy->by_quota ? berth_tasks_kept_back(search, turn) : 0;
		uint64_t most_tasks = part_of(tasks, berth_max(nodes, kept + 1), strategy->even);

		for (uint32_t g = 0; g < gres_count; g++) {
			const struct berth_gres_request *gres_request = &shape->gres_requests[g];

			limits[g] = gres_request->most;
			if (gres_request->basis == BERTH_PER_JOB)
				limits[g] = part_of(left[g], nodes, strategy->even);
			else if (gres_request->basis == BERTH_PER_TASK &&
				 !search->request->required_tasks)
				limits[g] = berth_times(gres_request->each, most_tasks);
			limits[g] = berth_max(limits[g], gres_request->least);
		}

		bool as_before = turn && state == fit->state &&
				 !memcmp(limits, limits_of(search, turns[turn - 1]),
					 gres_count * sizeof(*limits));

		if (!as_before && !(berth_fit_cpus(fit, shape, state) &&
				    berth_fit_gres(fit, strategy->reach, limits))) {
			search->failed_pick = i;
			return false;
		}
		for (uint32_t g = 0; g < gres_count; g++) {
			counts_of(search, i)[g] = fit->gres[g];
			left[g] = berth_less(left[g], fit->gres[g]);
		}
		search->scratch->quotas[i].room = fit->tasks;
		search->scratch->quotas[i].tasks = fit->balanced_tasks;
		tasks = berth_less(tasks, fit->tasks);
	}
	for (uint32_t g = 0; g < gres_count; g++)
		if (left[g])
			return false;
	return true;
}

static bool is_untouched(const struct berth_search *search, uint32_t node)
{
	const uint64_t *overlaid = search->query->overlay.nodes;

	return !search->cluster->nodes[node].count &&
	       !(overlaid && berth_bits_test(overlaid, node));
}

static bool make_shares(struct berth_search *search, enum berth_reach reach)
{
	struct berth_scratch *scratch = search->scratch;
	const struct berth_query *query = search->query;
	size_t gres_count = search->shape->key.gres_count;
	uint64_t *details = scratch->details;
	bool names_cores = query->question == BERTH_NOW || query->name_cores;

	for (uint32_t i = 0; i < search->pick_count; i++) {
		const struct berth_pick *pick = &scratch->picks[i];
		const struct berth_node_class *node_class = pick->state->node_class;
		struct berth_share *share = &scratch->shares[i];
		struct berth_portion portion = {
			.reach = reach,
			.tasks = scratch->quotas[i].tasks,
			.preferred_slot = BERTH_NONE,
			.pack_sockets = search->request->flags & BERTH_PACK_SOCKETS,
		};

		if (names_cores && i + BERTH_AHEAD < search->pick_count)
			berth_node_entry_prefetch(&search->cluster->nodes[pick[BERTH_AHEAD].node]);
		if (gres_count) {
			portion.limits = limits_of(search, i);
			portion.counts = counts_of(search, i);
		}
		if (i && pick->state == pick[-1].state && portion.tasks == share[-1].tasks &&
		    (!gres_count || !memcmp(portion.limits, limits_of(search, i - 1),
					    2 * gres_count * sizeof(uint64_t)))) {
			*share = share[-1];
			share->node = pick->node;
			if (!share->cores || (is_untouched(search, pick->node) &&
					      is_untouched(search, pick[-1].node)))
				continue;
		} else {
			if (gres_count)
				portion.preferred_slot = berth_preferred_slot(
					search->cluster, search->shape, pick->state);
			if (!berth_place(search->cluster->fit, search->shape, pick->state, &portion,
					 share, details)) {
				search->failed_pick = i;
				return false;
			}
			details += node_class->node.slot_count;
		}
		share->node = pick->node;
		share->cores = NULL;
		if (names_cores) {
			struct berth_node_usage *node_usage =
				berth_node_usage_at(search->cluster, pick->node,
						    &search->view->view_key, &search->moment);

			berth_node_usage_withhold(node_usage, pick->node, &query->overlay);
			berth_name_cores(search->cluster->fit, node_usage, details);
			share->cores = details;
			details += node_class->words;
		}
	}
	return true;
}

static bool try_strategy(struct berth_search *search, const struct strategy *strategy)
{
	search->reach = strategy->reach;
	if (search->shape->key.gres_count) {
		if (!divide_gres(search, strategy))
			return false;
	} else {
		for (uint32_t i = 0; i < search->pick_count; i++)
			search->scratch->quotas[i].tasks = search->scratch->quotas[i].room =
				search->scratch->picks[i].node_fit.tasks;
	}
	return berth_divide_tasks(search) && make_shares(search, strategy->reach);
}

static void adopt_part(struct berth_search *search, uint32_t pick, uint32_t tasks,
		       const uint32_t *totals)
{
	for (uint32_t g = 0; g < search->shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &search->shape->gres_requests[g];

		limits_of(search, pick)[g] = counts_of(search, pick)[g] =
			gres_request->total < BERTH_TOTALS ? totals[gres_request->total]
							   : gres_request->most;
	}
	search->scratch->quotas[pick].room = search->scratch->quotas[pick].tasks = tasks;
}

static bool split_totals(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	const uint16_t *named = request->required ? request->required_tasks : NULL;
	uint32_t count = search->pick_count;
	struct berth_split split;
	bool found = berth_split_begin(&split, search);

	for (uint32_t i = 0; found && named && i < count; i++)
		if (berth_bits_test(request->required, split.nodes[i].node))
			split.nodes[i].least_tasks = *named++;
	found = found && (berth_split_greedily(&split, count) ||
			  berth_split_exactly(&split, count, count, count));
	for (uint32_t i = 0; found && i < count; i++)
		adopt_part(search, i, split.nodes[i].tasks, split.nodes[i].gres_totals);
	berth_split_free(&split);
	return found;
}

/* Gives each node what a search has shown it to hold. */
static bool try_device_search(struct berth_search *search)
{
	const struct berth_pick *picks = search->scratch->picks;

	search->reach = BERTH_SEARCH;
	/* If these nodes have no split, that is the fault of none in particular. */
	search->failed_pick = UINT32_MAX;
	if (!search->job_totals.least.gres_totals[0])
		for (uint32_t i = 0; i < search->pick_count; i++)
			adopt_part(search, i, picks[i].node_fit.tasks,
				   picks[i].node_fit.gres_totals);
	else if (!split_totals(search))
		return false;
	return berth_divide_tasks(search) && make_shares(search, BERTH_SEARCH);
}

static bool keeps_back_several(const struct berth_search *search)
{
	for (uint32_t turn = 0; turn + 1 < search->pick_count; turn++)
		if (berth_tasks_kept_back(search, turn) >= search->pick_count - turn)
			return true;
	return false;
}

/* Whether a GRES goes by task, and later nodes are kept more than one task each. */
static bool quotas_limit_gres(const struct berth_search *search)
{
	for (uint32_t g = 0; search->pick_count > 1 && g < search->shape->key.gres_count; g++)
		if (search->shape->gres_requests[g].basis == BERTH_PER_TASK)
			return keeps_back_several(search);
	return false;
}

bool berth_distribute(struct berth_search *search)
{
	static const struct strategy strategies[] = {
		{ .reach = BERTH_NEAR },
		{ .reach = BERTH_FULL },
		{ .reach = BERTH_FULL, .even = true },
	};

	if (!search->shape->key.gres_count) {
		/* Node fits of CPUs alone are exact, so these nodes are known to do. */
		if (search->query->question == BERTH_EVER && !search->request->required_tasks) {
			for (uint32_t i = 0; i < search->pick_count; i++)
				search->scratch->shares[i].node = search->scratch->picks[i].node;
			return true;
		}
		berth_order_turns(search);
		return try_strategy(search, &strategies[1]);
	}
	berth_order_turns(search);
	if (!grow_counts(search))
		return false;
	if ((search->request->flags & BERTH_SPREAD_TASKS || berth_has_segments(search)) &&
	    try_strategy(search, &(struct strategy){ .reach = BERTH_NEAR, .even = true }))
		return true;
	if (quotas_limit_gres(search) &&
	    try_strategy(search, &(struct strategy){ .reach = BERTH_NEAR, .by_quota = true }))
		return true;
	for (size_t i = 0; i < sizeof(strategies) / sizeof(*strategies); i++) {
		if (try_strategy(search, &strategies[i]))
			return true;
		/* No node has promised to be near. */
		if (strategies[i].reach == BERTH_NEAR)
			search->failed_pick = UINT32_MAX;
	}
	for (uint32_t i = 0; i < search->pick_count; i++)
		if (berth_split_matters(search->shape, search->scratch->picks[i].state->node_class))
			return try_device_search(search);
	return false;
}
