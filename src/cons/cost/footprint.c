/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts states and shapes in the packing policy's terms. */
#include "cons/cost/footprint.h"

#include "cons/fit/job_totals.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/state.h"
#include "core/arithmetic.h"

#include <berth/machine.h>
#include <berth/packing.h>
#include <berth/request.h>

/* The packing policy counts shares in thousandths of a GPU. */
#define THOUSAND 1000

void berth_free_resources_of(const struct berth_state *state,
			     struct berth_free_resources *resources, uint32_t *partial_slots)
{
	const struct berth_node *node = &state->node_class->node;

	*resources = (struct berth_free_resources){
		.node_class = state->node_class->index,
		.cpus = state->free_cpus,
		.memory = berth_less(node->memory, state->memory_used),
	};
	for (uint32_t i = 0; i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];
		uint64_t spare = berth_less(slot->capacity, state->used[i]);

		if (slot->flags & BERTH_SLOT_GPU &&
		    (slot->twin == BERTH_NONE || !state->used[slot->twin]))
			resources->gpus += berth_min(spare, UINT16_MAX);
		if (!(slot->flags & BERTH_SLOT_SHARED) || !state->used[i] || !spare ||
		    resources->partial_count == BERTH_PACKING_DEVICES)
			continue;
		if (partial_slots)
			partial_slots[resources->partial_count] = i;
		resources->partial[resources->partial_count++] =
			berth_times(spare, THOUSAND) / slot->capacity;
	}
}

static void add_gres_request(struct berth_footprint *footprint, const struct berth_node *node,
			     const struct berth_gres_request *gres_request, uint64_t count)
{
	for (uint32_t i = 0; i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];

		if (slot->name != gres_request->name || !slot->capacity)
			continue;
		if (slot->flags & BERTH_SLOT_GPU)
			footprint->gpus += count;
		else if (slot->flags & BERTH_SLOT_SHARED && count < slot->capacity)
			footprint->share =
				berth_max(berth_times(count, THOUSAND) / slot->capacity, 1);
		else if (slot->flags & BERTH_SLOT_SHARED)
			footprint->gpus += count / slot->capacity;
		return;
	}
}

struct berth_footprint berth_footprint_of(const struct berth_shape *shape,
					  const struct berth_memo *memo,
					  const struct berth_free_resources *resources,
					  uint64_t part)
{
	const struct berth_demand *demand = &shape->key.demand;
	const struct berth_node *node = &memo->state->node_class->node;
	uint64_t tasks = berth_min(memo->node_fit.tasks, part);
	uint64_t cpus = berth_max(tasks * demand->cpus_per_task, demand->min_cpus);
	struct berth_footprint footprint = { .memory = demand->memory, .classes = UINT64_MAX };

	for (uint32_t g = 0; g < shape->key.gres_count; g++) {
		const struct berth_gres_request *gres_request = &shape->gres_requests[g];
		uint64_t count = gres_request->basis == BERTH_PER_TASK ? tasks * gres_request->each
								       : gres_request->even_part;

		if (gres_request->total < BERTH_TOTALS)
			count = berth_min(count, memo->node_fit.gres_totals[gres_request->total]);
		add_gres_request(&footprint, node, gres_request, count);
		cpus = berth_max(cpus, berth_times(count, gres_request->cpus_each));
		footprint.memory =
			berth_plus(footprint.memory, berth_times(count, gres_request->memory_each));
	}
	if (demand->flags & BERTH_WHOLE_NODE) {
		cpus = resources->cpus;
		footprint.gpus = resources->gpus;
	}
	footprint.cpus =
		berth_min(berth_divide_up(cpus, node->threads) * node->threads, resources->cpus);
	footprint.memory =
		berth_plus(footprint.memory, berth_times(footprint.cpus, demand->memory_per_cpu));
	if (footprint.memory > resources->memory || demand->flags & BERTH_ALL_MEMORY)
		footprint.memory = resources->memory;
	footprint.gpus = berth_min(footprint.gpus, resources->gpus);
	if (footprint.gpus)
		footprint.share = 0;
	if (footprint.share && !resources->gpus) {
		uint32_t largest = 0;

		for (uint32_t i = 0; i < resources->partial_count; i++)
			largest = berth_max(largest, resources->partial[i]);
		footprint.share = berth_min(footprint.share, largest);
	}
	return footprint;
}
