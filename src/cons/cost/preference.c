/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prices a placement with the packing policy. */
#include "cons/cost/preference.h"

#include "cons/cost/footprint.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/index/view.h"

#include <berth/bitstring.h>
#include <berth/cluster.h>
#include <berth/packing.h>

#include <stdlib.h>

/* Under LLN the cost is minus the free part of the node, with so many bits of fraction. */
#define LOAD_BITS 24

bool berth_preference_init(struct berth_cluster *cluster, const struct berth_view *empty)
{
	struct berth_free_resources *capacity = calloc(cluster->class_count + 1, sizeof(*capacity));
	uint32_t *counts = calloc(cluster->class_count + 1, sizeof(*counts));

	if (capacity && counts) {
		BERTH_FOR_EACH_BIT(node, cluster->present, cluster->node_count) {
			uint32_t node_class = cluster->nodes[node].node_class->index;

			if (!counts[node_class]++)
				berth_free_resources_of(empty->states[node], &capacity[node_class],
							NULL);
		}
		cluster->packing = berth_packing_create(capacity, counts, cluster->class_count);
	}
	free(capacity);
	free(counts);
	return cluster->packing;
}

/* If set, *preferred_slot gets the slot to share out, or BERTH_NONE. */
static int64_t cost_of(struct berth_cluster *cluster, const struct berth_shape *shape,
		       const struct berth_memo *memo, uint32_t *preferred_slot)
{
	uint32_t partial_slots[BERTH_PACKING_DEVICES];
	uint32_t device = UINT32_MAX;
	struct berth_free_resources resources;

	berth_free_resources_of(memo->state, &resources, partial_slots);

	struct berth_footprint footprint =
		berth_footprint_of(shape, memo, &resources, shape->key.even_tasks);
	int64_t cost = berth_packing_cost(cluster->packing, &resources, &footprint, &device);

	/* The first nodes of a job are filled, so any of them may get more than an even part. */
	if (resources.gpus && shape->key.most_tasks > shape->key.even_tasks) {
		footprint = berth_footprint_of(shape, memo, &resources, shape->key.most_tasks);
		cost += berth_packing_stranding(cluster->packing, &resources, &footprint);
	}
	if (!preferred_slot)
		return cost;
	*preferred_slot = device < resources.partial_count ? partial_slots[device] : BERTH_NONE;

	const struct berth_node *node = &memo->state->node_class->node;

	for (uint32_t i = 0; i < node->slot_count && *preferred_slot == BERTH_NONE; i++)
		if (node->slots[i].flags & BERTH_SLOT_SHARED && !memo->state->used[i] &&
		    (node->slots[i].twin == BERTH_NONE || !memo->state->used[node->slots[i].twin]))
			*preferred_slot = i;
	return cost;
}

int64_t berth_memo_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			struct berth_memo *memo)
{
	const struct berth_state *state = memo->state;

	if (shape->key.demand.flags & BERTH_LEAST_LOADED_NODE)
		return -((int64_t)state->free_cpus << LOAD_BITS) /
		       ((int64_t)state->node_class->cores * state->node_class->node.threads);

	uint64_t epoch = berth_packing_epoch(cluster->packing) + 1;

	if (memo->priced != epoch) {
		memo->priced = epoch;
		memo->cost = cost_of(cluster, shape, memo, NULL);
	}
	return memo->cost;
}

uint32_t berth_preferred_slot(struct berth_cluster *cluster, const struct berth_shape *shape,
			      const struct berth_state *state)
{
	const struct berth_node *node = &state->node_class->node;
	uint32_t slot = BERTH_NONE;

	for (uint32_t i = 0; i < node->slot_count; i++) {
		if (node->slots[i].flags & BERTH_SLOT_SHARED) {
			cost_of(cluster, shape, berth_memo_for(cluster, shape, state), &slot);
			break;
		}
	}
	return slot;
}

int64_t berth_stranding_cost(const struct berth_cluster *cluster, const struct berth_shape *shape,
			     const struct berth_memo *memo, uint64_t tasks)
{
	struct berth_free_resources resources;

	berth_free_resources_of(memo->state, &resources, NULL);

	struct berth_footprint footprint = berth_footprint_of(shape, memo, &resources, tasks);
	int64_t cost = berth_packing_stranding(cluster->packing, &resources, &footprint);

	return cost > 0 ? cost : 0;
}
