/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job in segments, each in a block of its own size. */
#include "quest.h"

/* Up to this many are each searched for alone. */
#define FEW_SEGMENTS 2

static void set_leaf_in_scope(const struct berth_quest *quest, uint32_t leaf, bool in_scope)
{
	const struct berth_branch *unit = &quest->topology->units[leaf];

	for (uint32_t p = unit->first_piece; p < unit->end_piece; p++) {
		const struct berth_piece *piece = &quest->topology->by_leaf[p];
		uint64_t *word = &quest->scope[piece->word];

		*word = in_scope ? *word | piece->nodes : *word & ~piece->nodes;
	}
}

static void close_segment_leaves(const struct berth_quest *quest)
{
	for (uint32_t i = quest->base; i < quest->search->pick_count; i++) {
		uint32_t node = quest->search->scratch->picks[i].node;

		BERTH_FOR_EACH_PIECE(piece, quest->topology, node / 64) {
			if (piece->nodes >> node % 64 & 1)
				set_leaf_in_scope(quest, piece->leaf, false);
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
	struct berth_quest quest;
	struct cut cut;
	struct berth_amount least; /* for them all */
	int64_t count, done;
	uint32_t most_nodes; /* in one */
};

/* The quest's need is for the segments so far and the next, together. */
static void aim_at_next(struct series *series)
{
	struct berth_need *need = &series->quest.need;
	const struct berth_amount *least = &series->least;
	int64_t count = series->count;
	int64_t next = series->done + 1;

	need->least.nodes = need->wanted_nodes = series->quest.base + series->cut.size;
	need->max_nodes = series->quest.base + series->most_nodes;
	need->least.tasks = least->tasks * next / count;
	for (int i = 0; i < BERTH_TOTALS && !series->cut.gres_first; i++)
		need->least.totals[i] =
			least->totals[i] / count * next + least->totals[i] % count * next / count;
}

/* False if that was the last. */
static bool go_on(struct series *series)
{
	struct berth_quest *quest = &series->quest;

	if (quest->search->request->flags & BERTH_SPREAD_SEGMENTS)
		close_segment_leaves(quest);
	series->done++;
	while (quest->base < quest->search->pick_count)
		quest->search->scratch->picks[quest->base++].segment = series->done;
	aim_at_next(series);
	return series->done < series->count;
}

uint32_t berth_segment_of(const struct berth_cluster *cluster, uint32_t place)
{
	return cluster->scratch->picks[place].segment;
}

static int by_tightness(const void *left, const void *right)
{
	const struct berth_branch *a = *(const struct berth_branch *const *)left;
	const struct berth_branch *b = *(const struct berth_branch *const *)right;

	if (a->open.nodes != b->open.nodes)
		return a->open.nodes < b->open.nodes ? -1 : 1;
	return a < b ? -1 : 1;
}

/* Where a word's bunches begin in a sorted pool. */
static uint32_t start_of_word(const struct berth_search *search, uint32_t word)
{
	uint32_t low = 0;

	for (uint32_t high = search->pool_size; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (search->scratch->pool[middle].word < word)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Places as many segments as the last one's filter allows, tightest leaf first,
 * without a search of the whole cluster for each. False if that was all of them.
 */
static bool sweep_leaves(struct series *series)
{
	struct berth_quest *quest = &series->quest;
	const struct berth_topology *topology = quest->topology;
	struct berth_branch **leaves = topology->list + topology->unit_count;
	uint32_t count = 0;

	berth_tally_leaves(quest);
	for (uint32_t i = 0; i < topology->leaf_count; i++)
		if (topology->units[i].open.nodes >= series->cut.size)
			leaves[count++] = &topology->units[i];
	qsort(leaves, count, sizeof(struct berth_branch *), by_tightness);
	for (uint32_t i = 0; i < count; i++) {
		topology->list[0] = leaves[i];
		quest->filter.first = start_of_word(quest->search,
						    topology->by_leaf[leaves[i]->first_piece].word);
		quest->filter.end = start_of_word(
			quest->search, topology->by_leaf[leaves[i]->end_piece - 1].word + 1);
		while (berth_fill_listed(quest, 1))
			if (!go_on(series))
				return false;
	}
	return true;
}

static bool fill_series(struct berth_quest quest, struct cut cut)
{
	struct series series = { .quest = quest,
				 .cut = cut,
				 .least = quest.need.least,
				 .count = quest.need.least.nodes / cut.size,
				 .most_nodes = cut.size };

	if (series.least.nodes % cut.size || (series.count > 1 && quest.search->pick_count)) {
		quest.search->no_route = true;
		return false;
	}
	if (cut.may_grow)
		series.most_nodes = quest.need.max_nodes / series.count;
	berth_set_block_limits(&series.quest, cut.size);

	bool sweeps = series.count > FEW_SEGMENTS && !series.quest.top_level;

	if (sweeps)
		berth_pool_sort(quest.search);
	aim_at_next(&series);
	while (berth_fill_by_weight(&series.quest))
		if (!go_on(&series) || (sweeps && !sweep_leaves(&series)))
			return true;
	return false;
}

static bool fill_consolidated(struct berth_quest quest, struct cut cut)
{
	uint32_t size = cut.size;
	const struct berth_topology *topology = quest.topology;
	uint32_t first = quest.search->pick_count;
	uint32_t room = size;
	bool tallied = false;

	if (quest.search->request->flags & BERTH_SPREAD_SEGMENTS)
		room = berth_divide_up(size, topology->units->size) * topology->units->size;
	berth_set_block_limits(&quest, quest.need.least.nodes / size * room);
	quest.filter = BERTH_ANY_NODE;
	for (uint32_t i = 0; i < topology->unit_count; i++) {
		if (topology->units[i].level != quest.top_level)
			continue;
		if (!tallied)
			berth_tally_leaves(&quest);

		uint32_t count = berth_list_at(topology, &topology->units[i], 0, topology->list);
		int64_t open = first;

		for (uint32_t leaf = 0; leaf < count; leaf++)
			open += topology->list[leaf]->open.nodes;
		/* A try overwrites the tally. */
		tallied = open < quest.need.least.nodes;
		if (tallied)
			continue;
		berth_bits_clear_all(quest.scope, quest.search->cluster->node_count);
		while (count--)
			set_leaf_in_scope(&quest, topology->list[count] - topology->units, true);
		if (fill_series(quest, cut))
			return true;
		berth_unpick(quest.search, first);
	}
	quest.search->no_route = true;
	return false;
}

static bool fill_cut(struct berth_quest quest, struct cut cut)
{
	struct berth_search *search = quest.search;
	const struct berth_request *request = search->request;
	uint32_t first = search->pick_count;

	berth_bits_copy(quest.scope, quest.topology->nodes, search->cluster->node_count);
	if (cut.named)
		berth_bits_and(quest.scope, quest.scope, request->required,
			       search->cluster->node_count);
	if (request->flags & BERTH_CONSOLIDATE_SEGMENTS ? fill_consolidated(quest, cut)
							: fill_series(quest, cut))
		return true;
	berth_unpick(search, first);
	return false;
}

bool berth_fill_segments(struct berth_quest quest)
{
	struct berth_search *search = quest.search;
	struct berth_need *need = &quest.need;
	struct cut cut = { .size = search->request->segment };
	int64_t count = need->least.nodes / cut.size;

	quest.scope = search->scratch->narrowed;
	need->max_nodes = berth_min(need->max_nodes, search->cluster->node_count);
	cut.named = search->pick_count == need->least.nodes && count > 1;
	if (cut.named) {
		need->max_nodes = search->pick_count;
		berth_unpick(search, 0);
	}
	if (fill_cut(quest, cut))
		return true;
	cut.may_grow = need->max_nodes / count > cut.size &&
		       (need->least.tasks > need->least.nodes || need->least.totals[0]);
	if (cut.may_grow && fill_cut(quest, cut))
		return true;
	/* Even parts may split up the only nodes that are rich in GRES. */
	cut.gres_first = count > 1 && need->least.totals[0];
	return cut.gres_first && fill_cut(quest, cut);
}
