/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What all of a job's nodes must add up to. */
#ifndef BERTH_CONS_FIT_JOB_TOTALS_H
#define BERTH_CONS_FIT_JOB_TOTALS_H

#include <berth/request.h>

/* Job-wide GRES totals that guide the choice of nodes. Further ones are checked afterwards. */
#define BERTH_TOTALS 2

enum berth_basis {
	BERTH_PER_NODE,
	BERTH_PER_SOCKET,
	BERTH_PER_TASK,
	BERTH_PER_JOB,
};

struct berth_amount {
	int64_t nodes, tasks, gres_totals[BERTH_TOTALS];
};

/* What all of a job's nodes must add up to. */
struct berth_job_totals {
	struct berth_amount least;
	uint32_t wanted_nodes, max_nodes;
};

/* Whether the first amount is at least the second in every part. */
static inline bool berth_covers(const struct berth_amount *have,
				const struct berth_amount *job_totals)
{
	return have->nodes >= job_totals->nodes && have->tasks >= job_totals->tasks &&
	       have->gres_totals[0] >= job_totals->gres_totals[0] &&
	       have->gres_totals[1] >= job_totals->gres_totals[1];
}

/* Whether the rest of the engine can take a request. No other ever fits. */
bool berth_request_valid(const struct berth_request *request);

/* What a GRES is counted by on one node. */
enum berth_basis berth_basis_of(const struct berth_gres *gres);

/* Overcommitted tasks take nothing, unless each has GRES of its own. */
bool berth_tasks_take_room(const struct berth_request *request);

/* The totals of a valid request. */
struct berth_job_totals berth_job_totals_of(const struct berth_request *request);

#endif
