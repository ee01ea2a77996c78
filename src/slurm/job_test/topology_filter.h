/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets a topology plugin that Berth does not know choose among the nodes that have room. */
#ifndef BERTH_SLURM_TOPOLOGY_FILTER_H
#define BERTH_SLURM_TOPOLOGY_FILTER_H

#include "slurm/job_test/call.h"

#include <berth/decide.h>

/* It must last as long as the query. */
struct topology_filter {
	const job_record_t *job;
	int answer; /* the plugin's last; SLURM_SUCCESS if it was not asked */
};

/* Whether the job is of one node, and its topology leaves such jobs alone. */
bool network_is_waived(const struct job_test *test);
/* Gives the query a node filter if the job's topology calls for one. */
void set_topology_filter(struct topology_filter *filter, const struct job_test *test,
			 struct berth_query *query);

#endif
