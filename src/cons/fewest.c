/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How many nodes a job needs at least, whatever else is running. Blocks are sized
 * by this. By the nodes that it needs now, a job would spill over more blocks the
 * busier they are, and could stop fitting when another job ends.
 */
#include "fewest.h"

/* In place of the number of a GRES total. */
#define TASKS BERTH_TOTALS

/* Some nodes, and what each of them can give. */
struct tier {
	uint64_t each, nodes;
};

/* The candidates that give the most that is less than `limit`. */
static struct tier tier_below(struct berth_search *search, int what, uint64_t limit)
{
	const struct berth_rule rule = { .layer = BERTH_LAYER_EMPTY };
	struct berth_cluster *cluster = search->cluster;
	const struct berth_view *empty = berth_view_for(cluster, &rule);
	const struct berth_state *state = NULL;
	struct tier tier = { 0 };
	uint64_t each = 0;

	for (uint32_t word = 0; word < cluster->words; word++) {
		for (size_t i = 0; i < empty->flock_counts[word]; i++) {
			const struct berth_flock *flock = &empty->flocks[i * cluster->words + word];
			uint64_t nodes = flock->nodes & search->query->candidates[word];

			if (nodes && flock->state != state) {
				const struct berth_offer *offer =
					&berth_memo_for(cluster, search->shape, flock->state)
						 ->offer;

				state = flock->state;
				each = what == TASKS ? offer->tasks : offer->totals[what];
			}
			if (!nodes || each >= limit || each < tier.each)
				continue;
			if (each > tier.each)
				tier = (struct tier){ .each = each };
			tier.nodes += __builtin_popcountll(nodes);
		}
	}
	return tier;
}

static uint64_t fewest_for(struct berth_search *search, int what, uint64_t amount)
{
	struct tier tier = { .each = UINT64_MAX };
	uint64_t nodes = 0;

	while (amount && (tier = tier_below(search, what, tier.each)).each) {
		uint64_t taken = berth_min(tier.nodes, berth_divide_up(amount, tier.each));

		nodes += taken;
		amount = berth_less(amount, taken * tier.each);
	}
	return nodes;
}

uint32_t berth_fewest_empty_nodes(struct berth_search *search, const struct berth_need *need)
{
	uint64_t nodes = berth_max(need->least.nodes, search->pick_count);

	for (int what = 0; what <= TASKS && nodes < need->max_nodes; what++) {
		uint64_t amount = what == TASKS ? need->least.tasks : need->least.totals[what];

		if (amount > nodes)
			nodes = berth_max(nodes, fewest_for(search, what, amount));
	}
	return berth_min(nodes, need->max_nodes);
}
