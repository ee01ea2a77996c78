/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks allocations against the record of jobs, with no use of anything derived from it. */
#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "cons/index/node_entry.h"
#include "cons/index/node_usage.h"
#include "cons/index/view_key.h"
#include "core/arithmetic.h"

#include <berth/bitstring.h>
#include <berth/decide.h>

static bool slots_are_free(const struct berth_node_usage *node_usage,
			   const struct berth_share *share)
{
	const struct berth_node *node = &node_usage->node_entry->node_class->node;

	for (uint32_t i = 0; share->slots && i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];

		if (share->slots[i] &&
		    (share->slots[i] > berth_less(slot->capacity, node_usage->slots[i]) ||
		     (slot->twin != BERTH_NONE && node_usage->slots[slot->twin])))
			return false;
	}
	return true;
}

/* NULL if all of the share is free. */
static const char *what_is_taken(const struct berth_node_usage *node_usage,
				 const struct berth_share *share)
{
	const struct berth_node_class *node_class = node_usage->node_entry->node_class;
	uint64_t cores = 0;

	if (!share->cores)
		return "no cores on a node";
	for (uint32_t word = 0; word < node_class->words; word++) {
		if (share->cores[word] & node_usage->taken[word])
			return "a core that is taken";
		cores += __builtin_popcountll(share->cores[word]);
	}
	if (!share->cpus || share->cpus > cores * node_class->node.threads)
		return "no CPUs on a node, or more than its cores there have";
	if (share->memory > berth_less(node_class->node.memory, node_usage->memory))
		return "more memory than is free";
	return slots_are_free(node_usage, share) ? NULL : "GRES that are taken";
}

static bool is_intact(const struct berth_node_entry *node_entry)
{
	uint64_t checksum = 0;

	for (uint32_t i = 0; i < node_entry->count; i++)
		checksum +=
			berth_node_alloc_checksum(node_entry, berth_node_alloc_at(node_entry, i));
	return checksum == node_entry->checksum;
}

/* Whether a share is the one before it over again, on another empty node of the same class. */
static bool repeats(const struct berth_cluster *cluster, const struct berth_share *share)
{
	const struct berth_share *before = share - 1;
	const struct berth_node_entry *a = &cluster->nodes[before->node];
	const struct berth_node_entry *b = &cluster->nodes[share->node];

	return !a->count && !b->count && a->node_class == b->node_class &&
	       before->cores == share->cores && before->slots == share->slots &&
	       before->cpus == share->cpus && before->memory == share->memory;
}

const char *berth_decision_fault(struct berth_cluster *cluster, const struct berth_query *query,
				 const struct berth_decision *decision)
{
	const struct berth_allocation *allocation = &decision->allocation;
	struct berth_job_totals job_totals = berth_job_totals_of(query->request);
	struct berth_view_key view_key = berth_loosest_view_key(query->request);
	int64_t tasks = 0;

	view_key.evicts = decision->victim_count;
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];

		if (!berth_cluster_node(cluster, share->node))
			return "a node that does not exist";
		if (i && share->node <= share[-1].node)
			return "nodes that are out of order";
		if (!berth_bits_test(berth_nodes_or_all(cluster, query->candidates), share->node))
			return "a node that is not a candidate";
		if (!is_intact(&cluster->nodes[share->node]))
			return "a node whose record of jobs is damaged";
		tasks += share->tasks;
		if (i && repeats(cluster, share))
			continue;

		const char *taken = what_is_taken(
			berth_node_usage_at(cluster, share->node, &view_key, &BERTH_PRESENT),
			share);

		if (taken)
			return taken;
	}
	if (allocation->count < job_totals.least.nodes)
		return "fewer nodes than it asked for";
	if (allocation->count > job_totals.max_nodes && !query->node_selector)
		return "more nodes than it asked for";
	if (tasks < job_totals.least.tasks && !query->request->required_tasks)
		return "fewer tasks than it asked for";
	return NULL;
}

bool berth_decision_is_sound(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_decision *decision)
{
	return !berth_decision_fault(cluster, query, decision);
}

static bool holds_share(const struct berth_node_entry *node_entry,
			const struct berth_job_entry *job_entry, const struct berth_share *share)
{
	const struct berth_node_class *node_class = node_entry->node_class;

	for (uint32_t i = 0; i < node_entry->count; i++) {
		const struct berth_node_alloc *alloc = berth_node_alloc_at(node_entry, i);

		if (alloc->job_entry != job_entry)
			continue;
		for (uint32_t slot = 0; slot < node_class->node.slot_count; slot++)
			if (alloc->data[node_class->words + slot] !=
			    berth_consumed(node_class, share, slot))
				return false;
		return alloc->memory == share->memory &&
		       (share->cores
				? berth_bits_equal(alloc->data, share->cores, node_class->cores)
				: !berth_bits_count(alloc->data, node_class->cores));
	}
	return false;
}

bool berth_cluster_holds_just(const struct berth_cluster *cluster, const void *key,
			      const struct berth_allocation *allocation)
{
	const struct berth_job_entry *job_entry = berth_job_find(cluster, key);

	if (!job_entry || job_entry->node_count != allocation->count)
		return false;
	for (uint32_t i = 0; i < allocation->count; i++)
		if (!holds_share(&cluster->nodes[allocation->shares[i].node], job_entry,
				 &allocation->shares[i]))
			return false;
	return true;
}
