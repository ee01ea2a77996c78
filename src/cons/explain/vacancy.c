/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a node into what is used, free and stranded, and finds what a job could have of it. */
#include "cons/caches.h"
#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/explain.h>

static struct berth_node_fit fit_of(struct berth_cluster *cluster,
				    const struct berth_request *request,
				    const struct berth_state *state)
{
	struct berth_job_totals job_totals = berth_job_totals_of(request);
	const struct berth_shape *shape = berth_shape_of(cluster, request, &job_totals);

	cluster->short_of_memory |= !shape;
	return shape ? berth_memo_for(cluster, shape, state)->node_fit
		     : (struct berth_node_fit){ 0 };
}

static uint64_t unused_of(const struct berth_node *node, const uint64_t *used, uint32_t index)
{
	const struct berth_slot *slot = &node->slots[index];

	return slot->twin != BERTH_NONE && used[slot->twin]
		       ? 0
		       : berth_less(slot->capacity, used[index]);
}

/* How many of the node's GPUs the least of jobs could have, with a core beside each. */
static uint64_t reachable_gpus(struct berth_cluster *cluster, const struct berth_state *state,
			       uint32_t name)
{
	const struct berth_request request = {
		.demand = { .memory = 1,
			    .flags = BERTH_ENFORCE_BINDING,
			    .cpus_per_task = 1,
			    .grain = BERTH_BY_CORE },
		.gres_count = 1,
		.gres = &(struct berth_gres){ .name = name, .per_job = INT32_MAX },
	};

	return fit_of(cluster, &request, state).gres_totals[0];
}

static struct berth_stock count_gpus(struct berth_cluster *cluster, const struct berth_state *state)
{
	const struct berth_node *node = &state->node_class->node;
	struct berth_stock gpus = { 0 };
	uint32_t name = 0;

	for (uint32_t s = 0; s < node->slot_count; s++) {
		const struct berth_slot *slot = &node->slots[s];

		if (!(slot->flags & BERTH_SLOT_GPU))
			continue;
		name = slot->name;
		gpus.total += slot->capacity;
		gpus.used += slot->capacity - unused_of(node, state->used, s);
	}
	if (gpus.used < gpus.total)
		gpus.stranded =
			berth_less(gpus.total - gpus.used, reachable_gpus(cluster, state, name));
	return gpus;
}

bool berth_find_vacancy(struct berth_cluster *cluster, uint32_t node, struct berth_vacancy *vacancy)
{
	berth_caches_renew(cluster);

	const struct berth_view_key idle = { 0 };
	struct berth_usage usage = berth_cluster_usage(cluster, node);
	struct berth_node_usage *node_usage =
		berth_node_usage_at(cluster, node, &idle, &BERTH_PRESENT);
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;

	node_usage->flags = 0; /* whom the node's jobs would share it with is beside the point */

	const struct berth_state *state = berth_state_of(cluster, node_usage);

	if (cluster->short_of_memory)
		return false;
	*vacancy = (struct berth_vacancy){
		.cores = { .total = node_class->usable_cores, .used = usage.cores },
		.memory = { .total = node_class->node.memory,
			    .used = berth_min(usage.memory, node_class->node.memory) },
		.gpus = count_gpus(cluster, state),
	};
	if (vacancy->memory.used == vacancy->memory.total)
		vacancy->cores.stranded = vacancy->cores.total - vacancy->cores.used;
	if (vacancy->cores.used == vacancy->cores.total)
		vacancy->memory.stranded = vacancy->memory.total - vacancy->memory.used;
	return !cluster->short_of_memory;
}

void berth_find_unused(struct berth_cluster *cluster, uint32_t node, uint64_t *cores,
		       uint64_t *slots)
{
	const struct berth_view_key idle = { 0 };
	const struct berth_node_usage *node_usage =
		berth_node_usage_at(cluster, node, &idle, &BERTH_PRESENT);
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;

	berth_bits_not(cores, node_usage->busy, node_class->cores);
	if (node_class->node.specialised)
		berth_bits_and_not(cores, cores, node_class->node.specialised, node_class->cores);
	for (uint32_t s = 0; s < node_class->node.slot_count; s++)
		slots[s] = unused_of(&node_class->node, node_usage->slots, s);
}

bool berth_find_most_gres(struct berth_cluster *cluster, const struct berth_query *query,
			  uint32_t node, uint64_t *count)
{
	berth_caches_renew(cluster);

	struct berth_request request = *query->request;
	struct berth_gres gres = request.gres[0];
	const struct berth_view_key view_key = berth_loosest_view_key(&request);
	struct berth_node_usage *node_usage =
		berth_node_usage_at(cluster, node, &view_key, &BERTH_PRESENT);

	berth_node_usage_withhold(node_usage, node, &query->overlay);

	const struct berth_state *state = berth_state_of(cluster, node_usage);
	uint64_t fitting = 0;

	request.gres = &gres;
	/* A bisection that begins at the top, where the answer mostly is. */
	for (gres.per_node = *count; fitting < *count;
	     gres.per_node = *count - (*count - fitting) / 2) {
		if (fit_of(cluster, &request, state).tasks)
			fitting = gres.per_node;
		else
			*count = gres.per_node - 1;
	}
	return !cluster->short_of_memory;
}
