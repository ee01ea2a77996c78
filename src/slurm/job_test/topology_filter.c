/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets a topology plugin that Berth does not know choose among the nodes that have room. */
#include "slurm/job_test/topology_filter.h"

#include "slurm/compat/topology.h"
#include "slurm/compat/topology_eval.h"
#include "slurm/sync/network.h"
#include "slurm/sync/state.h"

#include <berth/network.h>

bool network_is_waived(const struct job_test *test)
{
	return test->max_nodes == 1 && topology_waives_one_node(network_of(test->job->part_ptr).id);
}

static uint32_t gres_on(uint32_t node, uint32_t total)
{
	return berth_node_filter_gres(adapter.cluster, node, total);
}

static bool holds_totals(const struct berth_node_filter_totals *need, bitstr_t *chosen)
{
	for (int i = 0; i < BERTH_NODE_FILTER_GRES && need->totals[i]; i++) {
		uint64_t sum = 0;

		BERTH_FOR_EACH_BIT(node, words_of(chosen), adapter.node_count)
			sum += gres_on(node, i);
		if (sum < need->totals[i])
			return false;
	}
	return true;
}

/*
 * The plugin is told of GRES totals only if it misses them unaided: that is
 * slower, and for a job in segments it may want them all in the first.
 */
static bool let_plugin_choose(void *context, uint64_t *nodes, const uint32_t *tasks)
{
	struct topology_filter *filter = context;
	struct topology_question question = {
		.job = filter->job,
		.node_count = adapter.node_count,
		.need = berth_node_filter_totals(adapter.cluster),
		.nodes = nodes,
		.tasks = tasks,
		.gres_on = gres_on,
	};
	bitstr_t *chosen = bit_alloc(adapter.node_count);

	filter->answer = ask_topology_plugin(&question, chosen);
	if (HAVE_BINDING_TOPOLOGIES && !filter->answer && !holds_totals(&question.need, chosen)) {
		question.with_totals = true;
		filter->answer = ask_topology_plugin(&question, chosen);
	}
	berth_bits_copy(nodes, words_of(chosen), adapter.node_count);
	FREE_NULL_BITMAP(chosen);
	return !filter->answer;
}

void set_topology_filter(struct topology_filter *filter, const struct job_test *test,
			 struct berth_query *query)
{
	struct network network = network_of(test->job->part_ptr);

	*filter = (struct topology_filter){ .job = test->job };
	if (!network.foreign || network_is_waived(test))
		return;
	if (network.binding || test->mode != SELECT_MODE_TEST_ONLY)
		query->node_filter =
			(struct berth_node_filter){ let_plugin_choose, filter, network.binding };
}
