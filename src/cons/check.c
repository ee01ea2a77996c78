/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks allocations against the holdings, with no use of anything derived from those. */
#include "search.h"

static bool slots_are_free(const struct berth_load *load, const struct berth_share *share)
{
	const struct berth_node *node = &load->host->kind->node;

	for (uint32_t i = 0; share->slots && i < node->slot_count; i++) {
		const struct berth_slot *slot = &node->slots[i];

		if (share->slots[i] &&
		    (share->slots[i] > berth_less(slot->capacity, load->slots[i]) ||
		     (slot->twin != BERTH_NONE && load->slots[slot->twin])))
			return false;
	}
	return true;
}

static bool is_free(const struct berth_load *load, const struct berth_share *share)
{
	const struct berth_kind *kind = load->host->kind;
	uint64_t cores = 0;

	for (uint32_t word = 0; word < kind->words; word++) {
		if (share->cores[word] & load->taken[word])
			return false;
		cores += __builtin_popcountll(share->cores[word]);
	}
	return share->cpus && share->cpus <= cores * kind->node.threads &&
	       share->memory <= berth_less(kind->node.memory, load->memory) &&
	       slots_are_free(load, share);
}

static bool is_intact(const struct berth_host *host)
{
	uint64_t print = 0;

	for (uint32_t i = 0; i < host->count; i++)
		print += berth_holding_print(host, berth_holding_at(host, i));
	return print == host->print;
}

bool berth_decision_is_sound(struct berth_cluster *cluster, const struct berth_query *query,
			     const struct berth_decision *decision)
{
	const struct berth_allocation *allocation = &decision->allocation;
	struct berth_need need = berth_need_of(query->request);
	struct berth_rule rule = berth_loosest_rule(query->request);
	int64_t tasks = 0;

	rule.evicts = decision->victim_count;
	for (uint32_t i = 0; i < allocation->count; i++) {
		const struct berth_share *share = &allocation->shares[i];

		if (!berth_cluster_node(cluster, share->node) ||
		    (i && share->node <= share[-1].node) ||
		    !berth_bits_test(query->candidates, share->node) ||
		    !is_intact(&cluster->hosts[share->node]) ||
		    !is_free(berth_load_at(cluster, share->node, &rule, &BERTH_PRESENT), share))
			return false;
		tasks += share->tasks;
	}
	return allocation->count >= need.least.nodes &&
	       (tasks >= need.least.tasks || query->request->required_tasks) &&
	       (allocation->count <= need.max_nodes || query->chooser);
}

static bool holds_share(const struct berth_host *host, const struct berth_tenant *tenant,
			const struct berth_share *share)
{
	const struct berth_kind *kind = host->kind;

	for (uint32_t i = 0; i < host->count; i++) {
		const struct berth_holding *holding = berth_holding_at(host, i);

		if (holding->tenant != tenant)
			continue;
		for (uint32_t slot = 0; slot < kind->node.slot_count; slot++)
			if (holding->data[kind->words + slot] != berth_consumed(kind, share, slot))
				return false;
		return holding->memory == share->memory &&
		       berth_bits_equal(holding->data, share->cores, kind->cores);
	}
	return false;
}

bool berth_cluster_holds_just(const struct berth_cluster *cluster, const void *key,
			      const struct berth_allocation *allocation)
{
	const struct berth_tenant *tenant = berth_tenant_find(cluster, key);

	if (!tenant || tenant->node_count != allocation->count)
		return false;
	for (uint32_t i = 0; i < allocation->count; i++)
		if (!holds_share(&cluster->hosts[allocation->shares[i].node], tenant,
				 &allocation->shares[i]))
			return false;
	return true;
}
