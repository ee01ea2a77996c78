/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the query's referee choose among the nodes that have room. */
#include "referee.h"

_Static_assert(BERTH_REFEREE_TOTALS == BERTH_TOTALS, "a referee is shown every total");

struct berth_referee_need berth_referee_need(const struct berth_cluster *cluster)
{
	const struct berth_need *need = &cluster->scratch->referee_need;
	struct berth_referee_need shown = {
		.min_nodes = need->least.nodes,
		.wanted_nodes = need->wanted_nodes,
		.max_nodes = berth_min(need->max_nodes, cluster->node_count),
		.tasks = need->least.tasks,
	};

	for (int i = 0; i < BERTH_TOTALS; i++)
		shown.totals[i] = need->least.totals[i];
	return shown;
}

uint32_t berth_referee_total(const struct berth_cluster *cluster, uint32_t node, uint32_t total)
{
	return cluster->scratch->spare_picks[node].offer.totals[total];
}

bool berth_fill_by_referee(struct berth_search *search, const struct berth_need *need)
{
	const struct berth_referee *referee = &search->query->referee;
	struct berth_scratch *scratch = search->scratch;
	struct berth_filter filter = BERTH_ANY_NODE;

	berth_bits_clear_all(scratch->narrowed, search->cluster->node_count);
	for (uint32_t i = 0; i < search->pool_size; i++) {
		const struct berth_bunch *bunch = &scratch->pool[i];

		scratch->narrowed[bunch->word] |= bunch->nodes;
		for (uint64_t nodes = bunch->nodes; nodes; nodes &= nodes - 1) {
			uint32_t node = 64 * bunch->word + __builtin_ctzll(nodes);

			scratch->numbers[node] = bunch->offer.tasks;
			scratch->spare_picks[node].offer = bunch->offer;
		}
	}
	scratch->referee_need = *need;
	filter.scope = scratch->narrowed;
	return referee->narrow(referee->context, scratch->narrowed, scratch->numbers) &&
	       berth_fill(search, need, &filter);
}
