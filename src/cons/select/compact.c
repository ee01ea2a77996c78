/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's nodes close on the network: under the lowest unit that can hold
 * it, on as few leaves as will do.
 */
#include "cons/select/compact.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/fill.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/machine.h>

#include <stdlib.h>

/* In fixed point: a unit that has all of the job's nodes, or tasks, or one of its GRES. */
#define FULL_WORTH (1U << 20)

static void add(struct berth_amount *sum, const struct berth_amount *more)
{
	sum->nodes += more->nodes;
	sum->tasks += more->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->gres_totals[i] += more->gres_totals[i];
}

static bool completes(const struct berth_topology_search *topo, struct berth_amount sum,
		      const struct berth_unit_entry *unit)
{
	add(&sum, &unit->open);
	return sum.nodes >= topo->job_totals.wanted_nodes &&
	       berth_covers(&sum, &topo->job_totals.least);
}

static uint64_t fraction(int64_t part, int64_t whole)
{
	return part >= whole || !whole ? FULL_WORTH : berth_times(part, FULL_WORTH) / whole;
}

void berth_tally_leaves(const struct berth_topology_search *topo)
{
	const struct berth_search *search = topo->search;
	struct berth_unit_entry *units = topo->topology->units;

	for (uint32_t i = 0; i < topo->topology->leaf_count; i++) {
		units[i].open = (struct berth_amount){ 0 };
		units[i].picked = 0;
	}
	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &search->scratch->groups[i];
		uint64_t nodes = berth_nodes_in_bounds(search, &topo->bounds, group);

		if (nodes)
			BERTH_FOR_EACH_PIECE(piece, topo->topology, group->word)
				berth_amount_add(&units[piece->leaf].open, &group->node_fit,
						 __builtin_popcountll(nodes & piece->nodes));
	}
	for (uint32_t i = topo->base; i < search->pick_count; i++) {
		uint32_t node = search->scratch->picks[i].node;

		BERTH_FOR_EACH_PIECE(piece, topo->topology, node / 64)
			units[piece->leaf].picked += piece->nodes >> node % 64 & 1;
	}
}

uint32_t berth_list_at(const struct berth_topology *topology, struct berth_unit_entry *unit,
		       uint32_t level, struct berth_unit_entry **list)
{
	uint32_t count = 0;

	if (unit->level <= level)
		list[count++] = unit;
	else
		for (uint32_t i = unit->first_member; i < unit->end_member; i++)
			if (topology->units[topology->members[i]].level == level)
				list[count++] = &topology->units[topology->members[i]];
	return count;
}

void berth_tally_upper(const struct berth_topology *topology, struct berth_unit_entry *unit)
{
	unit->open = (struct berth_amount){ 0 };
	unit->picked = 0;
	for (uint32_t i = unit->first_member;
	     i < unit->end_member && topology->members[i] < topology->leaf_count; i++) {
		add(&unit->open, &topology->units[topology->members[i]].open);
		unit->picked += topology->units[topology->members[i]].picked;
	}
}

static int by_worth(const void *left, const void *right)
{
	const struct berth_unit_entry *a = *(const struct berth_unit_entry *const *)left;
	const struct berth_unit_entry *b = *(const struct berth_unit_entry *const *)right;

	if (a->worth != b->worth)
		return a->worth > b->worth ? -1 : 1;
	return a < b ? -1 : 1;
}

/* What units are ranked by. */
enum focus {
	ON_ALL,
	ON_NODES,
	ON_TASKS,
	ON_GRES,
	FOCUSES
};

static uint64_t worth_of(const struct berth_topology_search *topo,
			 const struct berth_unit_entry *unit, enum focus focus)
{
	const struct berth_amount *least = &topo->job_totals.least;
	uint64_t parts[FOCUSES] = {
		[ON_NODES] = fraction(unit->open.nodes, topo->job_totals.wanted_nodes),
		[ON_TASKS] = fraction(unit->open.tasks, least->tasks),
		[ON_GRES] = fraction(unit->open.gres_totals[0], least->gres_totals[0]) +
			    fraction(unit->open.gres_totals[1], least->gres_totals[1]),
	};

	/* The focus goes in the upper half, so that the sum of all parts only breaks ties. */
	return unit->picked
		       ? UINT64_MAX
		       : (parts[focus] << 32) + parts[ON_NODES] + parts[ON_TASKS] + parts[ON_GRES];
}

