/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Throws away what is derived from the record of jobs, when it may be wrong or is mostly dead. */
#include "cons/caches.h"

#include "cons/fit/node_fit.h"
#include "cons/index/cluster_data.h"
#include "cons/index/state.h"
#include "cons/index/view.h"

#include <berth/cluster.h>

void berth_caches_renew(struct berth_cluster *cluster)
{
	if (!cluster->short_of_memory && !berth_states_need_clearing(cluster))
		return;
	cluster->short_of_memory = false;
	berth_states_clear(cluster);
	berth_memos_clear(cluster);
	berth_views_reset(cluster);
}
