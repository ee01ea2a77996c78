/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Leaves the choice of nodes to the query's chooser, lightest nodes first. */
#include "search.h"

#define MOST_WEIGHTS 8

/* Larger sizes to try when the chosen nodes are too small for the job. */
#define MOST_SIZES 8

bool berth_scene_gone(const struct berth_scene *scene, const void *key)
{
	const struct berth_search *search = scene->search;
	struct berth_holding holding = { .tenant = berth_tenant_find(search->cluster, key) };

	if (!holding.tenant)
		return false;
	holding.end = holding.tenant->job.end;
	return berth_fate(&holding, &search->view->rule, &search->moment) == BERTH_KILL;
}

const uint64_t *berth_scene_taken(const struct berth_scene *scene, uint32_t node)
{
	const struct berth_search *search = scene->search;
	struct berth_load *load =
		berth_load_at(search->cluster, node, &search->view->rule, &search->moment);

	berth_load_withhold(load, node, &search->query->overlay);
	return load->taken;
}

/* The fewest nodes that could hold the job. */
static uint32_t fewest_nodes(const struct berth_search *search)
{
	const struct berth_amount *need = &search->need.least;
	struct berth_offer best = { .tasks = 1 };

	for (uint32_t i = 0; i < search->pool_size; i++) {
		const struct berth_offer *offer = &search->scratch->pool[i].offer;

		best.tasks = berth_max(best.tasks, offer->tasks);
		for (int t = 0; t < BERTH_TOTALS; t++)
			best.totals[t] = berth_max(best.totals[t], offer->totals[t]);
	}

	uint64_t nodes = berth_max(need->nodes, berth_divide_up(need->tasks, best.tasks));

	for (int t = 0; t < BERTH_TOTALS; t++)
		if (best.totals[t])
			nodes = berth_max(nodes, berth_divide_up(need->totals[t], best.totals[t]));
	return berth_min(nodes, UINT32_MAX);
}

/* Offers the nodes of at most this weight. On success the choice is in `narrowed`. */
static bool offer_up_to(struct berth_search *search, struct berth_scene scene, uint64_t weight)
{
	const struct berth_chooser *chooser = search->query->chooser;
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_bits_clear_all(scratch->scope, count);
	berth_bits_clear_all(scratch->waiting, count);
	for (uint32_t i = 0; i < search->pool_size; i++)
		if (scratch->pool[i].weight <= weight)
			scratch->scope[scratch->pool[i].word] |= scratch->pool[i].nodes;
	scene.nodes = scratch->scope;
	if (!chooser->choose(chooser->context, &scene, scratch->waiting))
		return false;
	berth_bits_copy(scratch->narrowed, scratch->waiting, count);
	return true;
}

static uint64_t lightest_from(const struct berth_search *search, uint64_t least)
{
	uint64_t lightest = UINT64_MAX;

	for (uint32_t i = 0; i < search->pool_size; i++)
		if (search->scratch->pool[i].weight >= least)
			lightest = berth_min(lightest, search->scratch->pool[i].weight);
	return lightest;
}

static bool pick_choice(struct berth_search *search, struct berth_scene scene)
{
	struct berth_scratch *scratch = search->scratch;
	size_t count = search->cluster->node_count;

	berth_unpick(search, 0);
	if (!offer_up_to(search, scene, UINT64_MAX))
		return false;

	uint64_t weight = lightest_from(search, 0);

	scene.least = scene.wanted = scene.most = berth_bits_count(scratch->narrowed, count);
	for (int tried = 0; tried < MOST_WEIGHTS && weight != UINT64_MAX; tried++) {
		uint64_t next = lightest_from(search, weight + 1);

		if (next == UINT64_MAX || offer_up_to(search, scene, weight))
			break;
		weight = next;
	}
	for (uint32_t i = 0; i < search->pool_size; i++) {
		const struct berth_bunch *bunch = &scratch->pool[i];

		for (uint64_t nodes = bunch->nodes & scratch->narrowed[bunch->word]; nodes;
		     nodes &= nodes - 1)
			berth_pick(search, bunch, 64 * bunch->word + __builtin_ctzll(nodes));
	}
	berth_sort_picks(search);
	return search->pick_count == scene.least && search->pick_count <= search->need.max_nodes;
}

static bool settle_choice(struct berth_search *search, struct berth_scene scene)
{
	for (int tried = 0; tried < MOST_SIZES && scene.least <= scene.most; tried++) {
		scene.wanted = berth_max(scene.wanted, scene.least);
		if (!pick_choice(search, scene))
			return false;
		if (berth_covers(&search->picked, &search->need.least) && berth_settle(search))
			return true;
		scene.least = search->pick_count + 1;
	}
	return false;
}

bool berth_follow_chooser(struct berth_search *search)
{
	const struct berth_request *request = search->request;
	struct berth_scene scene = {
		.least = fewest_nodes(search),
		.wanted = search->need.wanted_nodes,
		.most = search->need.max_nodes,
		.time = search->moment.time,
		.search = search,
	};

	search->no_route = true;
	if (!request->sizes)
		return settle_choice(search, scene);

	size_t least = scene.least;
	size_t size =
		berth_min(berth_min(scene.most, search->pooled.nodes) + 1, request->size_limit);

	while ((size = berth_bits_previous(request->sizes, size)) != SIZE_MAX && size >= least) {
		scene.least = scene.wanted = scene.most = size;
		if (settle_choice(search, scene))
			return true;
	}
	return false;
}
