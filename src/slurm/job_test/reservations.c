/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the nodes and cores of a new reservation, on releases that leave that to the plugin. */
#include "slurm/job_test/reservations.h"

#include "slurm/compat/fields.h"
#include "slurm/sync/hooks.h"
#include "slurm/sync/index.h"
#include "slurm/sync/state.h"

#include <berth/core_array.h>
#include <berth/layout.h>

struct core_request {
	uint32_t node_count;   /* 0 for as many as it takes */
	const uint32_t *cores; /* ends with 0: one count for each node, or else one total */
	bool first_cores;
	bitstr_t *candidates;
	struct berth_core_array *free, *chosen;
};

static uint32_t cores_on(size_t index)
{
	return berth_cluster_node(adapter.cluster, index) ? node_record_table_ptr[index]->tot_cores
							  : 0;
}

static uint32_t free_on(const struct core_request *wanted, size_t index)
{
	const uint64_t *cores = berth_core_array_node(wanted->free, index);

	if (!cores || !berth_bits_test(words_of(wanted->candidates), index))
		return 0;
	return wanted->first_cores ? berth_bits_next_clear(cores, cores_on(index), 0)
				   : berth_bits_count(cores, cores_on(index));
}

/* The nodes that a job of this width would get on an empty cluster. Only with `whole` all of each.
 */
static bitstr_t *choose_nodes(bitstr_t *candidates, uint32_t count, const resv_desc_msg_t *whole)
{
	struct berth_request request = { .demand.cpus_per_task = 1,
					 .min_nodes = count,
					 .max_nodes = count };
	struct berth_query query = { .question = BERTH_EVER,
				     .request = &request,
				     .candidates = words_of(candidates) };
	struct berth_decision decision = { 0 };

	if (count && whole && plugin_hooks->adjust_reservation &&
	    !plugin_hooks->adjust_reservation(whole, &request, &query))
		return NULL;
	if (count && berth_decide(adapter.cluster, &query, &decision))
		return NULL;

	bitstr_t *nodes = bit_alloc(node_record_count);

	for (uint32_t i = 0; i < decision.allocation.count; i++)
		bit_set(nodes, decision.allocation.shares[i].node);
	return nodes;
}

static bitstr_t *choose_nodes_with(const struct core_request *wanted, uint32_t count,
				   uint32_t cores)
{
	bitstr_t *roomy = bit_alloc(node_record_count);

	for (uint32_t index = 0; index < adapter.node_count; index++)
		if (free_on(wanted, index) >= MAX(cores, 1))
			bit_set(roomy, index);

	bitstr_t *nodes = choose_nodes(roomy, count, NULL);

	FREE_NULL_BITMAP(roomy);
	return nodes;
}

static void take_cores(const struct core_request *wanted, bitstr_t *taken, size_t index,
		       uint32_t count)
{
	if (count)
		bit_set(taken, (bitoff_t)index);
	for (size_t core = 0; count; count--, core++) {
		core = berth_bits_next(berth_core_array_node(wanted->free, index), cores_on(index),
				       core);
		berth_bits_set(berth_core_array_node(wanted->chosen, index), core);
	}
}

/* Each count goes to the next node that has as many. */
static bool take_by_node(const struct core_request *wanted, bitstr_t *taken)
{
	const uint32_t *count = wanted->cores;
	uint32_t largest = 0;
	uint32_t nodes = 0;

	for (; wanted->cores[nodes]; nodes++)
		largest = MAX(largest, wanted->cores[nodes]);

	bitstr_t *close = choose_nodes_with(wanted, nodes, largest);

	for (uint32_t index = 0; index < adapter.node_count && *count; index++)
		if ((!close || bit_test(close, index)) && free_on(wanted, index) >= *count)
			take_cores(wanted, taken, index, *count++);
	FREE_NULL_BITMAP(close);
	return !*count;
}

static bool take_from_first(const struct core_request *wanted, bitstr_t *taken)
{
	uint32_t left = wanted->cores[0];

	for (uint32_t index = 0; index < adapter.node_count && left; index++) {
		uint32_t count = MIN(free_on(wanted, index), left);

		take_cores(wanted, taken, index, count);
		left -= count;
	}
	return !left;
}