/*
 * Moves to the front the fewest units that hold the job, and returns how many,
 * or 0: those that it is on already, then the largest, and last the tightest.
 */
static uint32_t cover(const struct berth_topology_search *topo, struct berth_unit_entry **list,
		      uint32_t count, enum focus focus)
{
	struct berth_amount sum = topo->search->picked;

	for (uint32_t i = 0; i < count; i++)
		list[i]->worth = worth_of(topo, list[i], focus);
	if (count > 1)
		qsort(list, count, sizeof(struct berth_unit_entry *), by_worth);
	for (uint32_t used = 0; used < count; add(&sum, &list[used++]->open)) {
		if (!completes(topo, sum, list[used]) ||
		    (used + 1 < count && list[used + 1]->picked))
			continue;
		for (uint32_t i = used + 1; i < count && !list[used]->picked; i++) {
			struct berth_unit_entry *unit = list[i];

			if (unit->open.nodes < list[used]->open.nodes &&
			    completes(topo, sum, unit)) {
				list[i] = list[used];
				list[used] = unit;
			}
		}
		return used + 1;
	}
	return 0;
}

/* Likewise, but no more than the search's limit. Another ranking may meet it where one does not. */
static uint32_t cover_within_limit(const struct berth_topology_search *topo,
				   struct berth_unit_entry **list, uint32_t count)
{
	const struct berth_amount *least = &topo->job_totals.least;
	enum focus last = least->gres_totals[0] ? ON_GRES : least->tasks ? ON_TASKS : ON_ALL;

	for (enum focus focus = ON_ALL; focus <= last; focus++) {
		uint32_t used = cover(topo, list, count, focus);

		if (used <= topo->subunit_limit)
			return used;
	}
	return 0;
}

/* Lists the leaves that the job would use under a unit, and returns how many, or 0. */
static uint32_t list_leaves_to_use(const struct berth_topology_search *topo,
				   struct berth_unit_entry *unit)
{
	const struct berth_topology *topology = topo->topology;
	struct berth_unit_entry **leaves = topology->list;
	struct berth_unit_entry **subunits = topology->subunits;
	uint32_t subunit_count = 1;
	uint32_t count = 0;

	subunits[0] = unit;
	if (topo->subunit_level)
		subunit_count = cover_within_limit(
			topo, subunits,
			berth_list_at(topology, unit, topo->subunit_level, subunits));
	for (uint32_t i = 0; i < subunit_count; i++)
		count += berth_list_at(topology, subunits[i], 0, leaves + count);
	return topo->subunit_limit && !topo->subunit_level ? cover_within_limit(topo, leaves, count)
							   : cover(topo, leaves, count, ON_ALL);
}

bool berth_fill_listed(const struct berth_topology_search *topo, uint32_t leaves)
{
	struct berth_search *search = topo->search;
	const struct berth_topology *topology = topo->topology;
	struct berth_pick_bounds bounds = topo->bounds;
	uint64_t *scope = search->scratch->leaf_scope;
	struct berth_job_totals job_totals = topo->job_totals;
	bool within = true;

	for (uint32_t i = 0; i < leaves; i++)
		for (uint32_t p = topology->list[i]->first_piece; p < topology->list[i]->end_piece;
		     p++)
			scope[topology->by_leaf[p].word] |=
				topology->by_leaf[p].nodes & topo->scope[topology->by_leaf[p].word];
	for (uint32_t i = topo->base; i < search->pick_count; i++)
		within &= berth_bits_test(scope, search->scratch->picks[i].node);
	bounds.scope = scope;
	job_totals.least.nodes = job_totals.wanted_nodes;

	bool filled = within && berth_fill(search, &job_totals, &bounds);

	/* To clear all of the set for each segment would take the square of the cluster's size. */
	for (uint32_t i = 0; i < leaves; i++)
		for (uint32_t p = topology->list[i]->first_piece; p < topology->list[i]->end_piece;
		     p++)
			scope[topology->by_leaf[p].word] = 0;
	return filled;
}

