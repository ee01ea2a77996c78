/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bounds the nodes that are priced for one job. Where thousands of partly used
 * nodes all have room, the best of the first few dozen of each class packs about
 * as well as the best of all.
 */
#include "cons/select/sample.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"
#include "cons/select/candidates.h"
#include "cons/select/context.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/decide.h>

#include <string.h>

/* Groups beyond the job's nodes: shared among the classes, but no fewer for each than the least. */
#define SAMPLE 24
#define LEAST_SAMPLE 6

/* For each class with devices, which cost far more if they are stranded. */
#define DEVICE_SAMPLE 512

/* How many nodes the job takes if each holds an even part. */
static uint64_t width_of(const struct berth_search *search)
{
	return berth_max(
		search->job_totals.wanted_nodes,
		berth_divide_up(search->job_totals.least.tasks, search->shape->key.even_tasks));
}

static bool any_will_do(const struct berth_search *search)
{
	return search->query->question == BERTH_EVER && search->query->any_nodes;
}

bool berth_sample_begin(struct berth_search *search)
{
	const struct berth_topology *topology = search->cluster->topology;
	const struct berth_request *request = search->request;
	const struct berth_query *query = search->query;

	if (query->node_selector || query->node_filter.narrow || request->required ||
	    request->sizes || request->flags & BERTH_CONTIGUOUS || !berth_has_own_choice(search) ||
	    (topology && topology->network == BERTH_BLOCKS))
		return false;
	if (any_will_do(search))
		return true;
	if (topology && width_of(search) > 1)
		return false;
	memset(search->scratch->sampled, 0, search->cluster->class_count * sizeof(uint32_t));
	return true;
}

static uint64_t quota_of(const struct berth_search *search,
			 const struct berth_node_class *node_class)
{
	uint64_t beyond = node_class->node.slot_count
				  ? DEVICE_SAMPLE
				  : berth_max(SAMPLE / search->cluster->class_count, LEAST_SAMPLE);

	return beyond + width_of(search);
}

/* Only a group counts that no other of its class could outrank but by its cost. */
bool berth_sample_count(struct berth_search *search, struct berth_sample *sample, uint32_t first)
{
	if (any_will_do(search)) {
		sample->partial = search->gathered.nodes >= (int64_t)width_of(search) &&
				  berth_covers(&search->gathered, &search->job_totals.least);
		return sample->partial;
	}
	for (uint32_t i = first; i < search->group_count; i++) {
		const struct berth_candidate_group *group = &search->scratch->groups[i];
		const struct berth_node_class *node_class = group->state->node_class;

		if (!group->grade && group->state->flags & BERTH_HAS_JOB &&
		    group->weight == node_class->least_weight * BERTH_WEIGHT_UNIT)
			sample->quotas_met += ++search->scratch->sampled[node_class->index] ==
					      quota_of(search, node_class);
	}
	sample->partial = sample->quotas_met;
	return sample->quotas_met == search->cluster->class_count;
}

uint64_t berth_sample_skipped_nodes(struct berth_search *search, uint32_t word)
{
	const struct berth_view_key view_key = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *empty = berth_view_for(search->cluster, &view_key);
	uint64_t nodes = 0;

	for (size_t i = 0; i < empty->state_group_counts[word]; i++) {
		const struct berth_state_group *state_group =
			&empty->state_groups[i * search->cluster->words + word];
		const struct berth_node_class *node_class = state_group->state->node_class;

		if (search->scratch->sampled[node_class->index] >= quota_of(search, node_class))
			nodes |= state_group->nodes;
	}
	return nodes;
}
