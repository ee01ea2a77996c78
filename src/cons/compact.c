/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's nodes close on the network: under the lowest unit that can hold
 * it, on as few leaves as will do.
 */
#include "topology.h"

#define FULL_WORTH (1U << 20)

struct quest {
	struct berth_search *search;
	struct berth_topology *topology;
	struct berth_need need;
	struct berth_filter filter;
	uint64_t *scope;      /* the nodes that may be used */
	uint32_t base;	      /* picks before this one belong to earlier segments */
	uint32_t top_level;   /* the job must lie within one unit no higher than this */
	uint32_t group_level; /* and within this many units of this level... */
	uint32_t group_limit; /* ...unless that is 0 */
};

static void add(struct berth_amount *sum, const struct berth_amount *more)
{
	sum->nodes += more->nodes;
	sum->tasks += more->tasks;
	for (int i = 0; i < BERTH_TOTALS; i++)
		sum->totals[i] += more->totals[i];
}

static bool completes(const struct quest *quest, struct berth_amount sum,
		      const struct berth_branch *unit)
{
	add(&sum, &unit->open);
	return sum.nodes >= quest->need.wanted_nodes && berth_covers(&sum, &quest->need.least);
}

static uint64_t fraction(int64_t part, int64_t whole)
{
	return part >= whole ? FULL_WORTH : berth_times(part, FULL_WORTH) / whole;
}

static void tally_leaves(const struct quest *quest)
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

