/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's nodes close on the network: under the lowest unit that can hold
 * it, on as few leaves as will do.
 */
#include "fewest.h"
#include "quest.h"

#define FULL_WORTH (1U << 20)

static void add(struct berth_amount *sum, const struct berth_amount *more)
{
	sum->nodes += more->nodes;
	sum->tasks += more->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->totals[i] += more->totals[i];
}

static bool completes(const struct berth_quest *quest, struct berth_amount sum,
		      const struct berth_branch *unit)
{
	add(&sum, &unit->open);
	return sum.nodes >= quest->need.wanted_nodes && berth_covers(&sum, &quest->need.least);
}

static uint64_t fraction(int64_t part, int64_t whole)
{
	return part >= whole || !whole ? FULL_WORTH : berth_times(part, FULL_WORTH) / whole;
}

void berth_tally_leaves(const struct berth_quest *quest)
{
	const struct berth_search *search = quest->search;
	struct berth_branch *units = quest->topology->units;

	for (uint32_t i = 0; i < quest->topology->leaf_count; i++) {
		units[i].open = (struct berth_amount){ 0 };
		units[i].picked = 0;
	}
	for (uint32_t i = 0; i < search->pool_size; i++) {
		const struct berth_bunch *bunch = &search->scratch->pool[i];
		uint64_t nodes = berth_filter_nodes(search, &quest->filter, bunch);

		if (nodes)
			BERTH_FOR_EACH_PIECE(piece, quest->topology, bunch->word)
				berth_amount_add(&units[piece->leaf].open, &bunch->offer,
						 __builtin_popcountll(nodes & piece->nodes));
	}
	for (uint32_t i = quest->base; i < search->pick_count; i++) {
		uint32_t node = search->scratch->picks[i].node;

		BERTH_FOR_EACH_PIECE(piece, quest->topology, node / 64)
			units[piece->leaf].picked += piece->nodes >> node % 64 & 1;
	}
}

uint32_t berth_list_at(const struct berth_topology *topology, struct berth_branch *unit,
		       uint32_t level, struct berth_branch **list)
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

static void tally_upper(const struct berth_topology *topology, struct berth_branch *unit)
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
	const struct berth_branch *a = *(const struct berth_branch *const *)left;
	const struct berth_branch *b = *(const struct berth_branch *const *)right;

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

static uint64_t worth_of(const struct berth_quest *quest, const struct berth_branch *unit,
			 enum focus focus)
{
	const struct berth_amount *least = &quest->need.least;
	uint64_t parts[FOCUSES] = {
		[ON_NODES] = fraction(unit->open.nodes, quest->need.wanted_nodes),
		[ON_TASKS] = fraction(unit->open.tasks, least->tasks),
		[ON_GRES] = fraction(unit->open.totals[0], least->totals[0]) +
			    fraction(unit->open.totals[1], least->totals[1]),
	};

	return unit->picked
		       ? UINT64_MAX
		       : (parts[focus] << 32) + parts[ON_NODES] + parts[ON_TASKS] + parts[ON_GRES];
}

/*
 * Moves to the front the fewest units that hold the job, and returns how many,
 * or 0: those that it is on already, then the largest, and last the tightest.
 */
static uint32_t cover(const struct berth_quest *quest, struct berth_branch **list, uint32_t count,
		      enum focus focus)
{
	struct berth_amount sum = quest->search->picked;

	for (uint32_t i = 0; i < count; i++)
		list[i]->worth = worth_of(quest, list[i], focus);
	if (count > 1)
		qsort(list, count, sizeof(struct berth_branch *), by_worth);
	for (uint32_t used = 0; used < count; add(&sum, &list[used++]->open)) {
		if (!completes(quest, sum, list[used]) ||
		    (used + 1 < count && list[used + 1]->picked))
			continue;
		for (uint32_t i = used + 1; i < count && !list[used]->picked; i++) {
			struct berth_branch *unit = list[i];

			if (unit->open.nodes < list[used]->open.nodes &&
			    completes(quest, sum, unit)) {
				list[i] = list[used];
				list[used] = unit;
			}
		}
		return used + 1;
	}
	return 0;
}

