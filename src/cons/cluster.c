/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes and destroys a cluster. */
#include "cons/cost/preference.h"
#include "cons/fit/node_fit.h"
#include "cons/fit/shape.h"
#include "cons/fit/work.h"
#include "cons/index/cluster_data.h"
#include "cons/index/end_queue.h"
#include "cons/index/job_table.h"
#include "cons/index/machine.h"
#include "cons/index/node_usage.h"
#include "cons/index/state.h"
#include "cons/index/view.h"
#include "cons/index/view_key.h"
#include "cons/select/scratch.h"
#include "cons/select/topology.h"

#include <berth/cluster.h>
#include <berth/packing.h>

#include <stdlib.h>

static bool make_views(struct berth_cluster *cluster)
{
	const struct berth_view_key present = { .layer = BERTH_LAYER_IDLE };
	const struct berth_view_key empty = { .layer = BERTH_LAYER_EMPTY };
	const struct berth_view *view = berth_view_for(cluster, &present);

	view = view ? berth_view_for(cluster, &empty) : NULL;
	return view && !cluster->short_of_memory && berth_preference_init(cluster, view);
}

struct berth_cluster *berth_cluster_create(const struct berth_machine *machine)
{
	struct berth_cluster *cluster = calloc(1, sizeof(*cluster));

	if (cluster && berth_machine_read(cluster, machine) && berth_node_usage_init(cluster) &&
	    berth_states_init(cluster) && berth_shapes_init(cluster) && berth_memos_init(cluster) &&
	    berth_fit_work_init(cluster) && berth_scratch_init(cluster) &&
	    berth_cluster_add_network(cluster, 0, machine) && make_views(cluster))
		return cluster;
	berth_cluster_destroy(cluster);
	return NULL;
}

void berth_cluster_prepare(struct berth_cluster *cluster)
{
	berth_view_for(cluster, &(struct berth_view_key){ .layer = BERTH_LAYER_IDLE });
	berth_end_queue_sort(cluster);
}

void berth_cluster_destroy(struct berth_cluster *cluster)
{
	if (!cluster)
		return;
	berth_packing_destroy(cluster->packing);
	berth_views_free(cluster);
	berth_topology_free(cluster);
	berth_scratch_free(cluster->scratch);
	berth_fit_work_free(cluster);
	berth_memos_free(cluster);
	berth_shapes_free(cluster);
	berth_states_free(cluster);
	berth_node_usage_free(cluster);
	berth_job_table_free(cluster);
	berth_machine_free(cluster);
	free(cluster->preemptees);
	free(cluster->victims);
	free(cluster);
}
