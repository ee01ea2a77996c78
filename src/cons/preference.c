/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "preference.h"

#define THOUSAND 1000

/* If set, partial_slots[] gets the slot behind each of the room's partly shared GPUs. */
static void room_of(const struct berth_state *state, struct berth_room *room,
		    uint32_t *partial_slots)
{
	const struct berth_node *node = &state->kind->node;

	*room = (struct berth_room){
		.kind = state->kind->index,
		.cpus = state->free_cpus,
		.memory = berth_less(node->memory, state->memory_used),
	};
	for (uint32_t i = 0; i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];
		uint64_t spare = berth_less(slot->capacity, state->used[i]);

		if (slot->flags & BERTH_SLOT_GPU &&
		    (slot->twin == BERTH_NONE || !state->used[slot->twin]))
			room->gpus += berth_min(spare, UINT16_MAX);
		if (!(slot->flags & BERTH_SLOT_SHARED) || !state->used[i] || !spare ||
		    room->partial_count == BERTH_PACKING_DEVICES)
			continue;
		if (partial_slots)
			partial_slots[room->partial_count] = i;
		room->partial[room->partial_count++] =
			berth_times(spare, THOUSAND) / slot->capacity;
	}
}

static void add_want(struct berth_appetite *appetite, const struct berth_node *node,
		     const struct berth_want *want, uint64_t count)
{
	for (uint32_t i = 0; i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];

		if (slot->name != want->name || !slot->capacity)
			continue;
		if (slot->flags & BERTH_SLOT_GPU)
			appetite->gpus += count;
		else if (slot->flags & BERTH_SLOT_SHARED && count < slot->capacity)
			appetite->share =
				berth_max(berth_times(count, THOUSAND) / slot->capacity, 1);
		else if (slot->flags & BERTH_SLOT_SHARED)
			appetite->gpus += count / slot->capacity;
		return;
	}
}

/* A part of the job with so many tasks, or as much of it as is on offer. */
static struct berth_appetite appetite_of(const struct berth_shape *shape,
					 const struct berth_memo *memo,
					 const struct berth_room *room, uint64_t part)
{
	const struct berth_demand *demand = &shape->outline.demand;
	const struct berth_node *node = &memo->state->kind->node;
	uint64_t tasks = berth_min(memo->offer.tasks, part);
	uint64_t cpus = berth_max(tasks * demand->cpus_per_task, demand->min_cpus);
	struct berth_appetite appetite = { .memory = demand->memory, .kinds = UINT64_MAX };

	for (uint32_t w = 0; w < shape->outline.want_count; w++) {
		const struct berth_want *want = &shape->wants[w];
		uint64_t count = want->basis == BERTH_PER_TASK ? tasks * want->each : want->share;

		if (want->total < BERTH_TOTALS)
			count = berth_min(count, memo->offer.totals[want->total]);
		add_want(&appetite, node, want, count);
		cpus = berth_max(cpus, berth_times(count, want->cpus_each));
		appetite.memory =
			berth_plus(appetite.memory, berth_times(count, want->memory_each));
	}
	if (demand->flags & BERTH_WHOLE_NODE) {
		cpus = room->cpus;
		appetite.gpus = room->gpus;
	}
	appetite.cpus = berth_min(berth_divide_up(cpus, node->threads) * node->threads, room->cpus);
	appetite.memory =
		berth_plus(appetite.memory, berth_times(appetite.cpus, demand->memory_per_cpu));
	if (appetite.memory > room->memory || demand->flags & BERTH_ALL_MEMORY)
		appetite.memory = room->memory;
	appetite.gpus = berth_min(appetite.gpus, room->gpus);
	if (appetite.gpus)
		appetite.share = 0;
	if (appetite.share && !room->gpus) {
		uint32_t largest = 0;

		for (uint32_t i = 0; i < room->partial_count; i++)
			largest = berth_max(largest, room->partial[i]);
		appetite.share = berth_min(appetite.share, largest);
	}
	return appetite;
}

