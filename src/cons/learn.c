/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells the packing policy what one real job takes, and which classes of node it may use. */
#include "cons/caches.h"
#include "cons/cost/footprint.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"

#include <berth/decide.h>
#include <berth/packing.h>

void berth_learn(struct berth_cluster *cluster, const struct berth_request *request,
		 const uint64_t *allowed)
{
	if (!berth_request_valid(request))
		return;
	berth_caches_renew(cluster);

	const struct berth_view_key view_key = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *empty = berth_view_for(cluster, &view_key);
	struct berth_job_totals job_totals = berth_job_totals_of(request);
	const struct berth_shape *shape = berth_shape_of(cluster, request, &job_totals);
	const struct berth_state *seen = NULL;
	struct berth_memo best = { 0 };
	uint64_t classes = 0;

	allowed = berth_nodes_or_all(cluster, allowed);
	for (uint32_t word = 0; shape && word < cluster->words; word++) {
		for (size_t i = 0; i < empty->state_group_counts[word]; i++) {
			const struct berth_state_group *state_group =
				&empty->state_groups[i * cluster->words + word];

			if (state_group->state == seen || !(state_group->nodes & allowed[word]))
				continue;
			seen = state_group->state;

			const struct berth_memo *memo = berth_memo_for(cluster, shape, seen);

			if (!memo->node_fit.tasks)
				continue;
			classes |= UINT64_C(1) << seen->node_class->index % 64;
			/* Its smallest full part is what the job is sure to need. */
			if (!best.state || memo->node_fit.shortfall < best.node_fit.shortfall ||
			    (memo->node_fit.shortfall == best.node_fit.shortfall &&
			     seen->free_cpus < best.state->free_cpus))
				best = *memo;
		}
	}
	if (!best.state || cluster->short_of_memory)
		return;

	struct berth_free_resources resources;

	berth_free_resources_of(best.state, &resources, NULL);

	struct berth_footprint footprint =
		berth_footprint_of(shape, &best, &resources, shape->key.even_tasks);

	footprint.classes = classes;
	berth_packing_learn(cluster->packing, &footprint, job_totals.least.nodes);
}
