/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job in segments, each in a block of its own size. */
#include "cons/select/segments.h"

#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/compact.h"
#include "cons/select/context.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>
#include <berth/network.h>

#include <stdlib.h>

/* Up to this many are each searched for alone. */
#define FEW_SEGMENTS 2

static void set_leaf_in_scope(const struct berth_topology_search *topo, uint32_t leaf,
			      bool in_scope)
{
	const struct berth_unit_entry *unit = &topo->topology->units[leaf];

	for (uint32_t p = unit->first_piece; p < unit->end_piece; p++) {
		const struct berth_piece *piece = &topo->topology->by_leaf[p];
		uint64_t *word = &topo->scope[piece->word];

		*word = in_scope ? *word | piece->nodes : *word & ~piece->nodes;
	}
}

static void close_segment_leaves(const struct berth_topology_search *topo)
{
	for (uint32_t i = topo->base; i < topo->search->pick_count; i++) {
		uint32_t node = topo->search->scratch->picks[i].node;

		BERTH_FOR_EACH_PIECE(piece, topo->topology, node / 64) {
			if (piece->nodes >> node % 64 & 1)
				set_leaf_in_scope(topo, piece->leaf, false);
		}
	}
}

/* How a job is cut into segments. There are always as many as its fewest nodes make. */
struct cut {
	uint32_t size;
	bool named;	 /* it names all its nodes, and they are cut from those */
	bool may_grow;	 /* a segment that is too small for its part of the job takes more nodes */
	bool gres_first; /* the first segment has all of the GRES totals, not an even part */
};

/* A job's segments, placed one after another. */
struct series {
	struct berth_topology_search topo;
	struct cut cut;
	struct berth_amount least; /* for them all */
	int64_t count, done;
	uint32_t most_nodes; /* in one */
};

/* The search's job totals are for the segments so far and the next, together. */
static void aim_at_next(struct series *series)
{
	struct berth_job_totals *job_totals = &series->topo.job_totals;
	const struct berth_amount *least = &series->least;
	int64_t count = series->count;
	int64_t next = series->done + 1;

	job_totals->least.nodes = job_totals->wanted_nodes = series->topo.base + series->cut.size;
	job_totals->max_nodes = series->topo.base + series->most_nodes;
	job_totals->least.tasks = least->tasks * next / count;
	for (int i = 0; i < BERTH_TOTALS && !series->cut.gres_first; i++)
		job_totals->least.gres_totals[i] = least->gres_totals[i] / count * next +
						   least->gres_totals[i] % count * next / count;
}

/* False if that was the last. */
static bool go_on(struct series *series)
{
	struct berth_topology_search *topo = &series->topo;

	if (topo->search->request->flags & BERTH_SPREAD_SEGMENTS)
		close_segment_leaves(topo);
	series->done++;
	while (topo->base < topo->search->pick_count)
		topo->search->scratch->picks[topo->base++].segment = series->done;
	aim_at_next(series);
	return series->done < series->count;
}

uint32_t berth_segment_of(const struct berth_cluster *cluster, uint32_t place)
{
	return cluster->scratch->picks[place].segment;
}

static int by_tightness(const void *left, const void *right)
{
	const struct berth_unit_entry *a = *(const struct berth_unit_entry *const *)left;
	const struct berth_unit_entry *b = *(const struct berth_unit_entry *const *)right;

	if (a->open.nodes != b->open.nodes)
		return a->open.nodes < b->open.nodes ? -1 : 1;
	return a < b ? -1 : 1;
}

