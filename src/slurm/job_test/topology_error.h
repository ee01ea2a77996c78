/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's code for a refusal, where the job's topology has a part in it. */
#ifndef BERTH_SLURM_TOPOLOGY_ERROR_H
#define BERTH_SLURM_TOPOLOGY_ERROR_H

#include "slurm/job_test/call.h"
#include "slurm/job_test/topology_filter.h"

/* For the query last decided. ESLURM_NODES_BUSY if the topology has no part. */
int topology_error(const struct topology_filter *filter, const struct job_test *test,
		   const struct berth_query *query, enum berth_status status);

#endif
