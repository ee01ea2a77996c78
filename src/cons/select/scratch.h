/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The memory that queries work in, so that few of them allocate. */
#ifndef BERTH_CONS_SELECT_SCRATCH_H
#define BERTH_CONS_SELECT_SCRATCH_H

#include "cons/fit/job_totals.h"
#include "cons/select/candidates.h"
#include "cons/select/picks.h"

#include <berth/cluster.h>
#include <berth/layout.h>
#include <berth/network.h>

#include <stddef.h>

struct berth_scratch {
	uint64_t *candidates, *ungathered, *chosen, *scope, *narrowed, *touched; /* sets of nodes */
	struct berth_candidate_group *groups;
	struct berth_candidate_group **heap;
	struct berth_pick *picks, *spare_picks;
	uint32_t *numbers; /* one for each node */
	uint32_t *sampled; /* one for each class */
	struct berth_task_quota *quotas;
	struct berth_share *shares;
	uint64_t *details; /* the shares' cores and slots */
	uint64_t *counts;  /* of GRES, for each pick and GRES request */
	size_t count_capacity;
	struct berth_job_totals filter_totals;
	enum berth_shortage shortage;
};

/* False if memory is short. */
bool berth_scratch_init(struct berth_cluster *cluster);

/* Accepts NULL, and what a failed start has left. */
void berth_scratch_free(struct berth_scratch *scratch);

#endif