/* Likewise, but no more than the quest's limit. Another ranking may meet it where one does not. */
static uint32_t cover_within_limit(const struct berth_quest *quest, struct berth_branch **list,
				   uint32_t count)
{
	const struct berth_amount *least = &quest->need.least;
	enum focus last = least->totals[0] ? ON_GRES : least->tasks ? ON_TASKS : ON_ALL;

	for (enum focus focus = ON_ALL; focus <= last; focus++) {
		uint32_t used = cover(quest, list, count, focus);

		if (used <= quest->group_limit)
			return used;
	}
	return 0;
}

/* Lists the leaves that the job would use under a unit, and returns how many, or 0. */
static uint32_t plan(const struct berth_quest *quest, struct berth_branch *unit)
{
	const struct berth_topology *topology = quest->topology;
	struct berth_branch **leaves = topology->list;
	struct berth_branch **groups = leaves + topology->unit_count;
	uint32_t group_count = 1;
	uint32_t count = 0;

	groups[0] = unit;
	if (quest->group_level)
		group_count = cover_within_limit(
			quest, groups, berth_list_at(topology, unit, quest->group_level, groups));
	for (uint32_t i = 0; i < group_count; i++)
		count += berth_list_at(topology, groups[i], 0, leaves + count);
	return quest->group_limit && !quest->group_level ? cover_within_limit(quest, leaves, count)
							 : cover(quest, leaves, count, ON_ALL);
}

bool berth_fill_listed(const struct berth_quest *quest, uint32_t leaves)
{
	struct berth_search *search = quest->search;
	const struct berth_topology *topology = quest->topology;
	struct berth_filter filter = quest->filter;
	uint64_t *scope = search->scratch->scope;
	struct berth_need need = quest->need;

	berth_bits_clear_all(scope, search->cluster->node_count);
	for (uint32_t i = 0; i < leaves; i++)
		for (uint32_t p = topology->list[i]->first_piece; p < topology->list[i]->end_piece;
		     p++)
			scope[topology->by_leaf[p].word] |= topology->by_leaf[p].nodes &
							    quest->scope[topology->by_leaf[p].word];
	for (uint32_t i = quest->base; i < search->pick_count; i++)
		if (!berth_bits_test(scope, search->scratch->picks[i].node))
			return false;
	filter.scope = scope;
	need.least.nodes = need.wanted_nodes;
	return berth_fill(search, &need, &filter);
}

static bool fill_level(const struct berth_quest *quest, struct berth_branch *first,
		       const struct berth_branch *end)
{
	const struct berth_search *search = quest->search;

	for (struct berth_branch *unit = first; unit < end; unit++) {
		if (unit->level)
			tally_upper(quest->topology, unit);
		unit->span = unit->picked >= search->pick_count - quest->base &&
			     completes(quest, search->picked, unit);
		if (unit->span && unit->level)
			unit->span = plan(quest, unit);
	}
	for (;;) {
		struct berth_branch *best = NULL;

		for (struct berth_branch *unit = first; unit < end; unit++)
			if (unit->span &&
			    (!best || unit->span < best->span ||
			     (unit->span == best->span && unit->open.nodes < best->open.nodes)))
				best = unit;
		if (!best)
			return false;
		best->span = 0;
		if (berth_fill_listed(quest, plan(quest, best)))
			return true;
		/* The fewest leaves may need more nodes than the job can have. */
		if (best->level && !quest->group_limit &&
		    berth_fill_listed(
			    quest, berth_list_at(quest->topology, best, 0, quest->topology->list)))
			return true;
	}
}

static bool fill_lowest_unit(const struct berth_quest *quest)
{
	struct berth_branch *first = quest->topology->units;
	const struct berth_branch *last = first + quest->topology->unit_count;

	berth_tally_leaves(quest);
	while (first < last && first->level <= quest->top_level) {
		struct berth_branch *end = first;

		while (end < last && end->level == first->level)
			end++;
		if (fill_level(quest, first, end))
			return true;
		first = end;
	}
	return false;
}

