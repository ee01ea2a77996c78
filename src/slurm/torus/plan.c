/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Backfill plans nodes, not wires. This keeps those of the foremost waiting job free for it. */
#include "slurm/torus/plan.h"
#include "slurm/sync/state.h"

/* Backfill renews a plan far more often, unless it has stopped considering the job. */
#define PLAN_LIFE (15 * SECONDS_PER_MINUTE)

static time_t duration_of(const job_record_t *job)
{
	uint32_t minutes = job->time_limit;

	if (minutes >= NO_VAL && job->part_ptr)
		minutes = job->part_ptr->default_time != NO_VAL ? job->part_ptr->default_time
								: job->part_ptr->max_time;
	return minutes < NO_VAL ? minutes * SECONDS_PER_MINUTE : YEAR_SECONDS;
}

static uint64_t rank_of(const job_record_t *job)
{
	return (uint64_t)(job->part_ptr ? job->part_ptr->priority_tier : 0) << 32 | job->priority;
}

/* Whether the planned job still waits, and ahead of this one. */
static bool plan_outranks(struct plan *plan, const struct job_test *test)
{
	const job_record_t *planned = plan->job_id ? find_job_record(plan->job_id) : NULL;

	if (!planned || !IS_JOB_PENDING(planned) || !planned->priority ||
	    test->now - plan->made > PLAN_LIFE) {
		plan->job_id = 0;
		return false;
	}
	if (rank_of(planned) != rank_of(test->job))
		return rank_of(planned) > rank_of(test->job);
	return planned->job_id < test->job->job_id;
}

void plan_note(struct plan *plan, const struct job_test *test, const struct berth_block *block,
	       time_t start)
{
	if (!(test->job->bit_flags & BACKFILL_TEST) || start <= test->now ||
	    plan_outranks(plan, test))
		return;
	plan->job_id = test->job->job_id;
	plan->made = test->now;
	plan->start = start;
	plan->end = start + duration_of(test->job);
	plan->block = *block;
}

const struct berth_block *plan_in_force(struct plan *plan, const struct job_test *test,
					time_t start)
{
	bool scheduling = test->mode == SELECT_MODE_RUN_NOW || test->job->bit_flags & BACKFILL_TEST;

	return scheduling && plan_outranks(plan, test) && start < plan->end &&
			       start + duration_of(test->job) > plan->start
		       ? &plan->block
		       : NULL;
}
