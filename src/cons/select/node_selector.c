/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaves the choice of nodes to the query's node selector, lightest nodes first. */
#include "cons/select/node_selector.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/distribute.h"
#include "cons/select/picks.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

/* Weights to try, lightest first, before any node will do. */
#define MOST_WEIGHTS 8

/* Larger sizes to try when the chosen nodes are too small for the job. */
#define MOST_SIZES 8

bool berth_selector_gone(const struct berth_selector_input *input, const void *key)
{
	const struct berth_search *search = input->search;
	struct berth_node_alloc alloc = { .job_entry = berth_job_find(search->cluster, key) };

	if (!alloc.job_entry)
		return false;
	alloc.end = alloc.job_entry->job.end;
	return berth_eviction_at(&alloc, &search->view->view_key, &search->moment) == BERTH_KILL;
}

const uint64_t *berth_selector_taken(const struct berth_selector_input *input, uint32_t node)
{
	const struct berth_search *search = input->search;
	struct berth_node_usage *node_usage = berth_node_usage_at(
		search->cluster, node, &search->view->view_key, &search->moment);

	berth_node_usage_withhold(node_usage, node, &search->query->overlay);
	return node_usage->taken;
}

/* The fewest nodes that could hold the job. */
static uint32_t fewest_nodes(const struct berth_search *search)
{
	const struct berth_amount *job_totals = &search->job_totals.least;
	struct berth_node_fit best = { .tasks = 1 };

	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_node_fit *node_fit = &search->scratch->groups[i].node_fit;

		best.tasks = berth_max(best.tasks, node_fit->tasks);
		for (int t = 0; t < BERTH_TOTALS; t++)
			best.gres_totals[t] =
				berth_max(best.gres_totals[t], node_fit->gres_totals[t]);
	}

	uint64_t nodes =
		berth_max(job_totals->nodes, berth_divide_up(job_totals->tasks, best.tasks));

	for (int t = 0; t < BERTH_TOTALS; t++)
		if (best.gres_totals[t])
			nodes = berth_max(nodes, berth_divide_up(job_totals->gres_totals[t],
								 best.gres_totals[t]));
	return berth_min(nodes, UINT32_MAX);
}

/* Shows the selector the nodes of at most this weight. Success sets `selector_choice`. */
static bool select_up_to(struct berth_search *search, struct berth_selector_input input,
			 uint64_t weight)
{
	const struct berth_node_selector *node_selector = search->query->node_selector;
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_bits_clear_all(scratch->selector_shown, count);
	berth_bits_clear_all(scratch->selector_trial, count);
	for (uint32_t i = 0; i < search->group_count; i++)
		if (scratch->groups[i].weight <= weight)
			scratch->selector_shown[scratch->groups[i].word] |=
				scratch->groups[i].nodes;
	input.nodes = scratch->selector_shown;
	if (!node_selector->choose(node_selector->context, &input, scratch->selector_trial))
		return false;
	berth_bits_copy(scratch->selector_choice, scratch->selector_trial, count);
	return true;
}

static uint64_t lightest_from(const struct berth_search *search, uint64_t least)
{
	uint64_t lightest = UINT64_MAX;

	for (uint32_t i = 0; i < search->group_count; i++)
		if (search->scratch->groups[i].weight >= least)
			lightest = berth_min(lightest, search->scratch->groups[i].weight);
	return lightest;
}

static bool pick_choice(struct berth_search *search, struct berth_selector_input input)
{
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_unpick(search, 0);
	if (!select_up_to(search, input, UINT64_MAX))
		return false;

	uint64_t weight = lightest_from(search, 0);

	input.least = input.wanted = input.most = berth_bits_count(scratch->selector_choice, count);
	for (int tried = 0; tried < MOST_WEIGHTS && weight != UINT64_MAX; tried++) {
		uint64_t next = lightest_from(search, weight + 1);

		if (next == UINT64_MAX || select_up_to(search, input, weight))
			break;
		weight = next;
	}
	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &scratch->groups[i];

		for (uint64_t nodes = group->nodes & scratch->selector_choice[group->word]; nodes;
		     nodes &= nodes - 1)
			berth_pick(search, group, 64 * group->word + __builtin_ctzll(nodes));
	}
	berth_sort_picks(search);
	return search->pick_count == input.least &&
	       search->pick_count <= search->job_totals.max_nodes;
}

static bool distribute_choice(struct berth_search *search, struct berth_selector_input input)
{
	for (int tried = 0; tried < MOST_SIZES && input.least <= input.most; tried++) {
		input.wanted = berth_max(input.wanted, input.least);
		if (!pick_choice(search, input))
			return false;
		if (berth_covers(&search->picked, &search->job_totals.least) &&
		    berth_distribute(search))
			return true;
		input.least = search->pick_count + 1;
	}
	return false;
}

bool berth_ask_selector(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_selector_input input = {
		.least = fewest_nodes(search),
		.wanted = search->job_totals.wanted_nodes,
		.most = search->job_totals.max_nodes,
		.time = search->moment.time,
		.search = search,
	};

	search->no_route = true;
	if (!request->sizes)
		return distribute_choice(search, input);

	size_t least = input.least;
	size_t size =
		berth_min(berth_min(input.most, search->gathered.nodes) + 1, request->size_limit);

	while ((size = berth_bits_previous(request->sizes, size)) != SIZE_MAX && size >= least) {
		input.least = input.wanted = input.most = size;
		if (distribute_choice(search, input))
			return true;
	}
	return false;
}
