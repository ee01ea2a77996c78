/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The block that backfill has planned for the foremost waiting job. */
#ifndef BERTH_SLURM_TORUS_PLAN_H
#define BERTH_SLURM_TORUS_PLAN_H

#include <berth/torus.h>

#include "slurm/job_test/call.h"

struct plan {
	uint32_t job_id; /* 0 for no plan */
	time_t made, start, end;
	struct berth_block block;
};

/* Makes this the plan, if backfill is asking about a later start and no job is ahead. */
void plan_note(struct plan *plan, const struct job_test *test, const struct berth_block *block,
	       time_t start);

/* The block whose wires the job must leave alone if it starts then, or NULL. */
const struct berth_block *plan_in_force(struct plan *plan, const struct job_test *test,
					time_t start);

#endif
