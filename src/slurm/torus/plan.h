/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The block that backfill has planned for the foremost waiting job. */
#ifndef BERTH_SLURM_TORUS_PLAN_H
#define BERTH_SLURM_TORUS_PLAN_H

#include <berth/torus_site.h>

#include "slurm/job_test/call.h"

struct plan {
	uint32_t job_id; /* 0 for no plan */
	time_t made, start, end;
	struct berth_block block;
	bool in_force; /* the test in progress must leave its wires alone */
	bool shown;    /* its job's comment tells of it, and no other's does */
};

/* Makes this the plan, if backfill is asking about a later start and no job is ahead. */
void plan_note(struct plan *plan, const struct job_test *test, const struct berth_torus *torus,
	       const struct berth_block *block, time_t start);

/* Has `inner` answer for the times before, during and after the plan, until one has room. */
int test_around_plan(struct plan *plan, struct job_test *test, int (*inner)(struct job_test *test));

/* Brings the comments of waiting jobs up to date with the plan. */
void show_plan(struct plan *plan, const struct berth_site *site);

#endif
