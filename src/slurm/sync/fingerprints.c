/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Notices nodes that change without a word to the plugin: at registration, or
 * by scontrol update. A cheap fingerprint says which to describe again.
 */
#include "slurm/sync/fingerprints.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/nodes.h"

#include "core/prefetch.h"

/* Up to this many of Slurm's config_record_t are compared after any update of a node. */
#define WATCHED_CONFIGS 32

/* These bits of a fingerprint stand for the node's place in the topologies. */
#define TOPOLOGY_BITS UINT64_C(0xffffffff)

/*
 * Multiplying by 2^64 over the golden ratio carries each bit upwards, and the shift brings high
 * bits back down. Callers shift one of two small values so that they share a word and a step.
 */
static uint64_t mix(uint64_t hash, uint64_t value)
{
	return (hash ^ hash >> 31 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static int mix_gres(void *entry, void *sum)
{
	const gres_node_state_t *state = ((gres_state_t *)entry)->gres_data;
	uint64_t *hash = sum;

	*hash = mix(*hash, state->gres_cnt_avail);
	*hash = mix(*hash,
		    (uint64_t)state->topo_cnt << 1 | (has_devices(entry) || has_bare_gpus(entry)));
	for (uint32_t i = 0; i < state->type_cnt; i++)
		*hash = mix(*hash, state->type_cnt_avail[i] ^ (uint64_t)state->type_id[i] << 32);
	return 0;
}

static uint64_t topology_hash(const node_record_t *node)
{
	uint64_t hash = 0;

	for (const char *letter = NODE_TOPOLOGY(node); letter && *letter; letter++)
		hash = mix(hash, (unsigned char)*letter);
	hash = mix(hash, NODE_WAS_MOVED(node));
	/* The high half is the better mixed, and is moved down into TOPOLOGY_BITS. */
	return hash >> 32;
}

static uint64_t fingerprint(uint32_t index)
{
	const node_record_t *node = node_record_table_ptr[index];

	if (!node || !node->config_ptr)
		return 0;

	uint64_t hash = mix((uintptr_t)node->config_ptr, node->config_ptr->weight);

	hash = mix(hash, (uintptr_t)node->config_ptr->feature);
	hash = mix(hash, node->real_memory - node->mem_spec_limit);
	hash = mix(hash, (uintptr_t)node->node_spec_bitmap ^ (uint64_t)node->tot_cores << 48);
	hash = mix(hash, node->slurmd_start_time);
	if (node->gres_list)
		list_for_each(node->gres_list, mix_gres, &hash);
	return (hash & ~TOPOLOGY_BITS) | topology_hash(node);
}

static bool node_has_changed(uint32_t index)
{
	uint64_t current = fingerprint(index);
	struct berth_node node;

	if (current == adapter.fingerprints.of_nodes.at[index])
		return false;
	if ((current ^ adapter.fingerprints.of_nodes.at[index]) & TOPOLOGY_BITS)
		return true;
	adapter.fingerprints.of_nodes.at[index] = current;
	if (!describe_node(NULL, index, &node))
		return berth_cluster_node(adapter.cluster, index);
	return !berth_cluster_matches(adapter.cluster, index, &node);
}

bool any_chosen_has_changed(const struct berth_allocation *allocation)
{
	const struct berth_share *shares = allocation->shares;

	for (uint32_t i = 0; i < allocation->count; i++) {
		if (i + BERTH_AHEAD < allocation->count)
			berth_prefetch(node_record_table_ptr[shares[i + BERTH_AHEAD].node],
				       sizeof(node_record_t));
		if (node_has_changed(shares[i].node))
			return true;
	}
	return false;
}

static int mix_config(void *entry, void *sum)
{
	const config_record_t *config = entry;
	uint64_t *hash = sum;

	*hash = mix(mix(*hash, (uintptr_t)config), config->weight);
	*hash = mix(mix(*hash, (uintptr_t)config->gres), (uintptr_t)config->feature);
	return 0;
}

/* An admin's update always touches a configuration record, and there are mostly few. */
static bool configs_changed(time_t now)
{
	uint64_t before = adapter.fingerprints.of_configs;
	int most = WATCHED_CONFIGS;

	adapter.fingerprints.configs_checked = now;
	adapter.fingerprints.of_configs = 0;
	list_for_each_max(config_list, &most, mix_config, &adapter.fingerprints.of_configs, true,
			  false);
	return adapter.fingerprints.of_configs != before;
}

static bool is_due(time_t checked, time_t now, enum freshness freshness)
{
	return last_node_update >= checked && (now - checked >= freshness || now < checked);
}

void fingerprints_reset(void)
{
	buffer_reserve(&adapter.fingerprints.of_nodes, adapter.node_count);
	for (uint32_t i = 0; i < adapter.node_count; i++)
		adapter.fingerprints.of_nodes.at[i] = fingerprint(i);
	adapter.fingerprints.nodes_checked = time(NULL);
	configs_changed(adapter.fingerprints.nodes_checked);
}

void fingerprints_expire(void)
{
	adapter.fingerprints.expired = true;
}

void fingerprints_check_configs(time_t now, enum freshness freshness)
{
	time_t checked = adapter.fingerprints.configs_checked;

	if (is_due(checked, now, freshness) && configs_changed(now))
		fingerprints_expire();
}

bool any_node_has_changed(time_t now, enum freshness freshness)
{
	bool changed = adapter.node_count != (uint32_t)node_record_count;
	bool due = adapter.fingerprints.expired ||
		   is_due(adapter.fingerprints.nodes_checked, now, freshness);

	if (!adapter.cluster || !(due || changed))
		return false;
	adapter.fingerprints.nodes_checked = now;
	adapter.fingerprints.expired = false;
	for (uint32_t i = 0; i < adapter.node_count && !changed; i++)
		changed = node_has_changed(i);
	return changed;
}

void fingerprints_free(void)
{
	buffer_free(&adapter.fingerprints.of_nodes);
}
