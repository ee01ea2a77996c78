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

static bool may_evict(const struct berth_view_key *view_key, const struct berth_moment *moment)
{
	return view_key->evicts || moment->preemptees || moment->marked;
}

enum berth_eviction berth_eviction_at(const struct berth_node_alloc *alloc,
				      const struct berth_view_key *view_key,
				      const struct berth_moment *moment)
{
	if (alloc->end <= moment->time)
		return BERTH_KILL;
	if (!may_evict(view_key, moment))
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

static uint32_t flags_of(const struct berth_node_alloc *alloc, bool own)
{
	bool marks = alloc->sharing != BERTH_SHARED_CORES || (!own && alloc->partition.depth > 1);

	return BERTH_HAS_JOB | (uint32_t)marks << alloc->sharing;
}

static void add_cores(struct berth_node_usage *node_usage, const struct berth_node_alloc *alloc)
{
	const struct berth_view_key *view_key = node_usage->view_key;
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	bool own = alloc->partition.id == view_key->partition.id;
	bool sharer = alloc->sharing == BERTH_SHARED_CORES;
	bool open = view_key->layer == BERTH_LAYER_SHARED && sharer &&
		    (own || may_overlap(&view_key->partition, &alloc->partition));

	node_usage->flags |= flags_of(alloc, own);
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

/* What berth_node_usage_add() gives for every allocation, if none is evicted or shared. */
static void add_all_kept(struct berth_node_usage *node_usage, int64_t time)
{
	const struct berth_node_entry *node_entry = node_usage->node_entry;
	const struct berth_node_class *node_class = node_entry->node_class;
	uint32_t words = node_class->words, slot_count = node_class->node.slot_count;
	uint64_t *restrict busy = node_usage->busy, *restrict slots = node_usage->slots;
	uint16_t partition = node_usage->view_key->partition.id;
	uint64_t memory = 0;
	uint32_t flags = 0;

	for (uint32_t i = node_entry->count; i--;) {
		const struct berth_node_alloc *alloc = berth_node_alloc_at(node_entry, i);
		bool own = alloc->partition.id == partition;

		if (alloc->end <= time)
			break;
		memory += alloc->memory;
		for (uint32_t slot = 0; slot < slot_count; slot++)
			slots[slot] += alloc->data[words + slot];
		if (alloc->suspended)
			continue;
		flags |= flags_of(alloc, own);
		for (uint32_t word = 0; word < words; word++)
			busy[word] |= alloc->data[word];
		for (uint32_t word = 0; own && word < words; word++)
			node_usage->partition[word] |= alloc->data[word];
	}
	for (uint32_t word = 0; word < words; word++)
		node_usage->taken[word] = busy[word];
	node_usage->memory = memory;
	node_usage->flags = flags;
}

struct berth_node_usage *berth_node_usage_at(struct berth_cluster *cluster, uint32_t node,
					     const struct berth_view_key *view_key,
					     const struct berth_moment *moment)
{
	struct berth_node_usage *node_usage = berth_node_usage_begin(cluster, node, view_key);

	if (view_key->layer == BERTH_LAYER_IDLE && !may_evict(view_key, moment))
		add_all_kept(node_usage, moment->time);
	else if (view_key->layer != BERTH_LAYER_EMPTY)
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
