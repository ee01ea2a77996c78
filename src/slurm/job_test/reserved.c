/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job off the cores and GRES that reservations deny it. */
#include "slurm/job_test/reserved.h"

#include "slurm/sync/exemption.h"

#include <berth/overlay.h>

static const uint64_t *held_by(struct reserved *reserved, const struct gres_entries *entries,
			       uint32_t index, const struct berth_node *node)
{
	buffer_reserve(&reserved->node_slots, node->slot_count);
	memset(reserved->node_slots.at, 0, node->slot_count * sizeof(uint64_t));
	add_reserved_gres(entries, index, node, reserved->node_slots.at);
	return reserved->node_slots.at;
}

static bool is_granted(const struct reserved *reserved, uint32_t name)
{
	for (uint32_t i = 0; i < reserved->granted.count; i++)
		if (reserved->granted.at[i]->plugin_id == name)
			return true;
	return false;
}

static void withhold(void *context, uint32_t index, uint64_t *cores, uint64_t *slots)
{
	const struct berth_node *node = berth_cluster_node(adapter.cluster, index);
	struct reserved *reserved = context;

	if (berth_bits_test(reserved->with_cores.at, index))
		berth_core_array_add_to(cores, reserved->cores, index);

	const uint64_t *held = held_by(reserved, &reserved->forbidden, index, node);

	for (uint32_t i = 0; i < node->slot_count; i++)
		slots[i] += held[i];
	/* Of a GRES that its own reservation names, a job may have no more than is in it. */
	held = held_by(reserved, &reserved->granted, index, node);
	for (uint32_t i = 0; i < node->slot_count; i++)
		if (is_granted(reserved, node->slots[i].name) && held[i] < node->slots[i].capacity)
			slots[i] = MAX(slots[i], node->slots[i].capacity - held[i]);
}

static void mark_gres(uint64_t *nodes, const struct reserved *reserved)
{
	if (reserved->granted.count)
		berth_bits_set_range(nodes, 0, adapter.node_count);
	for (uint32_t i = 0; i < reserved->forbidden.count; i++) {
		const gres_job_state_t *state = reserved->forbidden.at[i]->gres_data;

		for (uint32_t node = 0;
		     state->gres_cnt_node_alloc && node < MIN(state->node_cnt, adapter.node_count);
		     node++)
			if (state->gres_cnt_node_alloc[node])
				berth_bits_set(nodes, node);
	}
}

static void mark_nodes(struct reserved *reserved, const struct job_test *test,
		       const uint64_t *exempt)
{
	uint32_t count = adapter.node_count;

	buffer_reserve(&reserved->nodes, BERTH_WORDS(count));
	buffer_reserve(&reserved->with_cores, BERTH_WORDS(count));

	uint64_t *nodes = reserved->nodes.at;
	uint64_t *with_cores = reserved->with_cores.at;

	if (exempt)
		berth_bits_copy(with_cores, exempt, count);
	else
		berth_bits_clear_all(with_cores, count);
	mark_denied_nodes(with_cores, count, test->denied_cores);
	/* No other node is asked about, so its cores need not be copied. */
	berth_bits_and(with_cores, with_cores, words_of(test->nodes), count);
	berth_bits_copy(nodes, with_cores, count);
	mark_gres(nodes, reserved);
	berth_bits_and(nodes, nodes, words_of(test->nodes), count);
}

static bool make_core_array(struct reserved *reserved)
{
	if (!reserved->cores || reserved->generation != adapter.generation) {
		berth_core_array_destroy(reserved->cores);
		reserved->cores = berth_cluster_core_array(adapter.cluster);
		reserved->generation = adapter.generation;
	}
	return reserved->cores;
}

bool read_reserved(struct reserved *reserved, const struct job_test *test,
		   struct berth_query *query)
{
	struct exempt_cores exempt = { 0 };

	if (test->mode == SELECT_MODE_RUN_NOW && !find_exempt_cores(test->now, &exempt))
		return false;
	if (!has_denied_cores(test->denied_cores) && !test->forbidden_gres && !test->granted_gres) {
		query->overlay = berth_overlay_of_cores(exempt.nodes, exempt.cores);
		return true;
	}
	if (!make_core_array(reserved))
		return false;
	list_gres(test->forbidden_gres, &reserved->forbidden);
	list_gres(test->granted_gres, &reserved->granted);
	mark_nodes(reserved, test, exempt.nodes);
	if (!berth_bits_any(reserved->nodes.at, adapter.node_count))
		return true;
	BERTH_FOR_EACH_BIT(node, reserved->with_cores.at, adapter.node_count) {
		if (!berth_core_array_cores(reserved->cores, node))
			continue;
		copy_denied_cores(reserved->cores, node, test->denied_cores);
		if (exempt.cores)
			berth_core_array_add_to(berth_core_array_node(reserved->cores, node),
						exempt.cores, node);
	}
	if (reserved->forbidden.count || reserved->granted.count)
		query->overlay = (struct berth_overlay){ reserved->nodes.at, withhold, reserved };
	else
		query->overlay = berth_overlay_of_cores(reserved->nodes.at, reserved->cores);
	return true;
}

void reserved_free(struct reserved *reserved)
{
	berth_core_array_destroy(reserved->cores);
	reserved->cores = NULL;
	buffer_free(&reserved->nodes);
	buffer_free(&reserved->with_cores);
	buffer_free(&reserved->node_slots);
}
