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

static void mark_flat_cores(uint64_t *nodes, bitstr_t *flat)
{
	const uint64_t *cores = words_of(flat);
	size_t size = size_of_bitmap(flat);
	uint32_t node = 0;

	for (size_t core = berth_bits_next(cores, size, 0);
	     core < size && node < adapter.node_count; node++) {
		size_t end = cr_get_coremap_offset(node + 1);

		if (core < end) {
			berth_bits_set(nodes, node);
			core = berth_bits_next(cores, size, end);
		}
	}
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

	uint64_t *nodes = reserved->nodes.at;
	bitstr_t **by_node = test->reserved_by_node;

	if (exempt)
		berth_bits_copy(nodes, exempt, count);
	else
		berth_bits_clear_all(nodes, count);
	if (test->reserved_cores)
		mark_flat_cores(nodes, test->reserved_cores);
	for (uint32_t node = 0; by_node && node < count; node++)
		if (by_node[node])
			berth_bits_set(nodes, node);
	mark_gres(nodes, reserved);
	/* No other node is asked about, so its cores need not be copied. */
	berth_bits_and(nodes, nodes, words_of(test->nodes), count);
}

/* Overwrites one node's set with the cores that reservations deny there. */
static void copy_cores(struct berth_core_array *array, const struct job_test *test, uint32_t node)
{
	uint64_t *cores = berth_core_array_node(array, node);
	size_t count = berth_core_array_cores(array, node);
	bitstr_t *own = test->reserved_by_node ? test->reserved_by_node[node] : NULL;

	berth_bits_clear_all(cores, count);
	if (own) {
		berth_bits_copy_range(cores, 0, words_of(own), 0, MIN(count, size_of_bitmap(own)));
	} else if (test->reserved_cores) {
		size_t first = cr_get_coremap_offset(node);

		if (first + count <= size_of_bitmap(test->reserved_cores))
			berth_bits_copy_range(cores, 0, words_of(test->reserved_cores), first,
					      count);
	}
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
	if (!test->reserved_cores && !test->reserved_by_node && !test->forbidden_gres &&
	    !test->granted_gres) {
		query->overlay = berth_overlay_of_cores(exempt.nodes, exempt.cores);
		return true;
	}
	if (!make_core_array(reserved))
		return false;
	list_gres(test->forbidden_gres, &reserved->forbidden);
	list_gres(test->granted_gres, &reserved->granted);
	mark_nodes(reserved, test, exempt.nodes);
	BERTH_FOR_EACH_BIT(node, reserved->nodes.at, adapter.node_count) {
		if (!berth_core_array_cores(reserved->cores, node))
			continue;
		copy_cores(reserved->cores, test, node);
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
	buffer_free(&reserved->node_slots);
}