/* Adds to the list a unit's members of one level, or itself if it is no higher. */
static uint32_t list_at(const struct berth_topology *topology, struct berth_branch *unit,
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

/*
 * Moves to the front the fewest units that hold the job, and returns how many,
 * or 0: those that it is on already, then the largest, and last the tightest.
 */
static uint32_t cover(const struct quest *quest, struct berth_branch **list, uint32_t count)
{
	const struct berth_amount *least = &quest->need.least;
	struct berth_amount sum = quest->search->picked;

	for (uint32_t i = 0; i < count; i++) {
		const struct berth_amount *open = &list[i]->open;

		list[i]->worth = list[i]->picked
					 ? UINT64_MAX
					 : fraction(open->nodes, quest->need.wanted_nodes) +
						   fraction(open->tasks, least->tasks) +
						   fraction(open->totals[0], least->totals[0]) +
						   fraction(open->totals[1], least->totals[1]);
	}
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

/* Lists the leaves that the job would use under a unit, and returns how many, or 0. */
static uint32_t plan(const struct quest *quest, struct berth_branch *unit)
{
	const struct berth_topology *topology = quest->topology;
	struct berth_branch **leaves = topology->list;
	struct berth_branch **groups = leaves + topology->unit_count;
	uint32_t group_count = 1;
	uint32_t count = 0;

	groups[0] = unit;
	if (quest->group_level) {
		group_count =
			cover(quest, groups, list_at(topology, unit, quest->group_level, groups));
		if (group_count > quest->group_limit)
			return 0;
	}
	for (uint32_t i = 0; i < group_count; i++)
		count += list_at(topology, groups[i], 0, leaves + count);
	count = cover(quest, leaves, count);
	return !quest->group_level && quest->group_limit && count > quest->group_limit ? 0 : count;
}

static bool fill_listed(const struct quest *quest, uint32_t leaves)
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

static bool fill_level(const struct quest *quest, struct berth_branch *first,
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
		if (fill_listed(quest, plan(quest, best)))
			return true;
		/* The fewest leaves may need more nodes than the job can have. */
		if (best->level && !quest->group_limit &&
		    fill_listed(quest, list_at(quest->topology, best, 0, quest->topology->list)))
			return true;
	}
}

static bool fill_lowest_unit(const struct quest *quest)
{
	struct berth_branch *first = quest->topology->units;
	const struct berth_branch *last = first + quest->topology->unit_count;

	tally_leaves(quest);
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

/* The pool's order within a word depends on the cluster's past, and a choice must not. */
static void order_within_words(const struct berth_search *search)
{
	struct berth_bunch *pool = search->scratch->pool;

	for (uint32_t i = 1; i < search->pool_size; i++) {
		struct berth_bunch bunch = pool[i];
		uint32_t place = i;

		for (; place && pool[place - 1].word == bunch.word &&
		       pool[place - 1].nodes > bunch.nodes;
		     place--)
			pool[place] = pool[place - 1];
		pool[place] = bunch;
	}
}

/* On a dragonfly, a job that is too large for one leaf does best on as many as possible. */
static bool fill_round_robin(struct quest *quest)
{
	struct berth_search *search = quest->search;
	struct berth_branch *units = quest->topology->units;
	uint32_t count = search->pick_count;
	uint32_t round = 0;
	bool more = true;

	order_within_words(search);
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

static bool fill_network(struct quest *quest)
{
	if (quest->topology->network == BERTH_DRAGONFLY && !quest->group_limit) {
		struct quest one_leaf = *quest;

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
static bool fill_by_weight(struct quest *quest)
{
	struct berth_search *search = quest->search;
	struct berth_filter anywhere = BERTH_ANY_NODE;
	uint32_t first = search->pick_count;

	anywhere.scope = quest->scope;
	if (!berth_fill(search, &quest->need, &anywhere))
		return false;
	quest->need.wanted_nodes = berth_min(quest->need.wanted_nodes, search->pick_count);
	quest->filter = (struct berth_filter){
		.shortfall = search->shape->outline.flexible ? UINT32_MAX : 0, .scope = quest->scope
	};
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
static bool fill_largest(struct quest quest)
{
	uint32_t first = quest.search->pick_count;

	if (fill_by_weight(&quest))
		return true;

	uint32_t fits = quest.need.least.nodes - 1;

	for (uint32_t fails = berth_min(quest.need.wanted_nodes, quest.search->pooled.nodes);
	     fits + 1 < fails;) {
		quest.need.wanted_nodes = fits + (fails - fits) / 2;
		if (fill_by_weight(&quest))
			fits = quest.need.wanted_nodes;
		else
			fails = quest.need.wanted_nodes;
		berth_unpick(quest.search, first);
	}
	quest.need.wanted_nodes = fits;
	return fits >= quest.need.least.nodes && fill_by_weight(&quest);
}

/* A job goes in the smallest size of block that holds it, and on as few of the size below as can.
 */
static void set_block_limits(struct quest *quest, uint32_t nodes)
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

static void set_leaf_in_scope(const struct quest *quest, uint32_t leaf, bool in_scope)
{
	const struct berth_branch *unit = &quest->topology->units[leaf];

	for (uint32_t p = unit->first_piece; p < unit->end_piece; p++) {
		const struct berth_piece *piece = &quest->topology->by_leaf[p];
		uint64_t *word = &quest->scope[piece->word];

		*word = in_scope ? *word | piece->nodes : *word & ~piece->nodes;
	}
}

static void close_segment_leaves(const struct quest *quest)
{
	for (uint32_t i = quest->base; i < quest->search->pick_count; i++) {
		uint32_t node = quest->search->scratch->picks[i].node;

		BERTH_FOR_EACH_PIECE(piece, quest->topology, node / 64) {
			if (piece->nodes >> node % 64 & 1)
				set_leaf_in_scope(quest, piece->leaf, false);
		}
	}
}

static bool fill_segments(struct quest quest, uint32_t size)
{
	const struct berth_amount least = quest.need.least;
	int64_t segments = least.nodes / size;

	if (least.nodes % size || (segments > 1 && quest.search->pick_count)) {
		quest.search->no_route = true;
		return false;
	}
	set_block_limits(&quest, size);
	for (int64_t done = 1; done <= segments; done++) {
		quest.need.least.nodes = quest.need.wanted_nodes = quest.need.max_nodes =
			done * size;
		quest.need.least.tasks = least.tasks * done / segments;
		for (int i = 0; i < BERTH_TOTALS; i++)
			quest.need.least.totals[i] = least.totals[i] / segments * done +
						     least.totals[i] % segments * done / segments;
		if (!fill_by_weight(&quest))
			return false;
		if (quest.search->request->flags & BERTH_SPREAD_SEGMENTS)
			close_segment_leaves(&quest);
		quest.base = quest.search->pick_count;
	}
	return true;
}

static bool fill_consolidated(struct quest quest, uint32_t size)
{
	const struct berth_topology *topology = quest.topology;
	uint32_t first = quest.search->pick_count;
	uint32_t room = size;

	if (quest.search->request->flags & BERTH_SPREAD_SEGMENTS)
		room = berth_divide_up(size, topology->units->size) * topology->units->size;
	set_block_limits(&quest, quest.need.least.nodes / size * room);
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		uint32_t count = 0;

		if (topology->units[i].level != quest.top_level)
			continue;
		berth_bits_clear_all(quest.scope, quest.search->cluster->node_count);
		count = list_at(topology, &topology->units[i], 0, topology->list);
		while (count--)
			set_leaf_in_scope(&quest, topology->list[count] - topology->units, true);
		if (fill_segments(quest, size))
			return true;
		berth_unpick(quest.search, first);
	}
	quest.search->no_route = true;
	return false;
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
	struct quest quest = {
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
	if (search->request->segment && search->request->segment <= need->least.nodes) {
		quest.scope = search->scratch->narrowed;
		berth_bits_copy(quest.scope, quest.topology->nodes, search->cluster->node_count);
		/* A job that names all its nodes has its segments cut from those. */
		if (first == need->least.nodes && first > search->request->segment) {
			berth_bits_and(quest.scope, quest.scope, search->request->required,
				       search->cluster->node_count);
			berth_unpick(search, 0);
			return fill_segments(quest, search->request->segment);
		}
		return search->request->flags & BERTH_CONSOLIDATE_SEGMENTS
			       ? fill_consolidated(quest, search->request->segment)
			       : fill_segments(quest, search->request->segment);
	}

	/* Blocks are sized for the fewest nodes that will do, so a job gets no more than that. */
	quest.need.wanted_nodes = need->least.nodes;
	if (!berth_fill(search, &quest.need, &BERTH_ANY_NODE))
		return false;
	set_block_limits(&quest, search->pick_count);
	berth_unpick(search, first);
	return fill_by_weight(&quest);
}
