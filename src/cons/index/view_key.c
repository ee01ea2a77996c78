/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says what counts as taken for a request. */
#include "cons/index/view_key.h"

#include "core/arithmetic.h"

#include <berth/request.h>

struct berth_view_key berth_idle_view_key(const struct berth_request *request)
{
	struct berth_view_key view_key = { 0 };

	view_key.counts_partition =
		request->demand.partition_cpus || request->demand.partition_socket_cpus;
	if (view_key.counts_partition || request->partition.depth > 1)
		view_key.partition.id = request->partition.id;
	return view_key;
}

struct berth_view_key berth_shared_view_key(const struct berth_request *request, uint32_t depth)
{
	struct berth_view_key view_key = berth_idle_view_key(request);

	view_key.partition = request->partition;
	view_key.layer = BERTH_LAYER_SHARED;
	view_key.depth = (uint16_t)depth;
	return view_key;
}

uint32_t berth_deepest_sharing(const struct berth_request *request)
{
	return berth_less(request->partition.depth, 1);
}

struct berth_view_key berth_loosest_view_key(const struct berth_request *request)
{
	return request->demand.sharing == BERTH_SHARED_CORES
		       ? berth_shared_view_key(request, berth_deepest_sharing(request))
		       : berth_idle_view_key(request);
}
