/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Applies the policy of the job's network: tree, dragonfly, blocks or segments. */
#include "cons/select/topology_policy.h"

#include "cons/fit/job_totals.h"
#include "cons/index/cluster_data.h"
#include "cons/select/compact.h"
#include "cons/select/context.h"
#include "cons/select/fewest.h"
#include "cons/select/fill.h"
#include "cons/select/picks.h"
#include "cons/select/ranking.h"
#include "cons/select/scratch.h"
#include "cons/select/segments.h"
#include "cons/select/topology.h"
#include "core/arithmetic.h"

#include <berth/decide.h>

/* A job with a range of sizes gets the largest that the network allows. */
static bool fill_largest(struct berth_topology_search topo)
{
	uint32_t first = topo.search->pick_count;

	if (berth_fill_by_weight(&topo))
		return true;

	uint32_t fits = topo.job_totals.least.nodes - 1;

	for (uint32_t fails = berth_min(topo.job_totals.wanted_nodes, topo.search->gathered.nodes);
	     fits + 1 < fails;) {
		topo.job_totals.wanted_nodes = fits + (fails - fits) / 2;
		if (berth_fill_by_weight(&topo))
			fits = topo.job_totals.wanted_nodes;
		else
			fails = topo.job_totals.wanted_nodes;
		berth_unpick(topo.search, first);
	}
	topo.job_totals.wanted_nodes = fits;
	return fits >= topo.job_totals.least.nodes && berth_fill_by_weight(&topo);
}

static bool candidates_in_blocks(const struct berth_search *search)
{
	for (uint32_t i = 0; i < search->group_count; i++)
		if (search->scratch->groups[i].nodes &
		    search->cluster->topology->nodes[search->scratch->groups[i].word])
			return true;
	return false;
}

/* Whether the top switch is above every other, so that any of its nodes can share a job. */
static bool is_connected(const struct berth_topology *topology)
{
	const struct berth_unit_entry *top = &topology->units[topology->unit_count - 1];

	return top->end_member - top->first_member == topology->unit_count - 1;
}

bool berth_fill_close(struct berth_search *search, const struct berth_job_totals *job_totals)
{
	struct berth_topology_search topo = {
		.search = search,
		.topology = search->cluster->topology,
		.job_totals = *job_totals,
		.scope = search->cluster->topology->nodes,
		.top_level = UINT32_MAX,
	};
	uint32_t first = search->pick_count;
	struct berth_pick_bounds in_network = BERTH_ANY_NODE;

	in_network.scope = topo.scope;
	if (topo.topology->network != BERTH_BLOCKS) {
		/* One node needs no network. */
		if (job_totals->wanted_nodes == 1) {
			if (!berth_fill(search, job_totals, &BERTH_ANY_NODE))
				return false;
			if (search->pick_count == 1)
				return true;
			berth_unpick(search, first);
		}
		if (search->query->question != BERTH_EVER)
			topo.subunit_limit = search->request->max_switches;
		else if (search->query->any_nodes && !first && is_connected(topo.topology))
			return berth_fill(search, job_totals, &in_network);
		return fill_largest(topo);
	}
	if (!candidates_in_blocks(search))
		return berth_fill(search, job_totals, &BERTH_ANY_NODE);
	if (search->request->segment && search->request->segment <= job_totals->least.nodes)
		return berth_fill_segments(topo);

	/* Blocks are sized for the fewest nodes that will do, so a job gets no more. */
	topo.job_totals.wanted_nodes = job_totals->least.nodes;
	berth_set_block_limits(&topo, berth_fewest_empty_nodes(search, job_totals));
	return berth_fill_by_weight(&topo);
}
