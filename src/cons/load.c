/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds up a node's holdings under a rule. */
#include "index.h"

bool berth_load_init(struct berth_cluster *cluster)
{
	struct berth_load *load = &cluster->load;
	size_t words = BERTH_WORDS(cluster->most.cores);

	load->taken = calloc(4 * words + cluster->most.slots + 1, sizeof(uint64_t));
	load->depths = calloc(cluster->most.cores + 1, sizeof(uint16_t));
	if (!load->taken || !load->depths)
		return false;
	load->busy = load->taken + words;
	load->partition = load->busy + words;
	load->scratch = load->partition + words;
	load->slots = load->scratch + words;
	return true;
}

void berth_load_free(struct berth_cluster *cluster)
{
	free(cluster->load.taken);
	free(cluster->load.depths);
}

enum berth_eviction berth_fate(const struct berth_holding *holding, const struct berth_rule *rule,
			       const struct berth_moment *moment)
{
	if (holding->end <= moment->time)
		return BERTH_KILL;
	if (!rule->evicts && !moment->victims && !moment->doomed)
		return BERTH_KEEP;

	const struct berth_tenant *tenant = holding->tenant;

	if (rule->evicts || (moment->doomed && tenant->doom))
		return tenant->eviction;
	if (tenant->victim >= moment->victims ||
	    (moment->suspend_only && tenant->eviction != BERTH_SUSPEND))
		return BERTH_KEEP;
	return tenant->eviction;
}

struct berth_load *berth_load_begin(struct berth_cluster *cluster, uint32_t node,
				    const struct berth_rule *rule)
{
	struct berth_load *load = &cluster->load;
	const struct berth_kind *kind = cluster->hosts[node].kind;

	load->host = &cluster->hosts[node];
	load->rule = rule;
	load->memory = 0;
	load->flags = 0;
	for (uint32_t word = 0; word < kind->words; word++)
		load->taken[word] = load->busy[word] = load->partition[word] = 0;
	if (kind->node.slot_count)
		memset(load->slots, 0, kind->node.slot_count * sizeof(uint64_t));
	if (rule->layer == BERTH_LAYER_SHARED)
		memset(load->depths, 0, kind->cores * sizeof(uint16_t));
	return load;
}

static bool may_overlap(const struct berth_partition *mine, const struct berth_partition *other)
{
	if (!(mine->flags & BERTH_TIERS_APPLY))
		return true;
	if (other->tier > mine->tier || other->flags & BERTH_NEVER_YIELDS)
		return false;
	return other->tier == mine->tier || !(mine->flags & BERTH_SUSPENDS_LOWER);
}

static void add_cores(struct berth_load *load, const struct berth_holding *holding)
{
	const struct berth_rule *rule = load->rule;
	const struct berth_kind *kind = load->host->kind;
	bool own = holding->partition.id == rule->partition.id;
	bool sharer = holding->sharing == BERTH_SHARED_CORES;
	bool open = rule->layer == BERTH_LAYER_SHARED && sharer &&
		    (own || may_overlap(&rule->partition, &holding->partition));

	load->flags |= BERTH_HAS_JOB;
	if (!sharer || (!own && holding->partition.depth > 1))
		load->flags |= 1U << holding->sharing;
	for (uint32_t word = 0; word < kind->words; word++) {
		load->busy[word] |= holding->data[word];
		load->taken[word] |= open ? 0 : holding->data[word];
		load->partition[word] |= own ? holding->data[word] : 0;
	}
	if (open && own)
		BERTH_FOR_EACH_BIT(core, holding->data, kind->cores)
			if (++load->depths[core] > rule->depth)
				berth_bits_set(load->taken, core);
}

void berth_load_add(struct berth_load *load, const struct berth_holding *holding,
		    const struct berth_moment *moment)
{
	const struct berth_kind *kind = load->host->kind;
	enum berth_eviction fate = berth_fate(holding, load->rule, moment);

	if (fate == BERTH_KILL)
		return;
	load->memory += holding->memory;
	for (uint32_t slot = 0; slot < kind->node.slot_count; slot++)
		load->slots[slot] += holding->data[kind->words + slot];
	if (fate == BERTH_KEEP && !holding->suspended)
		add_cores(load, holding);
}

struct berth_load *berth_load_at(struct berth_cluster *cluster, uint32_t node,
				 const struct berth_rule *rule, const struct berth_moment *moment)
{
	struct berth_load *load = berth_load_begin(cluster, node, rule);

	if (rule->layer != BERTH_LAYER_EMPTY)
		for (uint32_t i = 0; i < load->host->count; i++)
			berth_load_add(load, berth_holding_at(load->host, i), moment);
	return load;
}

void berth_load_withhold(struct berth_load *load, uint32_t node,
			 const struct berth_overlay *overlay)
{
	if (overlay->nodes && berth_bits_test(overlay->nodes, node))
		overlay->withhold(overlay->context, node, load->taken, load->slots);
}