/* On a dragonfly, a job that is too large for one leaf does best on as many as possible. */
static bool fill_round_robin(struct berth_quest *quest)
{
	struct berth_search *search = quest->search;
	struct berth_branch *units = quest->topology->units;
	uint32_t count = search->pick_count;
	uint32_t round = 0;
	bool more = true;

	/* The pool's order depends on the cluster's past, and a choice must not. */
	berth_pool_sort(search);
	for (; more; round++) {
		more = false;
		for (uint32_t i = 0; i < search->pool_size; i++) {
			const struct berth_bunch *bunch = &search->scratch->pool[i];

			BERTH_FOR_EACH_PIECE(piece, quest->topology, bunch->word) {
				uint64_t nodes = berth_filter_nodes(search, &quest->filter, bunch) &
						 piece->nodes;

				if (!nodes || search->pick_count >= quest->need.max_nodes ||
				    berth_picks_complete(search, &quest->need))
					continue;
				more = true;
				if (units[piece->leaf].picked > round)
					continue;
				units[piece->leaf].picked++;
				berth_pick(search, bunch,
					   64 * bunch->word + __builtin_ctzll(nodes));
			}
		}
	}
	/* With nothing left to add, this only checks that one switch joins them all. */
	if (berth_picks_complete(search, &quest->need) && fill_lowest_unit(quest))
		return true;
	berth_unpick(search, count);
	return false;
}

static bool fill_network(struct berth_quest *quest)
{
	if (quest->topology->network == BERTH_DRAGONFLY && !quest->group_limit) {
		struct berth_quest one_leaf = *quest;

		one_leaf.top_level = 0;
		if (fill_lowest_unit(&one_leaf) || fill_round_robin(quest))
			return true;
	}
	return fill_lowest_unit(quest);
}

/* Drops the picks from `first` on, but for those lighter than `weight`. */
static void keep_lighter(struct berth_search *search, uint32_t first, uint64_t weight)
{
	uint32_t end = search->pick_count;

	berth_unpick(search, first);
	for (uint32_t i = first; i < end; i++) {
		struct berth_pick pick = search->scratch->picks[i];
		struct berth_bunch bunch = { .weight = pick.weight,
					     .state = pick.state,
					     .offer = pick.offer };

		if (pick.weight < weight)
			berth_pick(search, &bunch, pick.node);
	}
}

/*
 * Weight outranks the network: a choice that ignores the network shows which
 * nodes are light enough. Only if the network forbids those are others tried.
 */
bool berth_fill_by_weight(struct berth_quest *quest)
{
	struct berth_search *search = quest->search;
	struct berth_filter anywhere = BERTH_ANY_NODE;
	uint32_t first = search->pick_count;

	anywhere.scope = quest->scope;
	if (!berth_fill(search, &quest->need, &anywhere))
		return false;
	quest->need.wanted_nodes = berth_min(quest->need.wanted_nodes, search->pick_count);
	quest->filter = anywhere;
	quest->filter.weight = 0;
	quest->filter.shortfall = search->shape->outline.flexible ? UINT32_MAX : 0;
	for (uint32_t i = first; i < search->pick_count; i++) {
		const struct berth_pick *pick = &search->scratch->picks[i];

		quest->filter.weight = berth_max(quest->filter.weight, pick->weight);
		quest->filter.shortfall = berth_max(quest->filter.shortfall, pick->offer.shortfall);
	}
	keep_lighter(search, first, quest->filter.weight);
	if (fill_network(quest))
		return true;
	if (search->pick_count > first) {
		berth_unpick(search, first);
		if (fill_network(quest))
			return true;
	}
	quest->filter = anywhere;
	if (fill_network(quest))
		return true;
	search->no_route = true;
	return false;
}

/* A job with a range of sizes gets the largest that the network allows. */
static bool fill_largest(struct berth_quest quest)
{
	uint32_t first = quest.search->pick_count;

	if (berth_fill_by_weight(&quest))
		return true;

	uint32_t fits = quest.need.least.nodes - 1;

	for (uint32_t fails = berth_min(quest.need.wanted_nodes, quest.search->pooled.nodes);
	     fits + 1 < fails;) {
		quest.need.wanted_nodes = fits + (fails - fits) / 2;
		if (berth_fill_by_weight(&quest))
			fits = quest.need.wanted_nodes;
		else
			fails = quest.need.wanted_nodes;
		berth_unpick(quest.search, first);
	}
	quest.need.wanted_nodes = fits;
	return fits >= quest.need.least.nodes && berth_fill_by_weight(&quest);
}

/* A job goes in the smallest size of block that holds it, and on as few of the size below as can.
 */
