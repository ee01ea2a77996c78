/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds up the allocations on a node under a view key. */
#include "cons/index/node_usage.h"

#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "cons/index/node_entry.h"
#include "cons/index/state.h"
#include "cons/index/view_key.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

#include <stdlib.h>
#include <string.h>

bool berth_node_usage_init(struct berth_cluster *cluster)
{
	struct berth_node_usage *node_usage = &cluster->node_usage;
	size_t words = BERTH_WORDS(cluster->most.cores);

	/* One block: four sets of cores, then the slots. */
	node_usage->taken = calloc(4 * words + cluster->most.slots + 1, sizeof(uint64_t));
	node_usage->depths = calloc(cluster->most.cores + 1, sizeof(uint16_t));
	if (!node_usage->taken || !node_usage->depths)
		return false;
	node_usage->busy = node_usage->taken + words;
	node_usage->partition = node_usage->busy + words;
	node_usage->temp = node_usage->partition + words;
	node_usage->slots = node_usage->temp + words;
	return true;
}

void berth_node_usage_free(struct berth_cluster *cluster)
{
	free(cluster->node_usage.taken);
	free(cluster->node_usage.depths);
}

enum berth_eviction berth_eviction_at(const struct berth_node_alloc *alloc,
				      const struct berth_view_key *view_key,
				      const struct berth_moment *moment)
{
	if (alloc->end <= moment->time)
		return BERTH_KILL;
	if (!view_key->evicts && !moment->preemptees && !moment->marked)
		return BERTH_KEEP;

	const struct berth_job_entry *job_entry = alloc->job_entry;

	if (view_key->evicts || (moment->marked && job_entry->mark))
		return job_entry->eviction;
	if (job_entry->preemptee_index >= moment->preemptees ||
	    (moment->suspend_only && job_entry->eviction != BERTH_SUSPEND))
		return BERTH_KEEP;
	return job_entry->eviction;
}

struct berth_node_usage *berth_node_usage_begin(struct berth_cluster *cluster, uint32_t node,
						const struct berth_view_key *view_key)
{
	struct berth_node_usage *node_usage = &cluster->node_usage;
	const struct berth_node_class *node_class = cluster->nodes[node].node_class;

	node_usage->node_entry = &cluster->nodes[node];
	node_usage->view_key = view_key;
	node_usage->memory = 0;
	node_usage->flags = 0;
	for (uint32_t word = 0; word < node_class->words; word++)
		node_usage->taken[word] = node_usage->busy[word] = node_usage->partition[word] = 0;
	if (node_class->node.slot_count)
		memset(node_usage->slots, 0, node_class->node.slot_count * sizeof(uint64_t));
	if (view_key->layer == BERTH_LAYER_SHARED)
		memset(node_usage->depths, 0, node_class->cores * sizeof(uint16_t));
	return node_usage;
}

static bool may_overlap(const struct berth_partition *mine, const struct berth_partition *other)
{
	if (!(mine->flags & BERTH_TIERS_APPLY))
		return true;
	if (other->tier > mine->tier || other->flags & BERTH_NEVER_YIELDS)
		return false;
	return other->tier == mine->tier || !(mine->flags & BERTH_SUSPENDS_LOWER);
}

static void add_cores(struct berth_node_usage *node_usage, const struct berth_node_alloc *alloc)
{
	const struct berth_view_key *view_key = node_usage->view_key;
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	bool own = alloc->partition.id == view_key->partition.id;
	bool sharer = alloc->sharing == BERTH_SHARED_CORES;
	bool open = view_key->layer == BERTH_LAYER_SHARED && sharer &&
		    (own || may_overlap(&view_key->partition, &alloc->partition));

	node_usage->flags |= BERTH_HAS_JOB;
	if (!sharer || (!own && alloc->partition.depth > 1))
		node_usage->flags |= 1U << alloc->sharing;
	for (uint32_t word = 0; word < node_class->words; word++) {
		node_usage->busy[word] |= alloc->data[word];
		node_usage->taken[word] |= open ? 0 : alloc->data[word];
		node_usage->partition[word] |= own ? alloc->data[word] : 0;
	}
	if (open && own)
		BERTH_FOR_EACH_BIT(core, alloc->data, node_class->cores)
			if (++node_usage->depths[core] > view_key->depth)
				berth_bits_set(node_usage->taken, core);
}

void berth_node_usage_add(struct berth_node_usage *node_usage, const struct berth_node_alloc *alloc,
			  const struct berth_moment *moment)
{
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	enum berth_eviction eviction = berth_eviction_at(alloc, node_usage->view_key, moment);

	if (eviction == BERTH_KILL)
		return;
	node_usage->memory += alloc->memory;
	for (uint32_t slot = 0; slot < node_class->node.slot_count; slot++)
		node_usage->slots[slot] += alloc->data[node_class->words + slot];
	if (eviction == BERTH_KEEP && !alloc->suspended)
		add_cores(node_usage, alloc);
}

struct berth_node_usage *berth_node_usage_at(struct berth_cluster *cluster, uint32_t node,
					     const struct berth_view_key *view_key,
					     const struct berth_moment *moment)
{
	struct berth_node_usage *node_usage = berth_node_usage_begin(cluster, node, view_key);

	if (view_key->layer != BERTH_LAYER_EMPTY)
		for (uint32_t i = 0; i < node_usage->node_entry->count; i++)
			berth_node_usage_add(
				node_usage, berth_node_alloc_at(node_usage->node_entry, i), moment);
	return node_usage;
}

void berth_node_usage_withhold(struct berth_node_usage *node_usage, uint32_t node,
			       const struct berth_overlay *overlay)
{
	if (overlay->nodes && berth_bits_test(overlay->nodes, node) && overlay->withhold)
		overlay->withhold(overlay->context, node, node_usage->taken, node_usage->slots);
}

struct berth_usage berth_cluster_usage(struct berth_cluster *cluster, uint32_t node)
{
	const struct berth_view_key idle = { 0 };
	const struct berth_node_usage *node_usage =
		berth_node_usage_at(cluster, node, &idle, &BERTH_PRESENT);
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;

	return (struct berth_usage){
		.cores = berth_min(berth_bits_count(node_usage->busy, node_class->cores),
				   node_class->usable_cores),
		.jobs = node_usage->node_entry->count,
		.memory = node_usage->memory,
	};
}
