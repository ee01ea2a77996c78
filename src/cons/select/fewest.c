/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How many nodes a job needs at least, whatever else is running. Blocks are sized
 * by this. By the nodes that it needs now, a job would spill over more blocks the
 * busier they are, and could stop fitting when another job ends.
 */
#include "cons/select/fewest.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"
#include "cons/select/context.h"
#include "core/arithmetic.h"

#include <berth/cluster.h>

/* In place of the number of a GRES total. */
#define TASKS BERTH_TOTALS

/* Some nodes, and what each of them can give. */
struct node_size {
	uint64_t each, nodes;
};

/* The candidates that give the most that is less than `limit`. */
static struct node_size size_below(struct berth_search *search, int what, uint64_t limit)
{
	const struct berth_view_key view_key = { .layer = BERTH_LAYER_EMPTY };
	struct berth_cluster *cluster = search->cluster;
	const struct berth_view *empty = berth_view_for(cluster, &view_key);
	const uint64_t *allowed = berth_nodes_or_all(cluster, search->query->candidates);
	const struct berth_state *state = NULL;
	struct node_size size = { 0 };
	uint64_t each = 0;

	for (uint32_t word = 0; word < cluster->words; word++) {
		for (size_t i = 0; i < empty->state_group_counts[word]; i++) {
			const struct berth_state_group *state_group =
				&empty->state_groups[i * cluster->words + word];
			uint64_t nodes = state_group->nodes & allowed[word];

			if (nodes && state_group->state != state) {
				const struct berth_node_fit *node_fit =
					&berth_memo_for(cluster, search->shape, state_group->state)
						 ->node_fit;

				state = state_group->state;
				each = what == TASKS ? node_fit->tasks
						     : node_fit->gres_totals[what];
			}
			if (!nodes || each >= limit || each < size.each)
				continue;
			if (each > size.each)
				size = (struct node_size){ .each = each };
			size.nodes += __builtin_popcountll(nodes);
		}
	}
	return size;
}

static uint64_t fewest_for(struct berth_search *search, int what, uint64_t amount)
{
	struct node_size size = { .each = UINT64_MAX };
	uint64_t nodes = 0;

	while (amount && (size = size_below(search, what, size.each)).each) {
		uint64_t taken = berth_min(size.nodes, berth_divide_up(amount, size.each));

		nodes += taken;
		amount = berth_less(amount, taken * size.each);
	}
	return nodes;
}

uint32_t berth_fewest_empty_nodes(struct berth_search *search,
				  const struct berth_job_totals *job_totals)
{
	uint64_t nodes = berth_max(job_totals->least.nodes, search->pick_count);

	for (int what = 0; what <= TASKS && nodes < job_totals->max_nodes; what++) {
		uint64_t amount = what == TASKS ? job_totals->least.tasks
						: job_totals->least.gres_totals[what];

		if (amount > nodes)
			nodes = berth_max(nodes, fewest_for(search, what, amount));
	}
	return berth_min(nodes, job_totals->max_nodes);
}
