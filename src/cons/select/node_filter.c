/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets the query's node filter choose among the nodes that have room. */
#include "cons/select/node_filter.h"

#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/fill.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>
#include <berth/network.h>

_Static_assert(BERTH_NODE_FILTER_GRES == BERTH_TOTALS, "a node filter is shown every total");

struct berth_node_filter_totals berth_node_filter_totals(const struct berth_cluster *cluster)
{
	const struct berth_job_totals *job_totals = &cluster->scratch->filter_totals;
	struct berth_node_filter_totals shown = {
		.min_nodes = job_totals->least.nodes,
		.wanted_nodes = job_totals->wanted_nodes,
		.max_nodes = berth_min(job_totals->max_nodes, cluster->node_count),
		.tasks = job_totals->least.tasks,
	};

	for (int i = 0; i < BERTH_TOTALS; i++)
		shown.totals[i] = job_totals->least.gres_totals[i];
	return shown;
}

uint32_t berth_node_filter_gres(const struct berth_cluster *cluster, uint32_t node, uint32_t total)
{
	return cluster->scratch->filter_fits[node].gres_totals[total];
}

bool berth_fill_by_node_filter(struct berth_search *search,
			       const struct berth_job_totals *job_totals)
{
	const struct berth_node_filter *node_filter = &search->query->node_filter;
	struct berth_scratch *scratch = search->scratch;
	struct berth_pick_bounds bounds = BERTH_ANY_NODE;

	berth_bits_clear_all(scratch->filtered, search->cluster->node_count);
	for (uint32_t i = 0; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &scratch->groups[i];

		scratch->filtered[group->word] |= group->nodes;
		for (uint64_t nodes = group->nodes; nodes; nodes &= nodes - 1) {
			uint32_t node = 64 * group->word + __builtin_ctzll(nodes);

			scratch->filter_tasks[node] = group->node_fit.tasks;
			scratch->filter_fits[node] = group->node_fit;
		}
	}
	scratch->filter_totals = *job_totals;
	bounds.scope = scratch->filtered;
	return node_filter->narrow(node_filter->context, scratch->filtered,
				   scratch->filter_tasks) &&
	       berth_fill(search, job_totals, &bounds);
}
