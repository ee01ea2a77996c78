/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Bounds the nodes that are priced for one job. Where thousands of partly used
 * nodes all have room, the best of the first few dozen of each kind packs about
 * as well as the best of all.
 */
#include "topology.h"

/* Bunches beyond the job's nodes: shared among the kinds, but no fewer for each than the least. */
#define SAMPLE 24
#define LEAST_SAMPLE 6

/* For each kind with devices, which cost far more if they are stranded. */
#define DEVICE_SAMPLE 512

/* How many nodes the job takes if each holds an even share. */
static uint64_t width_of(const struct berth_search *search)
{
	return berth_max(
		search->need.wanted_nodes,
		berth_divide_up(search->need.least.tasks, search->shape->outline.share_tasks));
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

	if (query->chooser || query->referee.narrow || request->required || request->sizes ||
	    request->flags & BERTH_CONTIGUOUS || !berth_has_own_choice(search) ||
	    (topology && topology->network == BERTH_BLOCKS))
		return false;
	if (any_will_do(search))
		return true;
	if (topology && width_of(search) > 1)
		return false;
	memset(search->scratch->sampled, 0, search->cluster->kind_count * sizeof(uint32_t));
	return true;
}

static uint64_t quota_of(const struct berth_search *search, const struct berth_kind *kind)
{
	uint64_t beyond = kind->node.slot_count
				  ? DEVICE_SAMPLE
				  : berth_max(SAMPLE / search->cluster->kind_count, LEAST_SAMPLE);

	return beyond + width_of(search);
}

/* Only a bunch counts that no other of its kind could outrank but by its cost. */
bool berth_sample_count(struct berth_search *search, struct berth_sample *sample, uint32_t first)
{
	if (any_will_do(search)) {
		sample->partial = search->pooled.nodes >= (int64_t)width_of(search) &&
				  berth_covers(&search->pooled, &search->need.least);
		return sample->partial;
	}
	for (uint32_t i = first; i < search->pool_size; i++) {
		const struct berth_bunch *bunch = &search->scratch->pool[i];
		const struct berth_kind *kind = bunch->state->kind;

		if (!bunch->grade && bunch->state->flags & BERTH_HAS_JOB &&
		    bunch->weight == kind->least_weight * BERTH_WEIGHT_UNIT)
			sample->sated +=
				++search->scratch->sampled[kind->index] == quota_of(search, kind);
	}
	sample->partial = sample->sated;
	return sample->sated == search->cluster->kind_count;
}

uint64_t berth_sated_nodes(struct berth_search *search, uint32_t word)
{
	const struct berth_rule rule = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *empty = berth_view_for(search->cluster, &rule);
	uint64_t nodes = 0;

	for (size_t i = 0; i < empty->flock_counts[word]; i++) {
		const struct berth_flock *flock = &empty->flocks[i * search->cluster->words + word];
		const struct berth_kind *kind = flock->state->kind;

		if (search->scratch->sampled[kind->index] >= quota_of(search, kind))
			nodes |= flock->nodes;
	}
	return nodes;
}