bool berth_preference_init(struct berth_cluster *cluster, const struct berth_view *empty)
{
	struct berth_room *capacity = calloc(cluster->kind_count + 1, sizeof(*capacity));
	uint32_t *counts = calloc(cluster->kind_count + 1, sizeof(*counts));

	if (capacity && counts) {
		BERTH_FOR_EACH_BIT(node, cluster->present, cluster->node_count) {
			uint32_t kind = cluster->hosts[node].kind->index;

			if (!counts[kind]++)
				room_of(empty->states[node], &capacity[kind], NULL);
		}
		cluster->packing = berth_packing_create(capacity, counts, cluster->kind_count);
	}
	free(capacity);
	free(counts);
	return cluster->packing;
}

int64_t berth_preference_cost(struct berth_cluster *cluster, const struct berth_shape *shape,
			      const struct berth_memo *memo, uint32_t *favourite)
{
	uint32_t partial_slots[BERTH_PACKING_DEVICES];
	uint32_t device = UINT32_MAX;
	struct berth_room room;

	room_of(memo->state, &room, partial_slots);

	struct berth_appetite appetite =
		appetite_of(shape, memo, &room, shape->outline.share_tasks);
	int64_t cost = berth_packing_cost(cluster->packing, &room, &appetite, &device);

	/* The first nodes of a job are filled, so any of them may get more than an even share. */
	if (room.gpus && shape->outline.most_tasks > shape->outline.share_tasks) {
		appetite = appetite_of(shape, memo, &room, shape->outline.most_tasks);
		cost += berth_packing_stranding(cluster->packing, &room, &appetite);
	}
	if (!favourite)
		return cost;
	*favourite = device < room.partial_count ? partial_slots[device] : BERTH_NONE;

	const struct berth_node *node = &memo->state->kind->node;

	for (uint32_t i = 0; i < node->slot_count && *favourite == BERTH_NONE; i++)
		if (node->slots[i].flags & BERTH_SLOT_SHARED && !memo->state->used[i] &&
		    (node->slots[i].twin == BERTH_NONE || !memo->state->used[node->slots[i].twin]))
			*favourite = i;
	return cost;
}

int64_t berth_stranding_of_rest(const struct berth_search *search, const struct berth_bunch *bunch,
				const struct berth_need *need)
{
	if (!(bunch->state->flags & BERTH_HAS_FREE_GPU) || search->query->question == BERTH_EVER)
		return 0;

	const struct berth_memo memo = { .state = bunch->state, .offer = bunch->offer };
	int64_t rest = need->least.tasks - search->picked.tasks;
	struct berth_room room;

	room_of(bunch->state, &room, NULL);

	struct berth_appetite appetite =
		appetite_of(search->shape, &memo, &room, rest > 0 ? rest : 1);
	int64_t cost = berth_packing_stranding(search->cluster->packing, &room, &appetite);

	return cost > 0 ? cost : 0;
}

void berth_learn(struct berth_cluster *cluster, const struct berth_request *request,
		 const uint64_t *allowed)
{
	if (!berth_request_valid(request))
		return;

	const struct berth_rule rule = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *empty = berth_view_for(cluster, &rule);
	struct berth_need need = berth_need_of(request);
	const struct berth_shape *shape = berth_shape_of(cluster, request, &need);
	const struct berth_state *seen = NULL;
	struct berth_memo best = { 0 };
	uint64_t kinds = 0;

	for (uint32_t word = 0; shape && word < cluster->words; word++) {
		for (size_t i = 0; i < empty->flock_counts[word]; i++) {
			const struct berth_flock *flock = &empty->flocks[i * cluster->words + word];

			if (flock->state == seen || !(flock->nodes & allowed[word]))
				continue;
			seen = flock->state;

			const struct berth_memo *memo = berth_memo_for(cluster, shape, seen);

			if (!memo->offer.tasks)
				continue;
			kinds |= UINT64_C(1) << seen->kind->index % 64;
			/* Its smallest full share is what the job is sure to need. */
			if (!best.state || memo->offer.shortfall < best.offer.shortfall ||
			    (memo->offer.shortfall == best.offer.shortfall &&
			     seen->free_cpus < best.state->free_cpus))
				best = *memo;
		}
	}
	if (!best.state)
		return;

	struct berth_room room;

	room_of(best.state, &room, NULL);

	struct berth_appetite appetite =
		appetite_of(shape, &best, &room, shape->outline.share_tasks);

	appetite.kinds = kinds;
	berth_packing_learn(cluster->packing, &appetite, need.least.nodes);
}
