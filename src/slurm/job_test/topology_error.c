/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's code for a refusal, where the job's topology has a part in it.
 *
 * NO_ROUTE_ERROR has a job turned away even if only a reservation keeps it from
 * the nodes that it needs. So it is for requests that no other nodes could help.
 */
#include "slurm/job_test/topology_error.h"

#include "slurm/compat/topology.h"
#include "slurm/sync/network.h"
#include "slurm/sync/state.h"

#include <berth/network.h>

static uint32_t named_count(const struct berth_request *request)
{
	return request->required ? berth_bits_count(request->required, adapter.node_count) : 0;
}

static bool has_segments(const struct berth_request *request)
{
	return request->segment && request->segment < request->min_nodes;
}

static bool is_beyond_help(const struct berth_request *request, enum berth_network kind)
{
	uint32_t named = named_count(request);

	if (kind != BERTH_BLOCKS)
		return named > 1 && named >= request->min_nodes;
	return has_segments(request) && !request->sizes &&
	       (request->min_nodes % request->segment || (named && named < request->min_nodes));
}

/* The code's text is shown as the job's reason, on releases that have such codes. */
static int reason_to_wait(const struct topology_filter *filter, const struct berth_request *request,
			  struct network network)
{
	if (!HAVE_TOPOLOGY_REASONS)
		return ESLURM_NODES_BUSY;

	enum berth_shortage shortage = berth_shortage(adapter.cluster);

	if (shortage == BERTH_SHORT_OF_NODES)
		return ESLURM_NODES_BUSY;
	if (IS_TOPOLOGY_REASON(filter->answer))
		return filter->answer;
	if (network.kind == BERTH_BLOCKS && shortage == BERTH_SHORT_OF_UNITS)
		return topology_reason_code(has_segments(request) ? REASON_NO_SEGMENT_FITS
								  : REASON_NO_BLOCK_FITS);
	if (network.kind == BERTH_BLOCKS || network.binding ||
	    (network.kind && !(request->flags & (BERTH_IGNORE_NETWORK | BERTH_CONTIGUOUS))))
		return topology_reason_code(REASON_NODES_TOO_SCATTERED);
	return ESLURM_NODES_BUSY;
}

int topology_error(const struct topology_filter *filter, const struct job_test *test,
		   const struct berth_query *query, enum berth_status status)
{
	const struct berth_request *request = query->request;
	bool ever = test->mode == SELECT_MODE_TEST_ONLY;
	bool no_route = status == BERTH_NO_ROUTE;

	if (query->node_selector && ever && no_route)
		return NO_ROUTE_ERROR;
	if (query->node_selector)
		return ESLURM_NODES_BUSY;

	struct network network = network_of(test->job->part_ptr);

	if (status == BERTH_NO_MEMORY || !(network.kind || network.binding))
		return ESLURM_NODES_BUSY;
	if (ever && no_route && network.binding)
		return filter->answer ? filter->answer : ESLURM_NODES_BUSY;
	if (ever && no_route && is_beyond_help(request, network.kind))
		return NO_ROUTE_ERROR;
	/* A wait for fewer switches is the job's own choice, and Slurm gives it no reason. */
	if (test->mode != SELECT_MODE_RUN_NOW || network_is_waived(test) ||
	    (no_route && request->max_switches && network.kind != BERTH_BLOCKS))
		return ESLURM_NODES_BUSY;
	return reason_to_wait(filter, request, network);
}
