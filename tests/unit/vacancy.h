/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one node has left for a request, worked out from the list of jobs, core by core. */
#ifndef BERTH_TESTS_VACANCY_H
#define BERTH_TESTS_VACANCY_H

#include "world.h"

struct vacancy {
	bool barred; /* by a job that this one may not live with */
	bool gres_used;
	uint64_t memory, cores[CORE_WORDS], slots[MAX_SLOTS];
	uint64_t partition_cores[CORE_WORDS];
};

static inline bool holds_cores(const struct world *world, const struct evictions *evictions,
			       uint32_t i)
{
	return world->jobs[i].running && !world->jobs[i].job.suspended && !evictions->of[i];
}

static inline bool may_share_node(const struct berth_request *request, const struct berth_job *job)
{
	if (request->demand.sharing == BERTH_OWN_NODES || job->sharing == BERTH_OWN_NODES)
		return false;
	return request->demand.sharing == job->sharing ||
	       (job->sharing == BERTH_SHARED_CORES && job->partition.id == request->partition.id);
}

static inline bool may_share_core(const struct berth_request *request, const struct berth_job *job)
{
	return request->demand.sharing == BERTH_SHARED_CORES &&
	       job->sharing == BERTH_SHARED_CORES &&
	       !(request->partition.flags & BERTH_TIERS_APPLY &&
		 job->partition.tier > request->partition.tier);
}

static inline bool block_barred(const struct world *world, const struct evictions *evictions,
				const struct berth_request *request, uint32_t index)
{
	for (uint32_t i = 0; world->machine.network == BERTH_BLOCKS && i < MAX_JOBS; i++)
		if (holds_cores(world, evictions, i) &&
		    (request->flags & BERTH_WHOLE_BLOCKS || world->jobs[i].job.whole_blocks) &&
		    berth_bits_overlap(world->jobs[i].nodes,
				       world->unit_nodes[world->leaves[index]], MAX_NODES))
			return true;
	return false;
}

static inline void leave_slots(struct vacancy *vacancy, const struct berth_node *node,
			       const uint64_t *used)
{
	bool shared = false;

	for (uint32_t i = 0; i < node->slot_count; i++) {
		shared |= used[i] && node->slots[i].name == SHARD;
		vacancy->gres_used |= used[i] > 0;
	}
	for (uint32_t i = 0; i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];

		if (used[i] < slot->capacity && (slot->twin == BERTH_NONE || !used[slot->twin]) &&
		    !(slot->flags & BERTH_SLOT_ONE_AT_ONCE && shared && !used[i]))
			vacancy->slots[i] = slot->capacity - used[i];
	}
}

static inline struct vacancy vacancy_of(const struct world *world,
					const struct evictions *evictions,
					const struct berth_query *query, uint32_t index)
{
	const struct berth_request *request = query->request;
	const struct berth_node *node = world->nodes[index];
	struct vacancy vacancy = { .barred = block_barred(world, evictions, request, index) };
	struct part used = query->overlay.nodes ? world->reserved[index] : (struct part){ 0 };
	uint8_t depths[64 * CORE_WORDS] = { 0 };

	for (uint32_t i = 0; i < MAX_JOBS; i++) {
		const struct job *job = &world->jobs[i];
		bool own = job->job.partition.id == request->partition.id;

		if (!job->running || evictions->of[i] == BERTH_KILL ||
		    !berth_bits_test(job->nodes, index))
			continue;
		used.memory += job->parts[index].memory;
		for (uint32_t slot = 0; slot < node->slot_count; slot++)
			used.slots[slot] += job->parts[index].slots[slot];
		if (!holds_cores(world, evictions, i))
			continue;
		vacancy.barred |= !may_share_node(request, &job->job);
		BERTH_FOR_EACH_BIT(core, job->parts[index].cores, cores_of(node)) {
			if (own)
				berth_bits_set(vacancy.partition_cores, core);
			if (!may_share_core(request, &job->job) ||
			    (own && ++depths[core] >= request->partition.depth))
				berth_bits_set(used.cores, core);
		}
	}
	if (node->specialised)
		berth_bits_or(used.cores, used.cores, node->specialised, cores_of(node));
	berth_bits_not(vacancy.cores, used.cores, cores_of(node));
	REQUIRE(used.memory <= node->memory);
	vacancy.memory = node->memory - used.memory;
	leave_slots(&vacancy, node, used.slots);
	return vacancy;
}

static inline uint32_t on_socket(const struct berth_node *node, const uint64_t *cores,
				 uint32_t socket)
{
	return berth_bits_count_range(cores, (size_t)socket * node->cores_per_socket,
				      (size_t)(socket + 1) * node->cores_per_socket);
}

static inline uint32_t threads_for(const struct berth_demand *demand, const struct berth_node *node)
{
	return demand->threads_per_core && demand->threads_per_core < node->threads
		       ? demand->threads_per_core
		       : node->threads;
}

static inline bool serves(const struct berth_slot *slot, const struct berth_gres *gres)
{
	return slot->name == gres->name && (!gres->type || slot->type == gres->type);
}

static inline bool beside(const struct berth_node *node, uint32_t index, uint32_t socket)
{
	const struct berth_slot *slot = &node->slots[index];

	if (node->gaps && berth_bits_test(node->gaps, index * node->sockets + socket))
		return false;
	return slot->first_socket == BERTH_NONE ||
	       (slot->first_socket <= socket && socket <= slot->last_socket);
}

#endif