static bool take_evenly(const struct core_request *wanted, bitstr_t *taken)
{
	uint32_t total = MAX(wanted->cores[0], wanted->node_count);
	uint32_t each = total / wanted->node_count;
	bitstr_t *nodes = choose_nodes_with(wanted, wanted->node_count,
					    each + (total % wanted->node_count > 0));

	if (!nodes)
		nodes = choose_nodes_with(wanted, wanted->node_count, each);
	if (!nodes)
		return false;

	struct berth_task_quota *quotas = xcalloc(wanted->node_count, sizeof(*quotas));
	struct berth_task_quota *quota = quotas;

	BERTH_FOR_EACH_BIT(index, words_of(nodes), adapter.node_count)
		*quota++ = (struct berth_task_quota){ .room = free_on(wanted, index), .stride = 1 };

	bool enough = !berth_layout_deal(quotas, wanted->node_count, total);

	quota = quotas;
	BERTH_FOR_EACH_BIT(index, words_of(nodes), adapter.node_count)
		take_cores(wanted, taken, index, quota++->tasks);
	xfree(quotas);
	FREE_NULL_BITMAP(nodes);
	return enough;
}

static bool find_free_cores(struct core_request *wanted, bitstr_t *excluded)
{
	uint32_t *sizes = xcalloc(adapter.node_count + 1, sizeof(*sizes));

	for (uint32_t index = 0; index < adapter.node_count; index++)
		sizes[index] = cores_on(index);
	wanted->free = berth_core_array_create(sizes, adapter.node_count);
	wanted->chosen = berth_core_array_create(sizes, adapter.node_count);
	xfree(sizes);
	if (!wanted->free || !wanted->chosen)
		return false;
	if (excluded && size_of_bitmap(excluded) >= cr_get_coremap_offset(adapter.node_count))
		berth_core_array_from_flat(wanted->free, words_of(excluded));
	for (uint32_t index = 0; index < adapter.node_count; index++) {
		const struct berth_node *node = berth_cluster_node(adapter.cluster, index);
		uint64_t *cores = berth_core_array_node(wanted->free, index);

		if (node && node->specialised)
			berth_bits_or(cores, cores, node->specialised, cores_on(index));
	}
	berth_core_array_not(wanted->free, wanted->free);
	return true;
}

static bool take_requested_cores(const struct core_request *wanted, bitstr_t *taken)
{
	if (wanted->first_cores || wanted->cores[1])
		return take_by_node(wanted, taken);
	return wanted->node_count ? take_evenly(wanted, taken) : take_from_first(wanted, taken);
}

bitstr_t *choose_reservation(const resv_desc_msg_t *asked, uint32_t node_count,
			     bitstr_t *candidates, bitstr_t **cores)
{
	const uint32_t *core_counts = RESERVATION_CORE_COUNTS(asked);

	if (!adapter.cluster)
		index_reload();
	index_check_nodes(time(NULL), THIS_MOMENT);
	if (!adapter.cluster)
		return NULL;
	if (!core_counts || !core_counts[0] || !cores)
		return choose_nodes(candidates, node_count, asked);

	struct core_request wanted = {
		.node_count = node_count,
		.cores = core_counts,
		.first_cores = RESERVATION_WANTS_FIRST_CORES(asked),
		.candidates = candidates,
	};
	bitstr_t *taken = bit_alloc(node_record_count);

	if (find_free_cores(&wanted, *cores) && take_requested_cores(&wanted, taken)) {
		FREE_NULL_BITMAP(*cores);
		*cores = bit_alloc(cr_get_coremap_offset(adapter.node_count));
		berth_core_array_to_flat(wanted.chosen, words_of(*cores));
	} else {
		FREE_NULL_BITMAP(taken);
	}
	berth_core_array_destroy(wanted.free);
	berth_core_array_destroy(wanted.chosen);
	return taken;
}
