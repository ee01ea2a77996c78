/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses nodes together with their parts of a job's GRES totals. */
#include "split_choice.h"

#include "split.h"
#include "topology.h"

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

static bool find_nodes(struct berth_split *split, const struct berth_need *need, uint32_t required)
{
	const struct berth_amount *all = &need->least;
	uint32_t least = berth_max(all->nodes, required);
	uint32_t most = berth_min(need->max_nodes, split->count);
	uint64_t total = berth_min(all->totals[0], all->totals[1] ? all->totals[1] : INT64_MAX);
	/* Every node gets one of each total, so on more nodes the job gets more than it asks for.
	 */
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

static bool choose_among(const struct berth_split *split, struct berth_need need,
			 const struct berth_choosing *choosing)
{
	struct berth_search *search = split->search;
	struct berth_bunch *pool = search->scratch->pool;
	struct berth_amount pooled = search->pooled;
	uint32_t size = search->pool_size;
	struct berth_bunch *saved = malloc(size * sizeof(*saved));
	uint64_t *nodes = search->scratch->narrowed;

	if (!saved) {
		search->cluster->short_of_memory = true;
		return false;
	}
	memcpy(saved, pool, size * sizeof(*saved));
	berth_bits_clear_all(nodes, search->cluster->node_count);
	for (uint32_t i = 0; i < split->count; i++)
		if (split->nodes[i].tasks)
			berth_bits_set(nodes, split->nodes[i].node);
	search->pooled = (struct berth_amount){ 0 };
	search->pool_size = 0;
	for (uint32_t i = 0; i < size; i++) {
		struct berth_bunch bunch = saved[i];

		bunch.nodes &= nodes[bunch.word];
		berth_amount_add(&search->pooled, &bunch.offer, __builtin_popcountll(bunch.nodes));
		if (bunch.nodes)
			pool[search->pool_size++] = bunch;
	}
	need.wanted_nodes = need.max_nodes = search->pooled.nodes;
	/* Blocks give a job its fewest nodes. But those also say how many segments it has. */
	if (!search->request->segment)
		need.least.nodes = need.max_nodes;

	bool chosen = choosing->choose(search, need);

	memcpy(pool, saved, size * sizeof(*saved));
	search->pool_size = size;
	search->pooled = pooled;
	free(saved);
	return chosen;
}

static bool matters_in_pool(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->pool_size; i++)
		if (berth_split_matters(search->shape, search->scratch->pool[i].state->kind))
			return true;
	return false;
}

enum outcome {
	NO_SPLIT,
	REFUSED, /* by the job's policy */
	CHOSEN,
};

static enum outcome choose_within(struct berth_search *search, const struct berth_need *need,
				  const uint64_t *scope, const struct berth_choosing *choosing)
{
	struct berth_need all = { .wanted_nodes = UINT32_MAX, .max_nodes = UINT32_MAX };
	struct berth_filter filter = BERTH_ANY_NODE;
	enum outcome outcome = NO_SPLIT;
	struct berth_split split;

	search->split_effort += search->pool_size + search->cluster->words;
	if (!choosing->pick_required(search) || search->pick_count >= need->max_nodes)
		return NO_SPLIT;

	uint32_t required = search->pick_count;

	filter.scope = scope;
	search->order = BERTH_BY_PREFERENCE;
	if (!berth_fill(search, &all, &filter))
		return NO_SPLIT;
	if (berth_split_begin(&split, search) && find_nodes(&split, need, required))
		outcome = choose_among(&split, *need, choosing) ? CHOSEN : REFUSED;
	berth_split_free(&split);
	return outcome;
}

static bool choose_in_one_leaf(struct berth_search *search, const struct berth_need *need,
			       const struct berth_choosing *choosing)
{
	const struct berth_topology *topology = search->cluster->topology;
	uint64_t *scope = search->scratch->narrowed;

	for (uint32_t i = 0; topology && i < topology->leaf_count && berth_split_has_time(search);
	     i++) {
		const struct berth_branch *leaf = &topology->units[i];

		berth_bits_clear_all(scope, search->cluster->node_count);
		for (uint32_t p = leaf->first_piece; p < leaf->end_piece; p++)
			scope[topology->by_leaf[p].word] |= topology->by_leaf[p].nodes;
		if (choose_within(search, need, scope, choosing) == CHOSEN)
			return true;
	}
	return false;
}

bool berth_choose_by_split(struct berth_search *search, const struct berth_need *need,
			   const struct berth_choosing *choosing)
{
	if (!need->least.totals[0] || !berth_split_has_time(search) || !matters_in_pool(search))
		return false;

	enum outcome outcome = choose_within(search, need, NULL, choosing);

	return outcome == CHOSEN ||
	       (outcome == REFUSED && choose_in_one_leaf(search, need, choosing));
}
