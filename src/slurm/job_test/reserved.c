/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a job off the cores and GRES that reservations deny it. */
#include "slurm/job_test/reserved.h"

#include "slurm/sync/exemption.h"

static void withhold_cores(struct reserved *reserved, uint32_t node, uint64_t *cores)
{
	size_t first = cr_get_coremap_offset(node);
	const struct berth_node *known = berth_cluster_node(adapter.cluster, node);
	size_t count = (size_t)known->sockets * known->cores_per_socket;

	if (first + count > size_of_bitmap(reserved->cores))
		return;
	buffer_reserve(&reserved->node_cores, BERTH_WORDS(count));
	berth_bits_clear_all(reserved->node_cores.at, count);
	berth_bits_copy_range(reserved->node_cores.at, 0, words_of(reserved->cores), first, count);
	berth_bits_or(cores, cores, reserved->node_cores.at, count);
}

static void withhold_own_cores(const struct berth_node *node, bitstr_t *denied, uint64_t *cores)
{
	size_t count = (size_t)node->sockets * node->cores_per_socket;

	BERTH_FOR_EACH_BIT(core, words_of(denied), MIN(count, size_of_bitmap(denied)))
		berth_bits_set(cores, core);
}

static const uint64_t *held_by(struct reserved *reserved, const struct gres_entries *entries,
			       uint32_t index, const struct berth_node *node)
{
	buffer_reserve(&reserved->node_slots, node->slot_count);
	memset(reserved->node_slots.at, 0, node->slot_count * sizeof(uint64_t));
	for (uint32_t i = 0; i < entries->count; i++)
		add_held_gres(entries->at[i], index, node, reserved->node_slots.at);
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

	if (reserved->cores)
		withhold_cores(reserved, index, cores);
	if (reserved->by_node && reserved->by_node[index])
		withhold_own_cores(node, reserved->by_node[index], cores);

	const uint64_t *held = held_by(reserved, &reserved->forbidden, index, node);

	for (uint32_t i = 0; i < node->slot_count; i++)
		slots[i] += held[i];
	/* Of a GRES that its own reservation names, a job may have no more than is in it. */
	held = held_by(reserved, &reserved->granted, index, node);
	for (uint32_t i = 0; i < node->slot_count; i++)
		if (is_granted(reserved, node->slots[i].name) && held[i] < node->slots[i].capacity)
			slots[i] = MAX(slots[i], node->slots[i].capacity - held[i]);
}

static void mark_core_nodes(struct reserved *reserved)
{
	const uint64_t *cores = words_of(reserved->cores);
	size_t size = size_of_bitmap(reserved->cores);
	uint32_t node = 0;

	for (size_t core = berth_bits_next(cores, size, 0);
	     core < size && node < adapter.node_count; node++) {
		size_t end = cr_get_coremap_offset(node + 1);

		if (core < end) {
			berth_bits_set(reserved->nodes.at, node);
			core = berth_bits_next(cores, size, end);
		}
	}
}

void read_reserved(struct reserved *reserved, const struct job_test *test,
		   struct berth_query *query)
{
	/* No release has both: exemption came after reserved cores were given by node. */
	reserved->cores = test->reserved_cores;
	if (!reserved->cores && test->mode == SELECT_MODE_RUN_NOW)
		reserved->cores = exempt_cores(test->now);
	reserved->by_node = test->reserved_by_node;
	if (!reserved->cores && !reserved->by_node && !test->forbidden_gres && !test->granted_gres)
		return;
	list_gres(test->forbidden_gres, &reserved->forbidden);
	list_gres(test->granted_gres, &reserved->granted);
	buffer_reserve(&reserved->nodes, BERTH_WORDS(adapter.node_count));
	berth_bits_clear_all(reserved->nodes.at, adapter.node_count);
	if (reserved->cores)
		mark_core_nodes(reserved);
	for (uint32_t node = 0; reserved->by_node && node < adapter.node_count; node++)
		if (reserved->by_node[node])
			berth_bits_set(reserved->nodes.at, node);
	if (reserved->granted.count)
		berth_bits_set_range(reserved->nodes.at, 0, adapter.node_count);
	for (uint32_t i = 0; i < reserved->forbidden.count; i++) {
		const gres_job_state_t *state = reserved->forbidden.at[i]->gres_data;

		for (uint32_t node = 0;
		     state->gres_cnt_node_alloc && node < MIN(state->node_cnt, adapter.node_count);
		     node++)
			if (state->gres_cnt_node_alloc[node])
				berth_bits_set(reserved->nodes.at, node);
	}
	query->overlay = (struct berth_overlay){ .nodes = reserved->nodes.at,
						 .withhold = withhold,
						 .context = reserved };
}

void reserved_free(struct reserved *reserved)
{
	buffer_free(&reserved->nodes);
	buffer_free(&reserved->node_cores);
	buffer_free(&reserved->node_slots);
}