static bool fill_level(const struct berth_topology_search *topo, struct berth_unit_entry *first,
		       const struct berth_unit_entry *end)
{
	const struct berth_search *search = topo->search;

	for (struct berth_unit_entry *unit = first; unit < end; unit++) {
		if (unit->level)
			berth_tally_upper(topo->topology, unit);
		unit->span = unit->picked >= search->pick_count - topo->base &&
			     completes(topo, search->picked, unit);
		if (unit->span && unit->level)
			unit->span = list_leaves_to_use(topo, unit);
	}
	for (;;) {
		struct berth_unit_entry *best = NULL;

		for (struct berth_unit_entry *unit = first; unit < end; unit++)
			if (unit->span &&
			    (!best || unit->span < best->span ||
			     (unit->span == best->span && unit->open.nodes < best->open.nodes)))
				best = unit;
		if (!best)
			return false;
		best->span = 0;
		if (berth_fill_listed(topo, list_leaves_to_use(topo, best)))
			return true;
		/* The fewest leaves may need more nodes than the job can have. */
		if (best->level && !topo->subunit_limit &&
		    berth_fill_listed(topo,
				      berth_list_at(topo->topology, best, 0, topo->topology->list)))
			return true;
	}
}

static bool fill_lowest_unit(const struct berth_topology_search *topo)
{
	struct berth_unit_entry *first = topo->topology->units;
	const struct berth_unit_entry *last = first + topo->topology->unit_count;

	berth_tally_leaves(topo);
	while (first < last && first->level <= topo->top_level) {
		struct berth_unit_entry *end = first;

		while (end < last && end->level == first->level)
			end++;
		if (fill_level(topo, first, end))
			return true;
		first = end;
	}
	return false;
}

/* On a dragonfly, a job that is too large for one leaf does best on as many as possible. */
static bool fill_round_robin(struct berth_topology_search *topo)
{
	struct berth_search *search = topo->search;
	struct berth_unit_entry *units = topo->topology->units;
	uint32_t count = search->pick_count;
	uint32_t round = 0;
	bool more = true;

	/* The candidate list's order depends on the cluster's past, and a choice must not. */
	berth_candidates_sort(search);
	for (; more; round++) {
		more = false;
		for (uint32_t i = 0; i < search->group_count; i++) {
			const struct berth_candidate_group *group = &search->scratch->groups[i];

			BERTH_FOR_EACH_PIECE(piece, topo->topology, group->word) {
				uint64_t nodes =
					berth_nodes_in_bounds(search, &topo->bounds, group) &
					piece->nodes;

				if (!nodes || search->pick_count >= topo->job_totals.max_nodes ||
				    berth_picks_complete(search, &topo->job_totals))
					continue;
				more = true;
				if (units[piece->leaf].picked > round)
					continue;
				units[piece->leaf].picked++;
				berth_pick(search, group,
					   64 * group->word + __builtin_ctzll(nodes));
			}
		}
	}
	/* With nothing left to add, this only checks that one switch joins them all. */
	if (berth_picks_complete(search, &topo->job_totals) && fill_lowest_unit(topo))
		return true;
	berth_unpick(search, count);
	return false;
}

static bool fill_network(struct berth_topology_search *topo)
{
	if (topo->topology->network == BERTH_DRAGONFLY && !topo->subunit_limit) {
		struct berth_topology_search one_leaf = *topo;

		one_leaf.top_level = 0;
		if (fill_lowest_unit(&one_leaf) || fill_round_robin(topo))
			return true;
	}
	return fill_lowest_unit(topo);
}

/* Drops the picks from `first` on, but for those lighter than `weight`. */
static void keep_lighter(struct berth_search *search, uint32_t first, uint64_t weight)
{
	uint32_t end = search->pick_count;

	berth_unpick(search, first);
	for (uint32_t i = first; i < end; i++) {
		struct berth_pick pick = search->scratch->picks[i];
		struct berth_candidate_group group = { .weight = pick.weight,
						       .state = pick.state,
						       .node_fit = pick.node_fit };

		if (pick.weight < weight)
			berth_pick(search, &group, pick.node);
	}
}

