/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lets a topology plugin that Berth does not know choose among the nodes that have room. */
#ifndef BERTH_SLURM_TOPOLOGY_FILTER_H
#define BERTH_SLURM_TOPOLOGY_FILTER_H

#include "slurm/sync/adapter.h"

/* Gives the query a referee if the job's topology calls for one. */
void set_topology_filter(const struct job_test *test, struct berth_query *query);
/* What the plugin last answered for that query; SLURM_SUCCESS if it was not asked. */
int topology_filter_answer(void);

#endif
