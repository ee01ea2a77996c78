/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cons/cost/preference.h"

#define THOUSAND 1000

/* If set, partial_slots[] gets the slot behind each of the partly shared GPUs. */
static void free_resources_of(const struct berth_state *state,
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

/* A part of the job with so many tasks, or as much of it as the node can take. */
static struct berth_footprint footprint_of(const struct berth_shape *shape,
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

bool berth_preference_init(struct berth_cluster *cluster, const struct berth_view *empty)
{
	struct berth_free_resources *capacity = calloc(cluster->class_count + 1, sizeof(*capacity));
	uint32_t *counts = calloc(cluster->class_count + 1, sizeof(*counts));

	if (capacity && counts) {
		BERTH_FOR_EACH_BIT(node, cluster->present, cluster->node_count) {
			uint32_t node_class = cluster->nodes[node].node_class->index;

			if (!counts[node_class]++)
				free_resources_of(empty->states[node], &capacity[node_class], NULL);
		}
		cluster->packing = berth_packing_create(capacity, counts, cluster->class_count);
	}
	free(capacity);
	free(counts);
	return cluster->packing;
}

int64_t berth_preference_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			      const struct berth_memo *memo, uint32_t *preferred_slot)
{
	uint32_t partial_slots[BERTH_PACKING_DEVICES];
	uint32_t device = UINT32_MAX;
	struct berth_free_resources resources;

	free_resources_of(memo->state, &resources, partial_slots);

	struct berth_footprint footprint =
		footprint_of(shape, memo, &resources, shape->key.even_tasks);
	int64_t cost = berth_packing_cost(cluster->packing, &resources, &footprint, &device);

	/* The first nodes of a job are filled, so any of them may get more than an even part. */
	if (resources.gpus && shape->key.most_tasks > shape->key.even_tasks) {
		footprint = footprint_of(shape, memo, &resources, shape->key.most_tasks);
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

int64_t berth_stranding_of_rest(const struct berth_search *search,
				const struct berth_candidate_group *group,
				const struct berth_job_totals *job_totals)
{
	if (!(group->state->flags & BERTH_HAS_FREE_GPU) || search->query->question == BERTH_EVER)
		return 0;

	const struct berth_memo memo = { .state = group->state, .node_fit = group->node_fit };
	int64_t rest = job_totals->least.tasks - search->picked.tasks;
	struct berth_free_resources resources;

	free_resources_of(group->state, &resources, NULL);

	struct berth_footprint footprint =
		footprint_of(search->shape, &memo, &resources, rest > 0 ? rest : 1);
	int64_t cost = berth_packing_stranding(search->cluster->packing, &resources, &footprint);

	return cost > 0 ? cost : 0;
}

void berth_learn(struct berth_cluster *cluster, const struct berth_request *request,
		 const uint64_t *allowed)
{
	if (!berth_request_valid(request))
		return;

	const struct berth_view_key view_key = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *empty = berth_view_for(cluster, &view_key);
	struct berth_job_totals job_totals = berth_job_totals_of(request);
	const struct berth_shape *shape = berth_shape_of(cluster, request, &job_totals);
	const struct berth_state *seen = NULL;
	struct berth_memo best = { 0 };
	uint64_t classes = 0;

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
	if (!best.state)
		return;

	struct berth_free_resources resources;

	free_resources_of(best.state, &resources, NULL);

	struct berth_footprint footprint =
		footprint_of(shape, &best, &resources, shape->key.even_tasks);

	footprint.classes = classes;
	berth_packing_learn(cluster->packing, &footprint, job_totals.least.nodes);
}