/*
 * Weight outranks the network: a choice that ignores the network shows which
 * nodes are light enough. Only if the network forbids those are others tried.
 */
bool berth_fill_by_weight(struct berth_topology_search *topo)
{
	struct berth_search *search = topo->search;
	struct berth_pick_bounds anywhere = BERTH_ANY_NODE;
	uint32_t first = search->pick_count;

	anywhere.scope = topo->scope;
	if (!berth_fill(search, &topo->job_totals, &anywhere))
		return false;
	topo->job_totals.wanted_nodes =
		berth_min(topo->job_totals.wanted_nodes, search->pick_count);
	topo->bounds = anywhere;
	topo->bounds.weight = 0;
	topo->bounds.shortfall = search->shape->key.flexible ? UINT32_MAX : 0;
	for (uint32_t i = first; i < search->pick_count; i++) {
		const struct berth_pick *pick = &search->scratch->picks[i];

		topo->bounds.weight = berth_max(topo->bounds.weight, pick->weight);
		topo->bounds.shortfall =
			berth_max(topo->bounds.shortfall, pick->node_fit.shortfall);
	}
	keep_lighter(search, first, topo->bounds.weight);
	if (fill_network(topo))
		return true;
	if (search->pick_count > first) {
		berth_unpick(search, first);
		if (fill_network(topo))
			return true;
	}
	topo->bounds = anywhere;
	if (fill_network(topo))
		return true;
	search->no_route = true;
	return false;
}

/* A job goes in the smallest size of block that holds it, on the fewest of the size below. */
void berth_set_block_limits(struct berth_topology_search *topo, uint32_t nodes)
{
	const struct berth_topology *topology = topo->topology;
	const struct berth_unit_entry *below = topology->units;
	const struct berth_unit_entry *unit = topology->units;

	while (unit->size < nodes && unit + 1 < topology->units + topology->unit_count)
		unit++;
	while (below + 1 < unit && below[1].level < unit->level)
		below++;
	topo->top_level = unit->level;
	topo->subunit_level = below->level;
	topo->subunit_limit = berth_divide_up(nodes, below->size);
}

/* The most nodes that are open within the search's limits. The units must have been tallied. */
static int64_t most_within_limits(const struct berth_topology_search *topo)
{
	const struct berth_topology *topology = topo->topology;
	struct berth_unit_entry **subunits = topology->subunits;
	int64_t most = 0;

	for (struct berth_unit_entry *unit = topology->units;
	     unit < topology->units + topology->unit_count && unit->level <= topo->top_level;
	     unit++) {
		if (unit->open.nodes <= most)
			continue;

		uint32_t count = berth_list_at(topology, unit, topo->subunit_level, subunits);
		int64_t sum = 0;

		for (uint32_t i = 0; i < count; i++)
			subunits[i]->worth = subunits[i]->open.nodes;
		qsort(subunits, count, sizeof(struct berth_unit_entry *), by_worth);
		for (uint32_t i = 0; i < count && i < topo->subunit_limit; i++)
			sum += subunits[i]->open.nodes;
		most = sum > most ? sum : most;
	}
	return most;
}

uint32_t berth_largest_in_blocks(struct berth_search *search, uint32_t nodes)
{
	struct berth_topology *topology = search->cluster->topology;
	struct berth_topology_search topo = { .search = search,
					      .topology = topology,
					      .bounds = BERTH_ANY_NODE };
	int64_t open = 0;

	berth_unpick(search, 0);
	berth_tally_leaves(&topo);
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		if (topology->units[i].level)
			berth_tally_upper(topology, &topology->units[i]);
		open |= topology->units[i].open.nodes;
	}
	/* The limits change only at multiples of the smallest block. */
	while (open && nodes) {
		uint32_t below = (nodes - 1) / topology->units->size * topology->units->size;

		berth_set_block_limits(&topo, nodes);

		int64_t most = most_within_limits(&topo);

		if (most > below)
			return berth_min(most, nodes);
		nodes = below;
	}
	return nodes;
}
