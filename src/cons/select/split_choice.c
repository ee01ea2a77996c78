/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses nodes together with their parts of a job's GRES totals. */
#include "cons/select/split_choice.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/fill.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/split.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>

#include <stdlib.h>
#include <string.h>

/* The fewest of the preferred nodes that a greedy split will do with. More nodes seldom harm. */
static bool split_over_first(struct berth_split *split, uint32_t least, uint32_t most)
{
	if (!berth_split_greedily(split, most))
		return false;
	while (least < most) {
		uint32_t middle = least + (most - least) / 2;

		if (berth_split_greedily(split, middle))
			most = middle;
		else
			least = middle + 1;
	}
	return berth_split_greedily(split, most);
}

/* More than `most` in a row of one state add nothing, and would crowd out other states. */
static void drop_repeats(struct berth_split *split, uint32_t required, uint32_t most)
{
	uint32_t count = required;
	uint32_t run = 0;

	for (uint32_t i = required; i < split->count; i++) {
		run = run && split->nodes[i].state == split->nodes[count - 1].state ? run + 1 : 1;
		if (run <= most)
			split->nodes[count++] = split->nodes[i];
	}
	split->count = count;
}

static bool find_nodes(struct berth_split *split, const struct berth_job_totals *job_totals,
		       uint32_t required)
{
	const struct berth_amount *all = &job_totals->least;
	uint32_t least = berth_max(all->nodes, required);
	uint32_t most = berth_min(job_totals->max_nodes, split->count);
	uint64_t total = berth_min(all->gres_totals[0],
				   all->gres_totals[1] ? all->gres_totals[1] : INT64_MAX);
	/* Every node gets one of each total, so more nodes would exceed the request. */
	uint32_t exact = berth_min(berth_max(total, least), most);

	if (least > most)
		return false;
	if (split_over_first(split, least, exact))
		return true;
	drop_repeats(split, required, most);
	most = berth_min(most, split->count);
	return berth_split_exactly(split, required, least, exact) ||
	       (exact < most && split_over_first(split, exact + 1, most));
}

static bool choose_among(const struct berth_split *split, struct berth_job_totals job_totals,
			 const struct berth_choice_steps *steps)
{
	struct berth_search *search = split->search;
	struct berth_candidate_group *groups = search->scratch->groups;
	struct berth_amount gathered = search->gathered;
	uint32_t size = search->group_count;
	struct berth_candidate_group *saved = malloc(size * sizeof(*saved));
	uint64_t *nodes = search->scratch->split_nodes;

	if (!saved) {
		search->cluster->short_of_memory = true;
		return false;
	}
	memcpy(saved, groups, size * sizeof(*saved));
	berth_bits_clear_all(nodes, search->cluster->node_count);
	for (uint32_t i = 0; i < split->count; i++)
		if (split->nodes[i].tasks)
			berth_bits_set(nodes, split->nodes[i].node);
	search->gathered = (struct berth_amount){ 0 };
	search->group_count = 0;
	for (uint32_t i = 0; i < size; i++) {
		struct berth_candidate_group group = saved[i];

		group.nodes &= nodes[group.word];
		berth_amount_add(&search->gathered, &group.node_fit,
				 __builtin_popcountll(group.nodes));
		if (group.nodes)
			groups[search->group_count++] = group;
	}
	job_totals.wanted_nodes = job_totals.max_nodes = search->gathered.nodes;
	/* Blocks give a job its fewest nodes. But those also say how many segments it has. */
	if (!search->request->segment)
		job_totals.least.nodes = job_totals.max_nodes;

	bool chosen = steps->choose(search, job_totals);

	memcpy(groups, saved, size * sizeof(*saved));
	search->group_count = size;
	search->gathered = gathered;
	free(saved);
	return chosen;
}

static bool matters_in_candidates(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->group_count; i++)
		if (berth_split_matters(search->shape,
					search->scratch->groups[i].state->node_class))
			return true;
	return false;
}

enum outcome {
	NO_SPLIT,
	REFUSED, /* by the job's policy */
	CHOSEN,
};

static enum outcome choose_within(struct berth_search *search,
				  const struct berth_job_totals *job_totals, const uint64_t *scope,
				  const struct berth_choice_steps *steps)
{
	struct berth_job_totals all = { .wanted_nodes = UINT32_MAX, .max_nodes = UINT32_MAX };
	struct berth_pick_bounds bounds = BERTH_ANY_NODE;
	enum outcome outcome = NO_SPLIT;
	struct berth_split split;

	search->split_effort += search->group_count + search->cluster->words;
	if (!steps->pick_required(search) || search->pick_count >= job_totals->max_nodes)
		return NO_SPLIT;

	uint32_t required = search->pick_count;

	bounds.scope = scope;
	search->order = BERTH_BY_PREFERENCE;
	if (!berth_fill(search, &all, &bounds))
		return NO_SPLIT;
	if (berth_split_begin(&split, search) && find_nodes(&split, job_totals, required))
		outcome = choose_among(&split, *job_totals, steps) ? CHOSEN : REFUSED;
	berth_split_free(&split);
	return outcome;
}

static bool choose_in_one_leaf(struct berth_search *search,
			       const struct berth_job_totals *job_totals,
			       const struct berth_choice_steps *steps)
{
	const struct berth_topology *topology = search->cluster->topology;
	uint64_t *scope = search->scratch->split_scope;

	for (uint32_t i = 0; topology && i < topology->leaf_count && berth_split_has_time(search);
	     i++) {
		const struct berth_unit_entry *leaf = &topology->units[i];

		berth_bits_clear_all(scope, search->cluster->node_count);
		for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++)
			scope[topology->by_leaf[p].word] |= topology->by_leaf[p].nodes;
		if (choose_within(search, job_totals, scope, steps) == CHOSEN)
			return true;
	}
	return false;
}

bool berth_choose_by_split(struct berth_search *search, const struct berth_job_totals *job_totals,
			   const struct berth_choice_steps *steps)
{
	if (!job_totals->least.gres_totals[0] || !berth_split_has_time(search) ||
	    !matters_in_candidates(search))
		return false;

	enum outcome outcome = choose_within(search, job_totals, NULL, steps);

	return outcome == CHOSEN ||
	       (outcome == REFUSED && choose_in_one_leaf(search, job_totals, steps));
}
