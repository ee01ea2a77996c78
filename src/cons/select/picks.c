/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the list of the nodes picked so far. */
#include "cons/select/picks.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"

#include <berth/bitstring.h>

void berth_pick(struct berth_search *search, const struct berth_candidate_group *group,
		uint32_t node)
{
	search->scratch->picks[search->pick_count++] =
		(struct berth_pick){ node, 0, group->weight, group->state, group->node_fit };
	berth_bits_set(search->scratch->chosen, node);
	berth_amount_add(&search->picked, &group->node_fit, 1);
}

void berth_unpick(struct berth_search *search, uint32_t count)
{
	while (search->pick_count > count) {
		const struct berth_pick *pick = &search->scratch->picks[--search->pick_count];

		berth_bits_clear(search->scratch->chosen, pick->node);
		berth_amount_add(&search->picked, &pick->node_fit, -1);
	}
}

bool berth_picks_complete(const struct berth_search *search,
			  const struct berth_job_totals *job_totals)
{
	return search->pick_count >= job_totals->wanted_nodes &&
	       berth_covers(&search->picked, &job_totals->least);
}

void berth_sort_picks(struct berth_search *search)
{
	struct berth_scratch *scratch = search->scratch;
	uint32_t count = 1;

	while (count < search->pick_count &&
	       scratch->picks[count - 1].node < scratch->picks[count].node)
		count++;
	if (count >= search->pick_count)
		return;
	for (uint32_t i = 0; i < search->pick_count; i++) {
		scratch->unsorted_picks[i] = scratch->picks[i];
		scratch->pick_of_node[scratch->picks[i].node] = i;
	}
	count = 0;
	BERTH_FOR_EACH_BIT(node, scratch->chosen, search->cluster->node_count)
		scratch->picks[count++] = scratch->unsorted_picks[scratch->pick_of_node[node]];
}