void berth_set_block_limits(struct berth_quest *quest, uint32_t nodes)
{
	const struct berth_topology *topology = quest->topology;
	const struct berth_branch *below = topology->units;
	const struct berth_branch *unit = topology->units;

	while (unit->size < nodes && unit + 1 < topology->units + topology->unit_count)
		unit++;
	while (below + 1 < unit && below[1].level < unit->level)
		below++;
	quest->top_level = unit->level;
	quest->group_level = below->level;
	quest->group_limit = berth_divide_up(nodes, below->size);
}

/* The most nodes that are open within the quest's limits. The units must have been tallied. */
static int64_t most_within_limits(const struct berth_quest *quest)
{
	const struct berth_topology *topology = quest->topology;
	struct berth_branch **groups = topology->list;
	int64_t most = 0;

	for (struct berth_branch *unit = topology->units;
	     unit < topology->units + topology->unit_count && unit->level <= quest->top_level;
	     unit++) {
		if (unit->open.nodes <= most)
			continue;

		uint32_t count = berth_list_at(topology, unit, quest->group_level, groups);
		int64_t sum = 0;

		for (uint32_t i = 0; i < count; i++)
			groups[i]->worth = groups[i]->open.nodes;
		qsort(groups, count, sizeof(struct berth_branch *), by_worth);
		for (uint32_t i = 0; i < count && i < quest->group_limit; i++)
			sum += groups[i]->open.nodes;
		most = sum > most ? sum : most;
	}
	return most;
}

uint32_t berth_largest_in_blocks(struct berth_search *search, uint32_t nodes)
{
	struct berth_topology *topology = search->cluster->topology;
	struct berth_quest quest = { .search = search,
				     .topology = topology,
				     .filter = BERTH_ANY_NODE };
	int64_t open = 0;

	berth_unpick(search, 0);
	berth_tally_leaves(&quest);
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		if (topology->units[i].level)
			tally_upper(topology, &topology->units[i]);
		open |= topology->units[i].open.nodes;
	}
	/* The limits change only at multiples of the smallest block. */
	while (open && nodes) {
		uint32_t below = (nodes - 1) / topology->units->size * topology->units->size;

		berth_set_block_limits(&quest, nodes);

		int64_t most = most_within_limits(&quest);

		if (most > below)
			return berth_min(most, nodes);
		nodes = below;
	}
	return nodes;
}

static bool pool_in_blocks(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->pool_size; i++)
		if (search->scratch->pool[i].nodes &
		    search->cluster->topology->nodes[search->scratch->pool[i].word])
			return true;
	return false;
}

/* Whether the top switch is above every other, so that any of its nodes can share a job. */
static bool is_connected(const struct berth_topology *topology)
{
	const struct berth_branch *top = &topology->units[topology->unit_count - 1];

	return top->end_member - top->first_member == topology->unit_count - 1;
}

bool berth_fill_close(struct berth_search *search, const struct berth_need *need)
{
	struct berth_quest quest = {
		.search = search,
		.topology = search->cluster->topology,
		.need = *need,
		.scope = search->cluster->topology->nodes,
		.top_level = UINT32_MAX,
	};
	uint32_t first = search->pick_count;
	struct berth_filter in_network = BERTH_ANY_NODE;

	in_network.scope = quest.scope;
	if (quest.topology->network != BERTH_BLOCKS) {
		/* One node needs no network. */
		if (need->wanted_nodes == 1) {
			if (!berth_fill(search, need, &BERTH_ANY_NODE))
				return false;
			if (search->pick_count == 1)
				return true;
			berth_unpick(search, first);
		}
		if (search->query->question != BERTH_EVER)
			quest.group_limit = search->request->max_switches;
		else if (search->query->any_nodes && !first && is_connected(quest.topology))
			return berth_fill(search, need, &in_network);
		return fill_largest(quest);
	}
	if (!pool_in_blocks(search))
		return berth_fill(search, need, &BERTH_ANY_NODE);
	if (search->request->segment && search->request->segment <= need->least.nodes)
		return berth_fill_segments(quest);

	/* Blocks are sized for the fewest nodes that will do, so a job gets no more than it needs.
	 */
	quest.need.wanted_nodes = need->least.nodes;
	berth_set_block_limits(&quest, berth_fewest_empty_nodes(search, need));
	return berth_fill_by_weight(&quest);
}