/* Where a word's groups begin in a sorted candidate list. */
static uint32_t start_of_word(const struct berth_search *search, uint32_t word)
{
	uint32_t low = 0;

	for (uint32_t high = search->group_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (search->scratch->groups[middle].word < word)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Places as many segments as the last one's bounds allow, tightest leaf first,
 * without a search of the whole cluster for each. False if that was all of them.
 */
static bool sweep_leaves(struct series *series)
{
	struct berth_topology_search *topo = &series->topo;
	const struct berth_topology *topology = topo->topology;
	struct berth_unit_entry **leaves = topology->by_tightness;
	uint32_t count = 0;

	berth_tally_leaves(topo);
	for (uint32_t i = 0; i < topology->leaf_count; i++)
		if (topology->units[i].open.nodes >= series->cut.size)
			leaves[count++] = &topology->units[i];
	qsort(leaves, count, sizeof(struct berth_unit_entry *), by_tightness);
	for (uint32_t i = 0; i < count; i++) {
		topology->list[0] = leaves[i];
		topo->bounds.first =
			start_of_word(topo->search, topology->by_leaf[leaves[i]->first_piece].word);
		topo->bounds.end = start_of_word(
			topo->search, topology->by_leaf[leaves[i]->end_piece - 1].word + 1);
		while (berth_fill_listed(topo, 1))
			if (!go_on(series))
				return false;
	}
	return true;
}

static bool fill_series(struct berth_topology_search topo, struct cut cut)
{
	struct series series = { .topo = topo,
				 .cut = cut,
				 .least = topo.job_totals.least,
				 .count = topo.job_totals.least.nodes / cut.size,
				 .most_nodes = cut.size };

	if (series.least.nodes % cut.size || (series.count > 1 && topo.search->pick_count)) {
		topo.search->no_route = true;
		return false;
	}
	if (cut.may_grow)
		series.most_nodes = topo.job_totals.max_nodes / series.count;
	berth_set_block_limits(&series.topo, cut.size);

	bool sweeps = series.count > FEW_SEGMENTS && !series.topo.top_level;

	if (sweeps)
		berth_candidates_sort(topo.search);
	aim_at_next(&series);
	while (berth_fill_by_weight(&series.topo))
		if (!go_on(&series) || (sweeps && !sweep_leaves(&series)))
			return true;
	return false;
}

static bool fill_consolidated(struct berth_topology_search topo, struct cut cut)
{
	uint32_t size = cut.size;
	const struct berth_topology *topology = topo.topology;
	uint32_t first = topo.search->pick_count;
	uint32_t span = size;
	bool tallied = false;

	if (topo.search->request->flags & BERTH_SPREAD_SEGMENTS)
		span = berth_divide_up(size, topology->units->size) * topology->units->size;
	berth_set_block_limits(&topo, topo.job_totals.least.nodes / size * span);
	topo.bounds = BERTH_ANY_NODE;
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		if (topology->units[i].level != topo.top_level)
			continue;
		if (!tallied)
			berth_tally_leaves(&topo);

		uint32_t count = berth_list_at(topology, &topology->units[i], 0, topology->list);
		int64_t open = first;

		for (uint32_t leaf = 0; leaf < count; leaf++)
			open += topology->list[leaf]->open.nodes;
		/* A try overwrites the tally. */
		tallied = open < topo.job_totals.least.nodes;
		if (tallied)
			continue;
		berth_bits_clear_all(topo.scope, topo.search->cluster->node_count);
		while (count--)
			set_leaf_in_scope(&topo, topology->list[count] - topology->units, true);
		if (fill_series(topo, cut))
			return true;
		berth_unpick(topo.search, first);
	}
	topo.search->no_route = true;
	return false;
}

static bool fill_cut(struct berth_topology_search topo, struct cut cut)
{
	struct berth_search *search = topo.search;
	const struct berth_request *request = search->request;
	uint32_t first = search->pick_count;

	berth_bits_copy(topo.scope, topo.topology->nodes, search->cluster->node_count);
	if (cut.named)
		berth_bits_and(topo.scope, topo.scope, request->required,
			       search->cluster->node_count);
	if (request->flags & BERTH_CONSOLIDATE_SEGMENTS ? fill_consolidated(topo, cut)
							: fill_series(topo, cut))
		return true;
	berth_unpick(search, first);
	return false;
}

bool berth_fill_segments(struct berth_topology_search topo)
{
	struct berth_search *search = topo.search;
	struct berth_job_totals *job_totals = &topo.job_totals;
	struct cut cut = { .size = search->request->segment };
	int64_t count = job_totals->least.nodes / cut.size;

	topo.scope = search->scratch->segment_scope;
	job_totals->max_nodes = berth_min(job_totals->max_nodes, search->cluster->node_count);
	cut.named = search->pick_count == job_totals->least.nodes && count > 1;
	if (cut.named) {
		job_totals->max_nodes = search->pick_count;
		berth_unpick(search, 0);
	}
	if (fill_cut(topo, cut))
		return true;
	cut.may_grow = job_totals->max_nodes / count > cut.size &&
		       (job_totals->least.tasks > job_totals->least.nodes ||
			job_totals->least.gres_totals[0]);
	if (cut.may_grow && fill_cut(topo, cut))
		return true;
	/* Even parts may split up the only nodes that are rich in GRES. */
	cut.gres_first = count > 1 && job_totals->least.gres_totals[0];
	return cut.gres_first && fill_cut(topo, cut);
}
